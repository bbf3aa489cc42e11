"""Memory against ranks, time and memory against size, and the speed of import."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.harness import Bench, Report

KRONECKER = "kron:scale=20,weights=1-255"


@dataclass(frozen=True)
class Usage:
    report: Report
    resident: int  # Peak bytes of the largest process.


def measure(bench: Bench, line: str, ranks: int = 1) -> Usage:
    options = ["--backend", "cpu", "--threads", "1", "--json", "--quiet"]
    command = ["mpirun", "-np", str(ranks), str(bench.halograph), *line.split(), *options]
    with subprocess.Popen(command, cwd=bench.scratch, stdout=subprocess.PIPE) as job:
        output = job.stdout.read() if job.stdout else b""
        _, status, usage = os.wait4(job.pid, 0)
    if status != 0:
        sys.exit(f"halograph {line} failed")
    return Usage(json.loads(output), 1024 * usage.ru_maxrss)


def shares_of_four(bench: Bench, idle: int) -> Iterator[list[str]]:
    for line in [
        "convert kron.txt --output kron.h5",
        f"sssp {KRONECKER}",
        "clique uniform:scale=20,weights=1-255",
        "assemble grid:100x100x100,element=tet",
    ]:
        one, four = (measure(bench, line, ranks).resident - idle for ranks in (1, 4))
        yield [f"`{line}`: the largest of 4 ranks", f"{four / one:.0%} of {one / 1e6:.0f} MB"]


def growth(bench: Bench, idle: int) -> Iterator[list[str]]:
    """Sides of 950 and 3004, and of 70 and 150, differ tenfold in their cells."""
    for side in (950, 3004):
        measure(bench, f"convert grid:{side}x{side},weights=1-255 --output {side}.txt")
    for line, sizes in [
        ("info {0}.txt", (950, 3004)),
        ("sssp grid:{0}x{0},weights=1-255", (950, 3004)),
        ("assemble grid:{0}x{0}x{0},element=tet", (70, 150)),
    ]:
        pairs = [[measure(bench, line.format(size)) for size in sizes] for _ in range(bench.runs)]
        slower = statistics.median(
            large.report["seconds"]["total"] / small.report["seconds"]["total"]
            for small, large in pairs
        )
        larger = (pairs[0][1].resident - idle) / (pairs[0][0].resident - idle)
        yield [
            f"`{line.format('N')}`, ten times the size",
            f"{slower:.1f}x the time, {larger:.1f}x the memory",
        ]


def figures(bench: Bench) -> Iterator[list[str]]:
    idle = measure(bench, "info grid:2x2").resident
    measure(bench, f"convert {KRONECKER} --output kron.txt")
    seconds = statistics.median(
        measure(bench, "info kron.txt").report["seconds"]["read"] for _ in range(bench.runs)
    )
    megabytes = (bench.scratch / "kron.txt").stat().st_size / 1e6
    yield [f"Import of a {megabytes:.0f} MB edge list", f"{megabytes / seconds:.0f} MB/s"]
    yield from shares_of_four(bench, idle)
    line = "sssp kron:scale=21,weights=1-255"
    one, many = (measure(bench, line, n).report["memory"]["peak_host_bytes"] for n in (1, 16))
    yield [f"`{line}`: the largest of 16 ranks", f"1/{one / many:.1f} of {one / 1e6:.0f} MB"]
    large = measure(bench, "sssp kron:scale=22,weights=1-255")
    each = (large.resident - idle) / (2 * large.report["edges"])
    yield ["`sssp` on Kronecker 22", f"{each:.1f} bytes an arc"]
    yield from growth(bench, idle)
