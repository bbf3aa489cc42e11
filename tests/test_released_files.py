"""What earlier releases stored still opens and resumes, where their files are present."""

import shutil
from pathlib import Path

import pytest

from harness import ROOT, run

SHARED = ROOT.parent / "shared"
pytestmark = pytest.mark.skipif(not (SHARED / "released").is_dir(), reason="no released files")

WARMING = "grid:30x30,element=tri --dirichlet xmin=1 --end-time 400 --steps 4000 --probe 15,15"
FIRST_RELEASE = {
    "sssp ids.h5 --source 10": {"reached": 5, "distance_sum": 13.75},
    "sssp parts.h5": {"reached": 400, "distance_sum": 21730},
    "heat mesh.h5 --dirichlet xmin=0 --dirichlet xmax=5 --heat-source 1": {"maximum": 6},
    "solve system.h5": {"maximum": 8.732921},
    "clique @sanr200_0.9.clq.b --checkpoint largest.ckpt.h5": {"size": 42},
    "clique @brock200_1.clq.b --per-vertex --checkpoint per-vertex.ckpt.h5": {"size_sum": 4022},
    "clique @keller4.clq --maximal --min-size 11 --output k.txt --checkpoint maximal.ckpt.h5": {
        "maximal_cliques": 2304
    },
    f"heat {WARMING} --checkpoint heat.ckpt.h5": {"probes": [pytest.approx(0.7142, abs=2e-4)]},
}


@pytest.mark.parametrize("line", FIRST_RELEASE)
def test_files_of_the_first_release(line):
    shutil.copytree(
        SHARED / "released/1dd64f0", ".", copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    report = run(line.replace("@", f"{SHARED}/data/dimacs/"), 1 if WARMING in line else 2)
    for key, value in FIRST_RELEASE[line].items():
        assert report["result"][key] == (value if key == "probes" else pytest.approx(value))
    assert ("resuming" in report["stderr"]) == ("--checkpoint" in line)
    assert "k.txt" not in line or len(set(Path("k.txt").read_text().splitlines())) == 2304
