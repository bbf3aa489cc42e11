"""The Python package installs with pip, and works outside the checkout."""

import json
import os
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from harness import ALL_TESTS, ROOT, launch, write
from test_python_staging import UNSANITIZED, run_script

pytestmark = UNSANITIZED
# Without optimisation the library compiles in a fraction of the time.
QUICK_BUILD = [
    "--config-settings=cmake.define.HALOGRAPH_CUDA=OFF",
    "--config-settings=cmake.build-type=None",
]

SINK = """$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
2
1 1 "air"
2 2 "die"
$EndPhysicalNames
$Nodes
4
1 0 0 0
2 1 0 0
3 1 1 0
4 0 1 0
$EndNodes
$Elements
3
1 1 2 1 1 1 2
2 2 2 2 1 1 2 3
3 2 2 2 1 1 3 4
$EndElements
"""
EXAMPLE = """
    import numpy as np, pandas, scipy.sparse
    import halograph as hg

    assert "site-packages" in hg.__file__
    frame = pandas.DataFrame({"a": ["Bern", "Thun"], "b": ["Thun", "Brig"], "km": [31, 75]})
    g = hg.Graph.from_pandas(frame, source="a", target="b", weight="km", directed=False)
    assert g.sssp("Bern").to_pandas().values.tolist() == [
        ["Bern", 0, "Bern"], ["Brig", 106, "Thun"], ["Thun", 31, "Bern"]
    ]
    assert g.distances(["Brig", "Thun"], ["Bern"]).tolist() == [[106], [31]]
    assert g.max_clique(time_limit=60).vertices.tolist() in (["Bern", "Thun"], ["Brig", "Thun"])
    assert hg.paley(1597).max_clique().size == 13
    assert hg.circulant(10000, [1, 2, 3, 50]).clique_sizes().tolist() == [4] * 10000
    assert np.allclose(hg.solve(scipy.sparse.diags([1.0, 2, 4]), [4, 4, 4]), [4, 2, 1])
    sink = hg.Mesh.load("sink.msh")
    result = sink.heat(conductivity={"die": 130}, convection={"air": (50, 25)})
    assert np.allclose(result.temperature, [25] * 4)
    print(f"ranks: {hg.default_context().ranks}", flush=True)
    """


def pip(python, *arguments):
    return subprocess.run(
        [python, "-m", "pip", "--disable-pip-version-check", *map(str, arguments)],
        env={**os.environ, "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count())},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def succeed(done):
    assert done.returncode == 0, done.stdout


def build_wheel(*settings):
    return pip(sys.executable, "wheel", "--no-build-isolation", "--no-deps", *settings, ROOT)


def check_installation(folder):
    write("sink.msh", SINK)
    for ranks in (1, 3):
        done = run_script(EXAMPLE, ranks, folder / "bin/python")
        assert done.stdout.count(f"ranks: {ranks}") == ranks
    done = launch([folder / "bin/halograph", "clique", "paley:101", "--json"], ranks=2)
    assert json.loads(done.stdout)["result"]["size"] == 5


def test_a_wheel():
    """This needs no network, since the new environment borrows the dependencies of this one."""
    succeed(build_wheel(*QUICK_BUILD))
    (wheel,) = Path().glob("halograph-*-py3-none-linux_*.whl")
    folder = Path("environment").resolve()
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    succeed(
        pip(
            folder / "bin/python", "install", "--no-index", "--ignore-installed", "--no-deps", wheel
        )
    )
    assert (packages / "halograph/py.typed").exists()
    check_installation(folder)

    # A library that asks for a file which does not exist stands for a machine that lacks it.
    library = packages / "halograph/libhalograph.so"
    intact = library.read_bytes()
    for name, advice in [(b"libmpi", "apt install openmpi-bin"), (b"libhdf5", "libhdf5-openmpi")]:
        start = intact.index(b"\0" + name) + 1 + len(name)
        library.write_bytes(intact[:start] + b"X" + intact[start + 1 :])
        done = run_script("import halograph", python=folder / "bin/python", succeeds=False)
        assert "ImportError: halograph needs" in done.stderr
        assert advice in done.stderr


@pytest.mark.parametrize(("name", "package"), [("MPI", "libopenmpi-dev"), ("HDF5", "libhdf5")])
def test_a_build_says_what_to_install(name, package):
    done = build_wheel(
        *QUICK_BUILD, f"--config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
    )
    assert done.returncode != 0
    assert f"halograph needs {name}" in done.stdout
    assert f"apt install {package}" in done.stdout


@pytest.mark.skipif(not ALL_TESTS, reason="it compiles again, and downloads the dependencies")
@pytest.mark.parametrize("source", [ROOT, f"git+{ROOT.as_uri()}"], ids=["folder", "git"])
def test_a_fresh_environment(source):
    folder = Path("environment").resolve()
    venv.create(folder, symlinks=True, with_pip=True)
    succeed(pip(folder / "bin/python", "install", *QUICK_BUILD, source, "pandas", "scipy"))
    check_installation(folder)
