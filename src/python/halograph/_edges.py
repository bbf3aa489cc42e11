"""Builds the library's graph from the caller's columns of edges."""

from collections.abc import Hashable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from halograph._arrays import (
    Array,
    Integers,
    Reals,
    integers,
    on_host,
    pointer_to,
    reals,
    require_length,
)
from halograph._labels import Objects, objects, pack_names
from halograph._library import lib
from halograph._options import options_from
from halograph._resources import Resource
from halograph._session import Session
from halograph.errors import BadInputError


class _Numbered(NamedTuple):
    """Edges and further vertices as integers, which index `table` if there is one."""

    sources: Integers
    targets: Integers
    vertices: Integers
    table: dict[Hashable, int] | None


def _column(values: Any, what: str) -> Array:
    # NumPy would turn a mixed list into text, and a list of tuples into a table.
    is_array = hasattr(values, "__array__") or hasattr(values, "__cuda_array_interface__")
    column = on_host(values, what) if is_array else objects(list(values))
    if column.ndim != 1:
        raise BadInputError(f"{what} must have one dimension, not the shape {column.shape}")
    return column


def _is_missing(vertex: object) -> bool:
    try:
        return vertex is None or bool(vertex != vertex)
    except TypeError:  # pandas.NA is neither true nor false.
        return True


def _number(sources: Any, targets: Any, vertices: Any) -> _Numbered:
    given = {"the sources": sources, "the targets": targets, "the vertices": vertices}
    columns = {what: _column(values, what) for what, values in given.items()}
    require_length(columns["the targets"], len(columns["the sources"]), "the targets")
    if all(column.dtype.kind in "iuf" or not len(column) for column in columns.values()):
        tails, heads, others = (integers(column, what) for what, column in columns.items())
        if all(ids.min(initial=0) >= 0 for ids in (tails, heads, others)):
            return _Numbered(tails, heads, others, None)

    table: dict[Hashable, int] = {}
    others, tails, heads = (
        np.array([table.setdefault(each, len(table)) for each in columns[what].tolist()], np.int64)
        for what in ("the vertices", "the sources", "the targets")
    )
    if any(map(_is_missing, table)):
        raise BadInputError("a vertex is missing: None, NaN or NA. Drop or fill those rows first")
    if all(isinstance(vertex, Integral) and 0 <= int(vertex) < 2**63 for vertex in table):
        ids = np.array(list(table), np.int64)
        return _Numbered(ids[tails], ids[heads], ids[others], None)
    return _Numbered(tails, heads, others, table)


def _weights(given: Any, count: int) -> Reals | None:
    if given is None:
        return None
    weights = reals(given, "the weights")
    require_length(weights, count, "the weights")
    return weights


def build_graph(
    session: Session,
    columns: tuple[Any, Any, Any, Any],
    share: bool,
    options: Mapping[str, object],
) -> tuple[Resource, Objects | None]:
    """Takes sources, targets, weights and further vertices: the whole graph's, or a rank's share.

    It returns the graph, and its labels if they are neither integers nor names.
    """
    ranks = session.ranks
    with ranks.agreeing():
        tails, heads, others, table = _number(columns[0], columns[1], columns[3])
        weights = _weights(columns[2], len(tails))
        names: list[Any] = list(table or ())
        has_names = bool(names) and all(isinstance(name, str) for name in names)
        if share and table and not has_names and ranks.count > 1:
            raise BadInputError("a share's vertices must be all strings, or all integers >= 0")
        starts, text = pack_names(names if has_names else [])
    is_named = ranks.any(has_names)
    if is_named and ranks.any(not has_names and len(tails) + len(others) > 0):
        raise BadInputError("some ranks give names as vertices, and others give integers")
    if not share:
        own = ranks.share_of(len(tails))
        tails, heads, others = tails[own], heads[own], others[ranks.share_of(len(others))]
        weights = None if weights is None else weights[own]

    edges: tuple[object, ...] = (len(tails), pointer_to(tails), pointer_to(heads))
    if is_named:
        function = lib.hlg_graph_from_named_edges
        edges = (len(names), pointer_to(starts), text, *edges)
    elif ranks.any(len(others) > 0):
        # Each edge becomes a list of one neighbour, and each further vertex an empty list.
        function = lib.hlg_graph_from_lists
        ids = np.concatenate([tails, others])
        offsets = np.minimum(np.arange(len(ids) + 1, dtype=np.int64), len(tails))
        edges = (len(ids), pointer_to(ids), pointer_to(offsets), pointer_to(heads))
    else:
        function = lib.hlg_graph_from_edges
    graph = session.create(
        "graph", session.resource, function, *edges, pointer_to(weights), options_from(options)
    )
    return graph, Objects(table) if table and not is_named else None
