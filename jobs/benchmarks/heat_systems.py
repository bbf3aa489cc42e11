"""Finite-element systems that are hard for multigrid. It runs in a Python that has SciPy.

Usage: heat_systems.py FOLDER NONZEROS UNLOADED [NAME...]

Each system is fixed at 0 on the side x = 0, and has the source 1 + y. It is written as NAME.mtx and
NAME-rhs.mtx, and again in AMGCL's binary format, as NAME.bin and NAME-rhs.bin. Each NAME that is
given is a further system, whose .mtx files are in the folder already. UNLOADED is the share
of the rows, from the first, whose load is set to 0.
"""

import importlib
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any

np = importlib.import_module("numpy")
io = importlib.import_module("scipy.io")
sparse = importlib.import_module("scipy.sparse")
spatial = importlib.import_module("scipy.spatial")

Array = Any  # Of NumPy, or a sparse matrix of SciPy.
System = tuple[Array, Array]


def kron(factors: Sequence[Array]) -> Array:
    """The first factor is for x, which varies fastest."""
    return reduce(lambda inner, outer: sparse.kron(outer, inner, "csr"), factors)


def fix_side(matrix: Array, load: Array, free: Array) -> System:
    matrix = matrix.tocsr()[free][:, free]
    return ((matrix + matrix.T) / 2).tocsr(), load[free]


def line_elements(widths: Array, order: int) -> tuple[Array, Array, Array]:
    """The shape functions' values and slopes at the Gauss points, times the roots of the weights,
    and those roots."""
    points, weights = np.polynomial.legendre.leggauss(order + 1)
    shapes = np.linalg.inv(np.vander(np.linspace(-1, 1, order + 1), increasing=True))
    values = np.vander(points, order + 1, increasing=True) @ shapes
    slopes = np.vander(points, order, increasing=True) @ np.polynomial.polynomial.polyder(shapes)
    cell, point, node = np.indices((len(widths), order + 1, order + 1)).reshape(3, -1)
    roots = np.sqrt(np.outer(widths / 2, weights))
    places = (cell * (order + 1) + point, cell * order + node)
    return (
        sparse.csr_matrix((roots[cell, point] * values[point, node], places)),
        sparse.csr_matrix((roots[cell, point] * slopes[point, node] * 2 / widths[cell], places)),
        roots.ravel(),
    )


def serendipity_basis(nodes: int, dimension: int) -> Array:
    """Gives the nodes inside faces and cells their values from those on the edges."""
    node = np.arange(nodes)
    ends = np.concatenate([node - node % 2, node + node % 2])
    linear = sparse.csr_matrix((np.full(2 * nodes, 0.5), (np.tile(node, 2), ends)))
    surplus = sparse.identity(nodes) - linear
    return sum(
        kron([surplus if axis == curved else linear for axis in range(dimension)])
        for curved in range(-1, dimension)
    )


def boxes(
    nonzeros: int,
    size: Sequence[float] = (1, 1),
    *,
    order: int = 1,
    serendipity: bool = False,
    grading: float = 1,
    tensor: Array = None,
    decades: int = 0,
) -> System:
    """Quadrilaterals or hexahedra. Along each axis the last cell is `grading` times as wide as the
    first. Blocks of 10 cells a side have conductivities that are random over `decades`."""
    axes = range(len(size))
    cells = round(nonzeros ** (1 / len(size)) / (order * (order + 2)))
    nodes = order * cells + 1
    widths = np.geomspace(1, grading, cells)
    values, slopes, roots = zip(
        *(line_elements(widths * length / widths.sum(), order) for length in size), strict=True
    )
    tensor = np.eye(len(size)) if tensor is None else tensor
    pairs = list(zip(*np.nonzero(tensor), strict=True))

    def factors(slope_axis: int) -> list[Array]:
        return [(slopes if axis == slope_axis else values)[axis] for axis in axes]

    if decades:
        block = np.arange(cells).repeat(order + 1) // 10
        powers = np.random.default_rng(1).uniform(0, decades, [block[-1] + 1] * len(size))
        scale = sparse.diags(10 ** powers[np.ix_(*[block] * len(size))].ravel())
        terms = [kron(factors(i)).T @ scale @ kron(factors(j)) for i, j in pairs]
    else:
        terms = [
            kron([left.T @ right for left, right in zip(factors(i), factors(j), strict=True)])
            for i, j in pairs
        ]
    matrix = sum(tensor[pair] * term for pair, term in zip(pairs, terms, strict=True))
    loads = [values[axis].T @ roots[axis] for axis in axes]
    loads[1] *= np.linspace(1, 2, nodes)
    load = reduce(lambda inner, outer: np.kron(outer, inner), loads)
    free = np.arange(len(load)) % nodes > 0
    if not serendipity:
        return fix_side(matrix, load, free)
    basis = serendipity_basis(nodes, len(size))
    return fix_side(basis.T @ matrix @ basis, basis.T @ load, free & (basis.diagonal() == 1))


def triangles(
    nonzeros: int, *, order: int = 1, jitter: float = 0.3, tensor: Array = None
) -> System:
    """The Delaunay triangles of a grid whose inner points have moved by up to `jitter` cells."""
    side = round((nonzeros / {1: 7, 2: 46}[order]) ** 0.5)
    points = np.indices((side + 1, side + 1)).reshape(2, -1)[::-1].T / side
    moves = np.random.default_rng(1).uniform(-jitter, jitter, points.shape) / side
    points += moves * ((points > 0) & (points < 1))
    cells = spatial.Delaunay(points).simplices
    frames = np.concatenate([np.ones((len(cells), 3, 1)), points[cells]], axis=2)
    areas = abs(np.linalg.det(frames)) / 2
    gradients = np.linalg.inv(frames)[:, 1:]  # Of the barycentric coordinates.
    at_points = [gradients]
    if order == 2:
        ends = np.sort([cells, np.roll(cells, 1, axis=1)], axis=0).astype(np.int64)
        edges, numbers = np.unique(ends[0] * len(points) + ends[1], return_inverse=True)
        cells = np.hstack([cells, len(points) + numbers.reshape(-1, 3)])
        points = np.vstack([points, sum(points[end] for end in divmod(edges, len(points))) / 2])
        before = np.roll(gradients, 1, axis=2)
        at_points = [
            np.dstack([(4 * at - 1) * gradients, 4 * (at * before + np.roll(at, 1) * gradients)])
            for at in (1 - np.eye(3)) / 2
        ]
    tensor = np.eye(2) if tensor is None else tensor
    local = sum(each.transpose(0, 2, 1) @ tensor @ each for each in at_points) / len(at_points)
    places = [each.ravel() for each in np.broadcast_arrays(cells[:, :, None], cells[:, None, :])]
    matrix = sparse.coo_matrix(((areas[:, None, None] * local).ravel(), places))
    load = np.bincount(cells[:, -3:].ravel(), areas.repeat(3) / 3) * (1 + points[:, 1])
    return fix_side(matrix, load, points[:, 0] > 0)


def rotated(ratio: float, degrees: float) -> Array:
    """A conductivity that is `ratio` times greater along one direction than across it."""
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    return np.eye(2) + (ratio - 1) * np.outer(along, along)


SYSTEMS: dict[str, Callable[[int], System]] = {
    "quad-stretched-30": partial(boxes, size=(30, 1)),
    "quad-stretched-1000": partial(boxes, size=(1000, 1)),
    "tri-stretched-100": partial(triangles, jitter=0, tensor=np.diag([1e-2, 1e2])),
    "hex-long-100": partial(boxes, size=(100, 1, 1)),
    "hex-flat-100": partial(boxes, size=(100, 100, 1)),
    "quad-graded": partial(boxes, grading=1000),
    "hex-graded": partial(boxes, size=(1, 1, 1), grading=100),
    "quad-rotated": partial(boxes, tensor=rotated(100, 30)),
    "tri-rotated": partial(triangles, tensor=rotated(100, 30)),
    "quad-jumps": partial(boxes, decades=4),
    "hex-jumps": partial(boxes, size=(1, 1, 1), decades=4),
    "tri6": partial(triangles, order=2),
    "quad8": partial(boxes, order=2, serendipity=True),
    "quad9-stretched-30": partial(boxes, size=(30, 1), order=2),
    "hex20": partial(boxes, size=(1, 1, 1), order=2, serendipity=True),
    "hex27": partial(boxes, size=(1, 1, 1), order=2),
}


def write_market(stem: Path, system: System, symmetry: str = "symmetric") -> None:
    io.mmwrite(f"{stem}.mtx", system[0], symmetry=symmetry, precision=17)
    io.mmwrite(f"{stem}-rhs.mtx", system[1][:, None], precision=17)


def write_binary(stem: Path, system: System) -> None:
    matrix, load = system
    matrix.sort_indices()
    indices = np.concatenate([[len(load)], matrix.indptr, matrix.indices]).astype(np.int64)
    Path(f"{stem}.bin").write_bytes(indices.tobytes() + matrix.data.tobytes())
    Path(f"{stem}-rhs.bin").write_bytes(np.int64([len(load), 1]).tobytes() + load.tobytes())


def main(folder: Path, nonzeros: int, unloaded: float, names: Sequence[str]) -> None:
    for name in [*SYSTEMS, *names]:
        stem = folder / name
        if name in SYSTEMS:
            matrix, load = SYSTEMS[name](nonzeros)
        else:
            matrix, load = io.mmread(f"{stem}.mtx").tocsr(), io.mmread(f"{stem}-rhs.mtx").ravel()
        load[: int(unloaded * len(load))] = 0
        write_market(stem, (matrix, load), "symmetric" if name in SYSTEMS else "general")
        write_binary(stem, (matrix, load))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]), sys.argv[4:])
