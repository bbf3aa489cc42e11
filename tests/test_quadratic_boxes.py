"""Second-order quadrilaterals and hexahedra, against NumPy, VTK and exact solutions."""

import itertools

import numpy as np
import pytest

from harness import TINY_PIECES, oracle, refusal, run
from meshes import TYPES, Mesh, box_mesh, cells_of_box, write_gmsh
from test_assembly import assembled, assert_same_system
from test_heat import EXACT, error_of, order_between, temperatures
from test_heat_outputs import read_with_vtk, vtk_to_numpy

KINDS = ["quad8", "quad9", "hex20", "hex27"]


def curved(kinds, boxes):
    mesh = box_mesh(kinds, boxes)
    x, y, z = mesh.points.T
    mesh.points = np.column_stack(
        [x + 0.1 * np.sin(3 * y + z), y + 0.2 * x * x, z * (1 + 0.3 * x * y)]
    )
    return mesh


def shape_functions(kind):
    """Returns Gauss's points' weights, and the functions and their derivatives there. They come
    from inverting the Vandermonde matrix of the element's monomials."""
    dimension = TYPES[kind][1]
    nodes = np.array(cells_of_box(kind)[0])[:, :dimension] / 2
    powers = np.array(list(itertools.product(range(3), repeat=dimension)))
    if len(nodes) < len(powers):
        powers = powers[(powers == 2).sum(axis=1) <= 1]

    def monomials(places, powers):
        return np.prod(places[:, None] ** np.maximum(powers, 0), axis=2)

    roots, weights = np.polynomial.legendre.leggauss(3)
    places = np.array(list(itertools.product((roots + 1) / 2, repeat=dimension)))
    inverse = np.linalg.inv(monomials(nodes, powers))
    slopes = [(powers @ e) * monomials(places, powers - e) @ inverse for e in np.eye(dimension)]
    weights = np.prod(list(itertools.product(weights / 2, repeat=dimension)), axis=1)
    return weights, monomials(places, powers) @ inverse, np.stack(slopes, axis=1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.gpu
def test_curved_cells_equal_numpy(kind):
    mesh = curved(kind, 2)
    stiffness, mass = np.zeros((2, len(mesh.points), len(mesh.points)))
    for _, _, rows in mesh.cells:
        points = mesh.points[rows, : TYPES[kind][1]]
        for weight, values, slopes in zip(*shape_functions(kind), strict=True):
            x, y = (values @ points)[:2]
            gradients = np.linalg.solve(slopes @ points, slopes)
            measure = weight * np.linalg.det(slopes @ points)
            stiffness[np.ix_(rows, rows)] += measure * (1 + x * y) * gradients.T @ gradients
            mass[np.ix_(rows, rows)] += measure * np.outer(values, values)
    line = f"{write_gmsh(mesh)} --conductivity 1+x*y --heat-source 1"
    for how in [{}, {"ranks": 2, "backend": "nccl"}]:
        matrix, rhs = assembled(line, **how)
        assert np.abs(matrix.toarray()[::-1, ::-1] - stiffness).max() < 1e-11  # Tags fall.
        assert np.abs(rhs[::-1] - mass.sum(axis=1)).max() < 1e-13
    found = assembled(f"{line} --operator mass")[0].toarray()
    assert np.abs(found[::-1, ::-1] - mass).max() < 1e-13


@pytest.mark.parametrize("kind", [*KINDS, "tri6+quad9"])
def test_a_curved_mesh_converges_at_third_order(kind):
    dimension = 3 if "hex" in kind else 2
    sizes = (4, 8) if dimension == 3 else (8, 16)
    errors = [error_of(write_gmsh(curved(kind, boxes)), dimension) for boxes in sizes]
    assert order_between(*errors) > 2.75


@pytest.mark.parametrize("kind", ["hex20", "hex27"])
def test_convection_on_the_faces_converges_at_third_order(kind):
    slope = (
        f"(x<1e-9?-{EXACT}:x>1-1e-9?{EXACT}:y<1e-9?0:y>1-1e-9?-2*exp(x)*sin(2*y)*(1+z^2):"
        "z<1e-9?0:2*exp(x)*cos(2*y))"
    )
    sides = f"--convection 'all=3,{EXACT}+(1+x^2)*{slope}/3'"
    errors = [error_of(write_gmsh(box_mesh(kind, boxes)), 3, sides) for boxes in (3, 6)]
    assert order_between(*errors) > 2.75


def test_every_format_and_partition_gives_the_same_mesh():
    mesh = curved("hex27", 2)
    options = "--conductivity right=3 --conductivity 1 --convection all=2,x"
    expected = assembled(f"{write_gmsh(mesh)} {options}")
    run(f"convert {write_gmsh(mesh, 'a.msh', '4.1', True)} --output mesh.h5 {TINY_PIECES}", 3)
    for given in ["mesh.h5 --partition hash", write_gmsh(mesh, "b.msh", "2.2", True)]:
        assert_same_system(expected, assembled(f"{given} {options}", ranks=2))


@pytest.mark.parametrize("kind", KINDS)
def test_vtk_interpolates_as_the_probes_do(kind):
    """A node out of VTK's order would move the point, and change the temperature there."""
    line = f"heat {write_gmsh(curved(kind, 1))} --dirichlet all=exp(x)*cos(2*y+z*z)"
    run(f"{line} --output t.vtkhdf")
    grid, _ = read_with_vtk()
    cell, place, weights = grid.GetCell(0), [0.0] * 3, [0.0] * grid.GetNumberOfPoints()
    reference = oracle("vtkmodules.vtkCommonCore").reference
    cell.EvaluateLocation(reference(0), [0.13, 0.71, 0.38], place, weights)
    rows = [cell.GetPointId(node) for node in range(len(weights))]
    expected = vtk_to_numpy(grid.GetPointData().GetArray("temperature"))[rows] @ weights
    probes = run(f"{line} --probe {','.join(map(str, place))}")["result"]["probes"]
    assert probes == pytest.approx([expected], abs=1e-10)


@pytest.mark.parametrize("kind", ["quad8", "quad9"])
def test_a_picture_covers_the_cells(kind):
    run(f"heat {write_gmsh(box_mesh(kind, 2))} --dirichlet all=x+y --output t.png")
    grey = np.asarray(oracle("PIL.Image").open("t.png").convert("L"), dtype=int)[20:820, 20:820]
    assert np.abs(np.diff(grey, axis=1)).max() < 4
    assert (np.diff(grey[::40, ::40], axis=1) > 0).all()


@pytest.mark.parametrize("kind", KINDS)
def test_split_cells_have_positive_masses_and_hold_a_linear_field(kind):
    mesh = write_gmsh(box_mesh(kind, 2))
    masses = assembled(f"{mesh} --operator mass --mass lumped --capacity 1+x^2")[0]
    assert masses.count_nonzero() == masses.shape[0]
    assert masses.diagonal().min() > 0
    assert masses.sum() == pytest.approx(4 / 3, rel=1e-2)
    sides = "--flux 'all=(x>1-1e-9)-(x<1e-9)'"
    x, _, _, found = temperatures(
        f"{mesh} {sides} --mass lumped --initial x --end-time 1 --steps 2"
    )
    assert found == pytest.approx(x, abs=1e-9)


@pytest.mark.parametrize("kinds", ["quad+quad9", "hex20+hex27"])
def test_faces_that_share_only_some_nodes_are_refused(kinds):
    line = f"heat {write_gmsh(box_mesh(kinds, 2))} --dirichlet all=1"
    assert "without sharing nodes" in refusal(line, ranks=2)


def test_a_cell_that_its_mid_edge_node_folds_is_refused():
    points = np.array(cells_of_box("quad8")[0], dtype=float)
    points[4, 1] = 3
    assert "degenerate" in refusal(f"info {write_gmsh(Mesh(points, [('quad8', (1,), range(8))]))}")
