"""Each check of the failure protocol, and each structure's assertions, catches a planted fault."""

import os

import pytest

from harness import BUILD, launch

PROGRAM = BUILD / "tests" / "planted-protocol"
FAULTS = {
    "extra-collective": "planted_protocol.c:",
    "early-return": "is at the return from public_function with the status 0, but rank 0 is at",
    "unagreed-failure": "with the status 1, but rank 0 is at the return from public_function",
    "layout": "layout/layout.c",
    "graph": "graph/graph.c",
    "mesh": "mesh/mesh.c",
    "matrix": "sparse/matrix.c",
    "tasks": "clique/tasks.c",
    "bucket-queue": "sssp/bucket_queue.c",
}


def test_all_tests_run_with_the_checks_on():
    assert os.environ["HALOGRAPH_SELF_CHECKS"] == "1"
    assert launch([PROGRAM, "none"], 3).returncode == 0


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_ends_the_job_and_names_its_place(fault):
    done = launch([PROGRAM, fault], 3, seconds=60)
    assert done.returncode == 1
    assert "self-check: rank 1 " in done.stderr
    assert FAULTS[fault] in done.stderr
