"""Largest, heaviest, maximal and counted cliques."""

from __future__ import annotations

import contextlib
import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from halograph._arrays import Array, Integers, copy_of
from halograph._labels import Names, Vertex
from halograph._library import Pointer, lib, text_of
from halograph._options import FileName, c_string, options_from
from halograph._ranks import vertex_order
from halograph._resources import Resource
from halograph._scratch import scratch_folder
from halograph.errors import HalographError

if TYPE_CHECKING:
    from halograph.graph import Graph

_Result = TypeVar("_Result")
# The apostrophe that a file has before a name which starts like a formula.
_FORMULA_GUARD = re.compile(r"^'(?='*[-=+@\t\r])")


@dataclass(frozen=True, eq=False)
class Clique:
    """The best clique found. No clique is larger, or heavier, than `upper_bound`.

    `weight` is None unless the search was weighted. `found` answers `at_least`, and is None
    without it or if the time ran out first. `progress` estimates the share done, from 0 to 1.
    """

    vertices: Array
    size: int
    optimal: bool
    upper_bound: int
    weight: int | None
    found: bool | None
    progress: float
    search_nodes: int


@dataclass(frozen=True, eq=False)
class MaximalCliques:
    """How many maximal cliques there are, in all and of 1, 2, ... vertices.

    `cliques` lists them, in the order of their vertices, if they were kept.
    """

    count: int
    sizes: list[int]
    cliques: list[list[Vertex]] | None


@dataclass(frozen=True, eq=False)
class CliqueCounts:
    """The exact numbers of cliques of 1, 2, ... K vertices.

    `per_vertex`, if asked for, has the number of K-cliques through each of the graph's vertices.
    """

    counts: list[int]
    per_vertex: Integers | None


@contextlib.contextmanager
def _undirected(graph: Graph) -> Iterator[Resource]:
    """Yields the graph, or if it is directed an undirected copy with the same ids."""
    if not graph.directed:
        yield graph._resource
        return
    session = graph._session
    with scratch_folder(session.ranks) as scratch:
        path = scratch.path("graph.h5")
        session.call(lib.hlg_graph_write, graph._pointer, path)
        options = options_from({"undirected": True, "unweighted": True, "solver": "clique"})
        copy = session.create("graph", session.resource, lib.hlg_graph_load, path, options)
    try:
        yield copy
    finally:
        copy.free()


class _Search:
    """Reads the results of a search that has ended or was stopped."""

    def __init__(self, graph: Graph, searched: Pointer, solver: Pointer) -> None:
        self._graph, self._searched, self.solver = graph, searched, solver

    def fact(self, fact: int) -> int:
        return int(lib.hlg_clique_get(self.solver, fact))

    def by_vertex(self) -> Integers:
        session = self._graph._session
        (lent,) = session.fetch(lib.hlg_clique_sizes, self.solver, outputs=["int64_t *"])
        return vertex_order(session.ranks, self._searched).gather(lent, np.int64)


def _search(
    graph: Graph,
    read: Callable[[_Search], _Result],
    *,
    streams: tuple[bytes, ...] = (),
    time_limit: float | None = None,
    verify: bool = False,
    **options: object,
) -> _Result:
    """Runs a search and reads its result. After a stop, that is the `partial` of the error."""
    session = graph._session
    with _undirected(graph) as searched:
        settings = options_from({"weighted": False, **options})
        solver = session.create("clique", searched, lib.hlg_clique_create, settings)
        try:
            for path in streams:
                session.call(lib.hlg_clique_stream, solver.pointer, path)
            stop = session.attempt(lib.hlg_clique_solve, solver.pointer, time_limit=time_limit)
            result = read(_Search(graph, searched.pointer, solver.pointer))
            if verify:
                session.call(lib.hlg_clique_verify, solver.pointer)
        finally:
            solver.free()
    if stop:
        stop.partial = result
        raise stop
    return result


def best(graph: Graph, **options: Any) -> Clique:
    """Does the work of `Graph.max_clique`."""

    def read(search: _Search) -> Clique:
        size = search.fact(lib.HLG_CLIQUE_SIZE)
        weight, found = search.fact(lib.HLG_CLIQUE_WEIGHT), search.fact(lib.HLG_CLIQUE_FOUND)
        ids = copy_of(lib.hlg_clique_vertices(search.solver), size, np.int64)
        return Clique(
            vertices=graph._labels.vertices_of(ids),
            size=size,
            optimal=search.fact(lib.HLG_CLIQUE_OPTIMAL) > 0,
            upper_bound=search.fact(lib.HLG_CLIQUE_UPPER_BOUND),
            weight=None if weight < 0 else weight,
            found=None if found < 0 else bool(found),
            progress=lib.hlg_clique_progress(search.solver),
            search_nodes=search.fact(lib.HLG_CLIQUE_SEARCH_NODES),
        )

    try:
        return _search(graph, read, **options)
    except HalographError as error:
        if isinstance(error.partial, Clique):
            return error.partial
        raise


def sizes_by_vertex(graph: Graph, **options: Any) -> Integers:
    """Does the work of `Graph.clique_sizes`."""
    return _search(graph, _Search.by_vertex, per_vertex=True, **options)


def count(graph: Graph, per_vertex: bool, **options: Any) -> CliqueCounts:
    """Does the work of `Graph.count_cliques`."""

    def read(search: _Search) -> CliqueCounts:
        sizes = range(1, search.fact(lib.HLG_CLIQUE_COUNTED_SIZES) + 1)
        counts = [int(text_of(lib.hlg_clique_count_text(search.solver, size))) for size in sizes]
        return CliqueCounts(counts, search.by_vertex() if per_vertex else None)

    return _search(graph, read, per_vertex=per_vertex, **options)


def _parse_cliques(graph: Graph, text: bytes) -> list[list[Vertex]]:
    """Reads a clique a line. Names are quoted as in CSV, and guarded against spreadsheets."""
    if isinstance(graph._labels, Names):
        rows = csv.reader(io.StringIO(text.decode(), newline=""), delimiter=" ")
        return sorted([_FORMULA_GUARD.sub("", name) for name in row] for row in rows)
    cliques = sorted([int(word) for word in line.split()] for line in text.splitlines())
    ids = np.array([vertex for clique in cliques for vertex in clique], np.int64)
    vertices = graph._labels.vertices_of(ids).tolist()
    return [vertices[start:end] for start, end in pairwise([0, *accumulate(map(len, cliques))])]


def maximal(
    graph: Graph, keep: bool, output: FileName | None = None, **options: Any
) -> MaximalCliques:
    """Does the work of `Graph.maximal_cliques`."""
    with scratch_folder(graph._session.ranks) as scratch:

        def read(search: _Search) -> MaximalCliques:
            counted = max(search.fact(lib.HLG_CLIQUE_COUNTED_SIZES), 0)
            sizes = copy_of(lib.hlg_clique_counts(search.solver), counted, np.int64).tolist()
            text = scratch.read("cliques.txt") or scratch.read("cliques.partial.txt")
            cliques = _parse_cliques(graph, text) if keep else None
            return MaximalCliques(search.fact(lib.HLG_CLIQUE_MAXIMAL_CLIQUES), sizes, cliques)

        streams = (scratch.path("cliques.txt"),) if keep else ()
        written = () if output is None else (c_string(output),)
        return _search(graph, read, streams=(*streams, *written), maximal=True, **options)
