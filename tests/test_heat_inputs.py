"""Tables in formulas, and the states that a transient starts from."""

import random
from pathlib import Path

import numpy as np
import pytest

from harness import refusal, run, seeds, write
from meshes import box_mesh, write_gmsh

RAMPS = [
    "0 0\n1 4\n3 4\n4 0\n",
    "Power of the heater\n\nTime (s);Power (W)\r\n0;0\r\n1,0;4\r\n;\r\n3;4,0\r\n4;0\r\n",
    "\ufeff,t,p\n0,0,0\n1,1,4\n2,3,4\n3,4,0\n",
    "# t\tp\n0\t0\n1e0\t4\n3\t4\n4\t0",
]
BAD_TABLES = {
    "0 1\n2 1\n\n1 5\n": "f.csv:4: the table is not sorted",
    "0 1\n1 1\n1 2\n1 3\n": "f.csv:4: 1 is in the first column for the third time",
    "0 1\n1 nan\n": "f.csv:2: ",
    "0 1\n1\n": "f.csv:2: ",
    "t,a,b\n0,1,2\n": "f.csv:2: expected the two columns",
    "": "f.csv: holds no rows",
}
INSTANT = "--end-time 1e-12 --steps 1"


def field_of(line, **how):
    run(f"heat {line} --output t.csv", **how)
    return np.loadtxt("t.csv", delimiter=",", skiprows=1).T[1:]


def random_table(rng, rows):
    arguments = sorted(rng.uniform(0.5, 9) for _ in range(rows))
    values = [rng.uniform(-1, 3) for _ in arguments]
    write("f.csv", "".join(f"{a!r},{v!r}\n" for a, v in zip(arguments, values, strict=True)))
    return arguments, values


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
@pytest.mark.parametrize("rows", [1, 2, 30])
def test_a_table_interpolates_and_holds_its_ends(rows, backend):
    arguments, values = random_table(random.Random(rows), rows)
    line = "grid:41x2,size=10x1 --table f=f.csv --dirichlet all=f(x)+f(5)*y+mod(x-4,3)"
    x, y, _, found = field_of(line, backend=backend)
    expected = np.interp(x, arguments, values) + np.interp(5, arguments, values) * y + (x - 4) % 3
    assert found == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("seed", seeds(8))
def test_the_heat_of_a_tabled_source_is_exact(seed):
    """The source of the odd seeds passes each place at a time of its own."""
    rng = random.Random(seed)
    arguments, values = random_table(rng, rng.choice([3, 40]))
    source = "f(t+x)" if seed % 2 else "f(t)"
    line = f"grid:3x2 --conductivity 1e-30 --heat-source {source} --table f=f.csv --end-time 10"
    backend = "nccl" if seed < 2 else "cpu"
    x, _, _, found = field_of(f"{line} --steps {rng.choice([1, 7, 30])}", backend=backend)
    for start, heat in zip(x * (seed % 2), found, strict=True):
        times = np.unique(np.clip([0, *arguments, 20], start, start + 10))
        assert heat == pytest.approx(np.trapezoid(np.interp(times, arguments, values), times), 1e-6)


@pytest.mark.parametrize("source", ["3*(mod(t,2)<0.5)", "on(mod(t,2))", "on(t-2*floor(t/2))"])
def test_duty_cycles(source):
    write("on.txt", "0 3\n0.5 3\n0.5 0\n")
    line = f"heat grid:2x2 --heat-source {source} --table on=on.txt --end-time 10 --steps 7"
    assert run(line)["result"]["maximum"] == pytest.approx(7.5, rel=1e-6)


def test_measured_data_keeps_the_second_order():
    write("air.csv", "".join(f"{t},{np.sin(t)}\n" for t in np.linspace(0, 7, 2000)))
    line = (
        "heat grid:9x2 --table air=air.csv --end-time 6 --steps 40 --probe 1,0 --convection xmin=5,"
    )
    tabled, exact = (run(line + ambient)["result"]["probes"] for ambient in ("air(t)", "sin(t)"))
    assert tabled == pytest.approx(exact, abs=1e-5)


@pytest.mark.parametrize("text", RAMPS)
def test_tables_as_people_save_them(text):
    line = (
        f"heat grid:2x2 --heat-source P(t) --table p={write('f.csv', text)} --end-time 5 --steps 3"
    )
    assert run(line)["result"]["maximum"] == pytest.approx(12)


@pytest.mark.parametrize("text", BAD_TABLES)
def test_bad_tables(text):
    line = f"heat grid:2x2 --dirichlet all=1 --table f={write('f.csv', text)}"
    assert BAD_TABLES[text] in refusal(line, ranks=2)


def test_files_are_beside_their_config_and_are_never_overwritten():
    Path("job").mkdir()
    write("job/f.csv", RAMPS[0])
    write("other.csv", "0 7\n")
    run("heat grid:3x3 --dirichlet all=2 --output job/first.csv")
    write(
        "job/a.ini",
        "input = grid:3x3\ntable = f = f.csv\nheat-source = f(t)\ninitial = first.csv\n",
    )
    line = "heat --config job/a.ini --end-time 5 --steps 2"
    assert run(line)["result"]["maximum"] == pytest.approx(14)
    assert run(f"{line} --table f=other.csv")["result"]["maximum"] == pytest.approx(37)
    for name in ("f", "first"):
        assert "would overwrite an input" in refusal(f"{line} --output job/{name}.csv")


def test_a_checkpoint_knows_its_table():
    line = "heat grid:3x3 --heat-source f(t) --table f=f.csv --end-time 5 --steps 9 --checkpoint c"
    write("f.csv", RAMPS[0])
    run(f"{line} --time-limit 0", code=75)
    write("f.csv", "0 1\n")
    assert "c: " in refusal(line)


@pytest.mark.parametrize(("ranks", "backend"), [(1, "cpu"), (3, "nccl")])
@pytest.mark.parametrize("conductivity", ["1+x", "1+T"])
def test_a_start_from_the_steady_state(conductivity, ranks, backend):
    line = f"grid:6x4,element=tri --conductivity {conductivity} --convection xmin=2,300"
    steady = field_of(f"{line} --heat-source 1")[3]
    line += " --heat-source 1+(t>1) --initial steady --steps 2"
    assert field_of(f"{line} --end-time 1", ranks=ranks, backend=backend)[3] == pytest.approx(
        steady
    )
    assert field_of(f"{line} --end-time 2")[3].max() > steady.max() + 0.5


@pytest.mark.parametrize("name", ["first.csv", "first.h5", "first.vtkhdf"])
@pytest.mark.parametrize("is_grid", [False, True])
def test_a_start_from_an_earlier_result(name, is_grid):
    given = "grid:5x4x3" if is_grid else write_gmsh(box_mesh("tri6", 4))
    line = f"{given} --heat-source x+y^2 --end-time 1 --steps 2 --output {name}"
    earlier = field_of(f"{line} --partition geometric", ranks=3)
    assert field_of(f"{given} --initial {name} {INSTANT}", ranks=2) == pytest.approx(earlier)
    other = "grid:5x4x3,size=1x1x1" if is_grid else write_gmsh(box_mesh("tri6", 3))
    assert refusal(f"heat {other} --initial {name} {INSTANT}", ranks=2).startswith(name)


def test_an_earlier_result_that_a_spreadsheet_has_saved():
    write("first.csv", "Run 7\nTemperature;Vertex\n2,5;3\n\n1;0\n0,5;2\n7;1\n")
    assert field_of(f"grid:2x2 --initial first.csv {INSTANT}")[3] == pytest.approx([1, 7, 0.5, 2.5])
    write("first.csv", "vertex,temperature\n0,1\n1,1\n1,2\n3,1\n")
    assert "has no finite temperature" in refusal(f"heat grid:2x2 --initial first.csv {INSTANT}")


@pytest.mark.parametrize(("ranks", "backend"), [(1, "cpu"), (3, "nccl")])
def test_a_start_by_region(ranks, backend):
    line = f"{write_gmsh(box_mesh('quad', 4))} --initial right=80+y --initial 20 {INSTANT}"
    x, y, _, found = field_of(line, ranks=ranks, backend=backend)
    assert found == pytest.approx(np.where(x >= 0.5, 80 + y, 20))
    assert "--initial: there is no region 'top'" in refusal(f"heat {line} --initial top=1")
