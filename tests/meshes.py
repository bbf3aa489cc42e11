"""Meshes of the unit square and cube for the tests, and Gmsh's four file formats."""

import itertools
import struct
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

# Gmsh's type number and the dimension.
TYPES = {
    "line": (1, 1), "line3": (8, 1), "tri": (2, 2), "tri6": (9, 2), "quad": (3, 2), "tet": (4, 3),
    "tet10": (11, 3), "hex": (5, 3), "prism": (6, 3), "pyramid": (7, 3), "quad8": (16, 2),
    "quad9": (10, 2), "hex20": (17, 3), "hex27": (12, 3), "point": (15, 0),
}  # fmt: skip
SQUARE = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0)]
CUBE = SQUARE + [(x, y, 2) for x, y, _ in SQUARE]
CUBE_FACES = [(0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)]
EDGES = [(0, 1), (1, 2), (2, 0), (3, 0), (3, 2), (3, 1)]
# As Gmsh's manual numbers them: the corners whose mean each further node is.
SQUARE_MIDDLES = ["01", "12", "23", "30", "0123"]
CUBE_MIDDLES = [
    "01", "03", "04", "12", "15", "23", "26", "37", "45", "47", "56", "67",
    "0123", "0154", "0374", "1265", "2376", "4567", "01234567",
]  # fmt: skip


def with_middles(corners, middles):
    means = [np.mean([corners[int(digit)] for digit in among], axis=0) for among in middles]
    return corners + [tuple(mean.astype(int).tolist()) for mean in means]


FULL_SQUARE, FULL_CUBE = with_middles(SQUARE, SQUARE_MIDDLES), with_middles(CUBE, CUBE_MIDDLES)


def with_midpoints(corners):
    edges = EDGES[: {2: 1, 3: 3, 4: 6}[len(corners)]]
    return corners + [tuple((np.add(corners[a], corners[b]) // 2).tolist()) for a, b in edges]


def cells_of_box(kind):
    """In a box two units wide, so that midpoints are whole."""
    triangles = [[SQUARE[i] for i in (0, 1, 2)], [SQUARE[i] for i in (0, 2, 3)]]
    paths = [
        np.cumsum([(0, 0, 0), *steps], axis=0)
        for steps in itertools.permutations(2 * np.eye(3, dtype=int))
    ]
    tets = [list(map(tuple, path.tolist())) for path in paths]  # Half are inside out.
    return {
        "tri": triangles,
        "tri6": [with_midpoints(corners) for corners in triangles],
        "quad": [SQUARE],
        "quad8": [FULL_SQUARE[:8]],
        "quad9": [FULL_SQUARE],
        "tet": tets,
        "tet10": [with_midpoints(corners) for corners in tets],
        "hex": [CUBE],
        "hex20": [FULL_CUBE[:20]],
        "hex27": [FULL_CUBE],
        "prism": [base + [(x, y, 2) for x, y, _ in base] for base in triangles],
        "pyramid": [[*(CUBE[i] for i in face), (1, 1, 1)] for face in CUBE_FACES],
    }[kind]


@dataclass
class Mesh:
    points: np.ndarray
    cells: list  # Of (kind, tuple of group numbers, rows of points).
    names: dict = field(default_factory=dict)  # (dimension, number): name


def box_mesh(kinds, boxes):
    """Columns of boxes take the kinds in turn. Cells left of x = 1/2 are group 1, and others 2."""
    kinds = kinds.split("+")
    dimension = TYPES[kinds[0]][1]
    rows, cells = {}, []
    for box in itertools.product(range(boxes), range(boxes), range(boxes if dimension == 3 else 1)):
        kind = kinds[box[0] % len(kinds)]
        for cell in cells_of_box(kind):
            nodes = [
                rows.setdefault(tuple(2 * b + c for b, c in zip(box, at, strict=True)), len(rows))
                for at in cell
            ]
            cells.append((kind, (1 + (2 * box[0] >= boxes),), nodes))
    names = {(dimension, 1): "left half", (dimension, 2): "Right"}
    return Mesh(np.array(list(rows)) / (2 * boxes), cells, names)


def write_gmsh(mesh, name="mesh.msh", version="2.2", binary=False):
    """Node tags are neither dense nor in the order of the file."""
    tags = [3 * (len(mesh.points) - row) + 7 for row in range(len(mesh.points))]

    def pack(layout, *values):
        return (
            struct.pack("<" + layout, *values)
            if binary
            else (" ".join(map(str, values)) + "\n").encode()
        )

    def section(title, *parts):
        body = b"".join(parts)
        return b"$%s\n%s%s$End%s\n" % (title, body, b"" if body.endswith(b"\n") else b"\n", title)

    names = [f'{d} {number} "{text}"\n'.encode() for (d, number), text in mesh.names.items()]
    text = section(
        b"MeshFormat", f"{version} {int(binary)} 8\n".encode(), pack("i", 1) if binary else b""
    )
    text += section(b"PhysicalNames", b"%d\n" % len(names), *names)
    if version == "2.2":
        nodes = [pack("i3d", tag, *at) for tag, at in zip(tags, mesh.points.tolist(), strict=True)]
        elements = [
            pack(
                f"{6 + binary + len(rows) - 1}i",
                *((TYPES[kind][0], 1, 2, 1) if binary else (1, TYPES[kind][0], 2)),
                group,
                1,
                *(tags[row] for row in rows),
            )
            for kind, groups, rows in mesh.cells
            for group in groups
        ]
        text += section(b"Nodes", b"%d\n" % len(nodes), *nodes)
        text += section(b"Elements", b"%d\n" % len(elements), *elements)
    else:
        entities = sorted({(TYPES[kind][1], kind, groups) for kind, groups, _ in mesh.cells})
        counts = [sum(entity[0] == d for entity in entities) for d in range(4)]
        described = [
            pack(f"i6dQ{len(groups)}iQ", number, *[0.0] * 6, len(groups), *groups, 0)
            for number, (_, _, groups) in enumerate(entities, 1)
        ]
        text += section(b"Entities", pack("4Q", *counts), *described)
        nodes = [pack("Q", tag) for tag in tags] + [pack("3d", *at) for at in mesh.points.tolist()]
        text += section(
            b"Nodes",
            pack("4Q", 1, len(tags), min(tags), max(tags)),
            pack("3iQ", 2, 1, 0, len(tags)),
            *nodes,
        )
        blocks = []
        for number, (dimension, kind, groups) in enumerate(entities, 1):
            own = [rows for *key, rows in mesh.cells if key == [kind, groups]]
            blocks.append(pack("3iQ", dimension, number, TYPES[kind][0], len(own)))
            blocks += [pack(f"{1 + len(rows)}Q", 1, *(tags[row] for row in rows)) for rows in own]
        text += section(b"Elements", pack("4Q", len(entities), len(mesh.cells), 1, 1), *blocks)
    Path(name).write_bytes(text)
    return name
