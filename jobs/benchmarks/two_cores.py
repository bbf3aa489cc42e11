"""Whole jobs on two ranks and on two threads against one core, beside two independent runs."""

import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import Bench

CASES = [
    "sssp kron:scale=19,weights=1-255 --source 3 --verify",
    "sssp uniform:scale=19,weights=1-255",
    "sssp grid:2000x2000,weights=1-255",
    "clique kron:scale=17",
    "clique paley:4201",
    "clique uniform:scale=14,edgefactor=64 --maximal",
    "assemble grid:80x80x80,element=tet",
    "heat grid:102x102x102 --dirichlet all=0 --heat-source 1",
]


def speedups(bench: Bench, line: str) -> tuple[float, float, float]:
    def seconds(ranks: int = 1, threads: int = 1) -> float:
        report, _ = bench.run(*line.split(), ranks=ranks, threads=threads)
        return float(report["seconds"]["total"])

    alone = seconds()
    with ThreadPoolExecutor() as pool:
        copies = sum(alone / each for each in pool.map(seconds, [1, 1]))
    return copies, alone / seconds(ranks=2), alone / seconds(threads=2)


def figures(bench: Bench) -> Iterator[list[str]]:
    yield ["Work", "Two copies", "Two ranks", "Two threads"]
    for line in CASES:
        runs = [speedups(bench, line) for _ in range(bench.runs)]
        medians = (f"{statistics.median(column):.2f}" for column in zip(*runs, strict=True))
        yield [f"`{line.split(' --')[0]}`", *medians]
