"""The batch scripts under a real Slurm, the scaling studies, and the end of MPI."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from PIL import Image

from features import HAS_SCOTCH
from harness import (
    BUILD,
    EMULATED,
    HAS_CUDA,
    PROGRAM,
    ROOT,
    SANITIZED,
    arcs_of,
    launch,
    refusal,
    run,
    write,
)

pytestmark = pytest.mark.skipif(SANITIZED, reason="the scripts are the same in both builds")

PRIVATE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
FINISH = "finish() { while [[ -n $(squeue -h) ]]; do sleep 0.1; done; }"


@pytest.fixture
def slurm(monkeypatch):
    """Runs a script that has $jobs, in a folder whose name is short enough for sockets."""
    if not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare"])):
        pytest.skip("needs slurmctld, slurmd, slurm-client, munge and iproute2")
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.chdir(folder)
        if subprocess.call([*PRIVATE, "mknod", "device", "c", "1", "3"]) != 0:
            pytest.skip("needs the privileges to make namespaces and device nodes")

        def run_script(script, program=PROGRAM):
            command = [shutil.which("env"), *PRIVATE, ROOT / "tests/one-node-slurm.sh"]
            settings = {"HALOGRAPH": program, "jobs": ROOT / "jobs", "PYTHON": sys.executable}
            done = launch([*command, "bash", "-ec", f"{FINISH}\n{script}\nfinish"], env=settings)
            assert done.returncode == 0, done.stdout + done.stderr

        yield run_script


def reports(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines() if line[:1] == "{"]


def test_a_signalled_job_requeues_and_finishes_right(slurm):
    given = "uniform:scale=9,edgefactor=130"
    slurm(f"""
        sbatch -n 2 -o log $jobs/cpu.sbatch clique {given} --maximal --threads 1 --json \\
            --checkpoint-every 0.01
        until [[ -f halograph-1.checkpoint.h5 ]]; do sleep 0.02; done
        pkill -STOP -x halograph # Or the search might end before Slurm's signal comes.
        scancel --signal USR1 1
        until grep -q 'ShdPnd:.*200' /proc/$(pgrep -n -x halograph)/status; do sleep 0.02; done
        pkill -CONT -x halograph
        until [[ $(squeue -h -o %t) == PD ]]; do sleep 0.1; done
        scontrol update job 1 StartTime=now+2 # Within the same second slurmd would refuse it.
    """)
    assert len(reports("log")) == 2, Path("log").read_text() + Path("slurm/slurmd.log").read_text()
    stopped, finished = reports("log")
    assert (stopped["status"], finished["status"], finished["ranks"]) == ("stopped", "ok", 2)
    whole = run(f"clique {given} --maximal")["result"]["maximal_cliques"]
    assert stopped["result"]["maximal_cliques"] < finished["result"]["maximal_cliques"] == whole
    assert list(Path().glob("*.h5")) == []


def test_the_gpu_scripts_give_each_rank_a_gpu_and_pass_arguments_as_they_are(slurm):
    if not HAS_CUDA:
        pytest.skip("the emulation needs the CUDA toolkit's headers")
    awkward = "it's $(a) *.csv"
    lines = {
        "sssp": 'grid:9x9 --output "$(cat name)"',
        "route": "grid:9x9 --goal 1,1",
        "clique": "paley:17",
        "assemble": "grid:9x9 --dirichlet all=0 --output system.h5",
        "solve": "system.h5",
        "heat": "grid:9x9 --dirichlet 'all=x * y' --end-time 1 --steps 2",
    }
    write("name", awkward)
    slurm(
        "".join(
            f"sbatch -n 2 -o {name}.log $jobs/{name}.sbatch {line} --json; finish\n"
            for name, line in lines.items()
        ),
        EMULATED,
    )
    for name in lines:
        (report,) = reports(f"{name}.log")
        assert (report["status"], report["ranks"], report["transport"]) == ("ok", 2, "nccl")
    assert Path(awkward).exists()


def test_the_site_check_and_the_scaling_study_run_from_a_moved_read_only_installation(slurm):
    write("my-site.sh", "echo the settings of my site")
    slurm(f"""
        cmake --install {BUILD} --prefix first >/dev/null; mv first moved
        mount --bind -o ro moved moved
        jobs=$PWD/moved/share/halograph/jobs
        unset HALOGRAPH; export HALOGRAPH_SITE=$PWD/my-site.sh
        sbatch -o info.log moved/share/doc/halograph/jobs/cpu.sbatch info grid:3x3 --json
        sbatch -N 1 -n 2 -o check.log $jobs/cluster-check.sbatch --dry
        sbatch -n 2 -o scaling.log $jobs/scaling.sbatch --backend cpu --scale 8 --solvers heat
    """)
    table = Path("check.log").read_text()
    assert table.count("| not run ") == (not HAS_SCOTCH), table
    assert table.count("| ok ") + table.count("| not run ") == table.count("| cluster |") > 25, (
        table
    )
    assert "the settings of my site" in table
    assert [report["vertices"] for report in reports("info.log")] == [9]
    assert [row["ranks"] for row in scaling_rows()] == ["1", "2", "1", "2"]


def test_a_job_in_another_folder_finds_its_scripts(slurm):
    slurm("""
        mkdir elsewhere; ln -s $jobs jobs
        sbatch --chdir elsewhere -o $PWD/relative.log jobs/cpu.sbatch info grid:3x3 --json
        sbatch --chdir $PWD/elsewhere -o $PWD/absolute.log jobs/cpu.sbatch info grid:3x3 --json
    """)
    for name in ["relative.log", "absolute.log"]:
        assert [report["vertices"] for report in reports(name)] == [9], Path(name).read_text()


OWN = "--checkpoint halograph-7.checkpoint.h5 "


@pytest.mark.parametrize(
    ("arguments", "added", "saves", "restarts", "requeued"),
    [
        ("x", OWN, True, 19, True),
        ("x", OWN, False, 0, False),
        ("x", OWN, True, 20, False),
        ("x --repeat=3", "", True, 0, False),
        ("--config in/a.ini", "", True, 0, True),
    ],
)
def test_a_job_is_requeued_after_progress_up_to_a_cap(arguments, added, saves, restarts, requeued):
    Path("in").mkdir()
    write("in/a.ini", "checkpoint-every = 5\n Checkpoint = 'my save.h5' # Why.\r\n")
    saved = write("in/my save.h5" if "config" in arguments else "halograph-7.checkpoint.h5", "")
    save = f"echo more >> '{saved}';" * saves
    stand_ins = f'srun() {{ echo "$*"; {save} return 75; }}; scontrol() {{ echo "$*"; }}'
    script = f"{stand_ins}; source {ROOT}/jobs/slurm.sh; run_job cpu clique {arguments}"
    job = {"SLURM_JOB_ID": 7, "SLURM_ARRAY_JOB_ID": 7, "SLURM_ARRAY_TASK_ID": 2}
    job["SLURM_RESTART_COUNT"] = restarts
    started, *later = launch(["/bin/bash", "-euc", script], env=job).stdout.splitlines()
    assert started.endswith(f"clique --backend cpu {added}{arguments}")
    assert later == ["requeue 7_2"] * requeued


def test_single_ranks_that_start_together_do_not_collide():
    loop = f"for i in $(seq 12); do {PROGRAM} info grid:2x2 || echo failed; done"
    script = f"unset OMPI_MCA_orte_tmpdir_base; for j in 1 2 3 4; do ({loop}) & done; wait"
    done = launch(["/bin/bash", "-c", script], env={"TMPDIR": Path.cwd()})
    assert "failed" not in done.stdout, done.stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("unit", ["CPU", "GPU"])
def test_a_run_is_held_to_the_memory_that_slurm_grants(unit):
    job = {f"SLURM_MEM_PER_{unit}": 2, f"SLURM_{unit}S_ON_NODE": 3}
    assert f"job's memory is {6 << 20} bytes" in refusal("sssp kron:scale=20", env=job, code=3)


def test_the_library_outlives_mpi():
    script = f"""
from ctypes import CDLL, RTLD_GLOBAL, byref, c_void_p
library, context = CDLL("{BUILD}/libhalograph.so", RTLD_GLOBAL), c_void_p()
assert library.hlg_context_create(-1, None, None, None, byref(context)) == 0
library.MPI_Finalize()
library.hlg_context_destroy(context)
assert library.hlg_context_create(-1, None, None, None, byref(context)) == 2
library.hlg_context_destroy(context)
"""
    done = launch([sys.executable, "-c", script], env={"CUDA_VISIBLE_DEVICES": ""})
    assert done.returncode == 0, done.stderr


def scaling_rows():
    with open("scaling/scaling.csv") as file:
        return list(csv.DictReader(file))


def test_scaling_writes_a_table_and_plots_and_marks_crowded_runs():
    crowd = len(os.sched_getaffinity(0)) + 1
    line = f"--scale 9 --ranks 1 2 --threads {crowd // 2 + crowd % 2}"
    settings = {"BUILD_DIR": BUILD, "PYTHON": sys.executable}
    done = launch([ROOT / "jobs/scaling.sh", *line.split()], env=settings)
    assert done.returncode == 0, done.stderr
    rows = scaling_rows()
    assert len(rows) == 2 * 5 * 2
    for one, two in zip(rows[::2], rows[1::2], strict=True):
        growth = int(two["vertices"]) / int(one["vertices"])
        assert growth == pytest.approx(2 if one["study"] == "weak" else 1, rel=0.3)
        speedup = float(one["seconds"]) / float(two["seconds"])
        assert float(two["efficiency"]) == pytest.approx(speedup * growth / 2)
        assert (one["oversubscribed"], two["oversubscribed"]) == ("False", "True")
        assert 0 < float(two["communication_share"]) <= 1
        assert bool(two["traversed_edges_per_second"]) == (two["solver"] == "sssp")
    assert all(Image.open(f"scaling/{study}.png").width > 500 for study in ["strong", "weak"])


@pytest.mark.parametrize(
    ("study", "sides", "ideal_seconds", "problem"),
    [
        ("strong", (40, 40), [8, 2], "heat grid:40x40 --table k=$a$: 1,600 vertices"),
        ("weak", (40, 80), [8, 8], "1,600 vertices, growing to 6,400 in grid:80x80"),
    ],
)
def test_plots_show_the_ideal_and_the_problem(monkeypatch, study, sides, ideal_seconds, problem):
    monkeypatch.syspath_prepend(ROOT / "jobs")
    from benchmarks.scaling_plots import PANELS, draw

    same = {"solver": "heat", "backend": "cpu", "oversubscribed": "False"}
    same |= {column: "8" for column, *_ in PANELS}
    rows = [
        same | {"ranks": ranks, "vertices": n * n, "arguments": f"grid:{n}x{n} --table k=$a$"}
        for ranks, n in zip((2, 8), sides, strict=True)
    ]
    panels, key = draw(rows, study).subfigs
    seconds, efficiency = (
        [list(line.get_ydata()) for line in axes.lines if line.get_linestyle() == "--"]
        for axes in panels.axes[:2]
    )
    assert (seconds, efficiency) == ([ideal_seconds], [[100, 100]])
    assert problem in key.legends[0].get_texts()[0].get_text().replace("\\$", "$")


def test_roots_are_distinct_have_edges_and_do_not_depend_on_the_ranks():
    given = "kron:scale=8,weights=real"
    one, three = (run(f"sssp {given} --roots 64 --verify", ranks) for ranks in (1, 3))
    roots = one["result"]["roots"]
    assert roots == three["result"]["roots"]
    assert len(set(roots)) == 64
    assert set(roots) <= {u for u, _ in arcs_of(given)}
    assert three["verified"]
    assert three["result"]["traversed_edges_per_second"] > 0
