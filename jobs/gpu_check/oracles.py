"""Runs the test suite's GPU tests, whose answers come from SciPy and NetworkX, on the program."""

import importlib.util
import sys
from functools import partial
from pathlib import Path

from gpu_check.session import Check, CheckError, Outcome, Session

TESTS = Path(__file__).resolve().parents[2] / "tests"
SUBJECTS = [
    "sssp",
    "distances",
    "heat",
    "multigrid",
    "updates",
    "route",
    "partition",
    "assembly",
    "clique",
]


def run_tests(session: Session, subject: str) -> str:
    if missing := [
        name for name in ("pytest", "scipy", "h5py") if not importlib.util.find_spec(name)
    ]:
        raise CheckError(f"Python lacks {', '.join(missing)}", Outcome.NOT_RUN)
    pytest = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    options = ["--backend", "cuda", "-m", "gpu", *(["--collect-only"] if session.dry else [])]
    environment = {"HALOGRAPH_PROGRAM": str(session.halograph), "PYTHONUNBUFFERED": "1"}
    done = session.execute([*pytest, TESTS / f"test_{subject}.py", *options], 300, environment)
    lines = (done.stderr + done.stdout).strip().splitlines()
    if done.returncode != 0:
        raise CheckError("; ".join([lines[-1], *(x for x in lines if x.startswith("FAILED"))][:4]))
    return lines[-1]


def checks(session: Session) -> list[Check]:
    return [Check(f"test_{name}.py", partial(run_tests, session, name)) for name in SUBJECTS]
