"""The GPU check's timings, each judged against its target on an H100 where it has one."""

import importlib.util
import json
import shlex
import statistics
import sys
import time
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from gpu_check.session import CPU, Check, CheckError, Outcome, Report, Session, first_words

PAIRS = 5
FILE_TO_RESULT = ("read", "partition", "prepare", "solve")
POISSON = "--dirichlet all=0 --heat-source 1"


def whole_job(report: Report) -> str:
    seconds = report["seconds"]
    host = "" if seconds["host"] is None else f", {seconds['host']:.2f} s of it on the host"
    return f"whole job {seconds['total']:.2f} s{host}"


class Timings:
    def __init__(self, session: Session, brock: Path | None) -> None:
        self.session = session
        self.brock = brock
        self.side, self.scale, self.prime = (30, 8, 101) if session.small else (2000, 21, 5501)

    def run(self, arguments: str) -> Report:
        return self.session.run(self.session.gpu, arguments)

    def script(self, name: str, *arguments: object) -> str:
        command = [sys.executable, Path(__file__).with_name(name), *arguments]
        done = self.session.execute(command, 60, {})
        if done.returncode != 0:
            raise CheckError(
                f"{name}: {done.stderr.strip().splitlines()[-1:] or first_words(done)}"
            )
        return done.stdout

    def judge(self, figure: float, target: float, unit: str, remark: str) -> str:
        detail = f"{figure:.3g}{unit} (target {target:g}); {remark}"
        if figure < target and not self.session.dry:
            raise CheckError(detail, Outcome.MISSED)
        return detail

    def ratio(self, ours: Callable[[], float], theirs: Callable[[], float]) -> tuple[float, str]:
        """The median of their seconds over ours, from PAIRS pairs or as many as time allows."""
        ratios: list[float] = []
        started = time.monotonic()
        while len(ratios) < PAIRS:
            own = ours()
            ratios.append(theirs() / own)
            now = time.monotonic()
            if now + 1.2 * (now - started) / len(ratios) > self.session.deadline:
                break
        return statistics.median(ratios), f"median of {len(ratios)} pair(s); ours {own:.3g} s"

    @cached_property
    def copy_bandwidth(self) -> float:
        if not self.session.dry:
            return float(self.script("copy_bandwidth.py"))
        block = bytearray(1 << 24)
        started = time.perf_counter()
        return 2 * len(bytes(block)) / (time.perf_counter() - started)

    def judge_bandwidth(self, moved: float, seconds: float, remark: str) -> str:
        unit = f"% of a copy's {self.copy_bandwidth / 1e9:.0f} GB/s"
        return self.judge(100 * moved / seconds / self.copy_bandwidth, 60, unit, remark)

    def paths(self, graph: str, command: str = "sssp {} --source 0") -> str:
        report = self.run(f"{command.format(f'{graph},weights=1-255')} --repeat 5")
        counters = report["counters"]
        return (
            f"search {1e3 * report['seconds']['solve']:.2f} ms, {counters['rounds']} rounds, "
            f"{counters['host_syncs']} waits; {whole_job(report)}"
        )

    def roots(self, scale: int) -> str:
        report = self.run(f"sssp kron:scale={scale},weights=1-255 --roots 8")
        rate = 8 * report["edges"] / report["seconds"]["solve"]
        remark = f"{report['result']['traversed_edges_per_second'] / 1e9:.3g} with parents"
        return self.judge(rate / 1e9, 15, " billion edges/s", f"{remark}; {whole_job(report)}")

    def clique(self, graph: str) -> str:
        report = self.run(f"clique {graph}")
        return f"search {report['seconds']['solve']:.2f} s; {whole_job(report)}"

    def clique_against_cpu(self) -> str:
        if not self.brock:
            raise CheckError("give --brock FILE", Outcome.NOT_RUN)
        arguments = f"clique {shlex.quote(str(self.brock.resolve()))}"
        sizes = []

        def seconds(on_cpu: bool) -> float:
            report = self.session.run(CPU if on_cpu else self.session.gpu, arguments)
            sizes.append(report["result"]["size"])
            return float(report["seconds"]["solve"])

        ratio, remark = self.ratio(partial(seconds, False), partial(seconds, True))
        if len(set(sizes)) > 1:
            raise CheckError(f"result.size is {sizes[::2]}, and on the CPU {sizes[1::2]}")
        return self.judge(ratio, 5, "x the CPU", remark)

    def assembly(self, grid: str) -> str:
        report = self.run(f"assemble {grid} --repeat 5")
        seconds, result = report["seconds"], report["result"]
        times = (
            f"pattern {1e3 * seconds['pattern']:.2f} ms, refill {1e3 * seconds['refill']:.3f} ms"
        )
        if "element" in grid:
            return times
        moved = 8 * result["nonzeros"] + 16 * result["rows"]  # Values, offsets and right-hand side.
        return self.judge_bandwidth(moved, seconds["refill"], times)

    def iteration_seconds(self, side: int) -> float:
        """Of a solve that is cut short: a whole one takes more than `side` iterations."""
        line = f"heat grid:{side}x{side} {POISSON} --preconditioner jacobi"
        report = self.session.run(self.session.gpu, f"{line} --max-iterations {side // 2}", 5)
        return float(report["seconds"]["solve"] / report["result"]["iterations"])

    def iteration(self, side: int) -> str:
        seconds = self.iteration_seconds(side)
        moved = side**2 * (5 * 12 + 4 + 15 * 8)  # A row, its offset and 15 passes over vectors.
        return self.judge_bandwidth(moved, seconds, f"{1e6 * seconds:.0f} us an iteration")

    def multigrid(self, arguments: str) -> str:
        report = self.run(f"{arguments} --preconditioner amg")
        seconds = report["seconds"]
        return (
            f"set-up {seconds['prepare']:.2f} s, {report['result']['iterations']} iterations in "
            f"{seconds['solve']:.3f} s; {whole_job(report)}"
        )

    def within(self, arguments: str, phases: tuple[str, ...], target: float) -> str:
        """Judges the seconds of some phases, as the median of up to PAIRS runs."""

        def seconds() -> float:
            spent = self.run(arguments)["seconds"]
            return float(sum(spent[phase] or 0 for phase in phases))

        ratio, remark = self.ratio(seconds, lambda: target)
        return self.judge(ratio, 1, f"x as fast as {target:g} s", remark.replace("pair", "run"))

    def stored_system(self, side: int) -> str:
        self.session.run(CPU, f"assemble grid:{side}x{side} {POISSON} --output system.h5")
        return self.multigrid("solve system.h5")

    def against_cupy(self, work: str, side: int) -> str:
        if self.session.dry or not importlib.util.find_spec("cupy"):
            raise CheckError("needs CuPy and a GPU", Outcome.NOT_RUN)

        def ours() -> float:
            if work == "iteration":
                return self.iteration_seconds(side)
            return float(self.run(f"assemble grid:{side}x{side} --repeat 5")["seconds"]["solve"])

        ratio, remark = self.ratio(
            ours, lambda: float(json.loads(self.script("cupy_peer.py", side))[work])
        )
        return self.judge(ratio, 1, "x CuPy", remark)

    def headlines(self) -> dict[str, Check]:
        """One for each solver, which takes seconds."""
        side = self.side
        grid, plane = f"grid:{side}x{side}", f"grid:{2 * side}x{2 * side}"
        kron, paley = f"kron:scale={self.scale}", f"paley:{self.prime}"
        return {
            "sssp": Check(f"sssp {kron}", partial(self.paths, kron)),
            "clique": Check(f"clique {paley}", partial(self.clique, paley)),
            "heat": Check(f"heat {grid}", partial(self.multigrid, f"heat {grid} {POISSON}")),
            "assemble": Check(f"assemble {plane}", partial(self.assembly, plane)),
            "route": Check(f"route {grid}", partial(self.paths, grid, "route {} --goal 0,0")),
            "solve": Check(f"solve, {side // 2}^2 rows", partial(self.stored_system, side // 2)),
        }

    def others(self) -> list[Check]:
        """The quickest come first, and leave their time to the others."""
        side, wide, largest = self.side, 2 * self.side, self.scale + 3
        grid, plane = f"grid:{side}x{side}", f"grid:{wide}x{wide}"
        tetrahedra = f"grid:{side // 15}x{side // 15}x{side // 15},element=tet"
        uniform = f"uniform:scale={self.scale}"
        return [
            Check(f"assemble {tetrahedra}", partial(self.assembly, tetrahedra)),
            Check(f"heat {plane}, Jacobi", partial(self.iteration, wide)),
            Check(
                f"heat {plane}, set up and solved",
                partial(self.within, f"heat {plane} {POISSON}", ("prepare", "solve"), 0.5),
            ),
            Check(
                f"sssp kron:scale={largest}, generated, built and searched",
                partial(self.within, f"sssp kron:scale={largest},weights=1-255", FILE_TO_RESULT, 1),
            ),
            Check(f"sssp {grid}", partial(self.paths, grid)),
            Check(f"sssp {uniform}", partial(self.paths, uniform)),
            Check(f"sssp kron:scale={largest}", partial(self.roots, largest)),
            Check(f"assemble {plane}, CuPy", partial(self.against_cupy, "assembly", wide)),
            Check(f"heat {plane}, Jacobi, CuPy", partial(self.against_cupy, "iteration", wide)),
            Check("clique brock800_4", self.clique_against_cpu),
        ]
