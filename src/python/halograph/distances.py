"""Distances between many pairs of vertices."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from halograph._arrays import Array, Reals, copy_of, pointer_to, require_length
from halograph._frames import frame
from halograph._labels import Vertex, Vertices, objects
from halograph._library import Pointer, lib
from halograph._options import options_from

if TYPE_CHECKING:
    from pandas import DataFrame

    from halograph.graph import Graph


@dataclass(frozen=True, eq=False)
class PairDistances:
    """An item for each pair. An unreached pair has an infinite distance and an empty path."""

    sources: Array
    targets: Array
    distances: Reals
    paths: list[list[Vertex]] | None

    def to_pandas(self) -> DataFrame:
        """Returns the columns source, target, distance, and path if that was asked for."""
        columns = {"source": self.sources, "target": self.targets, "distance": self.distances}
        if self.paths is not None:
            columns["path"] = objects(self.paths)
        return frame(columns)


@contextlib.contextmanager
def _solver(graph: Graph, verify: bool, **options: object) -> Iterator[Pointer]:
    """Yields a solver for one query, which is verified after the block if that is asked for."""
    session = graph._session
    solver = session.create(
        "distances", graph._resource, lib.hlg_distances_create, options_from(options)
    )
    try:
        yield solver.pointer
        if verify:
            session.call(lib.hlg_distances_verify, solver.pointer)
    finally:
        solver.free()


def distance_table(
    graph: Graph,
    sources: Vertices,
    targets: Vertices | None,
    cutoff: float | None,
    verify: bool,
    time_limit: float | None,
) -> Reals:
    """Does the work of `Graph.distances`."""
    rows = graph._labels.ids_of(sources)
    columns = rows if targets is None else graph._labels.ids_of(targets)
    found = np.empty((len(rows), len(columns)))
    arguments = (pointer_to(rows), len(rows), pointer_to(columns), len(columns), pointer_to(found))
    with _solver(graph, verify, cutoff=cutoff) as solver:
        graph._session.call(lib.hlg_distances_table, solver, *arguments, time_limit=time_limit)
    return found


def _copy_paths(graph: Graph, solver: Pointer, count: int) -> list[list[Vertex]]:
    lent_starts, ids = graph._session.fetch(
        lib.hlg_distances_paths, solver, outputs=["int64_t *", "int64_t *"]
    )
    starts = copy_of(lent_starts, count + 1, np.int64).tolist()
    vertices = graph._labels.vertices_of(copy_of(ids, starts[-1], np.int64)).tolist()
    return [vertices[start:end] for start, end in pairwise(starts)]


def distances_of_pairs(
    graph: Graph,
    sources: Vertices,
    targets: Vertices,
    with_paths: bool,
    cutoff: float | None,
    verify: bool,
    time_limit: float | None,
) -> PairDistances:
    """Does the work of `Graph.pair_distances`."""
    labels = graph._labels
    starts, ends = labels.ids_of(sources).copy(), labels.ids_of(targets).copy()
    require_length(ends, len(starts), "the targets")
    found = np.empty(len(starts))
    arguments = (pointer_to(starts), pointer_to(ends), len(starts), pointer_to(found))
    with _solver(graph, verify, cutoff=cutoff, paths=with_paths) as solver:
        graph._session.call(lib.hlg_distances_pairs, solver, *arguments, time_limit=time_limit)
        paths = _copy_paths(graph, solver, len(starts)) if with_paths else None
    return PairDistances(labels.vertices_of(starts), labels.vertices_of(ends), found, paths)
