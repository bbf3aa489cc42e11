"""Graphs: the ways to make one, and the solvers that run on it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from halograph import cliques
from halograph._arrays import (
    Array,
    Integers,
    Reals,
    integers,
    masked_as_infinite,
    pointer_to,
    reals,
    require_length,
)
from halograph._edges import build_graph
from halograph._handle import Handle, operation
from halograph._labels import Cells, Labels, Names, Vertices, objects
from halograph._library import lib, text_of
from halograph._options import FileName, c_string, options_from, spell
from halograph._ranks import IdOrder, vertex_order
from halograph._resources import Resource
from halograph._session import Function
from halograph.context import Context, default_context
from halograph.device import DeviceArray
from halograph.distances import PairDistances, distance_table, distances_of_pairs
from halograph.errors import BadInputError
from halograph.routes import Route
from halograph.sssp import PathSolver, ShortestPaths

if TYPE_CHECKING:
    import networkx
    from pandas import DataFrame

_WEIGHT_TYPES = {1: "|u1", 4: "<u4", 8: "<f8"}


class Graph(Handle):
    """A graph that is spread over the ranks of a context. The class methods make one.

    Its vertices are integers, strings or other hashable objects. Self-loops are dropped, and
    parallel edges are merged into the lightest. Further keyword `options` are the program's long
    options, with underscores for dashes. A `time_limit` is in seconds, and holds for its own call.
    """

    def __init__(self, context: Context, resource: Resource, labels: Labels | None = None) -> None:
        super().__init__(context._session, resource, context)
        self.context = context
        self.vertex_count: int = self._fact(lib.HLG_GRAPH_VERTICES)
        self.edge_count: int = self._fact(lib.HLG_GRAPH_EDGES)
        self.directed = bool(self._fact(lib.HLG_GRAPH_DIRECTED))
        self.weighted = bool(self._fact(lib.HLG_GRAPH_WEIGHTED))
        self.max_degree: int = self._fact(lib.HLG_GRAPH_MAX_DEGREE)
        self.self_loops: int = self._fact(lib.HLG_GRAPH_SELF_LOOPS)
        self.parallel_edges: int = self._fact(lib.HLG_GRAPH_PARALLEL_EDGES)
        self.width: int = self._fact(lib.HLG_GRAPH_WIDTH)  # These two are 0 except for terrain.
        self.height: int = self._fact(lib.HLG_GRAPH_HEIGHT)
        self.partition: str = text_of(lib.hlg_graph_partition(self._pointer))
        if self._fact(lib.HLG_GRAPH_NAMED) > 0:
            labels = Names(self._session, resource)
        self._labels = labels or (Cells(self.width, self.height) if self.width else Labels())

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<halograph.Graph: {self.vertex_count} vertices, {self.edge_count} {kind} edges>"

    def _fact(self, fact: int) -> int:
        return int(lib.hlg_graph_get(self._pointer, fact))

    @classmethod
    def _create(cls, context: Context | None, function: Function, *arguments: object) -> Graph:
        context = context or default_context()
        session = context._session
        with session.operation():
            return cls(context, session.create("graph", session.resource, function, *arguments))

    @classmethod
    def load(
        cls,
        path: FileName,
        *,
        directed: bool | None = None,
        header: bool | None = None,
        columns: list[str | int] | tuple[str | int, ...] | str | None = None,
        context: Context | None = None,
        **options: object,
    ) -> Graph:
        """Reads a file, or runs a generator such as "kron:scale=20".

        `directed` overrides what the file says, and `header` settles whether a table has one.
        `columns` are an edge list's source, target and weight, by name or by number from 1.
        """
        if directed is not None:
            options["directed" if directed else "undirected"] = True
        options["header"] = ("yes" if header else "no") if isinstance(header, bool) else header
        options["columns"] = None if columns is None else spell(columns)
        return cls._create(context, lib.hlg_graph_load, c_string(path), options_from(options))

    @classmethod
    def from_edges(
        cls,
        sources: Vertices,
        targets: Vertices,
        weights: ArrayLike | None = None,
        *,
        directed: bool = True,
        vertices: Vertices = (),
        share: bool = False,
        context: Context | None = None,
        **options: object,
    ) -> Graph:
        """Makes the edges from sources[i] to targets[i]. `vertices` may add some without edges.

        Every rank passes the whole graph. With `share`, each passes any part of it instead.
        """
        context = context or default_context()
        columns = (sources, targets, weights, vertices)
        with context._session.operation():
            options = {"undirected": not directed, **options}
            return cls(context, *build_graph(context._session, columns, share, options))

    @classmethod
    def from_pandas(
        cls,
        frame: DataFrame,
        source: Hashable = "source",
        target: Hashable = "target",
        weight: Hashable | None = None,
        **options: Any,
    ) -> Graph:
        """Makes an edge of each row, from the named columns. The options are `from_edges`'s."""
        for name in (source, target) if weight is None else (source, target, weight):
            if name not in frame:
                raise BadInputError(f"the frame has no column {name!r}, only {list(frame)}")
        weights = None if weight is None else frame[weight]
        return cls.from_edges(frame[source], frame[target], weights, **options)

    @classmethod
    def from_scipy(cls, matrix: Any, **options: Any) -> Graph:
        """Makes a vertex of each row of a square sparse matrix, and an edge of each stored entry.

        As in scipy.sparse.csgraph, a stored 0 is an edge. The options are `from_edges`'s.
        """
        if not hasattr(matrix, "tocoo") or matrix.shape != (matrix.shape[0],) * 2:
            raise BadInputError("a graph needs a square sparse matrix; see also from_numpy")
        entries = matrix.tocsr().tocoo()  # CSR adds up repeated entries.
        vertices = np.arange(matrix.shape[0])
        return cls.from_edges(entries.row, entries.col, entries.data, vertices=vertices, **options)

    @classmethod
    def from_numpy(cls, matrix: ArrayLike, *, no_edge: float = 0, **options: Any) -> Graph:
        """Makes a graph of a dense adjacency matrix.

        `no_edge`, infinity and a mask each mark no edge. The options are `from_edges`'s.
        """
        weights = reals(masked_as_infinite(matrix), "an adjacency matrix", 2)
        if weights.shape[0] != weights.shape[1]:
            raise BadInputError(f"an adjacency matrix must be square, not {weights.shape}")
        is_edge = ~np.isnan(weights) if math.isnan(no_edge) else weights != no_edge
        rows, columns = np.nonzero(is_edge & (weights != np.inf))
        vertices = np.arange(len(weights))
        return cls.from_edges(rows, columns, weights[rows, columns], vertices=vertices, **options)

    @classmethod
    def from_networkx(
        cls,
        graph: networkx.Graph,
        weight: str | None = "weight",
        vertex_weight: str | None = None,
        **options: Any,
    ) -> Graph:
        """Copies a NetworkX graph of any class. Where an attribute is missing, the weight is 1.

        The options are `from_edges`'s.
        """
        edges = list(graph.edges(data=True))
        sources, targets = ([edge[end] for edge in edges] for end in (0, 1))
        weights = None if weight is None else [data.get(weight, 1) for _, _, data in edges]
        options = {"directed": graph.is_directed(), **options}
        made = cls.from_edges(sources, targets, weights, vertices=list(graph), **options)
        if vertex_weight is not None:
            made.set_vertex_weights(dict(graph.nodes(data=vertex_weight, default=1)))
        return made

    @classmethod
    def from_raster(
        cls, costs: ArrayLike, *, context: Context | None = None, **options: object
    ) -> Graph:
        """Makes terrain from costs[y, x], where infinity or a mask blocks a cell.

        A cell has the id x + width * y, which results use. Solvers also take the tuple (x, y).
        """
        cells = reals(masked_as_infinite(costs), "the costs", 2)
        if cells.size == 0:
            raise BadInputError("a raster needs at least one cell")
        arguments = (*cells.shape[::-1], pointer_to(cells), options_from(options))
        return cls._create(context, lib.hlg_graph_from_raster, *arguments)

    @cached_property
    def _order(self) -> IdOrder:
        return vertex_order(self._session.ranks, self._pointer)

    @cached_property
    def vertices(self) -> Array:
        """All vertices, in the order of every result by vertex. The first use is collective.

        Integers rise, names are in byte order, and other objects are in the order they were given.
        """
        with self._session.operation():
            vertices = self._labels.vertices_of(self._order.ids)
        vertices.flags.writeable = False  # Results share it.
        return vertices

    @operation
    def degrees(self) -> Integers:
        """Returns how many edges leave each of `vertices`."""
        own = np.empty(self._fact(lib.HLG_GRAPH_LOCAL_VERTICES), np.int64)
        lib.hlg_graph_local_degrees(self._pointer, pointer_to(own))
        return self._order.gather(pointer_to(own), np.int64)

    @operation
    def set_vertex_weights(self, weights: Mapping[Any, int] | ArrayLike) -> None:
        """Sets whole weights for `max_clique`: by vertex, where the rest weigh 1, or one for each.

        A dict or a pandas Series goes by vertex, and an array is in the order of `vertices`.
        """
        if hasattr(weights, "items"):
            by_vertex = dict(weights.items())
            ids = self._labels.ids_of(objects(list(by_vertex)))
            values = integers(list(by_vertex.values()), "the vertex weights")
        else:
            ids, values = self._order.ids, integers(weights, "the vertex weights")
        require_length(values, len(ids), "the vertex weights")
        own = self._session.ranks.share_of(len(ids))
        arguments = (len(ids[own]), pointer_to(ids[own]), pointer_to(values[own]))
        self._session.call(lib.hlg_graph_set_vertex_weights, self._pointer, *arguments)

    @operation
    def write(self, path: FileName) -> None:
        """Writes the graph in the format that the extension names.

        In any file, a vertex that is neither an integer nor a string is its place in `vertices`.
        """
        self._session.call(lib.hlg_graph_write, self._pointer, c_string(path))

    @operation
    def device_csr(self) -> tuple[DeviceArray, DeviceArray, DeviceArray | None, DeviceArray]:
        """Lends this rank's rows: offsets, columns, weights or None, and each column's id."""
        outputs = ["int64_t *", "uint32_t *", "void *", "int64_t *"]
        offsets, columns, weights, ids = self._session.fetch(
            lib.hlg_graph_device_csr, self._pointer, outputs=outputs
        )
        arcs = self._fact(lib.HLG_GRAPH_LOCAL_ARCS)
        weight_type = _WEIGHT_TYPES.get(self._fact(lib.HLG_GRAPH_WEIGHT_BYTES))
        return (
            DeviceArray(self, offsets, self._fact(lib.HLG_GRAPH_LOCAL_VERTICES) + 1, "<i8"),
            DeviceArray(self, columns, arcs, "<u4"),
            DeviceArray(self, weights, arcs, weight_type) if weight_type else None,
            DeviceArray(self, ids, self._fact(lib.HLG_GRAPH_LOCAL_COLUMNS), "<i8"),
        )

    def path_solver(self) -> PathSolver:
        """Returns a solver for many local queries, or for paths under changing edges."""
        return PathSolver(self)

    @operation
    def sssp(
        self,
        sources: Vertices,
        *,
        cutoff: float = math.inf,
        targets: Vertices | None = None,
        origins: bool = False,
        verify: bool = False,
        time_limit: float | None = None,
    ) -> ShortestPaths:
        """Finds each vertex's shortest path from a source, or from the nearest of several.

        Vertices farther than `cutoff`, or than all `targets`, are unreached. With `origins` the
        result also says from which source each path starts.
        """
        with PathSolver(self) as solver:
            solver.solve(sources, cutoff=cutoff, targets=targets, time_limit=time_limit)
            paths = solver.result(origins=origins)
            if verify:
                solver.verify()
            return paths

    @operation
    def distances(
        self,
        sources: Vertices,
        targets: Vertices | None = None,
        *,
        cutoff: float | None = None,
        verify: bool = False,
        time_limit: float | None = None,
    ) -> Reals:
        """Returns a row for each source and a column for each target, by default the sources.

        The distance is infinite if there is no path, or none within `cutoff`.
        """
        return distance_table(self, sources, targets, cutoff, verify, time_limit)

    @operation
    def pair_distances(
        self,
        sources: Vertices,
        targets: Vertices,
        *,
        paths: bool = False,
        cutoff: float | None = None,
        verify: bool = False,
        time_limit: float | None = None,
    ) -> PairDistances:
        """Finds the distance from sources[i] to targets[i], and with `paths` a shortest path."""
        return distances_of_pairs(self, sources, targets, paths, cutoff, verify, time_limit)

    @operation
    def route(
        self,
        goals: Vertices | None = None,
        agents: Vertices | None = None,
        *,
        avoid_crowds: bool = False,
        history: bool = True,
    ) -> Route:
        """Sets up agents that head for the nearest goal. Either may be a dict by group name.

        With `avoid_crowds` the agents of a simulation weigh the queue on each way. Without
        `history` it keeps no paths, and so can run for ever in bounded memory.
        """
        route = Route(self, {"avoid_crowds": avoid_crowds, "no_history": not history})
        for given, add in [(goals, route.add_goals), (agents, route.add_agents)]:
            if given is not None:
                groups = given if isinstance(given, Mapping) else {None: given}
                for group, vertices in groups.items():
                    add(vertices, group)
        return route

    @operation
    def max_clique(
        self, *, weighted: bool = False, at_least: int | None = None, **options: Any
    ) -> cliques.Clique:
        """Finds a largest clique, or with `weighted` a heaviest by the vertex weights.

        With `at_least` it stops at the first of that size or weight. At the time limit it returns
        the best so far. All four clique methods ignore the direction of edges, and take the options
        time_limit, complement (for independent sets), verify, checkpoint and checkpoint_every.
        """
        return cliques.best(self, weighted=weighted, at_least=at_least, **options)

    @operation
    def clique_sizes(self, **options: Any) -> Integers:
        """Returns the size of the largest clique through each of `vertices`."""
        return cliques.sizes_by_vertex(self, **options)

    @operation
    def maximal_cliques(
        self, min_size: int | None = None, *, keep: bool = True, **options: Any
    ) -> cliques.MaximalCliques:
        """Finds the cliques that cannot be extended, of `min_size` vertices or more.

        With `keep=False` it only counts them. The option `output` writes them to a file.
        """
        return cliques.maximal(self, keep, min_size=min_size, **options)

    @operation
    def count_cliques(
        self, size: int, *, per_vertex: bool = False, **options: Any
    ) -> cliques.CliqueCounts:
        """Counts the cliques of 1 to `size` vertices, and those of `size` through each vertex."""
        return cliques.count(self, per_vertex, count=size, **options)


def paley(order: int, **options: Any) -> Graph:
    """Makes the Paley graph of a prime power that is 1 modulo 4. The options are `Graph.load`'s."""
    return Graph.load(f"paley:{order}", **options)


def circulant(n: int, residues: Any, *, context: Context | None = None, **options: object) -> Graph:
    """Makes the graph on 0 to n - 1 that joins u and v if u - v or v - u is a residue modulo n.

    With `implicit=True` it stores no edges, and serves only cliques.
    """
    if not 1 <= n <= 2**40:
        raise BadInputError(f"n is {n}, and must be from 1 to 2^40")
    reduced = integers([residue % n for residue in residues], "the residues")
    arguments = (n, len(reduced), pointer_to(reduced), options_from(options))
    return Graph._create(context, lib.hlg_graph_circulant, *arguments)
