"""How much of each job the host still does when the rest runs on a GPU.

That is `seconds.host` under the emulation, over `seconds.total` of a one-core CPU run. Its inverse
bounds what any GPU could gain over that core.
"""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Report, run_timed

POISSON = "--dirichlet all=0 --heat-source 1"
# The local search for cliques gets a share of the elapsed time, which the emulation inflates.
NO_LOCAL_SEARCH = ["--knob", f"hard-nodes={2**62}"]
JOBS = [
    "sssp kron:scale=15,weights=1-255 --verify",
    "route grid:300x300,weights=1-9 --goal 0,0 --verify",
    "clique kron:scale=13",
    "clique uniform:scale=13 --maximal",
    "assemble grid:30x30x30,element=tet",
    f"heat grid:300x300 {POISSON} --preconditioner amg",
    "heat grid:16x16x16,element=tet --heat-source x*t --end-time 1 --steps 10",
    "solve {system} --preconditioner amg",
]


def run_emulated(emulated: Path, arguments: list[str]) -> Report:
    output, _ = run_timed(emulated, *arguments, "--backend", "cuda", "--json", "--quiet")
    report: Report = json.loads(output)
    return report


def figures(bench: Bench, emulated: Path) -> Iterator[list[str]]:
    system = bench.scratch / "poisson.h5"
    bench.run("assemble", "grid:300x300", *POISSON.split(), "--output", system)
    yield ["Job", "Host's share", "Bytes to the GPU", "Bytes back", "Launches", "Waits"]
    for job in JOBS:
        arguments = [word.format(system=system) for word in job.split()] + NO_LOCAL_SEARCH
        shares = []
        for _ in range(bench.runs):
            report = run_emulated(emulated, arguments)
            shares.append(report["seconds"]["host"] / bench.run(*arguments)[0]["seconds"]["total"])
        keys = ("bytes_to_device", "bytes_to_host", "kernel_launches", "host_syncs")
        counts = [f"{report['counters'][key]:,}" for key in keys]
        yield [f"`{job.format(system=system.name)}`", f"{statistics.median(shares):.0%}", *counts]
