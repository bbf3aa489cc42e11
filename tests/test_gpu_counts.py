"""What a job asks of the GPU and its link, by the emulation's counts."""

import json
import random
from pathlib import Path

import pytest

from clique_graphs import random_graph, write_dimacs
from harness import run, write

POISSON = "--dirichlet all=0 --heat-source 1"


def counters(line, ranks=1):
    return run(line, ranks, "nccl", {"HALOGRAPH_SELF_CHECKS": 0})["counters"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_generated_graph_is_not_uploaded(ranks):
    arcs = 2 * 16 << 12
    line = "sssp kron:scale=12,weights=1-255 --verify"
    assert counters(line, ranks)["bytes_to_device"] <= 0.1 * arcs / ranks


def test_a_stored_graph_is_uploaded_once():
    run("convert kron:scale=12,weights=1-255 --output g.h5")
    assert counters("sssp g.h5 --verify")["bytes_to_device"] <= 1.1 * Path("g.h5").stat().st_size


def test_a_search_seldom_appends_and_hardly_meets_at_a_counter():
    vertices = 1 << 15
    run("sssp kron:scale=15,weights=1-255", 1, "nccl", {"HALOGRAPH_EMULATION_COUNTS": "counts"})
    counted = json.loads(Path("counts.0").read_text())
    assert 0.5 * vertices < counted["appends"] <= 4 * vertices
    assert 0 < counted["counter_atomics"] <= 0.1 * vertices


def test_most_lanes_are_busy_in_a_colouring_step():
    """The whole search takes the emulation over a minute, so this is its start."""
    graph = write_dimacs(random_graph(random.Random(1), 420, 0.65))
    line = f"clique {graph} --time-limit 1"
    run(line, 1, "nccl", {"HALOGRAPH_EMULATION_COUNTS": "counts"}, code=None)
    counted = json.loads(Path("counts.0").read_text())
    assert counted["busy_lanes"] >= 16 * counted["colouring_steps"] > 0


def test_multigrid_leaves_the_matrix_on_the_device():
    counted = counters(f"heat grid:100x100 {POISSON} --preconditioner amg")
    assert counted["bytes_to_device"] + counted["bytes_to_host"] <= 20 * 100**2


def launches_per_iteration(line):
    """The difference of two solves, which leaves the set-up out."""
    short, long = (run(f"{line} --rtol {rtol}", 1, "nccl") for rtol in (1e-3, 1e-11))
    launches = long["counters"]["kernel_launches"] - short["counters"]["kernel_launches"]
    return launches / (long["result"]["iterations"] - short["result"]["iterations"])


def test_a_jacobi_iteration_takes_four_launches():
    # The host queues up to 15 iterations too many, and measures the error a few times.
    line = "heat grid:400x3 --dirichlet xmin=0 --heat-source 1 --preconditioner jacobi"
    assert launches_per_iteration(line) < 4.5


def test_a_multigrid_level_takes_under_seven_launches():
    line = f"heat grid:100x100 {POISSON} --preconditioner amg"
    assert launches_per_iteration(line) <= 7 * 4


def test_a_time_step_uploads_no_coefficients():
    line = "heat grid:8x8x8,element=tet --heat-source 'sin(x*t)+(t>0.5)' --end-time 1 --steps"
    few, many = (counters(f"{line} {steps}")["bytes_to_device"] for steps in (3, 9))
    assert many - few < 1000


def test_rows_that_fit_every_rank_are_fetched_about_once():
    edges = run("convert uniform:scale=12,edgefactor=64 --output g.h5")["edges"]
    report = run("clique g.h5 --maximal", 2)
    assert report["result"]["batches"] > 10
    assert report["counters"]["bytes_sent"] < 4 * 8 * edges


def test_a_tick_moves_only_what_is_around_the_agents():
    """The difference of two runs, which leaves the set-up out. The field has 51,200 bytes."""
    agents = write("agents.txt", "".join(f"79 {y}\n" for y in range(10)))
    moved = []
    for ticks in (10, 30):
        walls = "".join(f"{tick} {tick} 79 inf\n" for tick in range(ticks))
        events = write("events.txt", "0 73 5 0\n0 74 5 0\n" + walls)
        line = f"route grid:80x80 --goal {79 - ticks},5 --agents {agents} --events {events}"
        counted = counters(f"{line} --simulate")
        moved.append(counted["bytes_to_device"] + counted["bytes_to_host"])
    assert 0 < moved[1] - moved[0] <= 20 * 4000
