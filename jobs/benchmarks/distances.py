"""Distance tables and local queries, against halograph's own full searches and three libraries."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    Bench,
    Comparison,
    Report,
    Timing,
    require_equal,
    run_timed,
    with_preparation,
)

SIDE = 256
NEAR_PAIRS, NEAR_EDGES = 1000, 5
PEERS = ["SciPy", "igraph", "NetworKit"]


class Queries:
    """A graph as a list of arcs, and seeded random queries on it."""

    def __init__(self, bench: Bench, graph: Path) -> None:
        self.bench, self.name = bench, graph.name
        self.graph, self.arcs = bench.scratch / "graph.h5", bench.scratch / "arcs.txt"
        bench.run("convert", graph, "--output", self.graph)
        directed = bench.run("convert", graph, "--output", self.arcs)[0]["directed"]
        edges = [
            (*line.split(), "1")[:3]
            for line in self.arcs.read_text().splitlines()
            if line[0].isdigit()
        ]
        edges += [] if directed else [(v, u, weight) for u, v, weight in edges]
        self.arcs.write_text("".join(f"{u} {v} {weight}\n" for u, v, weight in edges))
        self.neighbours: dict[str, list[str]] = defaultdict(list)
        for u, v, _ in edges:
            self.neighbours[u].append(v)
        self.vertices = list(self.neighbours)
        self.rng = random.Random(1)
        self.sources, self.targets = (self.sample(name, SIDE) for name in ("sources", "targets"))

    def write(self, name: str, lines: list[str]) -> Path:
        path = self.bench.scratch / f"{name}.txt"
        path.write_text("\n".join(lines))
        return path

    def sample(self, name: str, count: int) -> Path:
        return self.write(name, self.rng.sample(self.vertices, count))

    def near_pair(self) -> str:
        source = target = self.rng.choice(self.vertices)
        for _ in range(NEAR_EDGES):
            target = self.rng.choice(self.neighbours.get(target, [target]))
        return f"{source} {target}"

    def answer(self, *query: object) -> tuple[Report, float]:
        return self.bench.run("distances", self.graph, *query)

    def time(self, *query: object) -> Timing:
        return with_preparation(*self.answer(*query))

    def searches(self, count: int) -> Timing:
        """So many times the mean of our full searches from random roots, without their parents."""
        roots = 32
        report, process = self.bench.run("sssp", self.graph, "--roots", roots)
        return Timing(report["seconds"]["solve"] * count / roots, 0, process)

    def against_searches(self, work: str, count: int, *query: object) -> Comparison:
        pair = self.bench.alternate(partial(self.time, *query), partial(self.searches, count))
        return Comparison(f"{self.name}: {work}", f"{count} of our searches", *pair)

    def by_peer(self, python: Path, peer: str, expected: Report) -> Timing:
        script = Path(__file__).with_name("distances_peer.py")
        output, process = run_timed(python, script, peer, self.arcs, self.sources, self.targets)
        found = json.loads(output)
        for key in ("reached", "distance_max"):
            require_equal(f"{self.name}, {key}", expected[key], found[key])
        return Timing(found["seconds"], 0, process)


def on_tables(bench: Bench, python: Path | None, graphs: list[Path]) -> Iterator[Comparison]:
    for graph in graphs:
        queries = Queries(bench, graph)
        work = f"{SIDE} x {SIDE}"
        table = ("--sources", queries.sources, "--targets", queries.targets)
        yield queries.against_searches(work, SIDE, *table)
        expected = queries.answer(*table)[0]["result"]
        if not python:
            continue
        for peer in PEERS:
            pair = bench.alternate(
                partial(queries.time, *table),
                partial(queries.by_peer, python, peer, expected),
            )
            yield Comparison(f"{queries.name}: {work}", peer, *pair)


def on_near_pairs(bench: Bench, graphs: list[Path]) -> Iterator[Comparison]:
    for graph in graphs:
        queries = Queries(bench, graph)
        pairs = queries.write("pairs", [queries.near_pair() for _ in range(NEAR_PAIRS)])
        work = f"{NEAR_PAIRS} pairs up to {NEAR_EDGES} edges apart"
        yield queries.against_searches(work, 1, "--pairs", pairs)
