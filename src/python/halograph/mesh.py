"""Meshes, from files and from arrays."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from halograph._arrays import Integers, Reals, integers, pointer_to, reals
from halograph._handle import Handle, operation
from halograph._library import ffi, lib, text_of
from halograph._options import FileName, c_string, options_from
from halograph._ranks import IdOrder
from halograph._resources import Resource
from halograph.context import Context, default_context
from halograph.errors import BadInputError
from halograph.heat import HeatResult, assemble_heat, solve_heat

# The dimension of each kind of cell, and its number of nodes.
_CELL_KINDS = {
    "point": (0, 1),
    "line": (1, 2),
    "line3": (1, 3),
    "tri": (2, 3),
    "tri6": (2, 6),
    "quad": (2, 4),
    "quad8": (2, 8),
    "quad9": (2, 9),
    "tet": (3, 4),
    "tet10": (3, 10),
    "hex": (3, 8),
    "hex20": (3, 20),
    "hex27": (3, 27),
    "prism": (3, 6),
    "pyramid": (3, 5),
}
Block = tuple[str, ArrayLike] | tuple[str, ArrayLike, str]


def _nodes_of(kind: str, cells: ArrayLike) -> Integers:
    if kind not in _CELL_KINDS:
        raise BadInputError(f"there is no kind of cell {kind!r}, only {', '.join(_CELL_KINDS)}")
    nodes = integers(cells, f"the {kind} cells", 2)
    if nodes.shape[1] != _CELL_KINDS[kind][1]:
        raise BadInputError(f"a {kind} has {_CELL_KINDS[kind][1]} nodes, not {nodes.shape[1]}")
    return nodes


class Mesh(Handle):
    """A mesh that is spread over the ranks of a context. The class methods make one.

    `groups` maps the name of each region and side to its dimension.
    """

    def __init__(self, context: Context, resource: Resource) -> None:
        super().__init__(context._session, resource, context)
        self.context = context
        self.vertex_count: int = lib.hlg_mesh_get(self._pointer, lib.HLG_MESH_VERTICES)
        self.cell_count: int = lib.hlg_mesh_get(self._pointer, lib.HLG_MESH_CELLS)
        self.dimension: int = lib.hlg_mesh_get(self._pointer, lib.HLG_MESH_DIMENSION)
        self.groups: dict[str, int] = {}
        dimension, number, cells = ffi.new("int *"), ffi.new("int64_t *"), ffi.new("int64_t *")
        for index in range(lib.hlg_mesh_get(self._pointer, lib.HLG_MESH_GROUPS)):
            name = lib.hlg_mesh_group(self._pointer, index, dimension, number, cells)
            self.groups[text_of(name) or str(number[0])] = dimension[0]

    def __repr__(self) -> str:
        return f"<halograph.Mesh: {self.dimension}D, {self.vertex_count} vertices>"

    @classmethod
    def load(cls, path: FileName, *, context: Context | None = None, **options: object) -> Mesh:
        """Reads a Gmsh or HDF5 file, or runs a generator such as "grid:50x50,element=tri"."""
        context = context or default_context()
        session, arguments = context._session, (c_string(path), options_from(options))
        with session.operation():
            return cls(
                context, session.create("mesh", session.resource, lib.hlg_mesh_load, *arguments)
            )

    @classmethod
    def from_arrays(
        cls,
        points: ArrayLike,
        cells: Iterable[Block] | Mapping[str, ArrayLike],
        *,
        context: Context | None = None,
        **options: object,
    ) -> Mesh:
        """Makes a mesh of points[n, 2 or 3] and of blocks of cells. Every rank passes it whole.

        A block is (kind, nodes) or (kind, nodes, group), such as ("tri", triangles, "steel"). Each
        row of `nodes` has a cell's points, numbered from 0, in Gmsh's order. The groups of the
        highest dimension are regions, and the others are sides.
        """
        context = context or default_context()
        session, ranks = context._session, context._session.ranks
        coordinates = reals(points, "the points", 2)
        coordinates = coordinates[ranks.share_of(len(coordinates))]
        numbers: dict[tuple[int, str], int] = {}
        types, groups, nodes = [], [], []
        for kind, given, *group in cells.items() if isinstance(cells, Mapping) else cells:
            block = _nodes_of(kind, given)
            block = block[ranks.share_of(len(block))]
            key = (_CELL_KINDS[kind][0], str(group[0])) if group else None
            number = numbers.setdefault(key, len(numbers) + 1) if key else 0
            types.append(np.full(len(block), getattr(lib, f"HLG_CELL_{kind.upper()}"), np.int32))
            groups.append(np.full(len(block), number, np.int64))
            nodes.append(block.ravel())
        if not nodes:
            raise BadInputError("a mesh needs at least one block of cells")
        all_types, all_groups, all_nodes = (np.concatenate(each) for each in (types, groups, nodes))
        arguments = (
            *(*coordinates.shape, pointer_to(coordinates), ffi.NULL),
            *(len(all_types), pointer_to(all_types), pointer_to(all_groups)),
            *(len(all_nodes), pointer_to(all_nodes), options_from(options)),
        )
        with session.operation():
            made = session.create("mesh", session.resource, lib.hlg_mesh_from_arrays, *arguments)
            try:
                for (dimension, name), number in numbers.items():
                    session.call(
                        lib.hlg_mesh_name_group, made.pointer, dimension, number, c_string(name)
                    )
            except BaseException:
                made.free()
                raise
            return cls(context, made)

    @cached_property
    def _order(self) -> IdOrder:
        own = np.empty(lib.hlg_mesh_get(self._pointer, lib.HLG_MESH_LOCAL_VERTICES), np.int64)
        lib.hlg_mesh_local_ids(self._pointer, pointer_to(own))
        return IdOrder(self._session.ranks, own)

    @property
    @operation
    def vertices(self) -> Integers:
        """The rising ids of the points that cells use, which is the order of every result."""
        return self._order.ids

    @operation
    def write(self, path: FileName) -> None:
        """Writes the mesh to an .h5 file."""
        self._session.call(lib.hlg_mesh_write, self._pointer, c_string(path))

    @operation
    def heat(
        self,
        *,
        history: bool = False,
        picture: bool | None = None,
        output: FileName | list[FileName] | None = None,
        verify: bool = False,
        time_limit: float | None = None,
        **problem: Any,
    ) -> HeatResult:
        """Solves a heat problem, which the program's options describe as keywords.

        A value is a number or a formula. A dict gives one for each region or side, where the key
        None means the rest. Convection and radiation take pairs, a conductivity may be a tuple by
        axis, and `probes` is a list of points:

            mesh.heat(conductivity={"die": 130, None: 200}, convection={"air": (50, 25)})

        `history` keeps the figures of each step. `picture` draws a flat mesh, which is the default
        on one rank. `output` names .vtkhdf, .png, .csv or .h5 files to write. NotConvergedError and
        StoppedError carry the last state as `partial`.
        """
        outputs = output if isinstance(output, list) else [] if output is None else [output]
        return solve_heat(self, problem, outputs, history, picture, verify, time_limit)

    @operation
    def assemble(self, time: float = 0, **problem: Any) -> tuple[Any, Reals]:
        """Returns the matrix of a heat problem as a scipy.sparse.csr_array, and the right side.

        It takes the keywords of `heat`, and operator ("stiffness" or "mass") and drop_fixed.
        """
        return assemble_heat(self, problem, time)
