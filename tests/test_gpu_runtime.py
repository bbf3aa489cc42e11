"""How ranks find their GPUs and share them, and the measures of a CUDA run; all emulated."""

import json
import re
from pathlib import Path

import pytest

from harness import refusal, run

MIB = 1 << 20


@pytest.mark.parametrize(
    ("gpus", "transport", "placement"), [(3, "nccl", [0, 1, 2]), (2, "mpi", [0, 1, 0])]
)
def test_each_rank_picks_its_gpu(gpus, transport, placement):
    report = run("doctor", 3, "emulated", {"HALOGRAPH_EMULATION_GPUS": gpus})
    assert (report["backend"], report["transport"]) == ("cuda-emulated", transport)
    assert [rank["gpu"]["index"] for rank in report["result"]["placement"]] == placement


def test_gpus_that_cannot_be_used_as_asked():
    assert "share one" in refusal(
        "doctor --transport nccl", 2, "emulated", {"HALOGRAPH_EMULATION_GPUS": 1}
    )
    assert "too old" in refusal("doctor", 2, "emulated", {"HALOGRAPH_EMULATION_GPUS": -1}, code=1)


@pytest.mark.parametrize(
    ("ranks", "gpus", "occupied", "limit"),
    [
        (1, 1, 0, 3796 - 512),
        (1, 1, 3000, 796 // 2),  # The reserve takes no more than half.
        (3, 3, 0, 3796 - 3 * 16 - 512),  # NCCL has buffers for two peers and for reductions.
        (2, 1, 0, 3796 // 2 - 512),
    ],
)
def test_the_memory_limit_is_a_share_of_what_is_free(ranks, gpus, occupied, limit):
    """The emulated GPU has 4096 MiB, of which its driver takes 300."""
    machine = {"HALOGRAPH_EMULATION_GPUS": gpus, "HALOGRAPH_EMULATION_OCCUPIED_MIB": occupied}
    message = refusal("assemble grid:30000x30000", ranks, "emulated", machine, code=3)
    (found,) = re.findall(r"the GPU's free memory is (\d+) bytes", message)
    assert int(found) == pytest.approx(limit * MIB, abs=MIB / 100)


@pytest.mark.parametrize(("ranks", "transport"), [(1, "mpi"), (3, "nccl"), (2, "mpi")])
@pytest.mark.parametrize(
    "line",
    [
        "sssp kron:scale=9,weights=1-9 --verify --repeat 2 --output d.csv",
        "route grid:20x20 --goal 3,4 --output d.png",
        "clique kron:scale=7 --per-vertex --output d.h5",
        "heat grid:30x20,element=tri --dirichlet xmin=y --preconditioner amg --verify",
    ],
    ids=lambda line: line.split()[0],
)
def test_the_report_agrees_with_the_emulations_own_counts(line, ranks, transport):
    line += f" --transport {transport}"
    report = run(line, ranks, "emulated", {"HALOGRAPH_EMULATION_COUNTS": "counts"})
    counted = [json.loads(Path(f"counts.{rank}").read_text()) for rank in range(ranks)]
    for key in ("bytes_to_device", "bytes_to_host", "collectives"):
        assert report["counters"][key] == max(own[key] for own in counted), key
    assert report["counters"]["bytes_to_host"] > 0

    # No emulated work counts as the host's. The slack allows for a rank that is descheduled.
    elsewhere = report["seconds"]["total"] - report["seconds"]["host"]
    emulated = min(own["seconds"] for own in counted)
    assert 0 < report["seconds"]["host"] < report["seconds"]["total"]
    assert emulated * 0.99 <= elsewhere <= 1.5 * emulated + 0.5


@pytest.mark.parametrize(
    "line",
    [
        "sssp uniform:scale=12,weights=1-9 --verify",
        "clique uniform:scale=10,edgefactor=9 --verify",
        "assemble grid:23x23x7,element=hex --verify",
        "heat grid:601x7 --dirichlet ymin=x --partition block --verify",
    ],
    ids=lambda line: line.split()[0],
)
def test_large_messages_are_aligned(line):
    """The emulation aborts at one that is not."""
    report = run(line, 3, "emulated")
    assert (report["transport"], report["verified"]) == ("nccl", True)
    assert report["counters"]["bytes_sent"] > 6 * 4096
