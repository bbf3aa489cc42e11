"""The problem that is solved is the one that was meant: rules, configs and meshes."""

import math
import random
from pathlib import Path

import numpy as np
import pytest

from harness import TINY_PIECES, refusal, run, seeds, write
from meshes import Mesh, box_mesh, write_gmsh

BAR = """input = mesh.msh
conductivity = left half=2
conductivity = Right=6
dirichlet = inlet=0
flux = outlet=3
"""


def bar(kinds="quad", boxes=4):
    mesh = box_mesh(kinds, boxes)
    for number, x in [(1, 0), (2, 1)]:
        rows = sorted(np.flatnonzero(mesh.points[:, 0] == x), key=lambda row: mesh.points[row, 1])
        mesh.cells += [("line", (number,), rows[i : i + 2]) for i in range(boxes)]
    mesh.names |= {(1, 1): "inlet", (1, 2): "outlet"}
    return mesh


@pytest.mark.parametrize(
    ("options", "hottest"),
    [
        ("", 1),
        ("--conductivity right=3", 1.25),
        ("--conductivity 2=3", 1.25),
        ("--conductivity 3", 1),
        ("--conductivity 1 --conductivity Right=3", 2),
        ("--flux outlet=6", 2),
        ("--flux outlet=1 --flux 2=1", 2 / 3),
        ("--dirichlet outlet=7", 7),
        ("--dirichlet all=x", 1),
        ("--convection inlet=3,0", 2),
        ("--convection outlet=3,0", 0.5),
    ],
)
def test_the_command_line_adds_to_a_configs_rules(options, hottest):
    write_gmsh(bar())
    report = run(f"heat --config {write('bar.ini', BAR)} {options}", 2)
    assert report["result"]["maximum"] == pytest.approx(hottest)
    assert report["options"]["conductivity"][:2] == ["left half=2", "Right=6"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--conductivity Right=3", "the region 'left half' has no conductivity"),
        ("--capacity 1=3", "the region 'Right' has no capacity"),
        ("--flux inlet=1", "would do nothing"),
        ("--dirichlet all=1 --convection outlet=1,0", "name the fixed sides one by one"),
        ("--dirichlet Right=1", "add a Physical Volume"),
    ],
)
def test_rules_that_leave_something_out(options, cause):
    assert cause in refusal(f"heat {write_gmsh(bar())} --dirichlet inlet=0 {options}", 3)


def test_a_side_in_two_sections_of_a_config():
    write_gmsh(bar())
    write("bar.ini", f"[low]\n{BAR}flux = outlet=3\n[high]\nconvection = Outlet = 1,0\n")
    assert "bar.ini:9: the side 'Outlet' has conditions in both [low] and [high]" in refusal(
        "heat --config bar.ini"
    )
    write("bar.ini", f"[low]\n{BAR}[high]\nflux = 2=1\n")
    assert "'outlet' has conditions in [low] and, as 2, in [high]" in refusal(
        "heat --config bar.ini", 2
    )
    write("bar.ini", f"[bar]\n{BAR}[output]\nprobe\u00a0=\u00a01,0\n")
    assert run("heat --config bar.ini")["result"]["probes"] == pytest.approx([1])


def joined(first, second, shift, scale=1):
    """Two meshes in one, with no node in common."""
    count = len(first.points)
    cells = [(kind, groups, [row + count for row in rows]) for kind, groups, rows in second.cells]
    points = np.vstack([first.points, second.points * scale + shift])
    return Mesh(points, first.cells + cells, first.names)


@pytest.mark.parametrize("partition", ["block", "hash"])
def test_a_piece_that_nothing_holds(partition):
    write_gmsh(joined(bar("tri", 12), box_mesh("quad", 3), (2, 0, 0)))
    line = f"heat mesh.msh --partition {partition}"
    for side in ["--dirichlet inlet=1", "--convection 'all=x<1.5,1'"]:
        assert "is not connected to any fixed or convecting side" in refusal(f"{line} {side}", 3)
    assert run(f"{line} --dirichlet inlet=1 --end-time 1 --steps 1", 3)["result"]["minimum"] == 0
    assert run(f"{line} --convection 'all=x<0.1||x>2.9,4'", 3)["result"]["minimum"] == 4


@pytest.mark.parametrize("seed", seeds(12))
def test_pieces_that_touch_without_sharing_nodes(seed):
    rng = random.Random(seed)
    kinds = ["tri", "hex+prism", "tri6", "tet", "quad", "tet10", "pyramid"][seed % 7]
    first, second = box_mesh(kinds, 3), box_mesh(kinds, rng.randint(1, 4))
    inside = (0.4, 0.4, 0.4 * first.points[:, 2].max())
    shift, scale = rng.choice([((1, 0, 0), 1), ((1, 0.21, 0), 0.37), (inside, 0.1)])
    line = (
        f"heat mesh.msh --dirichlet all=1 {TINY_PIECES} --partition {rng.choice(['block', 'hash'])}"
    )
    write_gmsh(joined(first, second, shift, scale))
    assert "Coherence or BooleanFragments" in refusal(line, 1 + seed % 3)
    run(f"{line} --allow-unjoined")
    write_gmsh(joined(first, second, (1.001, 0, 0)))
    run(line, 1 + seed % 3)


def ring_sector(boxes, inner, outer, first_angle, last_angle):
    mesh = box_mesh("tri", boxes)
    radii = inner + (outer - inner) * mesh.points[:, 0]
    angles = first_angle + (last_angle - first_angle) * mesh.points[:, 1]
    mesh.points[:, 0], mesh.points[:, 1] = radii * np.cos(angles), radii * np.sin(angles)
    return mesh


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_fin_on_a_faceted_pipe(ranks):
    """The fin's foot is on the circle, between two of the pipe's nodes, and so off its facets."""
    pipe = ring_sector(6, 0.5, 1, 0, 1.8)
    write_gmsh(joined(pipe, ring_sector(2, 1, 1.2, 0.7, 0.8), 0))
    assert "without sharing nodes" in refusal("heat mesh.msh --dirichlet all=1", ranks)
    write_gmsh(joined(pipe, ring_sector(2, 1.05, 1.2, 0.7, 0.8), 0))
    run("heat mesh.msh --dirichlet all=1", ranks)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_region_that_is_meshed_twice(ranks):
    """Quadrilaterals and triangles on the same nodes leave no boundary."""
    mesh = box_mesh("tri", 4)
    rows = {tuple(point): row for row, point in enumerate(mesh.points)}
    quads = box_mesh("quad", 4)
    mesh.cells += [
        (kind, tags, [rows[tuple(quads.points[node])] for node in nodes])
        for kind, tags, nodes in quads.cells
    ]
    assert "cells overlap" in refusal(f"heat {write_gmsh(mesh)} --end-time 1 --steps 1", ranks)


@pytest.mark.parametrize(("attached", "cause"), [(0, "the side"), (1, "a part of the side")])
def test_a_side_off_the_mesh(attached, cause):
    mesh = bar()
    wire = Mesh(np.array([[0.1, 0.1, 0], [0.6, 0.6, 0]]), [("line", (3,), [0, 1])])
    mesh = joined(mesh, wire, 0)
    mesh.cells += [("line", (3,), [0, 1])] * attached
    mesh.names[1, 3] = "wire"
    line = f"heat {write_gmsh(mesh)} --dirichlet inlet=0"
    assert f"{cause} 'wire' touches no cell" in refusal(f"{line} --flux wire=1", 2)
    assert run(line)["warnings"] == []
    assert "'wire' touch no cell" in run("convert mesh.msh --output mesh.h5")["warnings"][0]


def test_a_facet_that_a_group_lists_twice_counts_once():
    mesh = bar()
    mesh.cells += [(kind, groups, rows[::-1]) for kind, groups, rows in mesh.cells[-2:]]
    line = f"heat {write_gmsh(mesh)} --dirichlet inlet=0 --flux outlet=3"
    assert run(line, 3)["result"]["maximum"] == pytest.approx(3)


def test_a_solid_that_was_saved_without_its_volume():
    faces = [("tri", (1,), rows) for rows in [(0, 1, 2), (0, 1, 3), (0, 2, 3), (1, 2, 3)]]
    write_gmsh(Mesh(np.vstack([np.zeros(3), np.eye(3)]), faces), version="4.1")
    text = Path("mesh.msh").read_text().replace("\n0 0 1 0\n", "\n0 0 1 1\n")
    write("mesh.msh", text.replace("$EndEntities", "1 0 0 0 1 1 1 0 1 1\n$EndEntities"))
    line = "heat mesh.msh --heat-source 2 --end-time 1 --steps 1"
    assert "Physical Volume" in refusal(line, 2)
    assert run(f"{line} --shell", 2)["result"]["maximum"] == pytest.approx(2)
    assert "closed surface" in refusal(f"{line} --shell --dirichlet all=0", 2)
    assert run("info mesh.msh")["result"]["dimension"] == 2


def test_ignored_periodicity_is_said():
    text = Path(write_gmsh(bar())).read_text() + "$Periodic\n1\n1 2 1\n0\n$EndPeriodic\n"
    report = run(f"heat {write('mesh.msh', text)} --dirichlet inlet=0 --quiet --repeat 2")
    assert ["periodic links are ignored" in text for text in report["warnings"]] == [True]


@pytest.mark.parametrize("kinds", ["tri", "quad", "tet", "hex+prism"])
def test_probes_on_a_faceted_curve_take_the_nearest_point(kinds):
    """A quarter of a ring, whose outer wall has 6 facets."""
    mesh = box_mesh(kinds, 6)
    radius, angle = 1 + mesh.points[:, 0], mesh.points[:, 1] * math.pi / 2
    mesh.points[:, 0], mesh.points[:, 1] = radius * np.cos(angle), radius * np.sin(angle)
    angles = np.random.default_rng(1).uniform(0, math.pi / 2, 300)
    depth = 0.4 * mesh.points[:, 2].max()
    probes = "".join(f" --probe {2 * math.cos(a)},{2 * math.sin(a)},{depth}" for a in angles)
    line = f"heat {write_gmsh(mesh)} --dirichlet all=x"
    normals = (angles // (math.pi / 12) + 0.5) * math.pi / 12
    gaps = 2 * np.cos(angles - normals) - 2 * math.cos(math.pi / 24)
    expected = 2 * np.cos(angles) - gaps * np.cos(normals)
    assert run(line + probes, 3)["result"]["probes"] == pytest.approx(expected, abs=1e-9)
    assert "outside the mesh" in refusal(f"{line} --probe 1.5,1.5,0", 3)
