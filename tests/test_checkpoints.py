"""Runs that are stopped, signalled or killed resume to the answers of runs that were not."""

import itertools
import os
import random
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import pytest

from features import HAS_SCOTCH
from harness import (
    HAS_CUDA,
    PROGRAM,
    SANITIZED,
    arcs_of,
    launch,
    oracle,
    refusal,
    run,
    seeds,
    write,
)
from meshes import box_mesh, write_gmsh

SAVING = "--checkpoint saved.h5"
AT_ONCE = f"{SAVING} --time-limit 1e-9"
WARMING = "--dirichlet all=t*x --heat-source 1 --conductivity 1+t --end-time 1 --rtol 1e-12"
LAYOUTS = [(2, "cpu", "hash"), (3, "cpu", "block"), (1, "cpu", "auto")]
if HAS_SCOTCH:
    LAYOUTS.append((2, "cpu", "scotch"))
if HAS_CUDA:
    LAYOUTS.insert(1, (2, "nccl", "block"))


def resume_in_turns(line, stops):
    """Stops up to so many times, each in another layout, and then lets the run finish."""
    for turn, (ranks, backend, partition) in enumerate(itertools.cycle(LAYOUTS)):
        limit = AT_ONCE if turn < stops else SAVING
        report = run(f"{line} {limit} --partition {partition}", ranks, backend, code=None)
        if report["status"] != "stopped":
            assert turn > 0
            return report
    raise AssertionError


def maximal_cliques(given):
    graph = oracle("igraph").Graph(list(arcs_of(given))).simplify()
    return sorted(sorted(clique) for clique in graph.maximal_cliques(min=2))


def listed_cliques():
    lines = Path("cliques.txt").read_text().splitlines()
    return sorted([int(v) for v in line.split()] for line in lines)


@pytest.mark.parametrize(
    "given",
    [
        "uniform:scale=7,edgefactor=40",
        "circulant:n=151,diffs=1+4+6+7+9+13+14+17+20-22+25+29+31+34+37+40+41+44+46+50+53-55+57+61+64+67+70+71+74",
    ],
)
@pytest.mark.parametrize("mode", ["", "--per-vertex", "--maximal --output cliques.txt"])
def test_each_clique_mode_resumes_on_other_ranks_and_back_ends(given, mode):
    cliques = maximal_cliques(given)
    line = f"clique {given} {mode} --knob search-nodes=2"
    result = resume_in_turns(line, 2 if SANITIZED else 5)["result"]
    assert result["clique"] in cliques
    assert result["size"] == max(map(len, cliques))
    if "per-vertex" in mode:
        sizes = {v: len(clique) for clique in sorted(cliques, key=len) for v in clique}
        assert result["size_sum"] == sum(sizes.values())
    if "maximal" in mode:
        assert result["maximal_cliques"] == len(cliques)
        assert listed_cliques() == cliques


@pytest.mark.parametrize("given", ["uniform:scale=7,edgefactor=40", "paley:401"])
def test_a_resumed_search_shows_that_no_clique_is_larger(given):
    size = 9 if "paley" in given else max(map(len, maximal_cliques(given)))
    line = f"clique {given} --at-least {size + 1} --knob search-nodes=2"
    assert resume_in_turns(line, 2 if SANITIZED else 5)["result"]["found"] is False


def test_every_resumed_search_makes_progress():
    line = f"clique uniform:scale=7,edgefactor=40 --maximal {AT_ONCE}"
    nodes = [run(line, code=75)["result"]["search_nodes"] for _ in range(4)]
    assert nodes == sorted(set(nodes))


def start(line, ranks=1):
    launcher = ["mpirun", "-np", str(ranks)] if ranks > 1 else []
    return subprocess.Popen(
        [*launcher, PROGRAM, *shlex.split(line), "--backend", "cpu", "--quiet"],
        env={**os.environ, "OMPI_MCA_orte_tmpdir_base": os.getcwd()},
        stdout=subprocess.DEVNULL,
    )


def wait_for_a_new_checkpoint(job):
    def version():
        return Path("saved.h5").stat().st_mtime_ns if Path("saved.h5").exists() else 0

    old = version()
    while version() == old and job.poll() is None:
        time.sleep(0.002)


def ranks_of(job):
    return subprocess.run(["pgrep", "-P", str(job.pid)], capture_output=True).stdout.split()


@pytest.mark.parametrize("seed", seeds(2))
def test_killed_searches_list_each_clique_once(seed):
    rng = random.Random(seed)
    given = f"uniform:scale=8,edgefactor=64,seed={seed + 1}"
    line = f"clique {given} --maximal --output cliques.txt {SAVING} --checkpoint-every 0.002"
    killed = 0
    for _ in range(6):
        job = start(f"{line} --knob search-nodes=4", rng.randint(1, 3))
        wait_for_a_new_checkpoint(job)
        time.sleep(rng.uniform(0, 0.02))
        for process in ranks_of(job) or [job.pid]:
            with suppress(ProcessLookupError):
                os.kill(int(process), signal.SIGKILL)
        killed += job.wait() != 0
    assert killed > 0
    run(line, 2)
    assert listed_cliques() == maximal_cliques(given)


@pytest.mark.parametrize("sent", [signal.SIGUSR1, signal.SIGTERM])
@pytest.mark.parametrize(
    "line", ["clique paley:10009", f"heat grid:40x40 {WARMING} --steps 10000000"]
)
def test_a_signal_to_one_rank_stops_all(line, sent):
    job = start(f"{line} {SAVING} --checkpoint-every 0.05", 2)
    wait_for_a_new_checkpoint(job)
    os.kill(int(ranks_of(job)[-1]), sent)
    assert job.wait(60) == 75
    assert "resuming" in run(f"{line} {AT_ONCE}", code=75)["stderr"]


def series(path):
    """Each state's temperatures, in the order of the points' coordinates."""
    with h5py.File(path) as file:
        points = file["VTKHDF/Points"][:]
        states = file["VTKHDF/PointData/temperature"][:].reshape(-1, len(points))
    return states[:, np.unique(points, axis=0, return_index=True)[1]]


@pytest.mark.parametrize("given", ["grid:9x8,size=1x1", "box.msh"])
def test_transient_heat_resumes_with_its_time_series(given):
    write_gmsh(box_mesh("tet", 4), "box.msh")
    line = f"heat {given} {WARMING} --steps 8 --output-every 2"
    run(f"{line} --output whole.vtkhdf")
    report = resume_in_turns(f"{line} --output resumed.vtkhdf", 5)
    assert report["result"]["steps"] == 8
    assert len(series("whole.vtkhdf")) == 5
    np.testing.assert_allclose(series("resumed.vtkhdf"), series("whole.vtkhdf"), atol=1e-9)


SEARCH = "clique uniform:scale=8,edgefactor=64 --maximal --output cliques.txt"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (SEARCH.replace("=64", "=64,seed=2"), "its input differs"),
        (f"{SEARCH} --min-size 4", "its options"),
        (f"heat grid:5x5 {WARMING} --steps 2", "another command"),
    ],
)
def test_a_checkpoint_from_another_problem_is_left_alone(line, cause):
    run(f"{SEARCH} {AT_ONCE}", code=75)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in refusal(f"{line} {SAVING}", 2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_heat_checkpoint_knows_its_tolerance_and_its_groups():
    mesh = box_mesh("tri", 4)
    line = f"heat {write_gmsh(mesh)} --heat-source Right=1 --end-time 1 --steps 9"
    run(f"{line} {AT_ONCE}", code=75)
    for other in ["--rtol 1e-3", "--mass lumped"]:
        assert "another problem" in refusal(f"{line} {other} {SAVING}", 2)
    mesh.names = {(2, 1): "Right", (2, 2): "left half"}
    write_gmsh(mesh)
    assert "another problem" in refusal(f"{line} {SAVING}")


ENDLESS = f"heat grid:9x9 {WARMING} --steps 10000000 --output t.vtkhdf {SAVING}"


def test_two_live_jobs_cannot_share_a_checkpoint():
    job = start(f"{ENDLESS} --checkpoint-every 0.05", 2)
    wait_for_a_new_checkpoint(job)
    Path("link.h5").symlink_to("saved.h5")
    try:
        for name in ["saved.h5", "link.h5"]:
            assert "in use by another job" in refusal(f"{ENDLESS} --checkpoint {name}", 2)
    finally:
        os.kill(int(ranks_of(job)[0]), signal.SIGTERM)
    assert job.wait(60) == 75
    assert not Path("saved.h5.lock").exists()


def test_a_journal_that_changes_during_the_run_gives_no_output():
    job = start(f"{ENDLESS} --steps 3000 --checkpoint-every 0.001")
    wait_for_a_new_checkpoint(job)
    with open("saved.h5.journal", "r+b") as journal:
        journal.write(b"other")
    assert job.wait(100) == 1
    assert not Path("t.vtkhdf").exists()


def test_each_node_must_see_the_checkpoints_folder():
    Path("own").mkdir()
    words = [PROGRAM, *shlex.split(ENDLESS), "--backend", "cpu"]
    done = launch(
        [shutil.which("mpirun"), "-np", 1, *words, ":", "-np", 1, "--wdir", "own", *words]
    )
    assert done.returncode == 2
    assert "a checkpoint needs a folder that all nodes share" in done.stderr


@pytest.mark.parametrize("name", ["saved.h5", "saved.h5.journal"])
@pytest.mark.parametrize("harm", ["cut", "flipped", "empty"])
def test_a_damaged_checkpoint_is_left_alone(name, harm):
    run(f"{SEARCH} {AT_ONCE}", code=75)
    while Path(name).stat().st_size == 0:
        run(f"{SEARCH} {AT_ONCE}", code=75)
    content = bytearray(Path(name).read_bytes())
    middle = len(content) // 2
    content[middle] ^= 4
    write(name, bytes(content[: {"cut": middle, "empty": 0}.get(harm)]))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "damaged" in refusal(f"{SEARCH} {SAVING}", 2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "line",
    [
        "sssp grid:99x99,weights=1-9",
        "route grid:99x99 --goal 0,0",
        "assemble grid:30x30,element=tri",
        "heat grid:99x99 --dirichlet all=0 --heat-source 1",
        "convert kron:scale=12",
    ],
)
def test_other_commands_stop_at_the_time_limit_and_write_nothing(line):
    assert run(f"{line} --time-limit 1e-9 --output out.h5", 2, code=75)["status"] == "stopped"
    assert list(Path().iterdir()) == []
