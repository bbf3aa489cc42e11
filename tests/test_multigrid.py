"""Multigrid against SciPy's direct solver, and the choice of preconditioner."""

import importlib
import random
import re

import h5py
import numpy as np
import pytest
from scipy import io, sparse
from scipy.sparse.linalg import spsolve

from harness import ROOT, refusal, run, seeds
from meshes import box_mesh, write_gmsh

POISSON = "--dirichlet all=0 --heat-source 1"
AMG = "--preconditioner amg"


def stored(name, path):
    with h5py.File(name) as file:
        return file[path][:]


def direct_solution(name="system.h5"):
    parts = [stored(name, f"matrix/{part}") for part in ["data", "indices", "indptr", "rhs"]]
    return spsolve(sparse.csr_array(tuple(parts[:3])), parts[3])


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
@pytest.mark.parametrize("seed", seeds(8))
def test_temperatures_equal_a_direct_solve(seed, backend):
    rng = random.Random(f"{seed} {backend}")
    write_gmsh(box_mesh("tet", 7))
    given = ["grid:90x70", "grid:50x50,size=1x0.02", "grid:12x11x10,element=hex", "mesh.msh"]
    line = f"{given[seed // 2 % 4]} {POISSON} --conductivity '{rng.choice(['1', '1+99*(x>y)'])}'"
    run(f"assemble {line} --output system.h5")
    layout = f"--partition {rng.choice(['block', 'hash', 'geometric'])} --threads 2"
    small = rng.choice(
        ["", "--knob piece-bytes=2048 --knob message-bytes=480 --knob parallel-work=64"]
    )
    report = run(
        f"heat {line} {AMG} {layout} {small} --rtol 1e-11 --verify --output u.h5",
        rng.randint(1, 4),
        backend,
    )
    expected = direct_solution()
    np.testing.assert_allclose(
        stored("u.h5", "result/temperature"), expected, atol=1e-8 * expected.max()
    )
    assert report["result"]["iterations"] < 70
    assert report["options"]["preconditioner"] == "amg"


@pytest.mark.parametrize("ranks", [1, 4])
def test_iterations_hardly_grow_with_the_mesh(ranks):
    for grid in ["40x40", "320x320", "40x40x40"]:
        assert run(f"heat grid:{grid} {POISSON} {AMG}", ranks)["result"]["iterations"] <= 16


@pytest.fixture
def systems(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "jobs")
    return importlib.import_module("benchmarks.heat_systems")


@pytest.mark.parametrize(
    ("name", "nonzeros", "ranks", "backend", "most"),
    [
        ("quad-stretched-1000", 80_000, 1, "cpu", 25),
        ("quad9-stretched-30", 60_000, 1, "cpu", 20),
        ("tri-stretched-100", 60_000, 1, "cpu", 20),
        ("hex-long-100", 100_000, 1, "cpu", 20),
        ("hex-graded", 100_000, 1, "cpu", 25),
        ("quad-rotated", 80_000, 1, "cpu", 35),
        ("tri-rotated", 60_000, 1, "cpu", 35),
        ("quad-jumps", 200_000, 1, "cpu", 20),
        ("tri6", 60_000, 1, "cpu", 25),
        ("hex20", 200_000, 1, "cpu", 25),
        ("hex-flat-100", 100_000, 16, "cpu", 30),  # Each rank has one node of each strong line.
        ("tri-rotated", 60_000, 3, "cpu", 35),
        ("quad-stretched-30", 10_000, 1, "nccl", 25),
        ("tri-rotated", 8_000, 2, "nccl", 32),
    ],
)
def test_hard_meshes_take_few_iterations(systems, name, nonzeros, ranks, backend, most):
    matrix, load = system = systems.SYSTEMS[name](nonzeros)
    systems.write_market("a", system)
    line = f"solve a.mtx --rhs a-rhs.mtx {AMG} --knob replicated-rows=200 --output x.h5"
    assert run(line, ranks, backend)["result"]["iterations"] <= most
    expected = spsolve(matrix, load)
    np.testing.assert_allclose(
        stored("x.h5", "result/solution"), expected, atol=1e-5 * expected.max()
    )


@pytest.mark.parametrize(
    ("size", "order", "rotation"),
    [((100, 1, 1), 2, None), ((1, 1), 1, (1000, 45)), ((1, 1), 2, (100, 30))],
)
def test_long_second_order_cells_and_rotated_anisotropy(systems, size, order, rotation):
    tensor = rotation and systems.rotated(*rotation)
    systems.write_market("a", systems.boxes(150_000, size, order=order, tensor=tensor))
    report = run(f"solve a.mtx --rhs a-rhs.mtx {AMG} --verify")
    assert report["result"]["iterations"] <= 40


@pytest.mark.parametrize(("ranks", "backend"), [(1, "cpu"), (3, "cpu"), (2, "nccl")])
def test_a_load_of_one_sign_stands_in_for_the_rough_solve(systems, ranks, backend):
    matrix, load = systems.boxes(20_000, decades=6)
    counts = []
    for given in [load, -load, np.where(np.arange(len(load)) == 7, 0, load)]:
        systems.write_market("a", (matrix, given))
        line = f"solve a.mtx --rhs a-rhs.mtx {AMG} --verify --output x.h5"
        result = run(line, ranks, backend)["result"]
        expected = spsolve(matrix, given)
        error = abs(stored("x.h5", "result/solution") - expected).max()
        assert error <= 1e-6 * np.ptp(expected)
        counts.append(result["iterations"])
    assert counts[0] == counts[1] < counts[2]


@pytest.mark.parametrize("stretch", [30, 100, 1000])
def test_the_insulated_end_of_a_stretched_grid_does_not_tie_its_lines_together(stretch):
    grid = f"grid:101x101,size={stretch}x1,element=quad"
    report = run(f"heat {grid} --dirichlet xmin=0 --heat-source 1+y {AMG}")
    assert report["result"]["iterations"] <= 25


@pytest.mark.parametrize(("ranks", "backend"), [(1, "cpu"), (2, "nccl")])
def test_a_sliver_costs_few_iterations(systems, ranks, backend):
    """One cell of 10 x 11 x 11 nodes gets three stiff constraints, as a flat tetrahedron has."""
    matrix, load = systems.boxes(27_000, (1, 1, 1), grading=3)
    nodes = 554 + np.array([0, 1, 10, 11, 110, 111, 120, 121])
    ties = np.random.default_rng(1).normal(size=(3, 8))
    ties = sparse.csr_array(ties - ties.mean(axis=1, keepdims=True))
    ties = ties @ sparse.eye_array(len(load), format="csr")[nodes]
    systems.write_market("a", (matrix + 1e3 * ties.T @ ties, load))
    report = run(f"solve a.mtx --rhs a-rhs.mtx {AMG} --verify", ranks, backend)
    assert report["result"]["iterations"] <= 20


def test_a_skewed_matrix_takes_narrower_levels_to_stay_within_the_plan(systems):
    systems.write_market("a", systems.SYSTEMS["tri-rotated"](200_000))
    line = f"solve a.mtx {AMG} --knob piece-bytes=16384"
    planned = re.search(r"about (\d+) bytes", refusal(f"{line} --memory-limit 6M", code=3))[1]
    free, held = run(line), run(f"{line} --memory-limit {int(planned) + 1000}")
    assert held["memory"]["peak_host_bytes"] <= int(planned) + 1000
    assert free["result"]["iterations"] < held["result"]["iterations"] < 80


@pytest.mark.parametrize("seed", seeds(6))
def test_matrices_that_are_no_diffusion_still_solve(seed):
    size = [1, 3, 400][seed % 3]
    factor = sparse.random_array((size, size), density=min(1, 3 / size), rng=seed).tocsr()
    factor.data -= 0.5 * (seed % 2)
    matrix = factor @ factor.T + 0.01 * sparse.eye_array(size)
    io.mmwrite("a.mtx", matrix)
    run(f"solve a.mtx {AMG} --rtol 1e-12 --output x.h5", 1 + seed % 4)
    expected = spsolve(matrix.tocsr(), np.ones(size))
    np.testing.assert_allclose(stored("x.h5", "result/solution"), expected, atol=1e-7)


def test_an_indefinite_matrix_is_refused():
    io.mmwrite("a.mtx", sparse.diags_array([-1, 1.5, -1], offsets=[-1, 0, 1], shape=(500, 500)))
    assert "not positive definite" in refusal(f"solve a.mtx {AMG}", 2)


def test_the_hierarchy_serves_new_values_until_they_have_moved_too_far():
    line = f"heat grid:100x100,size=1x1 {POISSON} --end-time 10 --steps 5 --rtol 1e-10"
    for conductivity in ["1+t/20", "1+1e6*(t>5)"]:
        amg, jacobi = (
            run(f"{line} --conductivity '{conductivity}' --preconditioner {name}", 2)["result"]
            for name in ["amg", "jacobi"]
        )
        assert amg["maximum"] == pytest.approx(jacobi["maximum"], rel=1e-6)
        assert amg["iterations"] < 130


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ("", "amg"),
        ("--end-time 0.2 --steps 2", "jacobi"),
        ("--memory-limit 12M", "jacobi"),
    ],
)
def test_auto_takes_multigrid_where_it_pays_and_fits(options, chosen):
    report = run(f"heat grid:150x150 {POISSON} {options}", 2)
    assert report["options"]["preconditioner"] == chosen


def test_auto_keeps_jacobi_where_constants_are_not_the_slow_modes():
    io.mmwrite("a.mtx", sparse.diags_array([1, 2.001, 1], offsets=[-1, 0, 1], shape=(12000, 12000)))
    report = run("solve a.mtx")
    assert (report["options"]["preconditioner"], report["result"]["iterations"] > 200) == (
        "jacobi",
        True,
    )


def test_a_row_that_is_coupled_to_all_does_not_fill_the_coarse_levels():
    line = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(150, 150))
    ties = sparse.coo_array(np.full((1, 150**2), -1e-6))
    plane = sparse.kronsum(line, line) + 1e-6 * sparse.eye_array(150**2)
    io.mmwrite("a.mtx", sparse.block_array([[plane, ties.T], [ties, sparse.eye_array(1)]]))
    report = run(f"solve a.mtx {AMG} --verify", 2)
    assert report["memory"]["peak_host_bytes"] < 30e6
    assert report["result"]["iterations"] <= 20


def test_the_advised_number_of_ranks_has_room_for_the_levels():
    line = f"heat grid:200x200 {POISSON} {AMG} --memory-limit 11M"
    run(line, int(re.search(r"(\d+) ranks with", refusal(line, code=3))[1]))
