"""Heat problems against exact solutions."""

import math
from pathlib import Path

import numpy as np
import pytest

from harness import ROOT, SANITIZED, refusal, run
from meshes import box_mesh, write_gmsh


def temperatures(line, **how):
    """Returns x, y, z and the temperature at each vertex."""
    run(f"heat {line} --rtol 1e-11 --output t.csv --verify", **how)
    return np.loadtxt("t.csv", delimiter=",", skiprows=1).T[1:]


def order_between(coarse, fine):
    return math.log2(np.sqrt(np.mean(coarse**2) / np.mean(fine**2)))


# u = exp(x) cos(2y) (1 + z^2) and k = 1 + x^2; on a plane, z is 0.
EXACT = "exp(x)*cos(2*y)*(1+z^2)"
SOURCES = {2: f"-{EXACT}*(2*x-3*(1+x^2))"}
SOURCES[3] = SOURCES[2] + "-2*(1+x^2)*exp(x)*cos(2*y)"


def error_of(given, dimension, sides=f"--dirichlet all={EXACT}"):
    line = f"{given} --conductivity 1+x^2 --heat-source={SOURCES[dimension]} {sides}"
    x, y, z, found = temperatures(line, ranks=2)
    return found - np.exp(x) * np.cos(2 * y) * (1 + z**2)


@pytest.mark.parametrize(
    ("kinds", "dimension", "order"),
    [
        ("tri", 2, 2),
        ("quad", 2, 2),
        ("tri+quad", 2, 2),
        ("tri6", 2, 3),
        ("tet", 3, 2),
        ("hex", 3, 2),
        ("prism", 3, 2),
        ("pyramid", 3, 2),
        ("hex+prism", 3, 2),
        ("tet10", 3, 3),
    ],
)
@pytest.mark.parametrize("natural", [False, True])
def test_each_element_converges_at_its_order(kinds, dimension, order, natural):
    """With `natural`, convection on all sides has the ambient temperature that gives the same u."""
    slope = (
        f"(x<1e-9?-{EXACT}:x>1-1e-9?{EXACT}:y<1e-9?0:y>1-1e-9?-2*exp(x)*sin(2*y)*(1+z^2):"
        "z<1e-9?0:2*exp(x)*cos(2*y))"
    )
    sides = [f"--convection 'all=3,{EXACT}+(1+x^2)*{slope}/3'"] if natural else []
    sizes = (12, 24) if dimension == 2 else (4, 8) if order == 3 else (6, 12)
    errors = [error_of(write_gmsh(box_mesh(kinds, boxes)), dimension, *sides) for boxes in sizes]
    assert order_between(*errors) > order - 0.25


@pytest.mark.parametrize(
    "element", ["", ",element=tri", ",element=quad", "3", "3,element=tet", "3,element=hex"]
)
def test_grids_converge_with_every_kind_of_side(element):
    dimension = 3 if element.startswith("3") else 2
    sides = f"--dirichlet xmin={EXACT} --dirichlet ymax={EXACT} --convection xmax=4,1.5*{EXACT}"
    sides += " --flux zmax=2*(1+x^2)*exp(x)*cos(2*y)" if dimension == 3 else ""
    grids = [
        "x".join([str(count)] * dimension) + ",size=" + "x".join("1" * dimension)
        for count in (9, 17)
    ]
    errors = [error_of(f"grid:{grid}{element.lstrip('3')}", dimension, sides) for grid in grids]
    assert 1.75 < order_between(*errors) < 2.3


@pytest.mark.parametrize(("kinds", "order"), [("tri", 2), ("quad", 2), ("tri6", 3)])
def test_a_curved_surface_converges(kinds, order):
    """On the unit cylinder, cos(angle) cos(z) has the surface Laplacian -2 times itself."""
    errors = []
    for boxes in (8, 16):
        mesh = box_mesh(kinds, boxes)
        angle, height, _ = mesh.points.T
        mesh.points = np.column_stack([np.cos(2 * angle), np.sin(2 * angle), height])
        x, _, z, found = temperatures(
            f"{write_gmsh(mesh)} --heat-source 2*x*cos(z) --dirichlet all=x*cos(z)"
        )
        errors.append(found - x * np.cos(z))
    assert order_between(*errors) > order - 0.25


@pytest.mark.parametrize(
    ("grid", "backend", "ranks"),
    [
        ("grid:5x4", "cpu", 1),
        ("grid:5x4,element=quad", "cpu", 3),
        ("grid:4x3,element=tri", "nccl", 2),
        ("grid:4x3", "staged", 3),
    ],
)
def test_time_steps_are_of_second_order(grid, backend, ranks):
    """u = (1 + x) cos(t) is exact in space. The capacity, conductivity and sides all change."""
    line = (
        f"{grid} --capacity 2+t --conductivity 1+t --initial 1+x "
        "--heat-source=-(2+t)*(1+x)*sin(t) "
        "--dirichlet xmin=cos(t) --flux xmax=(1+t)*cos(t) --end-time 1 --mass consistent"
    )
    errors = []
    for steps in (20, 40) if backend == "cpu" else (8, 16):
        x, _, _, found = temperatures(f"{line} --steps {steps}", ranks=ranks, backend=backend)
        errors.append(found - (1 + x) * math.cos(1))
    assert 1.8 < order_between(*errors) < 2.3


@pytest.mark.parametrize("kinds", ["tri+quad", "tri6", "tet10", "hex+prism", "pyramid"])
def test_materials_in_series_and_probes(kinds):
    """Half of the bar conducts three times as well, so it takes a quarter of the fall."""
    exact = "x<=0.5?6*x:2+2*x"
    depth = 0 if kinds.startswith("tri") else 0.77
    probes = f"--probe 0.31,0.42,{depth} --probe 0.9,1,0 --probe 0,0,0"
    mesh = write_gmsh(box_mesh(kinds, 4))
    line = f"{mesh} --conductivity 1 --conductivity Right=3 --dirichlet 'all={exact}' {probes}"
    result = run(f"heat {line} --rtol 1e-12", ranks=3)["result"]
    assert result["probes"] == pytest.approx([1.86, 3.8, 0], abs=1e-9)
    assert (result["minimum"], result["maximum"]) == (0, 4)


@pytest.mark.parametrize(
    ("name", "published", "tolerance"), [("t3", 36.6, 0.05), ("t4", 18.3, 0.06)]
)
def test_the_nafems_benchmarks(name, published, tolerance):
    result = run(
        f"heat --config {ROOT}/configs/heat-nafems-{name}.ini", ranks=1 if SANITIZED else 2
    )["result"]
    assert result["probes"] == pytest.approx([published], abs=tolerance)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--dirichlet lid=1", "the sides are: all, xmin, xmax, ymin, ymax"),
        ("--dirichlet 5", "write SIDE=FORMULA"),
        ("--convection xmin=5", "write SIDE=H,AMBIENT"),
        ("--conductivity steel=5", "no region 'steel'"),
        ("--dirichlet xmin=1+*2", "is not valid"),
        ("--dirichlet xmin=foo", "is not valid"),
        ("--dirichlet xmin=1,5", "stray comma"),
        ("--dirichlet xmin=1/x", "must be finite"),
        ("--dirichlet xmin=0 --conductivity 2-y", "must be positive"),
        ("--dirichlet xmin=0 --probe 1,3.01", "outside the mesh"),
        ("--dirichlet xmin=0 --probe 1", "write X,Y"),
        ("--flux xmin=1", "no fixed or convecting side"),
        ("--end-time 1", "both --end-time and --steps"),
    ],
)
def test_bad_problems(options, cause):
    for grid, ranks in [("grid:4x4", 1), ("grid:4x4,element=tri", 3)]:
        assert cause in refusal(f"heat {grid} {options}", ranks)


def test_a_picture_needs_a_flat_mesh():
    assert "flat mesh" in refusal("heat grid:3x3x3 --dirichlet all=0 --output t.png")


@pytest.mark.parametrize("limit", ["--max-iterations 3", "--rtol 1e-30"])
def test_no_convergence_leaves_no_file(limit):
    line = f"heat grid:20x20 --dirichlet xmin=0 --heat-source 'sin(x*y)' {limit} --output t.vtkhdf"
    report = run(line, ranks=2, code=5)
    assert "no convergence" in report["message"]
    assert report["result"]["relative_residual"] > 0
    assert list(Path().iterdir()) == []


def test_a_body_cools_past_where_squares_underflow():
    line = "heat grid:9x9 --dirichlet all=0 --initial 1 --end-time 3500 --steps 350 --verify"
    result = run(line)["result"]
    assert 1e-175 < result["maximum"] - result["minimum"] < 1e-165


def test_an_impossible_tolerance_is_not_blamed_on_the_matrix():
    line = "heat grid:19x19 --dirichlet all=0 --heat-source 1 --rtol 1e-200"
    assert "rounding allows no less" in run(line, code=5)["message"]
