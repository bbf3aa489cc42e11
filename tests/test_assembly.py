"""Matrices against NumPy and SciPy, on any ranks and back end; meshes in every format; solves."""

import random
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmread, mmwrite
from scipy.sparse.linalg import spsolve

from harness import TINY_PIECES, refusal, run, seeds, write
from meshes import Mesh, box_mesh, write_gmsh

PROBLEM = (
    "--conductivity 1+x*y --heat-source z+x --flux all=y --convection all=2+x,5 --capacity 3+y"
)


def assembled(line, **how):
    report = run(f"assemble {line} --output a.mtx --output a.h5 --output-rhs b.mtx --verify", **how)
    matrix, rhs = mmread("a.mtx", spmatrix=False).tocsr(), mmread("b.mtx")[:, 0]
    with h5py.File("a.h5") as file:
        stored = sparse.csr_array(
            tuple(file["matrix"][key][:] for key in ("data", "indices", "indptr"))
        )
        assert np.array_equal(file["matrix/rhs"], rhs)
    assert stored.has_canonical_format
    assert (stored != matrix).nnz == 0
    assert report["result"] == pytest.approx(
        {
            "rows": len(rhs),
            "nonzeros": stored.nnz,
            "trace": stored.trace(),
            "frobenius_norm": np.linalg.norm(stored.data),
        }
    )
    return stored, rhs


def assert_same_system(one, other):
    assert np.array_equal(one[0].indptr, other[0].indptr)
    assert np.array_equal(one[0].indices, other[0].indices)
    assert np.abs(one[0].data - other[0].data).max() <= 1e-12 * np.abs(one[0].data).max()
    assert np.abs(one[1] - other[1]).max() <= 1e-12 * np.abs(one[1]).max()


def jittered(mesh, amount, seed=1):
    mesh.points += np.random.default_rng(seed).uniform(
        -amount, amount, mesh.points.shape
    ) * mesh.points.any(axis=0)
    return mesh


@pytest.mark.parametrize("kind", ["tri", "tet"])
def test_linear_elements_equal_their_textbook_matrices(kind):
    mesh = jittered(box_mesh(kind, 3), 0.05)
    count, size = (3, len(mesh.points)) if kind == "tri" else (4, len(mesh.points))
    stiffness, mass = np.zeros((size, size)), np.zeros((size, size))
    for _, (group,), rows in mesh.cells:
        basis = np.column_stack([np.ones(count), mesh.points[rows, : count - 1]])
        gradients, measure = (
            np.linalg.inv(basis)[1:],
            abs(np.linalg.det(basis)) / (2 if count == 3 else 6),
        )
        stiffness[np.ix_(rows, rows)] += (
            (7 if group == 2 else 2) * measure * gradients.T @ gradients
        )
        mass[np.ix_(rows, rows)] += measure * (1 + np.eye(count)) / (count * (count + 1))
    line = f"{write_gmsh(mesh)} --conductivity right=7 --conductivity 2 --heat-source 1"
    matrix, rhs = assembled(line, ranks=3)
    assert matrix.toarray()[::-1, ::-1] == pytest.approx(stiffness, abs=1e-12)  # Tags fall.
    assert rhs[::-1] == pytest.approx(mass.sum(axis=1))
    assert assembled(f"{line} --operator mass")[0].toarray()[::-1, ::-1] == pytest.approx(mass)


@pytest.mark.parametrize(
    ("extents", "ranks"), [((9, 7), 1), ((9, 7), 3), ((6, 5, 4), 2), ((2, 2), 4)]
)
def test_the_stencil_is_a_sum_of_kronecker_products(extents, ranks):
    expected = 0
    for axis in range(len(extents)):
        term = sparse.eye_array(1)
        for other, count in enumerate(extents):
            steps = sparse.eye_array(count - 1, count, k=1) - sparse.eye_array(count - 1, count)
            widths = sparse.diags_array([0.5, *[1.0] * (count - 2), 0.5])
            term = sparse.kron(steps.T @ steps if other == axis else widths, term)
        expected += term
    line = f"grid:{'x'.join(map(str, extents))} --threads 3 --knob parallel-work=1"
    assert np.array_equal(assembled(line, ranks=ranks)[0].toarray(), expected.toarray())


MESHES = ["tri+quad", "tri6", "tet", "tet10", "hex+prism", "pyramid"]
GRIDS = [
    "grid:7x9,size=1x2",
    "grid:5x3x4",
    "grid:2x2",
    "grid:6x5,element=quad",
    "grid:3x4x3,element=tet",
]


@pytest.mark.parametrize("given", MESHES + GRIDS)
@pytest.mark.gpu
def test_any_ranks_and_back_end_give_the_same_matrix(given):
    fixed = "--dirichlet xmin=1+y --dirichlet ymax=2" if given in GRIDS else ""
    given = given if given in GRIDS else write_gmsh(jittered(box_mesh(given, 2), 0.02))
    line = f"{given} {PROBLEM} {fixed}"
    expected = assembled(line)
    for ranks, backend in [(4, "cpu"), (1, "nccl"), (3, "nccl"), (2, "staged")]:
        assert_same_system(
            expected, assembled(f"{line} {TINY_PIECES}", ranks=ranks, backend=backend)
        )


@pytest.mark.parametrize(
    ("backend", "varied"), [("cpu", ["--threads 1", "--threads 3"]), ("nccl", ["", ""])]
)
def test_a_refill_has_the_same_bits_on_every_run(backend, varied):
    write_gmsh(jittered(box_mesh("tet", 3), 0.03))
    files = []
    for seed, more in enumerate([varied[0], f"{varied[1]} --repeat 2"]):
        line = f"assemble mesh.msh {PROBLEM} --knob parallel-work=1 --output a.mtx {more}"
        run(line, 3, backend, {"HALOGRAPH_EMULATION_SEED": seed})
        files.append(Path("a.mtx").read_text())
    assert files[0] == files[1]


def plate_with_groups():
    """Some cells are in two regions, a node is in no cell, and numbers repeat by dimension."""
    mesh = box_mesh("tri+quad", 4)
    mesh.cells = [
        (kind, (*groups, 5) if rows[0] % 3 == 0 else groups, rows)
        for kind, groups, rows in mesh.cells
    ]
    for number, x in [(1, 0), (2, 1)]:
        side = sorted(np.flatnonzero(mesh.points[:, 0] == x), key=lambda row: mesh.points[row, 1])
        mesh.cells += [("line", (number,), side[i : i + 2]) for i in range(4)]
    mesh.names |= {(1, 1): "inlet"}
    mesh.points = np.vstack([mesh.points, [9, 9, 9]])
    return mesh


def test_every_format_gives_the_same_mesh():
    options = "--conductivity 1 --conductivity 'left half=3' --conductivity 5=8"
    options += " --dirichlet INLET=1 --flux 2=4"
    mesh = plate_with_groups()
    expected = assembled(f"{write_gmsh(mesh)} {options}")
    write("crlf.MSH", b"\xef\xbb\xbf" + Path("mesh.msh").read_bytes().replace(b"\n", b"\r\n\r\n"))
    run(f"convert mesh.msh --output mesh.h5 {TINY_PIECES}", ranks=3)
    forms = [("2.2", True), ("4.1", False), ("4.1", True)]
    for name in ["crlf.MSH", "mesh.h5", *(write_gmsh(mesh, f"{v}{b}.msh", v, b) for v, b in forms)]:
        assert_same_system(expected, assembled(f"{name} {options}", ranks=2))
        report = run(f"info {name}", ranks=3)
        groups = {
            (group["dimension"], group["name"]): group["cells"]
            for group in report["result"]["groups"]
        }
        assert (report["vertices"], report["result"]["cells"]) == (25, 24)
        assert groups.keys() == {(2, "left half"), (2, "Right"), (2, "5"), (1, "inlet"), (1, "2")}
        assert (groups[2, "Right"], groups[1, "2"]) == (12, 4)
    plain = assembled(write_gmsh(box_mesh("tri+quad", 4), "plain.msh"))
    assert (assembled("mesh.msh")[0] != plain[0]).nnz == 0


def test_a_mesh_written_with_h5py():
    with h5py.File("hand.h5", "w") as file:
        file.attrs["halograph_format"] = 1
        file["mesh/points"] = [[0, 0], [1, 0], [0, 1], [1, 1]]
        file["mesh/cells/tri"] = [[0, 1, 3], [0, 3, 2]]
    expected = assembled("grid:2x2,element=tri")[0]
    assert (assembled("hand.h5", ranks=3)[0] != expected).nnz == 0
    with h5py.File("hand.h5", "a") as file:
        file["mesh/cells/tri"][1, 2] = 4
    assert "/mesh/cells/tri[1] has 4" in refusal("info hand.h5", ranks=2)


@pytest.mark.parametrize("form", [("2.2", False), ("2.2", True), ("4.1", False), ("4.1", True)])
def test_a_mesh_cut_short_is_refused(form):
    whole = Path(write_gmsh(plate_with_groups(), "mesh.msh", *form)).read_bytes()
    for length in random.Random(1).sample(range(len(whole) - 1), 4):
        assert refusal(f"info {write('cut.msh', whole[:length])}", ranks=2).startswith("cut.msh:")


def test_bad_meshes():
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [2, 0, 0]], dtype=float)
    for cell in [("tri", (1,), [0, 1, 4]), ("quad", (1,), [0, 1, 3, 2])]:
        assert "is degenerate" in refusal(f"assemble {write_gmsh(Mesh(square, [cell]))}", ranks=2)
    assert "no surface or volume" in refusal(
        f"info {write_gmsh(Mesh(square, [('line', (1,), [0, 1])]))}"
    )
    text = Path(write_gmsh(Mesh(square, [("tri", (1,), [0, 1, 2])]))).read_text()
    for old, new, cause in [
        ("\n1 2 2 1 1 ", "\n1 13 2 1 1 ", "element type 13 is not supported"),
        ("19 16\n", "19 99\n", "node 99, which is not defined"),
        ("2.2 0 8", "4 0 8", "version 4 is not read"),
    ]:
        assert cause in refusal(f"info {write('bad.msh', text.replace(old, new))}", ranks=3)


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
def test_solving_what_was_assembled_equals_heat(backend):
    line = f"grid:9x8,element=tri {PROBLEM} --dirichlet xmin=1+y"
    matrix, rhs = assembled(line)
    run(f"heat {line} --rtol 1e-12 --output t.csv --verify", 2, backend)
    temperatures = np.loadtxt("t.csv", delimiter=",", skiprows=1)[:, -1]
    assert temperatures == pytest.approx(spsolve(matrix.tocsc(), rhs), rel=1e-9)
    for given in ("a.h5", "a.mtx --rhs b.mtx"):
        run(f"solve {given} --rtol 1e-12 --output x.mtx --verify", 3, backend)
        assert mmread("x.mtx")[:, 0] == pytest.approx(temperatures, rel=1e-9)
    free, free_rhs = assembled(f"{line} --drop-fixed", ranks=3, backend=backend)
    assert spsolve(free.tocsc(), free_rhs) == pytest.approx(
        temperatures[np.arange(72) % 9 > 0], rel=1e-9
    )


@pytest.mark.parametrize("backend", ["cpu", "nccl", "staged"])
@pytest.mark.parametrize("seed", seeds(4))
def test_random_systems_equal_scipy(seed, backend):
    rng = np.random.default_rng(seed)
    size = [700, 2, 30, 90][seed]
    factor = sparse.random_array((size, size), density=min(3 / size, 1), rng=rng).tolil()
    factor[0, :] = 0.01  # Makes a long row.
    matrix = sparse.coo_array(factor + factor.T + sparse.diags_array(rng.uniform(9, 99, size)))
    mmwrite("a.mtx", matrix, symmetry=["general", "symmetric"][seed % 2])
    rhs = rng.normal(size=size)
    np.savetxt("b.txt", rhs, header="rhs")
    line = "solve a.mtx --rhs b.txt --rtol 1e-10 --output x.h5 --verify --knob product-nonzeros=200"
    result = run(f"{line} {TINY_PIECES}", 1 + (seed + 2) % 4, backend)["result"]
    with h5py.File("x.h5") as file:
        found = file["result/solution"][:]
    assert found == pytest.approx(spsolve(matrix.tocsc(), rhs), abs=1e-9)
    residual = np.linalg.norm(rhs - matrix @ found) / np.linalg.norm(rhs)
    assert result["relative_residual"] == pytest.approx(residual, rel=1e-3, abs=1e-15)


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (["1 1 2", "2 2 2", "1 2 1", "2 1 0.5"], "not symmetric"),
        (["1 1 2", "2 2 -1"], "diagonal entry 2 is not positive"),
        (["1 1 2"], "diagonal entry 2 is not positive"),
        (["1 1 1", "2 2 2", "1 2 -5", "2 1 -5"], "not positive definite"),
        (["1 1 1", "2 2 nan"], "a.mtx:4: value 'nan'"),
    ],
)
def test_matrices_that_are_not_positive_definite(entries, cause, backend):
    write(
        "a.mtx",
        f"%%MatrixMarket matrix coordinate real general\n2 2 {len(entries)}\n" + "\n".join(entries),
    )
    assert cause in refusal("solve a.mtx", 2, backend)


@pytest.mark.gpu
def test_the_host_rarely_waits_for_iterations():
    line = "heat grid:300x3 --dirichlet xmin=0 --heat-source x"
    short = run(f"{line} --max-iterations 1", backend="nccl", code=5)
    full = run(line, backend="nccl")
    assert full["result"]["iterations"] > 480
    assert (
        full["counters"]["host_syncs"] - short["counters"]["host_syncs"]
        <= 20 + full["result"]["iterations"] / 16  # Each new goal takes a few more.
    )


def test_the_norm_of_huge_entries_is_finite():
    """The corners of one square have 1 on the diagonal, and -1/2 towards two neighbours."""
    result = run("assemble grid:2x2 --conductivity 1e170")["result"]
    assert result["frobenius_norm"] == pytest.approx(6**0.5 * 1e170)
