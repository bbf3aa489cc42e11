"""Shortest paths against the GAP suite's delta-stepping at its best delta; and local queries and
repairs against our own full search."""

import json
import re
import statistics
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import Bench, Comparison, Timing, require_equal, run_timed

TRIALS = 5  # Solves in each process.


class GapRun:
    """GAP on one stored graph and source."""

    def __init__(self, folder: Path, graph: Path, source: int) -> None:
        self.command = [folder / "sssp", "-f", graph, "-r", source]

    def time(self, delta: int, trials: int = TRIALS) -> Timing:
        output, seconds = run_timed(*self.command, "-d", delta, "-n", trials)
        times = [float(time) for time in re.findall(r"Trial Time:\s*(\S+)", output)]
        return Timing(statistics.median(times), 0, seconds)

    def reached(self, delta: int) -> int:
        output, _ = run_timed(*self.command, "-d", delta, "-n", 1, "-a")
        return int(re.findall(r"reaches (\d+) nodes", output)[0])

    def best_delta(self) -> int:
        """Tries powers of two until three times in a row are well past the minimum."""
        times: dict[int, float] = {}
        for delta in (2**power for power in range(20)):
            times[delta] = self.time(delta, trials=3).solve
            if min(list(times.values())[-3:]) > 1.5 * min(times.values()):
                break
        return min(times, key=times.__getitem__)


def choose_source(bench: Bench, graph: Path) -> tuple[int, int]:
    """The first id from 1 on that reaches much of the graph, and how much. (0 may be a hub.)"""
    for source in range(1, 100):
        report, _ = bench.run("sssp", graph, "--source", source, "--verify")
        if 4 * report["result"]["reached"] > report["vertices"]:
            return source, report["result"]["reached"]
    raise ValueError(f"{graph} has no large component")


def compare(bench: Bench, gap: Path, given: str) -> Iterator[Comparison]:
    """The whole process, which loads the stored graph and searches once; then the search alone."""
    stored, listed, serialized = (bench.scratch / f"graph.{kind}" for kind in ("h5", "wel", "wsg"))
    report, _ = bench.run("convert", given, "--output", stored, "--output", listed)
    direction = [] if report["directed"] else ["-s"]
    run_timed(gap / "converter", *direction, "-f", listed, "-w", "-b", serialized)
    source, reached = choose_source(bench, stored)
    peer = GapRun(gap, serialized, source)
    delta = peer.best_delta()
    require_equal(given, reached, peer.reached(delta))

    def ours() -> Timing:
        report, seconds = bench.run("sssp", stored, "--source", source, "--repeat", TRIALS)
        return Timing(report["seconds"]["solve"], report["seconds"]["prepare"], seconds)

    def whole(seconds: float) -> Timing:
        return Timing(seconds, 0, seconds)

    name, rival = f"sssp {Path(given).name}", f"GAP, delta {delta}"
    processes = bench.alternate(
        lambda: whole(bench.run("sssp", stored, "--source", source)[1]),
        lambda: whole(peer.time(delta, trials=1).process),
    )
    yield Comparison(f"{name}, whole process", rival, *processes)
    yield Comparison(name, rival, *bench.alternate(ours, lambda: peer.time(delta)))


def against_gap(bench: Bench, gap: Path, scale: int, roads: Sequence[Path]) -> Iterator[Comparison]:
    side = round(1000 * 2 ** ((scale - 20) / 2))
    generated = [f"kron:scale={scale}", f"uniform:scale={scale}", f"grid:{side}x{side}"]
    for given in [*(f"{graph},weights=1-255" for graph in generated), *map(str, roads)]:
        yield from compare(bench, gap, given)


def against_graph500(bench: Bench, program: Path, scale: int) -> Comparison:
    """The mean of 64 searches on 2 ranks. Each side draws its own graph, so no answers compare."""
    given = f"kron:scale={scale},weights=real"
    bench.run("sssp", given, "--roots", 4, "--verify", ranks=2)

    def ours() -> Timing:
        report, process = bench.run("sssp", given, "--roots", 64, ranks=2)
        seconds = report["seconds"]
        return Timing((seconds["solve"] + seconds["parents"]) / 64, seconds["prepare"], process)

    def theirs() -> Timing:
        settings = ["env", "SKIP_BFS=1", "SKIP_VALIDATION=1"]
        output, process = run_timed(*settings, "mpirun", "-np", 2, program, scale)
        return Timing(float(re.findall(r"sssp mean_time:\s*(\S+)", output)[0]), 0, process)

    return Comparison(f"sssp {given}, 2 ranks, parents", "Graph500", *bench.alternate(ours, theirs))


def through_library(bench: Bench, ranks: int, *arguments: object) -> Iterator[Comparison]:
    """The script takes turns between each kind of work and a full search, in one process."""
    launcher = ["mpirun", "-np", ranks] if ranks > 1 else []
    script = Path(__file__).with_name("sssp_library.py")
    library = bench.halograph.resolve().with_name("libhalograph.so.0")
    output, process = run_timed(*launcher, sys.executable, script, library, bench.runs, *arguments)
    for work, (ours, full) in json.loads(output).items():
        timings = Timing(ours, 0, process), Timing(full, 0, process)
        yield Comparison(f"{work}, {ranks} rank(s)", "one full search", *timings)


def local_queries(bench: Bench, roads: Sequence[Path]) -> Iterator[Comparison]:
    for graph in roads:
        yield from through_library(bench, 1, "queries", graph)


def chains(bench: Bench) -> Iterator[Comparison]:
    for ranks in (1, 3):
        yield from through_library(bench, ranks, "chains")
