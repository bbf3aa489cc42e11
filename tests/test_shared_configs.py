"""assemble reads a config file that was written for heat, and spares its results."""

from pathlib import Path

import h5py
import pytest

from harness import ROOT, refusal, run, write

PROBLEM = "input = grid:4x3\ndirichlet = xmin=1\n"


@pytest.mark.parametrize("name", ["heat-nafems-t3", "heat-nafems-t4"])
def test_the_examples_assemble(name):
    assert run(f"assemble --config {ROOT}/configs/{name}.ini")["result"]["rows"] > 300


@pytest.mark.parametrize("more", ["probe = 1,1\nrtol = 1e-9", "output = t.png"])
def test_no_matrix_goes_where_heat_would_write(more):
    write("a.ini", f"{PROBLEM}output = t.h5\n{more}")
    run("assemble --config a.ini", ranks=2)
    assert not list(Path().glob("t.*"))
    assert "output for heat" in refusal("assemble --config a.ini --output ./t.h5", ranks=2)
    run("assemble --config a.ini --output a.mtx")
    assert Path("a.mtx").exists()


def test_a_config_for_either_command_replaces_a_matrix_but_not_a_result():
    write("a.ini", f"{PROBLEM}output = t.h5")
    for _ in range(2):
        assert not run("assemble --config a.ini")["warnings"]
        with h5py.File("t.h5") as file:
            assert "matrix" in file
    run("heat --config a.ini")
    result = Path("t.h5").read_bytes()
    assert "holds a result" in run("assemble --config a.ini", ranks=2)["warnings"][0]
    assert Path("t.h5").read_bytes() == result


def test_other_settings_are_still_errors():
    assert "not a setting" in refusal(f"assemble --config {write('a.ini', PROBLEM + 'goal = 1')}")
    assert "unknown option" in refusal("assemble grid:3x3 --probe 1,1")
