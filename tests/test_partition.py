"""Partitions: their quality figures, their storage, and that no answer depends on them."""

import random

import h5py
import numpy as np
import pytest

from features import HAS_SCOTCH, needs_scotch
from harness import TINY_PIECES, arcs_of, refusal, run, write
from meshes import box_mesh, write_gmsh

METHODS = ["hash", "geometric", pytest.param("scotch", marks=needs_scotch)]


def shuffled_grid(side, name="grid.txt"):
    ids = random.Random(side).sample(range(3 * side * side), side * side)
    arcs = arcs_of(f"grid:{side}x{side},weights=1-9")
    return write(name, "".join(f"{ids[u]} {ids[v]} {w}\n" for (u, v), w in arcs.items()))


def table(line, **how):
    run(f"{line} --output table.csv", **how)
    return np.genfromtxt("table.csv", delimiter=",", skip_header=1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "line",
    [
        "sssp grid:17x13,weights=0-9 --source 40 --updates updates.txt",
        "route grid:17x13,weights=1-9 --goal 3,4 --agents agents.txt --events ticks.txt --simulate",
        "clique grid:7x5x4,element=tet --per-vertex",
        "heat grid:9x7x3 --dirichlet xmin=y --convection ymax=2,x --conductivity 1+x --rtol 1e-12",
        "heat mesh.msh --dirichlet all=x*y --heat-source 1 --end-time 1 --steps 2 --rtol 1e-12",
    ],
)
@pytest.mark.gpu
def test_no_answer_depends_on_the_partition(line, method):
    write("updates.txt", "0 40 41 inf\n1 3 200 1\n")
    write("agents.txt", "16 12\n0 12\n9 0\n")
    write("ticks.txt", "2 4 5 inf\n3 5 5 inf\n")
    write_gmsh(box_mesh("prism", 4))
    expected = table(f"{line} --partition block")
    for backend, ranks in [("cpu", 4), ("nccl", 3)]:
        found = table(f"{line} --partition {method} --verify", backend=backend, ranks=ranks)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("grid", ["grid:6x5", "grid:6x5,element=tri"])
def test_matrices_are_written_in_id_order(grid, method):
    line = f"assemble {grid} --dirichlet xmin=1 --drop-fixed --output a.mtx --output-rhs b.mtx"
    files = []
    for options, ranks in [("block", 1), (method, 3)]:
        run(f"{line} --partition {options}", ranks)
        files.append([np.loadtxt(name, skiprows=2) for name in ("a.mtx", "b.mtx")])
    for one, other in zip(*files, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-12)


@pytest.mark.parametrize(
    ("method", "parts", "ranks"),
    [pytest.param("scotch", 6, 2, marks=needs_scotch), ("hash", 3, 4), ("block", 5, 1)],
)
def test_quality_figures_are_those_of_the_stored_parts(method, parts, ranks):
    given = shuffled_grid(24)
    line = f"partition {given} --undirected --parts {parts} --partition {method} --output p.h5"
    result = run(f"{line} {TINY_PIECES}", ranks)["result"]
    with h5py.File("p.h5") as file:
        starts, offsets, targets = (
            file[name][:] for name in ("partition/starts", "graph/offsets", "graph/targets")
        )
    part = np.repeat(np.arange(parts), np.diff(starts))
    own = np.repeat(part, np.diff(offsets))
    cut = own != part[targets]
    loads = np.diff(starts) + np.diff(offsets[starts])
    assert result["edge_cut"] == cut.sum() // 2
    assert result["imbalance"] == pytest.approx(loads.max() / loads.mean())
    assert result["max_halo"] == max(len(set(targets[cut & (own == p)])) for p in range(parts))
    assert arcs_of("p.h5", ranks=3) == arcs_of(given)


@needs_scotch
def test_a_stored_order_serves_any_number_of_ranks():
    given = shuffled_grid(64)
    run(f"partition {given} --parts 4 --output p.h5", 2)
    for ranks in (2, 3, 4):
        stored, hashed = (run(f"sssp p.h5 --partition {how}", ranks) for how in ("auto", "hash"))
        assert stored["options"]["partition"] == "stored"
        assert stored["result"] == hashed["result"]
        cuts = [
            run(f"partition p.h5 --parts {ranks} --partition {how}")["result"]["edge_cut"]
            for how in ("stored", "hash")
        ]
        assert 15 * cuts[0] < cuts[1]


def test_a_stored_mesh_keeps_its_partition_and_its_ids():
    write_gmsh(box_mesh("tet", 5))
    result = run("partition mesh.msh --parts 3 --output p.h5", 2)["result"]
    assert result["imbalance"] < 1.2
    problem = "--dirichlet all=x --heat-source 1 --rtol 1e-12"
    np.testing.assert_allclose(
        table(f"heat p.h5 {problem}", ranks=3), table(f"heat mesh.msh {problem}"), atol=1e-9
    )
    assert run(f"heat p.h5 {problem}", 3)["options"]["partition"] == "stored"


def test_auto_partitions_only_where_it_pays():
    def choice(given):
        return run(f"sssp {given}", 2)["options"]["partition"]

    roads = shuffled_grid(190)
    assert choice(roads) == "block"
    assert choice(f"{roads} --roots 40") == ("scotch" if HAS_SCOTCH else "block")
    assert choice("grid:190x190") == choice("kron:scale=15,edgefactor=4 --roots 40") == "block"
    assert choice("grid:130x130x2") == "geometric"


@needs_scotch
@pytest.mark.parametrize("edges", ["1 2\n", "1 1\n", "1 2\n3 4\n5 6\n"])
def test_more_parts_and_ranks_than_vertices(edges):
    run(f"partition {write('few.txt', edges)} --parts 7 --partition scotch --output p.h5", 4)
    assert arcs_of("p.h5", ranks=2) == arcs_of("few.txt")


def test_bad_partitions():
    assert "coordinates" in refusal("sssp kron:scale=4 --partition geometric", 2)
    run("partition grid:5x5 --parts 2 --output p.h5")
    with h5py.File("p.h5", "r+") as file:
        file["partition/starts"][1] = 99
    assert "/partition/starts" in refusal("sssp p.h5", 2)
