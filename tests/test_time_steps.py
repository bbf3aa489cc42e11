"""Transient temperatures stay within what physics allows, whatever the steps' length."""

import math

import h5py
import pytest
from scipy import io

from harness import run
from meshes import box_mesh, write_gmsh


def history(line, **how):
    run(f"heat {line} --output t.vtkhdf", **how)
    with h5py.File("t.vtkhdf") as file:
        return file["VTKHDF/PointData/temperature"][:]


@pytest.mark.parametrize("kinds", ["tri+quad", "tet", "hex+prism", "tri6", "tet10"])
@pytest.mark.parametrize("end", [1e-5, 1e-2, 5])
@pytest.mark.parametrize("side", ["--dirichlet all=100", "--convection all=1e3,100"])
def test_a_sudden_change_stays_within_its_range(kinds, end, side):
    line = f"{write_gmsh(box_mesh(kinds, 6))} {side} --initial 25 --end-time {end} --steps 10"
    found = history(line, ranks=2)
    assert 25 - 1e-4 < found.min() < 26 < found.max() < 100 + 1e-4


@pytest.mark.parametrize("kinds", ["quad", "tet", "tri6", "tet10", "quad8"])
def test_the_limiter_keeps_the_heat(kinds):
    """A sheared, flattened body takes in a joule for each unit of its size, in short steps."""
    mesh = box_mesh(kinds, 4)
    mesh.points[:, 0] += 0.7 * mesh.points[:, 1]
    mesh.points[:, 1] *= 0.2
    line = f"{write_gmsh(mesh)} --initial 20 --heat-source 'x-3.5*y<0.25?4e4:0' --end-time 1e-4"
    run("assemble mesh.msh --operator mass --output mass.mtx")
    capacities = io.mmread("mass.mtx").sum(axis=0)
    assert history(f"{line} --steps 5 --mass consistent").min() < 19.99
    found = history(f"{line} --steps 5")
    assert found.min() > 20 - 1e-5
    assert (capacities @ (found[-len(mesh.points) :] - 20)).item() == pytest.approx(0.2)
    assert history(f"{line} --steps 5", ranks=3, backend="nccl") == pytest.approx(found)


@pytest.mark.parametrize(("backend", "ranks"), [("cpu", 1), ("nccl", 3)])
def test_only_the_cells_that_need_it_are_lumped(backend, ranks):
    line = "grid:9x3,size=1x0.25,element=quad --dirichlet all=y<0.1 --end-time 0.05 --steps 1"
    found = {
        mass: history(
            f"{line} --conductivity 'x<0.5?1e-3:1' --mass {mass}", ranks=ranks, backend=backend
        )[-18:-9]
        for mass in ["auto", "lumped", "consistent"]
    }
    assert found["auto"][1] == pytest.approx(found["lumped"][1], rel=1e-3)
    assert found["auto"][7] == pytest.approx(found["consistent"][7], rel=1e-3)
    assert found["consistent"][7] != pytest.approx(found["lumped"][7], rel=1e-3)


@pytest.mark.parametrize("kinds", ["tri", "tri6", "tet10", "pyramid", "quad8", "hex20"])
def test_a_lumped_mass_is_positive_and_heats_evenly(kinds):
    mesh = write_gmsh(box_mesh(kinds, 2))
    result = run(f"assemble {mesh} --operator mass --mass lumped --capacity 3")["result"]
    assert result["trace"] == pytest.approx(3)
    found = history(f"{mesh} --heat-source 2 --end-time 1e-6 --steps 1 --mass lumped")
    assert found[len(found) // 2 :] == pytest.approx(2e-6)


def test_long_steps_do_not_overshoot_a_switch():
    line = "grid:5x5,size=1x1 --convection all=1e3,0 --heat-source 't>2&&t<6' --conductivity 1e3"
    found = history(f"{line} --end-time 10 --steps 10")
    steady = run(f"heat {line.replace('t>2&&t<6', '1')}")["result"]["maximum"]
    assert (found.min(), found.max()) == pytest.approx((0, steady), abs=1e-3 * steady)


@pytest.mark.parametrize(
    "side",
    [
        "--convection 'xmin=0.31<t<0.32?1:0,100'",
        "--convection 'xmin=1e-9+(0.31<t<0.32),0.31<t<0.32?100:0'",
        "--conductivity 1 --dirichlet 'xmin=0.31<t<0.32?100:0'",
    ],
)
def test_a_side_that_acts_between_two_steps_is_felt(side):
    """Half of a body of two vertices' length takes in about 1 joule, and keeps it."""
    line = f"heat grid:2x2,size=1x1 --capacity 2e4 {side} --end-time 2 --steps 2 --probe 1,0"
    result = run(line)["result"]
    assert result["maximum"] == pytest.approx(1e-4, rel=1e-3)


def test_fixed_values_are_reported_as_they_are_at_that_time():
    line = "heat grid:3x3 --dirichlet 'xmin=t>0.75?8:0' --end-time 1 --steps 2 --probe 0,1"
    assert run(line)["result"]["probes"] == [8]


def test_a_switch_costs_no_order():
    line = "heat grid:2x2,size=1x1 --convection all=0.25,0 --heat-source t<0.4 --end-time 2"
    exact = (1 - math.exp(-0.4)) * math.exp(0.4 - 2)
    coarse, fine = (run(f"{line} --steps {n}")["result"]["maximum"] - exact for n in (50, 400))
    assert abs(fine) < abs(coarse) / 30


@pytest.mark.parametrize("kinds", ["tri6", "tet10"])
def test_second_order_cells_are_split_only_when_lumped(kinds):
    """u = x^2 + 2t is exact on whole cells, and u = 3x on split ones too."""
    line = f"heat {write_gmsh(box_mesh(kinds, 2))} --end-time 1e-3 --steps 4 --probe 0.3,0.6,0"
    result = run(f"{line} --initial x^2 --dirichlet all=x^2+2*t")["result"]
    assert result["probes"] == pytest.approx([0.092])
    sides = "--flux 'all=x<1e-9?-3:x>1-1e-9?3:0'"
    result = run(f"{line} --initial 3*x {sides} --mass lumped", 2, "nccl")["result"]
    assert result["probes"] == pytest.approx([0.9])
