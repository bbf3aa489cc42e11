"""The emulation exposes each fault that emulation/planted_faults.cpp plants."""

import pytest

from harness import PLANTED, SANITIZED, launch

WRONG = "wrong result"
UNWATCHED = 77

ON_ONE_RANK = {
    "missing-barrier": "divergence|" + WRONG,
    "divergent-barrier": "divergence",
    "divergent-ballot": "divergence",
    "split-ballot": "divergence",
    "unset-shared": WRONG + "|signed integer overflow",
    "missing-syncwarp": WRONG,
    "check-then-act": WRONG,
    "write-past-end": "out of bounds|AddressSanitizer",
    "read-past-end": WRONG + "|AddressSanitizer",
    "vote-for-syncwarp": "a race within a block",
    "race-across-blocks": "a race across blocks",
    "harmless-unset-read": "never set",
    "unset-device-memory": WRONG,
    "unset-double": WRONG,
    "unset-y": "a y that was never set",
    "copy-too-long": "one device allocation",
    "wrong-direction": "direction",
    "missing-event": WRONG + "|AddressSanitizer",
    "missing-sync": WRONG + "|AddressSanitizer",
    "use-after-free": "one device allocation",
    "empty-grid": "a launch of 0 blocks",
    "host-pointer": "host pointer",
    "host-dereference": "Segmentation fault|SEGV",
    "misaligned-matrix": "not aligned",
    "repeated-column": "repeats a column",
    "leak": "never freed",
    "mapped-past-end": "mapped memory",
    "uncounted-mapped-read": "Segmentation fault|SEGV",
    "early-unregister": "mapped memory|host pointer",
    "never-unregistered": "never unregistered",
}
ON_TWO_RANKS = {
    "shared-gpu": "two ranks on one GPU",
    "ungrouped-sends": "deadlock",
    "unequal-counts": "differ in size",
    "unequal-reduction": "ranks differ",
    "nccl-host-buffer": "an NCCL buffer",
    "blocking-wait": "MPI makes no progress",
    "wait-without-mpi": "MPI makes no progress",
    "late-connection": "after the free memory was measured",
    "misaligned-message": "not aligned to 16",
}


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_mended_program_passes(ranks):
    for seed in range(3):
        done = launch([PLANTED, "none"], ranks, {"HALOGRAPH_EMULATION_SEED": seed})
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("fault", ON_ONE_RANK | ON_TWO_RANKS)
def test_a_planted_fault_is_caught(fault):
    ranks = 2 if fault in ON_TWO_RANKS else 1
    patience = 1 if fault == "ungrouped-sends" else 60
    # Whether a race shows depends on the order of the threads.
    runs = (
        launch(
            [PLANTED, fault],
            ranks,
            {"HALOGRAPH_EMULATION_SEED": seed, "HALOGRAPH_EMULATION_PATIENCE": patience},
        )
        for seed in range(8)
    )
    failure = next((done for done in runs if done.returncode != 0), None)
    assert failure
    if failure.returncode == UNWATCHED:
        pytest.skip("this build cannot watch loads and stores")
    assert any(sign in failure.stderr for sign in (ON_ONE_RANK | ON_TWO_RANKS)[fault].split("|"))
    if SANITIZED and fault in ("write-past-end", "read-past-end"):
        assert "AddressSanitizer" in failure.stderr
