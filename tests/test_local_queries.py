"""sssp with a cutoff, origins, and sources and targets from files."""

import json
import math
import random
from pathlib import Path

import h5py
import pytest

from harness import arcs_of, refusal, run, seeds, write
from test_sssp import check_against_oracle, expected_tree, random_query


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
@pytest.mark.parametrize("seed", seeds(20))
def test_cutoffs_and_origins_equal_scipy(seed, backend):
    """The cutoff is some vertex's distance, which is then reached, or lies just below it."""
    rng = random.Random(f"cutoff {seed} {backend}")
    line, arcs, ids, sources, targets = random_query(rng, seed)
    cutoff = rng.choice(sorted(set(expected_tree(arcs, ids, sources)[0].values())))
    cutoff = math.nextafter(cutoff, 0) if seed % 5 == 0 else cutoff
    how = {"ranks": 1 + seed % 4, "backend": backend, "env": {"HALOGRAPH_EMULATION_SEED": seed}}
    check_against_oracle(line, arcs, ids, sources, targets, cutoff, **how)


@pytest.mark.parametrize(
    ("cutoff", "ranks", "backend"), [(12, 1, "cpu"), (30, 3, "cpu"), (22, 1, "nccl")]
)
def test_cutoffs_around_the_horizon_of_a_dense_graph(cutoff, ranks, backend):
    given = "uniform:scale=9,edgefactor=40,weights=0-255"
    how = {"ranks": ranks, "backend": backend}
    check_against_oracle(given, arcs_of(given), list(range(512)), [3], [7], cutoff, **how)


@pytest.mark.gpu
def test_a_local_query_asks_no_more_of_the_gpu_in_a_larger_graph():
    def counts(side, repeats):
        line = f"sssp grid:{side}x{side} --cutoff 3 --target 2 --repeat {repeats}"
        run(line, 1, "nccl", {"HALOGRAPH_EMULATION_COUNTS": "counts", "HALOGRAPH_SELF_CHECKS": 0})
        return json.loads(Path("counts.0").read_text())

    small, large = ([counts(side, repeats) for repeats in (1, 2)] for side in (40, 120))
    key = "launched_threads"
    assert large[1][key] - large[0][key] == small[1][key] - small[0][key] > 0
    assert large[0]["bytes_to_host"] == small[0]["bytes_to_host"]


def test_origins_of_a_deep_tree_take_few_rounds():
    """The path changes ranks at most of its 3,000 steps."""
    line = "sssp grid:6000x1 --source 0,5999 --partition hash --output a.h5"
    without = run(line, 3)["counters"]["collectives"]
    assert run(f"{line} --origins", 3)["counters"]["collectives"] < without + 1000
    with h5py.File("a.h5") as file:
        assert file["result/origin"][:].tolist() == [0] * 3000 + [5999] * 3000


def test_files_and_config_keys_combine_with_the_options():
    Path("job").mkdir()
    write("job/depots.csv", "name,vertex\nnorth,0\nnorth,0\n")
    write("job/customers.txt", "# Any number to a line.\n3 5\n")
    keys = "sources = depots.csv\ntargets = customers.txt\ncutoff = 1\norigins = true\n"
    write("job/a.ini", f"input = grid:7x1\n{keys}")
    result = run("sssp --config job/a.ini --source 6 --verify --output a.csv", 2)["result"]
    assert (result["reached"], result["path"]) == (4, [6, 5])
    rows = ["0,0,0,0", "1,1,0,0", "2,inf,,", "3,inf,,", "4,inf,,", "5,1,6,6", "6,0,6,6"]
    assert Path("a.csv").read_text().split() == ["vertex,distance,parent,origin", *rows]
    assert run("sssp grid:7x1 --sources job/customers.txt")["result"]["distance_max"] == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--cutoff -1", "--cutoff -1: give a distance of 0 or more"),
        ("--cutoff nan", "--cutoff nan: give"),
        ("--sources ids.txt", "ids.txt:3: id 9 is not a vertex"),
        ("--targets empty.txt", "empty.txt: no vertex ids"),
        ("--roots 2 --cutoff 1", "takes no --cutoff"),
    ],
)
def test_bad_queries_are_named(options, cause):
    write("ids.txt", "1 2\n\n3 9\n")
    write("empty.txt", "# Nothing.\n")
    assert cause in refusal(f"sssp grid:3x3 {options}", 2)
