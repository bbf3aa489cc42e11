"""Lays out the Python package around the build tree's library, so its tests compile nothing."""

import atexit
import functools
import importlib
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from harness import BUILD, ROOT, SANITIZED, launch, write

HEADER = ROOT / "src/include/halograph.h"
UNSANITIZED = pytestmark = pytest.mark.skipif(
    SANITIZED, reason="Python cannot load a sanitized library"
)


@functools.cache
def staged():
    """Returns a folder from which halograph can be imported."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    package = shutil.copytree(ROOT / "src/python/halograph", folder / "halograph")
    (package / "libhalograph.so").symlink_to(BUILD.resolve() / "libhalograph.so")
    declare = [sys.executable, ROOT / "src/python/declare.py", HEADER, package / "_declarations.py"]
    subprocess.run(declare, check=True, capture_output=True)
    return folder


@functools.cache
def imported():
    sys.path.insert(0, str(staged()))
    return importlib.import_module("halograph")


def run_script(code, ranks=1, python=None, succeeds=True):
    """Runs code with the staged package, or with the one that `python` has installed."""
    script = write("script.py", textwrap.dedent(code))
    env = {"PYTHONPATH": "" if python else staged()}
    done = launch([python or sys.executable, script], ranks, env, seconds=100)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    assert done.returncode != 124, "the script hung"
    return done


def test_the_package_uses_only_what_the_header_declares():
    sources = "".join(path.read_text() for path in (staged() / "halograph").glob("*.py"))
    used = set(re.findall(r"\blib\.((?:hlg|HLG)_\w+)", sources))
    assert len(used) > 100
    assert [name for name in used if not hasattr(imported()._library.lib, name)] == []


def test_every_public_name_loads_and_is_documented():
    hg = imported()
    assert all(getattr(hg, name).__doc__ for name in hg.__all__)
    assert f"VERSION {hg.__version__} " in (ROOT / "CMakeLists.txt").read_text()
