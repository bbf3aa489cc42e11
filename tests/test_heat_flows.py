"""The figures of sides and regions, the energy balance, the history and the cell arrays."""

import csv
import itertools
from pathlib import Path

import numpy as np
import pytest

from harness import TINY_PIECES, execute, oracle, refusal, run, write
from meshes import TYPES, Mesh, box_mesh, with_midpoints, write_gmsh
from test_heat_outputs import read_with_vtk, vtk_to_numpy

EXACT = "--rtol 1e-12 --verify"


def flows_of(result):
    return {name: side["heat_flow"] for name, side in result["sides"].items()}


def simplices_with_sides(kind, boxes, sides):
    """`sides` maps each name to a test of a facet's points, which may lie inside the mesh."""
    mesh = box_mesh(kind, boxes)
    dimension = TYPES[kind][1]
    second_order = kind in ("tri6", "tet10")
    facet = [["line", "line3"], ["tri", "tri6"]][dimension - 2][second_order]
    places = [tuple(at) for at in np.rint(mesh.points * 2 * boxes).astype(int).tolist()]
    row_at = {at: row for row, at in enumerate(places)}
    faces = {
        face
        for *_, rows in mesh.cells
        for face in itertools.combinations(sorted(rows[: dimension + 1]), dimension)
    }
    for face in sorted(faces):
        tests = enumerate(sides.values(), 1)
        groups = tuple(number for number, holds in tests if holds(mesh.points[list(face)].T).all())
        corners = [places[row] for row in face]
        nodes = with_midpoints(corners) if second_order else corners
        mesh.cells += [(facet, groups, [row_at[at] for at in nodes])] if groups else []
    mesh.names |= {(dimension - 1, number): name for number, name in enumerate(sides, 1)}
    return mesh


SIDES = {
    "west": lambda at: at[0] == 0,
    "east": lambda at: at[0] == 1,
    "south": lambda at: at[1] == 0,
    "north": lambda at: at[1] == 1,
    "ends": lambda at: np.array([(at[0] == 0).all() or (at[0] == 1).all()]),
    "middle": lambda at: at[0] == 0.5,
}


@pytest.mark.parametrize(
    ("grid", "ranks", "backend"),
    [
        ("2x2x2,size=1x1x1", 1, "cpu"),
        ("3x4x3,size=1x1x1", 3, "nccl"),
        ("3x3x3,size=1x1x1,element=tet", 2, "cpu"),
        ("3x2x3,size=1x1x1,element=hex", 1, "nccl"),
        ("4x3,size=1x1,element=tri", 1, "cpu"),
        ("2x2,size=1x1,element=quad", 4, "nccl"),
    ],
)
def test_fixed_sides_that_meet_get_their_own_flows(grid, ranks, backend):
    line = f"heat grid:{grid} --dirichlet all=x+2*y --conductivity diag(3,5,1) {EXACT}"
    result = run(line, ranks, backend)["result"]
    expected = {"xmin": -3, "xmax": 3, "ymin": -10, "ymax": 10}
    flows = flows_of(result)
    assert flows == pytest.approx({name: expected.get(name, 0) for name in flows}, abs=1e-9)
    assert result["sides"]["all"]["area"] == pytest.approx(len(flows) - 1)
    assert result["sides"]["xmax"]["mean"] == pytest.approx(2)
    assert result["regions"] == {
        "all": pytest.approx({"volume": 1, "power": 0, "minimum": 0, "mean": 1.5, "maximum": 3})
    }
    assert result["balance"]["relative_error"] < 1e-10


@pytest.mark.parametrize("kinds", ["tri+quad", "hex+prism", "pyramid", "quad8", "hex27"])
def test_mixed_cells_balance_their_source(kinds):
    line = f"heat {write_gmsh(box_mesh(kinds, 2))} --dirichlet all=y --heat-source Right=8*x"
    result = run(f"{line} {EXACT}")["result"]
    assert flows_of(result) == pytest.approx({"all": -3})
    assert [region["power"] for region in result["regions"].values()] == pytest.approx([0, 3])
    assert [region["volume"] for region in result["regions"].values()] == pytest.approx([0.5] * 2)


@pytest.mark.parametrize(("kind", "ranks"), [("tri6", 1), ("tet10", 2)])
def test_second_order_sides_that_meet_get_their_own_flows(kind, ranks):
    given = write_gmsh(simplices_with_sides(kind, 2, SIDES))
    flows = flows_of(run(f"heat {given} --dirichlet all=x+2*y {EXACT}", ranks)["result"])
    expected = {"west": -1, "east": 1, "south": -2, "north": 2, "ends": 0, "middle": 0, "all": 0}
    assert flows == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("kind", "ranks", "backend"),
    [("tri", 4, "cpu"), ("tri6", 2, "nccl"), ("tet", 3, "nccl"), ("tet10", 1, "cpu")],
)
def test_flows_agree_with_scikit_fem(kind, ranks, backend):
    fem, helpers = oracle("skfem"), oracle("skfem.helpers")
    dimension = TYPES[kind][1]
    mesh = simplices_with_sides(kind, 4 if dimension == 2 else 2, SIDES)
    rules = "--conductivity Right=5 --conductivity 2 --heat-source 1+y --dirichlet west=3+y"
    rules += " --convection east=4,1 --flux north=x --convection all=0.5,2"
    result = run(f"heat {write_gmsh(mesh)} {rules} {EXACT} {TINY_PIECES}", ranks, backend)["result"]

    corners = [rows[: dimension + 1] for each, _, rows in mesh.cells if each == kind]
    used, cells = np.unique(corners, return_inverse=True)
    shape = fem.MeshTri if dimension == 2 else fem.MeshTet
    theirs = shape(mesh.points[used, :dimension].T.copy(), cells.reshape(len(corners), -1).T.copy())
    element = {
        "tri": fem.ElementTriP1,
        "tri6": fem.ElementTriP2,
        "tet": fem.ElementTetP1,
        "tet10": fem.ElementTetP2,
    }[kind]()
    body, outer = fem.Basis(theirs, element), fem.FacetBasis(theirs, element)

    def on(name, x):
        axis, value = {"west": (0, 0), "east": (0, 1), "south": (1, 0), "north": (1, 1)}[name]
        return np.isclose(x[axis], value)

    def transfer(x):
        return 0.5 + 4 * on("east", x)

    def load(x):
        return 1 + 4 * on("east", x) + x[0] * on("north", x)

    matrix = fem.BilinearForm(
        lambda u, v, w: np.where(w.x[0] > 0.5, 5, 2) * helpers.dot(u.grad, v.grad)
    ).assemble(body) + fem.BilinearForm(lambda u, v, w: transfer(w.x) * u * v).assemble(outer)
    rhs = fem.LinearForm(lambda v, w: (1 + w.x[1]) * v).assemble(body)
    rhs += fem.LinearForm(lambda v, w: load(w.x) * v).assemble(outer)
    fixed = np.flatnonzero(on("west", body.doflocs))
    u = fem.solve(*fem.condense(matrix, rhs, x=3 + body.doflocs[1], D=fixed))

    def integral(basis, integrand):
        return fem.Functional(integrand).assemble(basis, u=basis.interpolate(u))

    def inflow(where):
        return integral(outer, lambda w: where(w.x) * (load(w.x) - transfer(w.x) * w.u))

    reaction = (matrix @ u - rhs)[fixed].sum()
    expected = {name: inflow(lambda x, name=name: on(name, x)) for name in list(SIDES)[:4]}
    expected["west"] += reaction
    expected |= {"ends": expected["west"] + expected["east"], "middle": 0, "all": -1.5}
    assert flows_of(result) == pytest.approx(expected, rel=1e-8)
    assert result["sides"]["east"]["mean"] == pytest.approx(
        integral(outer, lambda w: on("east", w.x) * w.u), rel=1e-9
    )
    assert result["regions"]["Right"]["mean"] == pytest.approx(
        2 * integral(body, lambda w: (w.x[0] > 0.5) * w.u), rel=1e-9
    )


@pytest.mark.parametrize(("kind", "backend"), [("quad9", "nccl"), ("hex20", "cpu")])
def test_lumped_second_order_boxes_are_balanced(kind, backend):
    rules = "--convection all=1+x,y --heat-source x*x-T --mass lumped --end-time 0.1 --steps 2"
    result = run(f"heat {write_gmsh(box_mesh(kind, 2))} {rules} --verify", 1, backend)["result"]
    assert result["balance"]["relative_error"] < 1e-7
    assert result["sides"]["all"]["area"] == pytest.approx(2 * TYPES[kind][1])


def test_inner_sides_points_and_overlapping_regions():
    mesh = simplices_with_sides("tri", 4, SIDES)
    cells = [
        (kind, (3, *groups) if kind == "tri" else groups, rows) for kind, groups, rows in mesh.cells
    ]
    corner = int(np.argmax(mesh.points.sum(axis=1)))
    names = mesh.names | {(2, 3): "body", (0, 1): "pin"}
    given = write_gmsh(Mesh(mesh.points, [*cells, ("point", (1,), [corner])], names))
    line = f"heat {given} --heat-source 2 --dirichlet middle=0 {EXACT}"
    result = run(f"{line} --dirichlet pin=0 --output t.vtkhdf", 3)["result"]
    assert set(cell_arrays()[1]) == {1, 2}
    flows = flows_of(result)
    assert flows["pin"] < -0.01
    assert flows["pin"] + flows["middle"] == pytest.approx(-2)
    assert [region["power"] for region in result["regions"].values()] == pytest.approx([1, 1, 2])
    assert result["balance"]["source"] == pytest.approx(2)


@pytest.mark.parametrize(
    "rules",
    [
        "--dirichlet xmin=293.15 --convection xmax=7,293.15",
        "--initial 0.1 --end-time 1 --steps 2",
        "--initial x --end-time 1000 --steps 40",
        "--radiation all=0.5,310",
    ],
)
def test_the_balance_holds_when_nothing_flows(rules):
    result = run(f"heat grid:7x6,size=1x1,element=tri {rules} --verify")["result"]
    assert result["balance"]["relative_error"] < 1e-5


def test_separate_pieces_at_rest_are_balanced():
    one = box_mesh("tri", 5)
    moved = [
        (kind, tags, [row + len(one.points) for row in rows]) for kind, tags, rows in one.cells
    ]
    given = write_gmsh(
        Mesh(np.vstack([one.points, one.points + 2 * np.eye(3)[0]]), one.cells + moved)
    )
    result = run(f"heat {given} --dirichlet all=x>1.5?7:3 --verify")["result"]
    assert result["balance"]["relative_error"] == 0


def test_a_loose_tolerance_shows_in_the_balance():
    line = "heat grid:40x40 --dirichlet xmin=0 --heat-source 1 --rtol 0.1 --verify"
    balance = run(line)["result"]["balance"]
    imbalance = abs(balance["inflow"] + balance["source"]) / balance["source"]
    assert balance["relative_error"] == pytest.approx(imbalance, rel=0.1)
    assert imbalance > 1e-7


def history_of(name="h.csv"):
    with Path(name).open(newline="") as file:
        names, *rows = csv.reader(file)
    return dict(zip(names, np.array(rows, dtype=float).T, strict=True))


@pytest.mark.parametrize(
    ("given", "options", "ranks", "backend"),
    [
        ("grid:9x7,size=1x1", "--end-time 0.1 --partition hash", 3, "cpu"),
        ("tet10", "--end-time 1e-4", 2, "cpu"),  # The limiter draws on the fixed side.
        ("tri6", "--end-time 0.1 --mass lumped", 1, "nccl"),
        ("grid:6x5,size=1x1,element=quad", "--end-time 1 --capacity 1+T*T", 1, "cpu"),
    ],
)
def test_every_step_of_a_history_is_balanced(given, options, ranks, backend):
    sides = {"xmin": SIDES["west"], "xmax": SIDES["east"]}
    given = given if ":" in given else write_gmsh(simplices_with_sides(given, 2, sides))
    probe = "0.3,0.4,0.5" if "1e-4" in options else "0.3,0.4"
    rules = f"--dirichlet xmin=1 --convection xmax=3,t --probe {probe} --probe 1,1,0 --steps 5"
    line = f"heat {given} {rules} {options} --rtol 1e-10 --verify --history h.csv"
    result = run(line, ranks, backend)["result"]
    history = history_of()
    assert len(history["time"]) == 6
    assert history["time"][0] == 0
    assert np.isnan(history["balance.stored"][0])
    assert history["sides.xmin.mean"][0] == 1
    through_sides = history["sides.xmin.heat_flow"] + history["sides.xmax.heat_flow"]
    assert through_sides[1:] == pytest.approx(history["balance.stored"][1:], rel=1e-6)
    for name, column in list(history.items())[1:]:
        value = result
        for key in name.split("."):
            value = value[int(key) if key.isdigit() else key]
        assert column[-1] == pytest.approx(value, rel=1e-12, abs=1e-14), name


def test_a_history_survives_a_checkpoint():
    mesh = box_mesh("tri", 3)
    name = "a, b_é"
    mesh.names[2, 2] = name
    line = f"heat {write_gmsh(mesh)} --convection all=2,1 --heat-source t --end-time 1 --steps 4"
    line += " --probe 0.2,0.7 --rtol 1e-12"
    summary = execute(f"{line} --history whole.csv").stdout
    assert f"\n  {name} " in summary
    line += " --history h.csv --checkpoint saved"
    run(f"{line} --time-limit 1e-9", 2, code=75)
    assert not Path("h.csv").exists()
    Path("other").write_bytes(Path("saved").read_bytes())
    assert name in run(line, 3)["result"]["regions"]
    whole, resumed = history_of("whole.csv"), history_of()
    assert f"regions.{name}.power" in whole
    np.testing.assert_allclose(list(resumed.values()), list(whole.values()), atol=1e-9)
    (warning,) = run(f"{line} --checkpoint other --probe 0,0")["warnings"]
    assert "h.csv begins at step 2" in warning


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--history k.csv --table k=k.csv", "would overwrite an input"),
        ("--history a.csv --output ./a.csv", "would overwrite the temperatures"),
        ("--history a.csv --checkpoint a.csv", "would overwrite the checkpoint"),
        ("--history a.h5", "must end in"),
    ],
)
def test_a_history_overwrites_nothing(options, cause):
    write("k.csv", "0,1\n1,2\n")
    assert cause in refusal(f"heat grid:3x3 --end-time 1 --steps 1 {options}")


def cell_arrays(time=None):
    grid, _ = read_with_vtk(time)
    centres = oracle("vtkmodules.vtkFiltersCore").vtkCellCenters()
    centres.SetInputData(grid)
    centres.Update()
    arrays = [grid.GetCellData().GetArray(name) for name in ("region", "conductivity", "heat_flux")]
    return [vtk_to_numpy(array) for array in [centres.GetOutput().GetPoints().GetData(), *arrays]]


@pytest.mark.parametrize(
    ("kinds", "ranks", "backend"), [("hex+prism", 3, "nccl"), ("tri6", 1, "cpu")]
)
def test_cell_arrays_of_two_materials(kinds, ranks, backend):
    rules = "--conductivity 2 --conductivity Right=diag(2,7,4) --dirichlet all=x-3*y"
    line = f"heat {write_gmsh(box_mesh(kinds, 4))} {rules} --output t.vtkhdf {EXACT} {TINY_PIECES}"
    run(line, ranks, backend)
    centres, region, conductivity, flux = cell_arrays()
    is_right = centres[:, 0] > 0.5
    assert np.array_equal(region, 1 + is_right)
    assert np.array_equal(conductivity, np.where(is_right[:, None], [2, 7, 4], 2))
    assert flux == pytest.approx(conductivity * [-1, 3, 0], abs=1e-8)


@pytest.mark.parametrize(
    ("grid", "options", "ranks", "backend"),
    [
        ("5x4x3,size=1x1x1", "--partition hash", 4, "cpu"),
        ("5x4,size=1x1", "--checkpoint saved", 2, "nccl"),
        ("5x4,size=1x1,element=quad", "--checkpoint saved", 1, "cpu"),
    ],
)
def test_cell_arrays_of_a_time_series(grid, options, ranks, backend):
    rules = "--conductivity t+T --heat-source=-4 --initial 1+2*x --dirichlet all=1+2*x"
    line = f"heat grid:{grid} {rules} --end-time 2 --steps 2 --rtol 1e-10 {options}"
    run(f"{line} --output t.vtkhdf", ranks, backend)
    for time in (0, 1, 2):
        centres, region, conductivity, flux = cell_arrays(time)
        assert not region.any()
        assert conductivity == pytest.approx(time + 1 + 2 * centres[:, 0])
        assert flux == pytest.approx(np.outer(conductivity, [-2, 0, 0]), abs=1e-6)
