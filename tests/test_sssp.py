"""Shortest paths against SciPy's Dijkstra, and parents against their definition."""

import csv
import math
import random
from collections import defaultdict
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from harness import TINY_PIECES, arcs_of, refusal, run, seeds, write

TINY_QUEUES = (
    "--knob mailbox-records=5 --knob block-frontier=2 --knob segment-arcs=3 "
    "--knob parallel-work=2 --knob narrow-vertices=4"
)
# Ways to search without ghosts, and to split the rows of hubs.
RELAYS = ["", "--knob cold-arcs=1", "--knob hub-degree=3", "--knob cold-arcs=1 --knob hub-degree=5"]
WEIGHTS = [
    lambda rng: 1,
    lambda rng: rng.randint(1, 255),
    lambda rng: rng.choice([0, 0, 0, 1, 2]),
    lambda rng: rng.randint(0, 2**32 - 1),
    lambda rng: rng.random(),
    lambda rng: 10 ** rng.uniform(-20, 20),  # Small weights vanish when added to large sums.
    lambda rng: rng.randint(2**40, 2**44),
]


def expected_tree(arcs, ids, sources, cutoff=math.inf):
    """Returns {id: distance} by SciPy, and {id: parent} by the rule in docs/commands.md."""
    index = {vertex: i for i, vertex in enumerate(ids)}
    ends = np.array([(index[u], index[v]) for u, v in arcs], dtype=np.int32).reshape(-1, 2)
    matrix = csr_array((list(arcs.values()), ends.T), shape=(len(ids), len(ids)), dtype=float)
    starts = [index[source] for source in sources]
    found = dijkstra(matrix, indices=starts, min_only=True, limit=cutoff)
    distance = dict(zip(ids, found.tolist(), strict=True))

    nearer, flat = defaultdict(list), defaultdict(list)
    for (u, v), weight in arcs.items():
        if distance[v] < math.inf and distance[u] + weight == distance[v]:
            (nearer[v].append(u) if distance[u] < distance[v] else flat[u].append(v))
    parent = {v: min(us) for v, us in nearer.items()} | {source: source for source in sources}
    level = set(parent)
    while level:
        claims = {v: u for u in sorted(level, reverse=True) for v in flat[u] if v not in parent}
        parent |= claims
        level = set(claims)
    return distance, parent


def path_to(vertex, parent):
    path = [vertex]
    while parent[path[-1]] != path[-1]:
        path.append(parent[path[-1]])
    return path[::-1]


def check_against_oracle(line, arcs, ids, sources, targets, cutoff=None, **how):
    """With a cutoff, even an infinite one, it checks the origins too."""
    distance, parent = expected_tree(arcs, ids, sources, math.inf if cutoff is None else cutoff)
    query = f"--source={','.join(map(str, sources))} --target={','.join(map(str, targets))}"
    query += "" if cutoff is None else f" --cutoff {cutoff!r} --origins"
    report = run(f"sssp {line} {query} --verify --output tree.csv", **how)
    with open("tree.csv") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["vertex"]) for row in rows] == ids
    assert {int(row["vertex"]): float(row["distance"]) for row in rows} == distance
    assert {int(row["vertex"]): int(row["parent"]) for row in rows if row["parent"]} == parent
    if cutoff is not None:
        origins = {int(row["vertex"]): int(row["origin"]) for row in rows if row["origin"]}
        assert origins == {vertex: path_to(vertex, parent)[0] for vertex in parent}

    result, finite = report["result"], [d for d in distance.values() if d < math.inf]
    assert report["verified"] is True
    assert (result["reached"], result["distance_max"]) == (len(finite), max(finite))
    assert result["distance_sum"] == pytest.approx(math.fsum(finite), rel=1e-15)
    nearest = min(targets, key=lambda target: (distance[target], target))
    path = path_to(nearest, parent) if nearest in parent else None
    assert result["path"] == path
    assert (result["target"], result["distance"]) == (
        (nearest, distance[nearest]) if path else (None, None)
    )


def random_edges(rng, seed):
    count = rng.choice([2, 3, 9, 60, 250])
    ids = rng.choice(
        [
            list(range(count)),
            rng.sample(range(-1000, 1000), count),
            [-(2**63), 2**63 - 1, *(rng.getrandbits(62) for _ in range(count - 2))],
        ]
    )
    hub = rng.choice(ids)
    pairs = [(rng.choice(ids), rng.choice(ids)) for _ in range(rng.choice([1, 2, 6]) * count)]
    pairs += [(hub, vertex) for vertex in ids if rng.random() < 0.3]
    return [(u, v, WEIGHTS[seed % len(WEIGHTS)](rng)) for u, v in pairs]


def random_query(rng, seed):
    """Writes a graph, and returns the first arguments of check_against_oracle()."""
    edges = random_edges(rng, seed)
    write("graph.txt", "".join(f"{u} {v} {weight!r}\n" for u, v, weight in edges))
    direction = rng.choice(["", "--undirected", "--reverse"])
    arcs = {}
    for u, v, weight in edges:
        for arc in {"": [(u, v)], "--reverse": [(v, u)]}.get(direction, [(u, v), (v, u)]):
            if u != v:
                arcs[arc] = min(weight, arcs.get(arc, math.inf))
    ids = sorted({end for u, v, _ in edges for end in (u, v)})
    options = (
        f"{direction} --partition {rng.choice(['block', 'hash'])} --threads {rng.choice([1, 3])} "
        f"{rng.choice(['', TINY_QUEUES, f'{TINY_QUEUES} {TINY_PIECES}'])}"
    )
    if seed % 3:  # Any bound must give the same tree.
        options += f" --knob push-reach={max(1, math.ceil(rng.choice(edges)[2]) % 2**62)}"
    sources, targets = (rng.choices(ids, k=rng.choice([1, 3])) for _ in range(2))
    options += f" {rng.choice(RELAYS)}"
    return f"graph.txt {options}", arcs, ids, sources, targets


@pytest.mark.parametrize("backend", ["cpu", "nccl", "staged"])
@pytest.mark.parametrize("seed", seeds(28))
def test_random_graphs_equal_scipy(seed, backend):
    how = {"ranks": 1 + seed % 4, "backend": backend, "env": {"HALOGRAPH_EMULATION_SEED": seed}}
    check_against_oracle(*random_query(random.Random(f"{seed} {backend}"), seed), **how)


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
def test_more_ranks_than_vertices(backend):
    write("pair.txt", "5 9 0\n")
    check_against_oracle("pair.txt", {(5, 9): 0}, [5, 9], [5], [9], ranks=4, backend=backend)


@pytest.mark.parametrize(("ranks", "threads"), [(1, 1), (1, 2), (3, 1)])
@pytest.mark.parametrize(
    ("graph", "vertices"),
    [("kron:scale=13,weights=real", 2**13), ("grid:150x150,weights=0-9999", 150**2)],
)
def test_graphs_that_outgrow_the_first_windows(graph, vertices, ranks, threads):
    line = f"{graph} --threads {threads}"
    check_against_oracle(line, arcs_of(graph), list(range(vertices)), [0], [77], ranks=ranks)


@pytest.mark.parametrize(("backend", "ranks"), [("nccl", 1), ("nccl", 3)])
def test_emulated_kernels_at_their_default_sizes(backend, ranks):
    graph = "kron:scale=12,edgefactor=4,weights=1-3"
    ids = list(range(2**12))
    check_against_oracle(graph, arcs_of(graph), ids, [0], [5], ranks=ranks, backend=backend)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_window_far_too_wide_narrows_itself(ranks):
    """Most weights are huge, so the first windows hold all of the part that matters."""
    rng = random.Random(1)
    ids = list(range(6000))
    arcs = {tuple(rng.sample(ids, 2)): 1e30 for _ in range(80000)}
    arcs |= {tuple(rng.sample(ids, 2)): rng.random() for _ in range(60000)}
    write("graph.txt", "".join(f"{u} {v} {weight!r}\n" for (u, v), weight in arcs.items()))
    check_against_oracle("graph.txt", arcs, ids, [0], [1], ranks=ranks)


def test_a_path_longer_than_one_stretch():
    report = run("sssp grid:10000x1 --target 9999", ranks=2)
    assert report["result"]["path"] == list(range(10000))


def test_sums_are_exact_up_to_2_to_the_53_and_flagged_beyond():
    write("long.txt", f"1 2 {2**52}\n2 3 {2**52 - 1}\n3 4 4\n")
    report = run("sssp long.txt --target 3")
    assert report["result"]["distance"] == 2**53 - 1
    assert "2^53" in report["stderr"]
    assert "overflow" in refusal(f"sssp {write('huge.txt', '1 2 1e308')}")


def test_hdf5_and_csv_results_agree_whatever_the_partition():
    write("graph.txt", "30 10 1.5\n10 20 2\n40 30 1\n")
    run("sssp graph.txt --source 30 --partition hash --output a.h5 --output a.csv", ranks=3)
    assert (
        Path("a.csv").read_text()
        == "vertex,distance,parent\n10,1.5,30\n20,3.5,10\n30,0,30\n40,inf,\n"
    )
    with h5py.File("a.h5") as file:
        assert {name: array[:].tolist() for name, array in file["result"].items()} == {
            "vertex": [10, 20, 30, 40],
            "distance": [1.5, 3.5, 0, math.inf],
            "parent": [30, 10, 30, -1],
        }


@pytest.mark.parametrize(("ranks", "backend"), [(1, "cpu"), (3, "cpu"), (1, "nccl"), (2, "nccl")])
@pytest.mark.parametrize("weights", ["0-255", "1-4000000000", "real"])
def test_dense_graphs_that_get_a_bound_equal_scipy(weights, ranks, backend):
    given = f"uniform:scale=9,edgefactor=40,weights={weights}"
    arcs = arcs_of(given)
    check_against_oracle(given, arcs, list(range(512)), [3], [7], ranks=ranks, backend=backend)
    one_way = {(u, v): w for (u, v), w in arcs.items() if (u + v + (u < v)) % 2}
    write("graph.txt", "".join(f"{u} {v} {w!r}\n" for (u, v), w in one_way.items()))
    check_against_oracle("graph.txt", one_way, list(range(512)), [3], [7], backend=backend)


@pytest.mark.gpu
def test_the_host_rarely_waits_for_the_gpu():
    short, long = (
        run(f"sssp grid:{length}x2 --knob block-frontier=1", backend="nccl")["counters"]
        for length in (40, 440)
    )
    assert long["rounds"] > short["rounds"] + 200
    assert long["host_syncs"] - short["host_syncs"] <= 2 + long["rounds"] / 16


def test_no_rank_holds_the_whole_graph():
    line = "sssp grid:600x600,weights=1-255 --verify --output d.csv --knob piece-bytes=65536"
    one, four = (run(line, ranks)["memory"]["peak_host_bytes"] for ranks in (1, 4))
    assert four < 0.3 * one
