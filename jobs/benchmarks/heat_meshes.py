"""Multigrid on stretched, graded, anisotropic, jumping and second-order systems.

Every solver reads the same matrix and right-hand side, and reduces the residual by 1e-8. The peer
is the fastest setting of BoomerAMG or AMGCL that finds halograph's answer.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import TimeoutExpired

from benchmarks.harness import (
    Bench,
    Comparison,
    DisagreementError,
    Timing,
    run_timed,
    with_preparation,
)
from benchmarks.heat import BOOMER, PEER, amgcl_seconds

SYSTEMS = Path(__file__).with_name("heat_systems.py")
NONZEROS = 1_000_000
STRICT = "-pc_hypre_boomeramg_strong_threshold 0.6"  # Above the false couplings of stretched cells.
BOOMER_SETTINGS = {
    "0.6": f"{BOOMER} {STRICT}",
    "0.6, aggressive": f"{BOOMER} {STRICT} -pc_hypre_boomeramg_agg_nl 1",
    "0.25": BOOMER,
}
AMGCL_SETTINGS = {
    "Gauss-Seidel": ["precond.relax.type=gauss_seidel"],
    "Gauss-Seidel, 0.02": [
        "precond.relax.type=gauss_seidel",
        "precond.coarsening.aggr.eps_strong=0.02",
    ],
    "ILU(0)": ["precond.relax.type=ilu0"],
    "ILU(0), 0.02": ["precond.relax.type=ilu0", "precond.coarsening.aggr.eps_strong=0.02"],
}


@dataclass(frozen=True)
class Solved:
    timing: Timing
    iterations: int
    maximum: float


def run_ours(bench: Bench, stem: Path) -> Solved:
    report, seconds = bench.run(
        "solve", f"{stem}.mtx", "--rhs", f"{stem}-rhs.mtx", "--preconditioner", "amg"
    )
    result = report["result"]
    return Solved(with_preparation(report, seconds), result["iterations"], result["maximum"])


def run_boomer(python: Path, options: str, stem: Path, limit: float | None) -> Solved:
    output, seconds = run_timed(
        python, PEER, f"{stem}.bin", f"{stem}-rhs.bin", options, limit=limit
    )
    solved = json.loads(output)
    return Solved(Timing(solved["seconds"], 0, seconds), solved["iterations"], solved["maximum"])


def run_amgcl(solver: Path, settings: list[str], stem: Path, limit: float | None) -> Solved:
    solution = stem.with_name("solution.mtx")
    files = ["--binary", "-A", f"{stem}.bin", "-f", f"{stem}-rhs.bin", "-o", solution]
    settings = ["solver.type=cg", "solver.maxiter=10000", *settings]
    output, seconds = run_timed(solver, *files, "-p", *settings, limit=limit)
    return Solved(
        Timing(amgcl_seconds(output), 0, seconds),
        int(re.findall(r"Iterations: (\d+)", output)[0]),
        max(map(float, solution.read_text().splitlines()[2:])),
    )


Rival = Callable[[Path, float | None], Solved]  # Given a system, and a limit in seconds.


def compare(bench: Bench, stem: Path, rivals: dict[str, Rival]) -> Comparison:
    ours = run_ours(bench, stem)
    tried: dict[str, Solved] = {}
    for name, rival in rivals.items():
        # The peers that are slowest to start come first, so a longer run cannot be the best.
        limit = min((1.3 * each.timing.process for each in tried.values()), default=None)
        with suppress(TimeoutExpired):
            solved = rival(stem, limit)
            if math.isclose(solved.maximum, ours.maximum, rel_tol=1e-5):
                tried[name] = solved
    if not tried:
        raise DisagreementError(f"{stem.name}: no peer found halograph's {ours.maximum}")
    best = min(tried, key=lambda name: tried[name].timing.solve)
    return Comparison(
        f"{stem.name}, {ours.iterations} iterations",
        f"{best}, {tried[best].iterations} iterations",
        *bench.alternate(
            lambda: run_ours(bench, stem).timing, lambda: rivals[best](stem, None).timing
        ),
    )


def against_both(
    bench: Bench, python: Path, amgcl: Path, given: Sequence[Path], unloaded: float
) -> Iterator[Comparison]:
    """`given` are config files for `assemble`, whose systems join those of heat_systems.py.
    With an `unloaded` share of the rows, halograph needs its rough solve on every system."""
    folder = bench.scratch / f"systems-{unloaded}"
    folder.mkdir()
    for config in given:
        stem = folder / config.stem
        outputs = ["--output", f"{stem}.mtx", "--output-rhs", f"{stem}-rhs.mtx"]
        bench.run("assemble", "--config", config, "--drop-fixed", *outputs)
    run_timed(python, SYSTEMS, folder, NONZEROS, unloaded, *(config.stem for config in given))
    rivals: dict[str, Rival] = {
        f"BoomerAMG, {name}": partial(run_boomer, python, options)
        for name, options in BOOMER_SETTINGS.items()
    }
    for name, settings in AMGCL_SETTINGS.items():
        rivals[f"AMGCL, {name}"] = partial(run_amgcl, amgcl, settings)
    for rhs in sorted(folder.glob("*-rhs.bin")):
        yield compare(bench, rhs.with_name(rhs.name.removesuffix("-rhs.bin")), rivals)
