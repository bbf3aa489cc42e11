"""How memory, traffic and collectives grow with the ranks and the input. All are counts."""

import random
from itertools import pairwise

import pytest

from harness import run, write
from meshes import box_mesh, write_gmsh

# Small inputs then weigh against the buffers as large ones do.
SMALL_PIECES = "--knob piece-bytes=32768"


@pytest.mark.parametrize("generator", ["kron", "uniform"])
def test_memory_falls_with_the_ranks_on_graphs_without_locality(generator):
    line = f"sssp {generator}:scale=16,weights=1-255 {SMALL_PIECES}"
    one, eight = (run(line, ranks, "cpu") for ranks in (1, 8))
    assert one["result"] == eight["result"]
    assert one["memory"]["peak_host_bytes"] > 5 * eight["memory"]["peak_host_bytes"]


@pytest.mark.parametrize(("backend", "length"), [("cpu", 3000), ("staged", 400)])
@pytest.mark.parametrize("hubs", [1, 2])
def test_a_hub_that_keeps_improving_is_not_sent_again(hubs, backend, length):
    path = random.Random(hubs).sample(range(length), length)
    edges = [(u, v, 1) for u, v in pairwise(path)]
    edges += [(u, length + i % hubs, 3 * length - 2 * i) for i, u in enumerate(path)]
    write("graph.txt", "".join(f"{u} {v} {weight}\n" for u, v, weight in edges))
    report = run(f"sssp graph.txt --undirected --source {path[0]} --verify", 3, backend)
    assert report["verified"] is True
    assert report["counters"]["bytes_sent"] < 500 * length


def test_a_poor_partition_repeats_little_work():
    run(
        "partition grid:300x300,weights=1-999 --partition hash --parts 2 --output hashed.h5",
        1,
        "cpu",
    )
    loading, searching = (run(f"{command} hashed.h5", 2, "cpu") for command in ("info", "sssp"))
    sent = searching["counters"]["bytes_sent"] - loading["counters"]["bytes_sent"]
    assert sent < 4 * 12 * 300**2  # A message has 12 bytes.


@pytest.mark.parametrize("element", ["", ",element=tri"])
def test_loading_a_partitioned_file_takes_no_more_collectives_as_it_grows(element):
    counts = []
    for side in (150, 300):
        run(f"partition grid:{side}x{side}{element} --parts 8 --output parts.h5", 1, "cpu")
        counts.append(run("info parts.h5", 8, "cpu")["counters"]["collectives"])
    assert counts[1] <= 1.1 * counts[0]


def test_a_gmsh_file_is_dealt_out_in_large_steps():
    counts = []
    for side in (40, 120):
        write_gmsh(box_mesh("quad", side))
        counts.append(run("info mesh.msh", 8, "cpu")["counters"]["collectives"])
    added_items = 2 * (120**2 - 40**2)
    assert counts[1] - counts[0] < added_items / 500
