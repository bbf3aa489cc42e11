"""Times local queries and repairs through the C library, each in turn with a full search.

Usage: python3 sssp_library.py LIBRARY RUNS queries GRAPH
       [mpirun -np RANKS] python3 sssp_library.py LIBRARY RUNS chains
Prints {work: [its median seconds, those of the full search]}.
"""

import ctypes
import json
import math
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int64, c_void_p
from functools import partial
from itertools import pairwise

ALL_RANKS = -1
GRAPH_SMALLEST_ID, GRAPH_LARGEST_ID = 7, 8
QUERIES, REACHED = 100, 500
SIDE, LINKS = 700, 600

Edge = tuple[int, int]
Result = tuple[str, list[float]]

# Open MPI's plugins look for its symbols among the global ones.
hlg = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
hlg.hlg_context_message.restype = c_char_p
hlg.hlg_options_create.restype = c_void_p
hlg.hlg_graph_get.restype = c_int64
RUNS = int(sys.argv[2])
context = c_void_p()


def check(status: int) -> None:
    if status != 0:
        sys.exit(hlg.hlg_context_message(context).decode())


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(pairs: Sequence[tuple[float, float]]) -> list[float]:
    return [statistics.median(times) for times in zip(*pairs, strict=True)]


def load(given: str) -> c_void_p:
    graph = c_void_p()
    check(hlg.hlg_graph_load(context, given.encode(), None, byref(graph)))
    return graph


class Solver:
    def __init__(self, graph: c_void_p) -> None:
        self.handle = c_void_p()
        check(hlg.hlg_sssp_create(graph, None, byref(self.handle)))
        self.ids, self.distances = POINTER(c_int64)(), POINTER(c_double)()
        self.count, self.sum, self.maximum = c_int64(), c_double(), c_double()

    def solve(self, source: int, cutoff: float = math.inf, target: int | None = None) -> None:
        sources = byref(c_int64(source)), c_int64(1)
        targets = byref(c_int64(target or 0)), c_int64(target is not None)
        check(hlg.hlg_sssp_solve_within(self.handle, *sources, c_double(cutoff), *targets))

    def summary(self) -> tuple[int, float]:
        results = byref(self.count), byref(self.sum), byref(self.maximum)
        check(hlg.hlg_sssp_summarize(self.handle, *results))
        return self.count.value, self.sum.value

    def reached(self) -> int:
        results = byref(self.ids), byref(self.distances), byref(self.count)
        check(hlg.hlg_sssp_reached(self.handle, *results))
        return self.count.value

    def path(self, target: int) -> None:
        check(hlg.hlg_sssp_path(self.handle, c_int64(target), byref(self.ids), byref(self.count)))

    def update(self, edges: Sequence[Edge], weight: float) -> None:
        tails, heads = ((c_int64 * len(edges))(*ends) for ends in zip(*edges, strict=True))
        weights = (c_double * len(edges))(*[weight] * len(edges))
        check(hlg.hlg_sssp_update(self.handle, tails, heads, weights, c_int64(len(edges))))


def nearest(solver: Solver, source: int) -> list[tuple[float, int]]:
    """The REACHED vertices that are nearest to the source, each after its distance."""
    for cutoff in [*(2.0**power for power in range(40)), math.inf]:
        solver.solve(source, cutoff)
        if (count := solver.reached()) >= REACHED:
            break
    return sorted(zip(solver.distances[:count], solver.ids[:count], strict=True))[:REACHED]


def queries(given: str) -> Iterator[Result]:
    if hlg.hlg_context_ranks(context) > 1:
        sys.exit("the queries are chosen from one rank's reached vertices, so run them on one rank")
    graph = load(given)
    local, full = Solver(graph), Solver(graph)
    ids = range(*(hlg.hlg_graph_get(graph, end) for end in (GRAPH_SMALLEST_ID, GRAPH_LARGEST_ID)))
    near = {source: nearest(local, source) for source in random.Random(1).sample(ids, QUERIES)}

    def cutoffs(with_paths: bool) -> None:
        for source, ball in near.items():
            cutoff, farthest = ball[-1]
            local.solve(source, cutoff)
            local.summary()
            local.reached()
            if with_paths:
                local.path(farthest)

    def pairs() -> None:
        for source, ball in near.items():
            for _, target in ball[10:20]:
                local.solve(source, target=target)

    search = partial(full.solve, next(iter(near)))
    works: dict[str, Callable[[], None]] = {
        f"{QUERIES} cutoffs of {REACHED} vertices, read": partial(cutoffs, False),
        "the same, each with a path": partial(cutoffs, True),
        f"{10 * QUERIES} targets a few edges away": pairs,
    }
    for name, work in works.items():
        yield name, medians([(seconds_of(work), seconds_of(search)) for _ in range(RUNS)])


def time_batches(
    graph: c_void_p, source: int, batches: Sequence[tuple[Sequence[Edge], float]]
) -> tuple[float, float, float]:
    """Returns the seconds of the last batch, of a solve after it, and of one before them all."""
    solver = Solver(graph)
    solver.update([(0, 1)], 70)  # The first update copies the graph.
    solver.solve(source)
    before = seconds_of(partial(solver.solve, source))
    last = [seconds_of(partial(solver.update, *batch)) for batch in batches][-1]
    repaired = solver.summary()
    after = seconds_of(partial(solver.solve, source))
    if solver.summary() != repaired:
        sys.exit("a repair and a fresh solve disagree")
    hlg.hlg_sssp_destroy(solver.handle)
    return last, after, before


def chains() -> Iterator[Result]:
    graph = load(f"grid:{SIDE}x{SIDE},weights=50-99")
    chain = list(pairwise(step * (SIDE + 1) for step in range(LINKS + 1)))
    alternating = [(u, v - 1) for u, v in chain]  # One of the grid's edges follows each.
    row_steps = [
        (u, u + 2) for y in range(10) for u in range(y * 70 * SIDE, (y * 70 + 1) * SIDE - 3, 3)
    ]
    cases: dict[str, tuple[int, list[tuple[Sequence[Edge], float]]]] = {
        f"a chain of {LINKS}": (0, [(chain, 1)]),
        "the same, from its other end": (SIDE**2 - 1, [(chain, 1)]),
        "new and old edges in turn": (0, [(alternating, 1)]),
        f"{len(row_steps)} edges in 10 such chains": (0, [(row_steps, 1)]),
        "the last tenth of a chain": (0, [(chain[at : at + 60], 1) for at in range(0, LINKS, 60)]),
        "deleting its first link": (0, [(chain, 1), (chain[:1], math.inf)]),
        "raising all its links": (0, [(chain, 1), (chain, 60)]),
    }
    for name, (source, batches) in cases.items():
        times = [time_batches(graph, source, batches) for _ in range(RUNS)]
        yield name, medians([(last, before) for last, _, before in times])
        if len(batches) == 1:
            yield f"{name}: a fresh solve", medians([each[1:] for each in times])


def main() -> None:
    options = c_void_p(hlg.hlg_options_create())
    hlg.hlg_options_set(options, b"backend", b"cpu")
    hlg.hlg_options_set(options, b"threads", b"1")
    check(hlg.hlg_context_create(ALL_RANKS, options, None, None, byref(context)))
    results = dict(queries(sys.argv[4]) if sys.argv[3] == "queries" else chains())
    if hlg.hlg_context_rank(context) == 0:
        print(json.dumps(results))


main()
