"""Translates between the caller's vertices and the library's ids."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from halograph._arrays import Array, Integers, copy_of, integers, pointer_to
from halograph._library import ffi, lib
from halograph._resources import Resource
from halograph._session import Session
from halograph.errors import BadInputError

Vertex = Any  # An integer, a name, or any hashable object that the graph was given.
Vertices = Any  # One vertex, or any collection of them.


def objects(items: Sequence[object]) -> Array:
    """Makes a vector of objects, in which a tuple stays one item."""
    return np.fromiter(items, object, len(items))


def pack_names(names: Sequence[str]) -> tuple[Integers, bytes]:
    """Lays out names as the library takes them: where each starts, and their joined UTF-8."""
    try:
        encoded = [name.encode() for name in names]
    except UnicodeEncodeError as failure:
        raise BadInputError(f"the name {failure.object!r} is not valid Unicode") from None
    starts = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=starts[1:])
    return starts, b"".join(encoded)


def _listed(vertices: Vertices) -> list[Vertex]:
    if isinstance(vertices, str | bytes) or not isinstance(vertices, Iterable):
        return [vertices]
    return list(vertices)


def _unknown(vertex: Vertex) -> BadInputError:
    return BadInputError(f"the graph has no vertex {vertex!r}")


class Labels:
    """The labels of a graph whose vertices are integers, and so their own ids."""

    def ids_of(self, vertices: Vertices) -> Integers:
        """Returns the ids of one vertex or of many."""
        given = vertices if hasattr(vertices, "__array__") else _listed(vertices)
        return integers(given, "the vertices of this graph")

    def id_of(self, vertex: Vertex) -> int:
        """Returns the id of one vertex."""
        return int(self.ids_of([vertex])[0])

    def vertices_of(self, ids: Integers) -> Array:
        """Returns the vertices with these ids."""
        return ids


class Cells(Labels):
    """The labels of terrain, whose cells may be given as (x, y) as well as by their ids."""

    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height

    def ids_of(self, vertices: Vertices) -> Integers:
        if isinstance(vertices, tuple) and len(vertices) == 2 and np.ndim(vertices[0]) == 0:
            vertices = [vertices]
        given = vertices if hasattr(vertices, "__array__") else _listed(vertices)
        if np.ndim(given) != 2:
            return super().ids_of(given)
        cells = integers(given, "the cells", 2)
        if cells.shape[1] != 2:
            raise BadInputError(f"a cell is a pair (x, y), but these have the shape {cells.shape}")
        is_outside = ((cells < 0) | (cells >= (self._width, self._height))).any(axis=1)
        if is_outside.any():
            x, y = cells[is_outside][0]
            raise BadInputError(f"({x}, {y}) is outside the {self._width} x {self._height} map")
        ids: Integers = cells[:, 0] + self._width * cells[:, 1]
        return ids


class Names(Labels):
    """The labels of a named graph, which the library's dictionary translates collectively."""

    def __init__(self, session: Session, graph: Resource) -> None:
        self._session, self._graph = session, graph

    def ids_of(self, vertices: Vertices) -> Integers:
        names = _listed(vertices)
        for name in names:
            if not isinstance(name, str):
                raise BadInputError(f"the vertices of this graph are strings, but {name!r} is not")
        starts, text = pack_names(names)
        ids = np.empty(len(names), np.int64)
        self._session.call(
            lib.hlg_graph_find_names,
            self._graph.pointer,
            len(names),
            pointer_to(starts),
            text,
            pointer_to(ids),
        )
        if (ids < 0).any():
            raise _unknown(names[ids.argmin()])
        return ids

    def vertices_of(self, ids: Integers) -> Array:
        distinct, places = np.unique(ids, return_inverse=True)
        lent_starts, lent_text = self._session.fetch(
            lib.hlg_graph_names,
            self._graph.pointer,
            len(distinct),
            pointer_to(distinct),
            outputs=["int64_t *", "char *"],
        )
        starts = copy_of(lent_starts, len(distinct) + 1, np.int64).tolist()
        text = ffi.unpack(lent_text, starts[-1]) if starts[-1] else b""
        names = [text[start:end].decode() for start, end in pairwise(starts)]
        return objects(names)[places]


class Objects(Labels):
    """The labels of a graph on other hashable objects. Every rank holds all of them."""

    def __init__(self, ids: dict[Hashable, int]) -> None:
        self._ids, self._vertices = ids, objects(list(ids))

    def ids_of(self, vertices: Vertices) -> Integers:
        is_one = isinstance(vertices, Hashable) and vertices in self._ids
        try:
            listed = [vertices] if is_one else _listed(vertices)
            return np.array([self._ids[vertex] for vertex in listed], np.int64)
        except KeyError as missing:
            raise _unknown(missing.args[0]) from None

    def vertices_of(self, ids: Integers) -> Array:
        return self._vertices[ids]
