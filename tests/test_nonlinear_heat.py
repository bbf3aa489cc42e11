"""Conductivity by axis, T in formulas and radiation, against manufactured solutions, Kirchhoff's
transform and SciPy's integrators."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from harness import ROOT, TINY_PIECES, refusal, run, write
from meshes import box_mesh, write_gmsh
from test_heat import order_between, temperatures

SIGMA = 5.670374419e-8
BAR = "grid:41x3,size=1x0.1"

# The solution U = 500 + W, whose Laplacian is -3 W. SLOPE is its outward derivative on the square.
W = "(100*exp(x)*cos(2*y))"
U = f"(500+{W})"
SQUARED_GRADIENT = f"({W}^2+(200*exp(x)*sin(2*y))^2)"
SLOPE = f"(x>1-1e-9?{W}:x<1e-9?-{W}:y>1-1e-9?-200*exp(x)*sin(2*y):0)"
KIRCHHOFF = f"--heat-source (3*{U}*{W}-{SQUARED_GRADIENT})/500"
IN_VOLUME = {
    "by axis": f"--conductivity 'diag(1+x, 2, 7)' --heat-source {W}*(6-x)",
    "conductivity": f"--conductivity T/500 {KIRCHHOFF}",
    "table": f"--conductivity diag(k(T),T/500,T) --table k=k.csv {KIRCHHOFF}",
    "source": f"--heat-source 3*{W}+({U}^2-T^2)/10+(T-{U})*(x>0.5)",
}
ON_SIDE = {
    "flux": f"--flux 'SIDE={SLOPE}+({U}^2-T^2)/100'",
    "convection": f"--convection 'SIDE=T/100,{U}+{SLOPE}/({U}/100)'",
    "radiation": f"--radiation 'SIDE=T/1000,({U}^4+{SLOPE}/({U}/1000*{SIGMA}))^0.25'",
}


def error_of(term, kind, cells, options="", **how):
    write("k.csv", "T,k\n0,0\n1000,2\n")
    if kind == "stencil":
        given, side = f"grid:{cells + 1}x{cells + 1},size=1x1", "xmax"
        given += "".join(f" --dirichlet {name}={U}" for name in ("xmin", "ymin", "ymax"))
    else:
        given, side = write_gmsh(box_mesh(kind, cells)), "all"
    rules = (
        f"{IN_VOLUME[term]} --dirichlet {side}={U}"
        if term in IN_VOLUME
        else f"--heat-source 3*{W} {ON_SIDE[term].replace('SIDE', side)}"
    )
    x, y, _, found = temperatures(f"{given} {rules} {options}", **how)
    return found - 500 - 100 * np.exp(x) * np.cos(2 * y)


@pytest.mark.parametrize(("kind", "order"), [("stencil", 2), ("tri+quad", 2), ("tri6", 3)])
@pytest.mark.parametrize("term", [*IN_VOLUME, *ON_SIDE])
def test_each_term_converges_at_its_order(term, kind, order):
    errors = [error_of(term, kind, cells, ranks=1 + (cells == 10)) for cells in (10, 20)]
    assert order_between(*errors) > order - 0.25


@pytest.mark.parametrize("kind", ["tet", "hex"])
def test_conductivity_along_z(kind):
    """The solution x^2 - y^2 + z^2 needs no source if the conductivities are 1, 4 and 3."""
    line = f"grid:5x6x7,element={kind} --conductivity diag(1,4,3) --dirichlet all=x^2-y^2+z^2"
    for given in (line, line.replace(f",element={kind}", "")):
        x, y, z, found = temperatures(given)
        assert found == pytest.approx(x**2 - y**2 + z**2, abs=1e-8)


@pytest.mark.parametrize(
    ("term", "kind", "backend", "options"),
    [
        ("table", "stencil", "nccl", ""),
        ("radiation", "tri6", "nccl", ""),
        ("source", "quad", "staged", ""),
        ("conductivity", "stencil", "cpu", f"--partition geometric --threads 2 {TINY_PIECES}"),
    ],
)
def test_the_ranks_and_the_back_end_change_nothing(term, kind, backend, options):
    found = error_of(term, kind, 4, options, ranks=3, backend=backend)
    assert found == pytest.approx(error_of(term, kind, 4), abs=1e-6)


def test_nafems_t2():
    result = run(f"heat --config {ROOT}/configs/heat-nafems-t2.ini", ranks=2)["result"]
    exact = brentq(lambda t: 556 * (1000 - t) - 0.98 * SIGMA * (t**4 - 300**4), 300, 1000)
    assert result["probes"][0] == pytest.approx(exact, abs=1e-6 * 73)
    assert round(exact) == 927
    assert 2 <= result["nonlinear_iterations"] <= 7


@pytest.mark.parametrize(
    ("rules", "end"),
    [
        ("--flux xmin=1e5 --radiation xmax=0.5,0", (2e5 / SIGMA) ** 0.25),
        ("--flux xmin=1e-3 --radiation xmax=0.5,3", (2e-3 / SIGMA + 81) ** 0.25),
        ("--radiation xmax=1,77", 77),
        ("--flux xmin=1e3 --convection xmax=1.4*abs(T-20)^0.25,20", 20 + (1e3 / 1.4) ** 0.8),
        ("--flux xmin=1e3 --convection xmax=(T-100)^2,100", 110),
        ("--heat-source 1e4*(37-T)", 37),
        ("--dirichlet xmax=T/2+2", 4),
    ],
)
def test_hard_starts(rules, end):
    result = run(f"heat {BAR},element=quad --conductivity 200 {rules} --probe 1,0")["result"]
    assert result["probes"][0] == pytest.approx(end, rel=1e-6)


@pytest.mark.parametrize("flux", [10, 100, 1000])
def test_a_first_step_that_overshoots_by_far(flux):
    """exp(T) - 1 is linear in x. Most of the difference is that of the first cell."""
    line = (
        f"heat grid:401x2,size=1x0.01 --conductivity exp(T) --dirichlet xmin=0 --flux xmax={flux}"
    )
    assert run(line)["result"]["maximum"] == pytest.approx(math.log1p(flux), rel=1e-3)


def test_an_overshoot_into_a_negative_conductivity_is_no_error():
    sides = "--flux xmin=1e3 --convection xmax=1.4*abs(T-20)^0.25,20"
    result = run(f"heat {BAR} --conductivity 50-0.1*T {sides}")["result"]
    low, high = result["minimum"], result["maximum"]
    assert 50 * (high - low) - 0.05 * (high**2 - low**2) == pytest.approx(1e3, rel=1e-5)


@pytest.mark.parametrize("element", ["", ",element=tri"])
def test_the_default_tolerance_holds(element):
    """Bratu's problem near its fold, where the iteration contracts slowly."""
    line = f"heat {BAR}{element} --heat-source 3.4*exp(T) --dirichlet xmin=0 --dirichlet xmax=0"
    found, exact = (run(line + more)["result"] for more in ("", " --rtol 1e-11"))
    error = abs(found["maximum"] - exact["maximum"])
    assert error <= found["error_estimate"] <= 2e-6 * exact["maximum"]


@pytest.mark.parametrize("given", ["grid:3x3,size=1x1", "grid:2x2,size=1x1,element=quad"])
def test_time_steps_are_of_second_order(given):
    """A square that conducts so well that it has one temperature."""

    def rate(t, u):
        lost = 4 * 0.5 * SIGMA * (u**4 - (300 + t) ** 4) + 4 * u / 100 * (u - 290)
        return (u * math.sin(t / 20) - lost) / (1e3 + 2 * u)

    exact = solve_ivp(rate, (0, 40), [900], rtol=1e-11).y[0, -1]
    line = (
        f"heat {given} --conductivity 1e9 --capacity 1e3+2*T --heat-source T*sin(t/20) "
        "--radiation all=0.5,300+t --convection all=T/100,290 --initial 900 --end-time 40"
    )
    errors = [run(f"{line} --steps {n}")["result"]["maximum"] - exact for n in (40, 80)]
    assert 1.7 < math.log2(errors[0] / errors[1]) < 2.4


def test_a_transient_resumes():
    line = f"heat {BAR} --conductivity 1+T --capacity 1+T --flux xmin=5 --end-time 1 --steps 4"
    whole = run(line)["result"]
    saving = f"{line} --checkpoint saved --time-limit 0"
    while (part := run(saving, ranks=2, code=None))["status"] == "stopped":
        assert part["result"]["steps"] < 4
    assert part["result"]["maximum"] == pytest.approx(whole["maximum"], rel=1e-6)
    assert abs(part["result"]["nonlinear_iterations"] - whole["nonlinear_iterations"]) <= 4


def test_multigrid_is_set_up_once():
    line = "heat grid:40x40 --dirichlet xmin=0 --dirichlet xmax=1 --preconditioner amg"
    linear, nonlinear = (
        run(f"{line} --conductivity {k}", 1, "nccl", {"HALOGRAPH_SELF_CHECKS": 0})
        for k in ("1+x/40", "1+T/9")
    )
    assert nonlinear["result"]["nonlinear_iterations"] >= 3
    assert (
        nonlinear["counters"]["bytes_to_device"]
        <= linear["counters"]["bytes_to_device"] + 40**2 * 8
    )


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("--conductivity 1-T --dirichlet xmin=1.5 --dirichlet xmax=0", "at (0, 0, 0), where T is"),
        ("--conductivity 50-0.1*T --flux xmin=2e4 --dirichlet xmax=0", "must be positive"),
        ("--conductivity diag(1,x-0.5) --dirichlet xmax=0", "'x-0.5' is -0.5 at (0, 0, 0)"),
        ("--conductivity diag(1) --dirichlet xmax=0", "write diag(KX,KY)"),
        ("--conductivity 1,5 --dirichlet xmax=0", "decimal point"),
        ("--capacity diag(1,2) --dirichlet xmax=0", "no such function"),
        ("--radiation xmax=1.2,300", "must be from 0 to 1"),
        ("--radiation ymin=2*x,300", "is 1.05 at (0.525, 0, 0)"),
        ("--radiation xmax=0.9", "write SIDE=EMISSIVITY,AMBIENT"),
        ("--radiation xmax=1,-20", "0 K or more"),
        ("--radiation xmax=1,20 --dirichlet xmin=-50", "at (1, 0, 0), and must be 0 K or more"),
        ("--radiation xmax=0.5,300 --flux xmin=-1e3", "0 K or more"),
        ("--radiation xmax=1,300 --initial=-5 --end-time 1 --steps 1", "'T' is -5 at (1, 0, 0)"),
        ("--radiation xmax=1,300 --dirichlet xmax=400", "would do nothing"),
        ("--initial T --end-time 1 --steps 1", "no T before the start"),
    ],
)
def test_refusals(rules, cause):
    assert cause in refusal(f"heat {BAR} {rules}", ranks=1 + len(rules) % 2)


def test_a_solid_needs_three_conductivities():
    line = "heat grid:3x3x3 --conductivity diag(1,2) --dirichlet xmin=0"
    assert "write diag(KX,KY,KZ)" in refusal(line)


@pytest.mark.parametrize("source", ["4*exp(T)", "20*T+1"])
def test_thermal_runaway_is_exit_5(source):
    line = f"heat {BAR} --heat-source {source} --dirichlet xmin=0 --dirichlet xmax=0"
    assert "no convergence" in refusal(line, ranks=2, code=5)
