"""Poisson's equation against the conjugate gradients of PETSc and AMGCL, each at its best."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from subprocess import TimeoutExpired

from benchmarks.harness import Bench, Comparison, Timing, require_equal, run_timed, with_preparation

PEER = Path(__file__).with_name("heat_peer.py")
BOOMER = "-pc_type hypre" + "".join(
    f" -pc_hypre_boomeramg_{option}"
    for option in [
        "coarsen_type HMIS",
        "interp_type ext+i",
        "P_max 4",
        "no_CF",
        "relax_type_down SOR/Jacobi",
        "relax_type_up backward-SOR/Jacobi",
    ]
)
PRECONDITIONERS = {
    "BoomerAMG": BOOMER,
    "aggressive BoomerAMG": f"{BOOMER} -pc_hypre_boomeramg_agg_nl 1",
    "GAMG": "-pc_type gamg",
    "Jacobi": "-pc_type jacobi",
}
SMOOTHERS = ["spai0", "gauss_seidel", "ilu0"]  # Of AMGCL's smoothed aggregation.

Problem = tuple[int, int]  # The free vertices along an axis, and the dimension.
Solved = tuple[Timing, float]  # With the solution's maximum.
Rival = Callable[[float | None], Solved]  # Given a limit in seconds.
PROBLEMS: list[Problem] = [(1000, 2), (100, 3)]


def grid_of(side: int, dimension: int) -> str:
    return "grid:" + "x".join([str(side + 2)] * dimension)


def compare(bench: Bench, grid: str, rivals: dict[str, Rival]) -> Comparison:
    maxima: list[float] = []

    def ours() -> Timing:
        report, seconds = bench.run("heat", grid, "--dirichlet", "all=0", "--heat-source", 1)
        maxima.append(report["result"]["maximum"])
        return with_preparation(report, seconds)

    def theirs(name: str, limit: float | None = None) -> Timing:
        timing, maximum = rivals[name](limit)
        require_equal(grid, f"{maxima[-1]:.5g}", f"{maximum:.5g}")
        return timing

    ours()
    tried: dict[str, Timing] = {}
    for name in rivals:
        with suppress(TimeoutExpired):
            limit = min((1.5 * timing.process for timing in tried.values()), default=None)
            tried[name] = theirs(name, limit)
    best = min(tried, key=lambda name: tried[name].solve)
    return Comparison(f"heat {grid}", best, *bench.alternate(ours, lambda: theirs(best)))


def run_petsc(python: Path, problem: Problem, options: str, limit: float | None) -> Solved:
    output, seconds = run_timed(python, PEER, *problem, options, limit=limit)
    solved = json.loads(output)
    return Timing(solved["seconds"], 0, seconds), solved["maximum"]


def against_petsc(bench: Bench, python: Path) -> Iterator[Comparison]:
    for problem in PROBLEMS:
        rivals: dict[str, Rival] = {
            f"PETSc, {name}": partial(run_petsc, python, problem, options)
            for name, options in PRECONDITIONERS.items()
        }
        yield compare(bench, grid_of(*problem), rivals)


def amgcl_seconds(output: str) -> float:
    return sum(map(float, re.findall(r"\[ +(?:setup|solve): +(\S+) s", output)))


def run_amgcl(solver: Path, system: Path, smoother: str, limit: float | None) -> Solved:
    """Its default right-hand side is all ones, as ours is on this grid."""
    solution = system.with_name("solution.mtx")
    settings = ["solver.type=cg", f"precond.relax.type={smoother}"]
    output, seconds = run_timed(solver, "-A", system, "-o", solution, "-p", *settings, limit=limit)
    maximum = max(map(float, solution.read_text().splitlines()[2:]))
    return Timing(amgcl_seconds(output), 0, seconds), maximum


def against_amgcl(bench: Bench, solver: Path) -> Iterator[Comparison]:
    system = bench.scratch / "poisson.mtx"
    for problem in PROBLEMS:
        grid = grid_of(*problem)
        bench.run("assemble", grid, "--dirichlet", "all=0", "--drop-fixed", "--output", system)
        rivals: dict[str, Rival] = {
            f"AMGCL, {name}": partial(run_amgcl, solver, system, name) for name in SMOOTHERS
        }
        yield compare(bench, grid, rivals)
