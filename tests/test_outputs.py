"""An output replaces a file only with something whole, and in the way that people expect."""

import fcntl
import os
import stat
from pathlib import Path

import pytest

from harness import PROGRAM, launch, refusal, run, write

HARD = "clique uniform:scale=8,edgefactor=64 --knob search-nodes=2 --time-limit 1e-9"


@pytest.mark.parametrize(
    ("mode", "name"),
    [("", "a.txt"), ("--per-vertex", "a.csv"), ("--maximal", "a.txt"), ("--maximal", "a.h5")],
)
def test_a_stopped_search_leaves_a_whole_result_alone(mode, name):
    write(name, "whole")
    report = run(f"{HARD} {mode} --output {name}", 2, code=75)
    partial = name.replace(".", ".partial.")
    assert sorted(os.listdir()) == sorted([name, partial])
    assert Path(name).read_text() == "whole"
    assert partial in report["warnings"][0]
    assert "would overwrite" in refusal(f"clique {partial} --output {name}")


@pytest.mark.parametrize("saving", ["", "--checkpoint saved.h5"])
def test_the_listing_of_a_circulants_cliques_can_be_stopped(saving):
    line = f"clique circulant:n={2**39},diffs=1-2 --maximal --time-limit 0.05 {saving}"
    run(f"{line} --output all.txt", 2, code=75)
    lines = Path("all.partial.txt").read_text().splitlines()
    assert len(set(lines)) == len(lines) > 0
    assert all(len(line.split()) == 3 for line in lines)
    assert not Path("all.txt").exists()
    if saving:  # There is nothing new to save, which tells a batch script not to requeue.
        before = Path("saved.h5").stat().st_mtime_ns
        run(f"{line} --output all.txt", code=75)
        assert Path("saved.h5").stat().st_mtime_ns == before


@pytest.mark.parametrize("mode", [0o600, 0o666, 0o444, 0o750])
@pytest.mark.parametrize("name", ["a.csv", "a.h5"])
def test_replacing_keeps_the_mode(name, mode):
    Path(write(name, "old")).chmod(mode)
    run(f"sssp grid:3x3 --output {name}", 2)
    assert stat.S_IMODE(Path(name).stat().st_mode) == mode
    assert Path(name).read_bytes() != b"old"


def test_a_dangling_link_is_followed():
    Path("deep/store").mkdir(parents=True)
    Path("a.csv").symlink_to("deep/b.csv")
    Path("deep/b.csv").symlink_to("store/c.csv")
    run("sssp grid:3x3 --output a.csv", 2)
    assert Path("a.csv").is_symlink()
    assert Path("deep/store/c.csv").read_text().startswith("vertex,")
    Path("b.h5").symlink_to("saved.h5")
    assert "would overwrite the checkpoint" in refusal(
        "clique grid:3x3 --output b.h5 --checkpoint saved.h5"
    )
    Path("loop.csv").symlink_to("loop.csv")
    assert "leads to itself" in refusal("sssp grid:3x3 --output loop.csv")


def test_a_link_to_standard_output_is_never_replaced():
    Path("a.csv").symlink_to("/dev/stdout")
    write("log", "earlier\n")
    done = launch(["/bin/sh", "-c", f"{PROGRAM} sssp grid:3x3 --backend cpu --output a.csv >> log"])
    assert (done.returncode, Path("log").read_text()) == (2, "earlier\n")
    assert Path("a.csv").is_symlink()


def test_reading_hdf5_takes_no_lock():
    run("convert grid:3x3 --output a.h5")
    with open("a.h5") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert run("info a.h5", 2)["vertices"] == 9
