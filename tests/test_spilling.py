"""Graphs whose arcs stay in pinned host memory, because the GPU has no room for them."""

import random
from pathlib import Path

import pytest

from harness import refusal, run, write

pytestmark = pytest.mark.gpu

COLD = "--knob cold-arcs=1 --knob narrow-vertices=4"
DENSE = "kron:scale=10,edgefactor=128,weights=1-255"


def at_a_tenth(line, ranks=1):
    """Returns the report of a run that has a tenth of the memory that it would like."""
    limit = run(line, ranks, "nccl")["memory"]["peak_device_bytes"] // 10
    report = run(f"{line} --memory-limit {limit}", ranks, "nccl")
    assert report["memory"]["peak_device_bytes"] <= limit
    assert report["memory"]["spilled_bytes"] > 0
    return report


@pytest.mark.parametrize(
    ("line", "ranks"),
    [
        (f"sssp {DENSE}", 1),
        (f"sssp {DENSE} --source 1,2 --cutoff 2 --origins", 1),
        ("sssp uniform:scale=10,edgefactor=128,weights=real --updates updates.txt", 1),
        (f"sssp uniform:scale=10,edgefactor=128,weights=0-9 {COLD}", 2),
        (f"route {DENSE} --goal 0 --agents agents.txt", 1),
        (f"route {DENSE} --goal 0 --agents agents.txt --events updates.txt --simulate", 1),
    ],
)
def test_paths_equal_the_cpus(line, ranks):
    rng = random.Random(0)
    write("agents.txt", "".join(f"{rng.randrange(1024)}\n" for _ in range(30)))
    write(
        "updates.txt", "".join(f"{i // 5} 0 {1 + i} {'inf' if i % 2 else 0}\n" for i in range(10))
    )
    assert at_a_tenth(f"{line} --verify --output gpu.csv", ranks)["verified"] is True
    assert run(f"{line} --output cpu.csv", backend="cpu")["memory"]["spilled_bytes"] == 0
    assert Path("gpu.csv").read_text() == Path("cpu.csv").read_text()


def test_a_search_moves_at_most_twice_the_arcs():
    report = at_a_tenth(f"sssp {DENSE}")
    arc_bytes = 5 * 2 * report["edges"]
    assert arc_bytes / 10 < report["counters"]["bytes_to_device"] <= 2 * arc_bytes


@pytest.mark.parametrize(("mode", "ranks"), [("--per-vertex", 1), ("--maximal", 2)])
def test_cliques_equal_the_cpus(mode, ranks):
    line = f"clique uniform:scale=10,edgefactor=16 {mode} --verify"
    spilled = run(f"{line} --memory-limit {160 if ranks == 1 else 110}K", ranks, "nccl")
    assert spilled["memory"]["spilled_bytes"] > 0
    expected = run(line, backend="cpu")["result"]
    for key in ("size", "size_sum", "maximal_cliques"):
        assert spilled["result"][key] == expected[key]


def test_a_gpu_without_room_for_the_vertices_refuses_and_advises():
    line = "sssp kron:scale=13,weights=1-255 --memory-limit 250K"
    message = refusal(line, 1, "nccl", code=3)
    assert "device memory" in message
    ranks = int(message.split("; ")[-1].split()[0])
    assert ranks <= 8
    run(line, ranks, "nccl")
