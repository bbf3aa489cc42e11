"""The solver's promise, on seeded problems with random offsets, units and contrasts, against a
direct solve in 80 digits."""

import decimal
import random
from decimal import Decimal

import numpy as np
import pytest
from scipy import io, sparse

from harness import refusal, run, seeds

decimal.getcontext().prec = 80


def exact_rows(matrix):
    rows = [{} for _ in range(matrix.shape[0])]
    for i, j, value in zip(*sparse.find(matrix), strict=True):
        rows[i][int(j)] = Decimal(float(value))
    return rows


def eliminate(rows, rhs):
    """Gauss without pivoting, for a pattern that is symmetric or has diagonal rows."""
    rows, rhs = [dict(row) for row in rows], list(rhs)
    band = max(abs(i - j) for i, row in enumerate(rows) for j in row)
    for k, pivot in enumerate(rows):
        for i in range(k + 1, min(k + band + 1, len(rows))):
            if factor := rows[i].pop(k, 0) / pivot[k]:
                rhs[i] -= factor * rhs[k]
                for j in pivot.keys() - {k}:
                    rows[i][j] = rows[i].get(j, 0) - factor * pivot[j]
    for k in reversed(range(len(rows))):
        rhs[k] = (rhs[k] - sum(a * rhs[j] for j, a in rows[k].items() if j > k)) / rows[k][k]
    return rhs


def assembled(line):
    run(f"assemble {line} --output a.mtx --output-rhs b.mtx", backend="cpu")
    return exact_rows(io.mmread("a.mtx")), [Decimal(b) for b in io.mmread("b.mtx").ravel()]


def combined(*terms):
    rows = [{} for _ in terms[0][1]]
    for weight, matrix in terms:
        for row, given in zip(rows, matrix, strict=True):
            for j, value in given.items():
                row[j] = row.get(j, 0) + weight * value
    return rows


class Problem:
    """A plate with an inclusion. The terms are assembled apart, and summed without rounding."""

    def __init__(self, rng, width, height, most_contrast=10):
        size = 10 ** rng.uniform(-4, 2)
        element = rng.choice(["", ",element=quad", ",element=tri"])
        self.grid = f"grid:{width}x{height},size={size}x{size * rng.uniform(0.3, 1)}{element}"
        self.offset = rng.choice([0, 293.15, -40, 1e6])
        spread, k = 10 ** rng.uniform(-3, 3), 10 ** rng.uniform(-6, 6)
        left, right = sorted(size * rng.uniform(0, 1.2) for _ in range(2))
        contrast = 10 ** rng.uniform(-most_contrast, most_contrast)
        inside = f"{left}<x<{right}&&y>{rng.choice([-1, 0.1]) * size}"
        self.conduction = f"--conductivity '{inside}?{k * contrast}:{k}'"
        self.source = f"--heat-source={rng.choice([0, 1]) * spread * k / size**2}*sin(9*x/{size})"
        self.transfer, self.ambient = 10 ** rng.uniform(-3, 9) * k / size, self.offset + spread
        self.fixed = self.offset if rng.random() < 0.6 else None
        self.width, self.time = width, size**2 / k

    def line(self):
        sides = f"--convection xmax={self.transfer},{self.ambient}"
        sides += "" if self.fixed is None else f" --dirichlet xmin={self.fixed}"
        return f"{self.grid} {self.conduction} {self.source} {sides}"

    def system(self):
        stiffness, load = assembled(f"{self.grid} {self.conduction} {self.source}")
        for i, row in enumerate(stiffness):
            row[i] = -sum(value for j, value in row.items() if j != i)
        line = f"{self.grid} --conductivity 1e-200 --convection xmax={self.transfer},0"
        exchange = assembled(line)[0]
        exchange = [{j: a for j, a in row.items() if abs(a) > 1e-150} for row in exchange]
        gains = [Decimal(self.ambient) * sum(row.values()) for row in exchange]
        return combined((1, stiffness), (1, exchange)), np.add(load, gains)

    def solve(self, rows, rhs):
        rows, rhs = list(rows), list(rhs)
        for i in range(0, len(rows), self.width) if self.fixed is not None else []:
            rows[i], rhs[i] = {i: Decimal(1)}, Decimal(self.fixed)
        return np.array(eliminate(rows, rhs))


def check(report, found, exact, scale):
    error = float(
        max(abs(Decimal(value) - right) for value, right in zip(found, exact, strict=True))
    )
    last_places = 1e-15 * float(max(abs(exact)))
    assert error <= 1e-6 * float(scale) + last_places
    assert error <= report["result"]["error_estimate"] + last_places
    assert report["verified"]


def temperatures():
    return np.loadtxt("t.csv", delimiter=",", skiprows=1)[:, -1]


def how(rng, backend):
    preconditioner = rng.choice(["jacobi", "amg"])
    return f"--preconditioner {preconditioner} --verify", rng.randint(1, 3), backend


CASES = [(seed, "cpu") for seed in seeds(24)] + [(seed, "nccl") for seed in seeds(2)]


@pytest.mark.parametrize(("seed", "backend"), CASES)
def test_steady_temperatures_are_within_a_millionth_of_their_spread(seed, backend):
    rng = random.Random(f"steady {seed} {backend}")
    problem = Problem(rng, *((18, 22) if backend == "cpu" else (7, 5)), most_contrast=9)
    exact = problem.solve(*problem.system())
    options, *layout = how(rng, backend)
    report = run(f"heat {problem.line()} {options} --output t.csv", *layout)
    check(report, temperatures(), exact, exact.max() - exact.min())


@pytest.mark.parametrize(("seed", "backend"), CASES[::2])
def test_time_steps_are_within_a_millionth_of_the_change(seed, backend):
    rng = random.Random(f"transient {seed} {backend}")
    problem = Problem(rng, 7, 5, most_contrast=6)
    steps, end = 30 if backend == "cpu" else 3, problem.time * 10 ** rng.uniform(-9, -1)
    # With a source of both signs no range limits the temperatures, so all later steps are BDF2.
    problem.source = f"{problem.source}+1e-30*(y>0.4*x?1:-1)"
    stiffness, load = problem.system()
    mass = assembled(f"{problem.grid} --operator mass")[0]
    before = now = np.full(len(load), Decimal(problem.offset))
    for step in range(steps):
        a, b = (Decimal(weight) * steps / Decimal(end) for weight in [(1, 0), (1.5, 0.5)][step > 0])
        past = (a + b) * now - b * before
        rhs = load + [sum(m * past[j] for j, m in row.items()) for row in mass]
        before, now = now, problem.solve(combined((1, stiffness), (a, mass)), rhs)
    options, *layout = how(rng, backend)
    times = f"--initial={problem.offset} --end-time {end} --steps {steps} --mass consistent"
    report = run(f"heat {problem.line()} {times} {options} --output t.csv", *layout)
    check(report, temperatures(), now, max(abs(now - Decimal(problem.offset))))


@pytest.mark.parametrize(("seed", "backend"), CASES[::2])
def test_matrices_with_penalties_fixed_rows_or_scaled_unknowns(seed, backend):
    rng = random.Random(f"matrix {seed} {backend}")
    problem = Problem(rng, *((16, 12) if backend == "cpu" else (6, 5)), most_contrast=6)
    problem.fixed = None
    run(f"assemble {problem.line()} --output a.mtx --output-rhs b.mtx", backend="cpu")
    matrix, rhs = io.mmread("a.mtx").toarray(), io.mmread("b.mtx").ravel()
    kind, penalty = seed // 2 % 3, matrix.max() * 10 ** rng.choice([8, 30, 100])
    for i in range(0, len(rhs), problem.width) if kind < 2 else []:
        matrix[i] *= kind == 0
        matrix[i, i], rhs[i] = penalty, penalty * problem.offset
    scales = 2.0 ** np.array([rng.randint(-30, 30) * (kind == 2) for _ in rhs])
    matrix, rhs = matrix * np.outer(scales, scales), rhs * scales
    io.mmwrite("a.mtx", sparse.coo_array(matrix), precision=17, symmetry="general")
    io.mmwrite("b.mtx", rhs[:, None], precision=17)
    exact = np.array(eliminate(exact_rows(matrix), map(Decimal, rhs)))
    options, *layout = how(rng, backend)
    options = "--verify" if kind == 2 else options  # Multigrid needs constants as slow modes.
    tolerance = rng.choice(["", "--rtol 1e-6"])
    report = run(f"solve a.mtx --rhs b.mtx {options} {tolerance} --output x.mtx", *layout)
    check(report, io.mmread("x.mtx").ravel(), exact, exact.max() - exact.min())


BAR = "grid:51x11,size=1x1 --dirichlet xmin=0 --dirichlet xmax=1 --probe 0.5,0.5"


@pytest.mark.parametrize("preconditioner", ["jacobi", "amg"])
@pytest.mark.parametrize("digits", range(10, 40, 3))
def test_a_floating_conductor_is_right_or_exit_5(digits, preconditioner):
    """By symmetry it takes 1/2."""
    line = f"heat {BAR} --conductivity '0.4<x<0.6?1e{digits}:1' --preconditioner {preconditioner}"
    report = run(line, code=0 if digits <= 10 else 5 if digits >= 16 else (0, 5))
    assert report["status"] == "error" or report["result"]["probes"] == pytest.approx([0.5])


def test_what_rounding_allows_is_given_and_said():
    line = "heat grid:9x9 --dirichlet xmin=1e12 --dirichlet xmax=1e12+1 --probe 3,3 --verify"
    report = run(line)
    assert report["result"]["probes"] == pytest.approx([1e12 + 0.375], abs=2e-4)
    assert "rounding leaves an error of up to 0.00011" in report["warnings"][0]


def test_a_singular_matrix_is_refused_whatever_its_right_hand_side():
    path = sparse.diags_array(
        [-1, [1, *[2] * 28, 1], -1], offsets=[-1, 0, 1], shape=(30, 30), dtype=float
    )
    io.mmwrite("a.mtx", path)
    io.mmwrite("b.mtx", np.linspace(-1, 1, 30)[:, None])
    for options in ["", "--rhs b.mtx", "--preconditioner amg"]:
        assert "singular" in refusal(f"solve a.mtx {options}", 2)


def test_a_small_foil_on_which_jacobi_stalls():
    line = "heat grid:101x5,size=1x3.5e-5,element=quad --dirichlet xmin=0 --flux xmax=1"
    assert run(line)["result"]["maximum"] == pytest.approx(1)
