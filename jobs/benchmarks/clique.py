"""Cliques of dense graphs, against MoMC, Glasgow and TSM-MWC."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from subprocess import TimeoutExpired

from benchmarks.harness import Bench, Comparison, Timing, require_equal, run_timed, with_preparation

LEAST_SECONDS, MOST_SECONDS = 0.03, 20  # Of the better peer, for a dense graph to count.

Peer = Callable[[], tuple[int, Timing]]


def write_matrix(bench: Bench, graph: Path) -> Path:
    matrix = bench.scratch / "graph.mtx"
    bench.run("convert", graph, "--undirected", "--unweighted", "--output", matrix)
    return matrix


def write_dimacs(bench: Bench, vertices: int, edges: Sequence[str]) -> Path:
    text = bench.scratch / "graph.clq"
    text.write_text(f"p edge {vertices} {len(edges)}\n" + "".join(f"e {edge}\n" for edge in edges))
    return text


def by_glasgow(program: Path, graph: Path, limit: float | None = None) -> tuple[int, Timing]:
    output, seconds = run_timed(program, "--format", "dimacs", graph, limit=limit)
    facts = dict(re.findall(r"^(\w+) = (.*)$", output, re.MULTILINE))
    return int(facts["omega"]), Timing(int(facts["runtime"]) / 1000, 0, seconds)


def by_momc(program: Path, graph: Path, limit: float | None = None) -> tuple[int, Timing]:
    output, seconds = run_timed(program, graph, limit=limit, success=1)
    size, solve = re.findall(r"Max_CLQ (\d+) Branching \d+ Time (\S+)", output)[0]
    return int(size), Timing(float(solve), 0, seconds)


def by_tsm(program: Path, graph: Path, limit: float | None = None) -> tuple[int, Timing]:
    output, seconds = run_timed(program, graph, limit=limit)
    facts = dict(re.findall(r"(max_weight|init_time|search_time) (\S+)", output))
    solve = float(facts["init_time"]) + float(facts["search_time"])
    return int(facts["max_weight"]), Timing(solve, 0, seconds)


def compare(bench: Bench, work: str, line: Sequence[object], name: str, peer: Peer) -> Comparison:
    answers: list[int] = []

    def ours() -> Timing:
        report, seconds = bench.run("clique", *line, "--verify")
        result = report["result"]
        answers.append(result["maximal_cliques"] or result["weight"] or result["size"])
        timing = with_preparation(report, seconds)
        reading = report["seconds"]["read"] if name == "MoMC" else 0  # Its time includes that.
        return replace(timing, solve=timing.solve + reading)

    def theirs() -> Timing:
        answer, timing = peer()
        require_equal(work, answers[-1], answer)
        return timing

    return Comparison(work, name, *bench.alternate(ours, theirs))


def on_dense(
    bench: Bench, momc: Path | None, glasgow: Path | None, graphs: Sequence[Path]
) -> Iterator[Comparison]:
    """A first run finds the better peer for each graph."""
    offered = [("MoMC", by_momc, momc), ("Glasgow", by_glasgow, glasgow)]
    for graph in graphs:
        _, sizes, *edges = write_matrix(bench, graph).read_text().splitlines()
        text = write_dimacs(bench, int(sizes.split()[0]), edges)
        peers = {name: partial(solve, path, text) for name, solve, path in offered if path}
        times: dict[str, float] = {}
        for name, peer in peers.items():
            with suppress(TimeoutExpired):
                times[name] = peer(min([MOST_SECONDS, *times.values()]) + 1)[1].solve
        if times and LEAST_SECONDS <= min(times.values()) <= MOST_SECONDS:
            best = min(times, key=times.__getitem__)
            yield compare(bench, f"clique {graph.name}", [text], best, peers[best])


def on_paley(bench: Bench, glasgow: Path, prime: int) -> Comparison:
    """The peer gets the common neighbours of one edge."""
    squares = {x * x % prime for x in range(1, prime)}
    common = [x for x in sorted(squares) if x - 1 in squares]
    pairs = ((i, j) for i in range(len(common)) for j in range(i))
    edges = [f"{i + 1} {j + 1}" for i, j in pairs if common[i] - common[j] in squares]
    text = write_dimacs(bench, len(common), edges)

    def peer() -> tuple[int, Timing]:
        size, timing = by_glasgow(glasgow, text)
        return size + 2, timing

    return compare(bench, f"clique paley:{prime}", [f"paley:{prime}"], "Glasgow", peer)


def against_tsm(bench: Bench, tsm: Path, graphs: Sequence[Path]) -> Iterator[Comparison]:
    """The graphs are DIMACS text with a weight for every vertex."""
    for graph in graphs:
        with suppress(TimeoutExpired):
            if by_tsm(tsm, graph, MOST_SECONDS)[1].solve >= LEAST_SECONDS:
                work, line = f"clique {graph.name} --weighted", [graph, "--weighted"]
                yield compare(bench, work, line, "TSM-MWC", partial(by_tsm, tsm, graph))
