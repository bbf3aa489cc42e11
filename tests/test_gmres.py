"""solve --method gmres against SciPy's direct solver."""

import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmread, mmwrite
from scipy.sparse.linalg import spsolve

from harness import refusal, run, seeds

GMRES = "solve a.mtx --method gmres"


def convection_diffusion(side, peclet, central=False):
    """A whirl on a square grid with fixed sides. `peclet` is that of the fastest cell."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, side)] * 2))
    one, ahead = sparse.eye_array(side), sparse.eye_array(side, k=1)
    matrix = 0
    for speed, step in [
        (peclet * y * (1 - x * x), sparse.kron(one, ahead)),
        (-peclet * x * (1 - y * y), sparse.kron(ahead, one)),
    ]:
        diffusion = sparse.diags_array(1 + (0 if central else 0.5) * np.abs(speed))
        matrix += diffusion @ (2 * sparse.eye_array(side**2) - step - step.T)
        matrix += sparse.diags_array(speed / 2) @ (step - step.T)
    return matrix


def solved(matrix, options="", ranks=1, backend="cpu"):
    """Checks the solution, its residual and its error estimate. Returns the report."""
    rhs = matrix @ np.random.default_rng(1).uniform(1, 2, matrix.shape[0]) + abs(matrix).sum(1) / 9
    mmwrite("a.mtx", sparse.coo_array(matrix), symmetry="general")
    np.savetxt("b.txt", rhs)
    report = run(f"{GMRES} --rhs b.txt --output x.mtx --verify {options}", ranks, backend)
    found, result = mmread("x.mtx")[:, 0], report["result"]
    scaling = sparse.diags_array(1 / abs(matrix).sum(1))
    exact = spsolve((scaling @ matrix).tocsc(), scaling @ rhs)
    assert np.abs(found - exact).max() <= result["error_estimate"] + 1e-12 * np.abs(exact).max()
    assert result["error_estimate"] <= 1.01e-6 * np.ptp(exact)
    residual = np.linalg.norm(rhs - matrix @ found) / np.linalg.norm(rhs)
    assert result["relative_residual"] == pytest.approx(residual, rel=1e-3, abs=1e-14)
    assert residual <= 1e-8
    return report


@pytest.mark.parametrize("preconditioner", ["jacobi", "amg"])
@pytest.mark.parametrize(
    ("ranks", "backend", "side"), [(1, "cpu", 40), (4, "cpu", 24), (2, "nccl", 12)]
)
def test_convection_and_diffusion(ranks, backend, side, preconditioner):
    options = f"--preconditioner {preconditioner}"
    options += " --threads 2 --knob parallel-work=500" if ranks == 1 else ""
    report = solved(convection_diffusion(side, 1), options, ranks, backend)
    assert preconditioner == "jacobi" or report["result"]["iterations"] < 50


@pytest.mark.parametrize(("peclet", "central"), [(0.5, False), (100, False), (5, True)])
def test_auto_finds_a_multigrid_that_suits_the_convection(peclet, central):
    report = solved(convection_diffusion(64, peclet, central), ranks=2)
    assert report["options"]["preconditioner"] == "amg"
    assert report["result"]["iterations"] < 300


def test_auto_goes_back_to_jacobi_where_multigrid_fails():
    mmwrite("a.mtx", convection_diffusion(40, 100, central=True))
    report = run(f"{GMRES} --max-iterations 150", code=5)
    assert report["seconds"]["prepare"] > 0
    assert report["options"]["preconditioner"] == "jacobi"


@pytest.mark.parametrize("seed", seeds(8))
@pytest.mark.gpu
def test_random_systems_with_any_signs_and_scales(seed):
    rng = np.random.default_rng(seed)
    size = [600, 3, 40, 90][seed % 4]
    matrix = sparse.random_array((size, size), density=min(3 / size, 1), rng=rng)
    matrix += sparse.diags_array(rng.uniform(2, 9, size))
    scales = rng.choice([-1, 1], size) * 10 ** rng.uniform(-8, 8, size)
    backend = ["cpu", "nccl", "staged", "cpu"][seed % 4]
    solved(sparse.diags_array(scales) @ matrix, "", 1 + (seed + 2) % 4, backend)


def test_a_saddle_point_with_zeros_on_the_diagonal():
    constraints = sparse.random_array((20, 100), density=0.1, rng=np.random.default_rng(1))
    matrix = sparse.block_array([[convection_diffusion(10, 1), constraints.T], [constraints, None]])
    solved(matrix, ranks=2)
    assert "entry 101 is not" in refusal(f"{GMRES} --preconditioner amg", 2)


def test_a_slow_mode_with_next_to_no_residual_is_found():
    """A chain that is all but insulated takes a source far below the residual's tolerance."""
    chain = sparse.diags_array([-1.5, 2.5, -1.0], offsets=[-1, 0, 1], shape=(20, 20)).tolil()
    floating = chain.copy()
    floating[0, 0], floating[-1, -1] = 1 + 1e-9, 1.5
    matrix = sparse.block_diag([chain, floating])
    rhs = np.r_[np.ones(20), 1e-10, np.zeros(19)]
    mmwrite("a.mtx", matrix)
    np.savetxt("b.txt", rhs)
    run(f"{GMRES} --rhs b.txt --output x.mtx --verify")
    assert mmread("x.mtx")[:, 0] == pytest.approx(spsolve(matrix.tocsc(), rhs), abs=1e-4)


def test_cycles_grow_unless_their_length_is_given():
    """A cyclic shift gains nothing until the basis spans the whole space."""
    mmwrite("a.mtx", sparse.coo_array(np.roll(np.eye(50), 1, axis=0)))
    np.savetxt("b.txt", np.eye(50)[0])
    assert run(f"{GMRES} --rhs b.txt --verify")["result"]["maximum"] == pytest.approx(1)
    assert "stagnates" in refusal(f"{GMRES} --rhs b.txt --restart 20", 2, code=5)


def test_limits_and_refusals():
    matrix = convection_diffusion(30, 1).tolil()
    mmwrite("a.mtx", matrix)
    assert "--method gmres" in refusal("solve a.mtx")
    assert "only for --method gmres" in refusal("solve a.mtx --restart 5")
    result = run(f"{GMRES} --max-iterations 7", 2, code=5)["result"]
    assert (result["iterations"], result["error_estimate"]) == (7, None)
    run(f"{GMRES} --time-limit 0", code=75)
    matrix[4] = matrix[5]
    mmwrite("a.mtx", matrix[:60, :60])
    assert "singular" in refusal(GMRES, code=5)
    matrix[4] = 0
    mmwrite("a.mtx", matrix)
    assert "row 5 is all zeros" in refusal(GMRES, 2)


@pytest.mark.gpu
def test_the_host_rarely_waits():
    mmwrite("a.mtx", convection_diffusion(16, 1))
    line = f"{GMRES} --preconditioner jacobi --max-iterations"
    short, long = (run(f"{line} {count}", backend="nccl", code=5) for count in (1, 28))
    assert long["counters"]["host_syncs"] - short["counters"]["host_syncs"] <= 2
