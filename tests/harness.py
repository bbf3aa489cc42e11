"""Runs the built programs. CTest sets HALOGRAPH_BUILD and Open MPI's environment."""

import importlib
import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("HALOGRAPH_BUILD", ROOT / "build"))
SANITIZED = os.environ.get("HALOGRAPH_SANITIZE") == "ON"
ALL_TESTS = bool(os.environ.get("HALOGRAPH_ALL_TESTS"))
HAS_CUDA = os.environ.get("HALOGRAPH_HAS_CUDA") != "OFF"
PROGRAM = Path(os.environ.get("HALOGRAPH_PROGRAM", BUILD / "halograph"))
EMULATED = BUILD / "tests" / "halograph-emulated"
PLANTED = BUILD / "tests" / "planted-faults"
FAULTY = BUILD / "tests" / "halograph-faulty"

BACKENDS = {
    "default": [PROGRAM, "--backend", "cpu"],
    "cpu": [PROGRAM, "--backend", "cpu"],
    "nccl": [EMULATED, "--backend", "cuda", "--transport", "nccl"],
    "staged": [EMULATED, "--backend", "cuda", "--transport", "mpi"],
    "program": [PROGRAM],
    "emulated": [EMULATED],
}


def aim_at_gpu():
    """Has the real program take the emulation's runs, and those that name no back end. It uses
    NCCL wherever each rank has a GPU of its own."""
    BACKENDS["default"] = BACKENDS["nccl"] = [PROGRAM, "--backend", "cuda"]
    BACKENDS["staged"] = [PROGRAM, "--backend", "cuda", "--transport", "mpi"]


def oracle(module):
    """Imports a package that a GPU node may lack. Only there does its absence skip the test."""
    aimed = "cuda" in BACKENDS["default"]
    return pytest.importorskip(module) if aimed else importlib.import_module(module)


# Small inputs then cross every boundary that large ones do.
TINY_PIECES = "--knob piece-bytes=64 --knob message-bytes=48"


def seeds(count):
    """Half of them by default, so that CI keeps to its time."""
    return range(count if ALL_TESTS else max(count // 2, min(count, 4)))


def launch(command, ranks=1, env=None, stdin="", seconds=200):
    if not HAS_CUDA and command[0] in (EMULATED, PLANTED):
        pytest.skip("the emulation needs the CUDA toolkit's headers")
    assert Path(command[0]).exists(), f"{command[0]} is missing; run jobs/test.sh"
    launcher = ["mpirun", "-np", ranks] if ranks > 1 else []
    limit = ["timeout", "--kill-after=10", seconds]  # A stuck mpirun ignores SIGTERM.
    # Jobs that start together race to make and remove Open MPI's folder, unless each has its own.
    with tempfile.TemporaryDirectory() as folder:
        settings = {"OMPI_MCA_orte_tmpdir_base": folder, **(env or {})}
        return subprocess.run(
            [str(word) for word in [*limit, *launcher, *command]],
            env={**os.environ, **{name: str(value) for name, value in settings.items()}},
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )


def execute(line, ranks=1, backend="default", env=None, stdin=""):
    program, *options = BACKENDS[backend]
    done = launch([program, *shlex.split(line), *options], ranks, env, stdin)
    assert "Sanitizer" not in done.stderr, done.stderr
    return done


def run(line, ranks=1, backend="default", env=None, code=0, stdin=""):
    """Returns the JSON report, with "stderr" added. Without a code, the run may end or stop."""
    done = execute(f"{line} --json", ranks, backend, env, stdin)
    allowed = (0, 75) if code is None else code if isinstance(code, tuple) else (code,)
    assert done.returncode in allowed, f"{line}\n{done.stderr}"
    return {**json.loads(done.stdout), "stderr": done.stderr}


def refusal(line, ranks=1, backend="default", env=None, code=2):
    """Returns the one message of a run that must fail."""
    report = run(line, ranks, backend, env, code)
    assert report["status"] == "error"
    assert report["stderr"].count(report["message"]) == 1
    return report["message"]


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def arcs_of(given, options="", ranks=1):
    """What halograph makes of an input, as {(source, target): weight}."""
    run(f"convert {given} {options} --output arcs.out", ranks, "cpu")
    rows = [line.split() for line in Path("arcs.out").read_text().splitlines()]
    arcs = {(int(u), int(v)): float(weight[0]) if weight else 1 for u, v, *weight in rows}
    assert len(arcs) == len(rows)
    return arcs
