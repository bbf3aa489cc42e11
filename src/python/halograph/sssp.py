"""Shortest paths from one source or several."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from halograph._arrays import Array, Reals, copy_of, pointer_to, reals, repeated, require_length
from halograph._frames import frame, nullable
from halograph._handle import Handle, operation
from halograph._labels import Vertex, Vertices
from halograph._library import Pointer, ffi, lib
from halograph._options import FileName, c_string
from halograph._session import Function
from halograph.errors import BadInputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from halograph.graph import Graph


@dataclass(frozen=True, eq=False)
class ShortestPaths:
    """A shortest-path tree, as arrays with an item for each of the graph's `vertices`.

    A source is its own parent. An unreached vertex has an infinite distance, and its parent and
    origin are -1 in a graph on integers and None in any other.
    """

    vertices: Array
    distances: Reals
    parents: Array
    origins: Array | None

    @cached_property
    def _places(self) -> dict[Vertex, int]:
        return {vertex: place for place, vertex in enumerate(self.vertices.tolist())}

    def _place_of(self, vertex: Vertex) -> int:
        if vertex not in self._places:
            raise BadInputError(f"the graph has no vertex {vertex!r}")
        return self._places[vertex]

    def distance(self, vertex: Vertex) -> float:
        """Returns one vertex's distance."""
        return float(self.distances[self._place_of(vertex)])

    def path(self, target: Vertex) -> list[Vertex]:
        """Returns the vertices from a source to `target`, or none if it is unreached."""
        places = [self._place_of(target)]
        if self.distances[places[0]] == math.inf:
            return []
        while (parent := self._places[self.parents[places[-1]]]) != places[-1]:
            places.append(parent)
        return list(self.vertices[places[::-1]].tolist())

    def to_pandas(self) -> DataFrame:
        """Returns the columns vertex, distance, parent, and origin if that was asked for."""
        columns = {
            "vertex": self.vertices,
            "distance": self.distances,
            "parent": nullable(self.parents),
        }
        if self.origins is not None:
            columns["origin"] = nullable(self.origins)
        return frame(columns)


def copy_paths(graph: Graph, solver: Pointer, origins: bool) -> ShortestPaths:
    """Collective. Copies the last solve of an hlg_sssp."""
    session, order, vertices = graph._session, graph._order, graph.vertices

    def ancestors(function: Function) -> Array:
        (lent,) = session.fetch(function, solver, outputs=["int64_t *"])
        ids = order.gather(lent, np.int64)
        if vertices.dtype.kind == "i":
            return ids
        found: Array = vertices[ids]  # Names and objects have the ids 0, 1, 2 and so on.
        found[ids < 0] = None
        return found

    (distances,) = session.fetch(lib.hlg_sssp_distances, solver, outputs=["double *"])
    return ShortestPaths(
        vertices,
        order.gather(distances, np.float64),
        ancestors(lib.hlg_sssp_parents),
        ancestors(lib.hlg_sssp_origins) if origins else None,
    )


class PathSolver(Handle):
    """Keeps its state between searches. The other methods describe the last `solve` or `update`.

    A search with a cutoff or targets costs only as much as it reaches, and so do the methods that
    read it, apart from `result`, `verify` and `write`.
    """

    def __init__(self, graph: Graph) -> None:
        session = graph._session
        with session.operation():
            resource = session.create("sssp", graph._resource, lib.hlg_sssp_create, ffi.NULL)
            super().__init__(session, resource, graph)
        self._graph, self._labels = graph, graph._labels

    @operation
    def solve(
        self,
        sources: Vertices,
        *,
        cutoff: float = math.inf,
        targets: Vertices | None = None,
        time_limit: float | None = None,
    ) -> None:
        """Searches from the sources, until `cutoff` or until all `targets` are reached."""
        starts = self._labels.ids_of(sources)
        ends = self._labels.ids_of([] if targets is None else targets)
        arguments = (pointer_to(starts), len(starts), cutoff, pointer_to(ends), len(ends))
        self._session.call(
            lib.hlg_sssp_solve_within, self._pointer, *arguments, time_limit=time_limit
        )

    @operation
    def update(
        self,
        sources: Vertices,
        targets: Vertices,
        weights: ArrayLike,
        *,
        time_limit: float | None = None,
    ) -> None:
        """Gives the edges from sources[i] to targets[i] new weights, and repairs the paths.

        A missing edge is inserted, and an infinite weight deletes one. Only this solver sees it.
        """
        tails, heads = self._labels.ids_of(sources), self._labels.ids_of(targets)
        require_length(heads, len(tails), "the targets")
        values = repeated(weights, reals(weights, "the weights"), len(tails), "the weights")
        arguments = (pointer_to(tails), pointer_to(heads), pointer_to(values), len(tails))
        self._session.call(lib.hlg_sssp_update, self._pointer, *arguments, time_limit=time_limit)

    @operation
    def result(self, *, origins: bool = False) -> ShortestPaths:
        """Copies the whole tree."""
        return copy_paths(self._graph, self._pointer, origins)

    @operation
    def distances(self, vertices: Vertices) -> Reals:
        """Returns the distances of a few vertices."""
        ids = self._labels.ids_of(vertices)
        found = np.empty(len(ids))
        self._session.call(
            lib.hlg_sssp_distances_of, self._pointer, pointer_to(ids), len(ids), pointer_to(found)
        )
        return found

    @operation
    def reached(self) -> tuple[Array, Reals]:
        """Returns the reached vertices and their distances."""
        lent_ids, lent_distances, count = self._session.fetch(
            lib.hlg_sssp_reached, self._pointer, outputs=["int64_t *", "double *", "int64_t"]
        )
        ids = self._session.ranks.gather(copy_of(lent_ids, count, np.int64))
        distances = self._session.ranks.gather(copy_of(lent_distances, count, np.float64))
        order = np.argsort(ids)
        return self._labels.vertices_of(ids[order]), distances[order]

    @operation
    def nearest(self, targets: Vertices) -> tuple[Vertex, float]:
        """Returns the nearest target and its distance, or None and infinity if none is reached."""
        ids = self._labels.ids_of(targets)
        arguments = (self._pointer, pointer_to(ids), len(ids))
        target, distance = self._session.fetch(
            lib.hlg_sssp_nearest, *arguments, outputs=["int64_t", "double"]
        )
        if distance == math.inf:
            return None, distance
        return self._labels.vertices_of(np.array([target], np.int64)).item(), distance

    @operation
    def path(self, target: Vertex) -> list[Vertex]:
        """Returns the vertices from a source to `target`, or none if it is unreached."""
        arguments = (self._pointer, self._labels.id_of(target))
        ids, length = self._session.fetch(
            lib.hlg_sssp_path, *arguments, outputs=["int64_t *", "int64_t"]
        )
        return list(self._labels.vertices_of(copy_of(ids, length, np.int64)).tolist())

    @operation
    def verify(self) -> None:
        """Checks the optimality conditions, and raises NotVerifiedError if they fail."""
        self._session.call(lib.hlg_sssp_verify, self._pointer)

    @operation
    def write(self, path: FileName) -> None:
        """Writes distances and parents to a .csv or .h5 file, without gathering them."""
        self._session.call(lib.hlg_sssp_write, self._pointer, c_string(path))
