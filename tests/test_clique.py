"""Cliques against NetworkX and igraph."""

import csv
import itertools
import random
import re
from pathlib import Path

import h5py
import pytest

from harness import SANITIZED, TINY_PIECES, arcs_of, oracle, refusal, run, seeds, write

RESTLESS = "--knob search-nodes=2"  # Workers pause, and so share, at every other node.
NO_SHARED_MEMORY = "--knob shared-matrix-bytes=1"


def write_graph(edges, name="graph.txt"):
    return write(name, "".join(f"{u} {v}\n" for u, v in edges))


def maximal_cliques_of(edges):
    networkx = oracle("networkx")
    return sorted(sorted(clique) for clique in networkx.find_cliques(networkx.Graph(edges)))


def listed_cliques(name="cliques.txt"):
    return sorted([int(v) for v in line.split()] for line in Path(name).read_text().splitlines())


def listed_sizes(name="sizes.csv"):
    with open(name) as file:
        return [(int(row["vertex"]), int(row["size"])) for row in csv.DictReader(file)]


def check_all_modes(line, cliques, **how):
    """`cliques` are all the maximal ones, sorted."""
    largest = max(map(len, cliques))
    sizes = {v: len(clique) for clique in sorted(cliques, key=len) for v in clique}
    modes = ["", "--per-vertex --output sizes.csv", "--maximal --output cliques.txt"]
    reports = [run(f"clique {line} {mode} --verify", **how) for mode in modes]
    for report in reports:
        result = report["result"]
        assert (result["size"], result["upper_bound"], result["optimal"]) == (
            largest,
            largest,
            True,
        )
        assert result["clique"] in cliques
        assert report["verified"] is True
    assert listed_sizes() == sorted(sizes.items())
    assert reports[1]["result"]["size_sum"] == sum(sizes.values())
    assert listed_cliques() == cliques
    assert reports[2]["result"]["maximal_cliques"] == len(cliques)


def random_edges(rng, count, density):
    """With loops, duplicates and edges either way round."""
    ids = rng.sample(range(-5 * count, 5 * count), count)
    edges = [pair for pair in itertools.combinations(ids, 2) if rng.random() < density]
    return edges + [(v, u) for u, v in edges[::7]] + [(v, v) for v in ids[::5]]


@pytest.mark.parametrize("backend", ["cpu", "nccl", "staged"])
@pytest.mark.parametrize("seed", seeds(12))
def test_random_graphs_equal_networkx(seed, backend):
    rng = random.Random(f"{seed} {backend}")
    shapes = [(2, 1), (3, 0), (12, 0.9), (22, 0.7), (40, 0.35), (150, 0.04)]
    count, density = rng.choice(shapes + ([(45, 0.8), (110, 0.45)] if backend == "cpu" else []))
    edges = random_edges(rng, count, density)
    options = (
        f"--partition {rng.choice(['block', 'hash'])} --threads {rng.choice([1, 3])} "
        f"{rng.choice(['', RESTLESS])} {rng.choice(['', TINY_PIECES, NO_SHARED_MEMORY])}"
    )
    how = {"ranks": 1 + seed % 4, "backend": backend, "env": {"HALOGRAPH_EMULATION_SEED": seed}}
    check_all_modes(f"{write_graph(edges)} {options}", maximal_cliques_of(edges), **how)


def bipartite_with_extras(rng, width):
    """Every vertex has about `width` neighbours, among which there are few edges."""
    left, right = range(width), range(width, 2 * width)
    extras = [tuple(rng.sample(side, 2)) for side in (left[:9], right[-9:]) for _ in range(12)]
    return [*itertools.product(left, right), *extras]


@pytest.mark.parametrize("width", [63, 64, 65, 128, 129])
def test_explicit_graphs_on_both_sides_of_a_word(width):
    edges = bipartite_with_extras(random.Random(width), width)
    check_all_modes(write_graph(edges), maximal_cliques_of(edges), ranks=1 + width % 4)


def circulant_of_degree(degree):
    """Sparse, so that a large neighbourhood is quick to search."""
    rng, modulus = random.Random(degree), 24 * degree
    steps = rng.sample(range(1, modulus // 2), degree // 2) + [modulus // 2] * (degree % 2)
    return modulus, steps


def check_wide_neighbourhood(degree, options="", **how):
    modulus, steps = circulant_of_degree(degree)
    around = sorted({*steps, *(modulus - step for step in steps)})
    joined = set(around)
    edges = [(u, v) for u, v in itertools.combinations(around, 2) if v - u in joined]
    through_zero = maximal_cliques_of(edges + [(0, v) for v in around])
    write("steps.txt", "\n".join(map(str, steps)))
    line = f"clique circulant:n={modulus},diffs-file=steps.txt --verify {options}"
    assert run(line, **how)["result"]["size"] == max(map(len, through_zero))
    expected = sum(modulus / len(clique) for clique in through_zero)
    assert run(f"{line} --maximal", **how)["result"]["maximal_cliques"] == round(expected)


@pytest.mark.parametrize("degree", [64 * words + more for words in range(1, 10) for more in (0, 1)])
def test_every_bitset_width_on_the_cpu(degree):
    check_wide_neighbourhood(degree, "--threads 2", ranks=1 + degree // 64 % 4)


@pytest.mark.parametrize(
    "degree", [32, 33, 64, 65] if SANITIZED else [32, 33, 64, 65, 306, 308, 1024, 1025]
)
@pytest.mark.gpu
def test_every_bitset_width_on_the_gpu(degree):
    """Past 307 the matrix leaves shared memory, and past 1,024 a set outgrows the registers."""
    check_wide_neighbourhood(degree, backend="nccl", ranks=1 + degree % 2)


@pytest.mark.parametrize("seed", seeds(8))
def test_dense_graphs_where_the_strong_bounds_act(seed):
    rng = random.Random(seed)
    count, density = [(60, 0.92), (75, 0.85), (100, 0.7), (140, 0.6)][seed % 4]
    edges = random_edges(rng, count, density)
    expected = oracle("igraph").Graph.TupleList(edges).simplify().clique_number()
    assert run(f"clique {write_graph(edges)} --verify", 1 + seed % 3)["result"]["size"] == expected


def test_a_clique_deeper_than_any_fixed_stack():
    """All but a perfect matching: each of 350 pairs gives the clique one vertex."""
    edges = [(u, v) for u, v in itertools.combinations(range(700), 2) if u // 2 != v // 2]
    assert run(f"clique {write_graph(edges)} --verify", ranks=2)["result"]["size"] == 350


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
def test_min_size_and_hdf5_streams(backend):
    edges = random_edges(random.Random(5), 30, 0.5)
    expected = [clique for clique in maximal_cliques_of(edges) if len(clique) >= 5]
    line = f"clique {write_graph(edges)} --maximal {TINY_PIECES} --output c.h5 --output cliques.txt"
    assert run(f"{line} --min-size 5", 3, backend)["result"]["maximal_cliques"] == len(expected)
    with h5py.File("c.h5") as file:
        rows = zip(file["result/clique"][:], file["result/vertex"][:], strict=True)
    stored = [[v for _, v in group] for _, group in itertools.groupby(rows, key=lambda row: row[0])]
    assert sorted(stored) == listed_cliques() == expected

    result = run(f"{line} --min-size 20", 2, backend)["result"]
    assert (result["maximal_cliques"], result["size"], result["optimal"]) == (0, 0, False)
    assert listed_cliques() == []


def test_the_largest_clique_in_each_format():
    write_graph([(7, 3), (3, 9), (9, 7), (9, 1)])
    run("clique graph.txt --output a.txt --output a.csv --output a.h5", ranks=3)
    assert Path("a.txt").read_text() == "3 7 9\n"
    assert listed_sizes("a.csv") == [(3, 3), (7, 3), (9, 3)]
    with h5py.File("a.h5") as file:
        assert file["result/vertex"][:].tolist() == [3, 7, 9]


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
def test_at_least(backend):
    """The clique number of the Paley graph on 101 vertices is 5."""
    run("convert paley:101 --output stored.h5")
    for graph in ("paley:101", "stored.h5"):
        found = run(f"clique {graph} --at-least 4 --verify", 2, backend)["result"]
        assert found["found"] is True
        assert 4 <= found["size"] <= 5 <= found["upper_bound"]
        none = run(f"clique {graph} --at-least 6 --verify", 2, backend)["result"]
        assert (none["found"], none["upper_bound"]) == (False, 5)


@pytest.mark.parametrize("graph", ["paley:61", "circulant:n=61,diffs=1-4", "uniform:scale=6"])
def test_only_listed_vertices_are_kept(graph):
    kept = random.Random(1).sample(range(61), 25)
    write("kept.csv", "vertex\r\n" + ", ".join(map(str, kept + kept[:3])))
    edges = [(u, v) for u, v in arcs_of(graph) if u in kept and v in kept]
    cliques = maximal_cliques_of(edges + [(v, v) for v in kept])
    check_all_modes(f"{graph} --vertices kept.csv", cliques, ranks=3)
    write("kept.csv", "5\n99\n")
    assert "kept.csv:2: id 99 is not a vertex" in refusal(f"clique {graph} --vertices kept.csv", 2)


@pytest.mark.parametrize(
    ("backend", "graph"), [("cpu", "uniform:scale=9,edgefactor=40"), ("nccl", "uniform:scale=7")]
)
def test_a_smaller_limit_means_more_batches_and_the_same_answer(backend, graph):
    line = f"clique {graph} --maximal --threads 1"
    limit = 600 << 10 if backend == "cpu" else 150 << 10
    free, tight = (run(f"{line} {more}", 2, backend) for more in ("", f"--memory-limit {limit}"))
    assert tight["result"]["batches"] > 2 * free["result"]["batches"]
    assert tight["result"]["maximal_cliques"] == free["result"]["maximal_cliques"]
    assert tight["memory"]["peak_host_bytes" if backend == "cpu" else "peak_device_bytes"] <= limit


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
def test_a_limit_too_small_names_one_that_will_do(backend):
    line = "clique circulant:n=100000,diffs=1-150 --at-least 3"
    message = refusal(f"{line} --memory-limit 64K", 2, backend, code=3)
    advised = re.search(r"subproblem.*; (\d+K) will do", message)[1]
    assert run(f"{line} --memory-limit {advised}", 2, backend)["result"]["found"] is True


def test_a_single_root_is_spread_over_the_ranks():
    """Maximal cliques, since the largest is sought by many orbits."""
    result = run("clique paley:1009 --maximal --threads 1", ranks=4)["result"]
    assert result["size"] == 11
    assert result["busiest_rank_nodes"] < 0.75 * result["search_nodes"]


@pytest.mark.parametrize(
    ("backend", "mode"), [("cpu", ""), ("cpu", "--per-vertex"), ("cpu", "--maximal"), ("nccl", "")]
)
def test_a_time_limit_leaves_a_clique_and_a_true_bound(backend, mode):
    rng = random.Random(3)
    edges = [pair for pair in itertools.combinations(range(120), 2) if rng.random() < 0.65]
    largest = oracle("igraph").Graph(edges).clique_number()
    write_graph(
        [
            *edges,
            *((200 + u, 200 + v) for u, v in itertools.product(range(150), range(150, 300))),
        ]
    )
    report = run(f"clique graph.txt {mode} --time-limit 0 --verify {RESTLESS}", 2, backend, code=75)
    result = report["result"]
    assert (report["status"], report["verified"], result["optimal"]) == ("stopped", True, False)
    assert result["size"] <= largest <= result["upper_bound"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("paley:13 --maximal --per-vertex", "only one of"),
        ("paley:13 --min-size 3", "goes with --maximal"),
        ("paley:13 --time-limit soon", "--time-limit soon"),
        ("paley:13 --maximal --output c.csv", ".txt or .h5"),
    ],
)
def test_bad_requests(line, cause):
    assert cause in refusal(f"clique {line}", ranks=1 + len(line) % 2)


@pytest.mark.parametrize(("ranks", "backend"), [(1, "cpu"), (3, "cpu"), (2, "nccl")])
def test_a_hidden_colouring_is_found_and_used(ranks, backend):
    """Greedy colouring needs far more than the 9 parts, and a search by it takes many nodes."""
    rng = random.Random(1)
    part = [rng.randrange(9) for _ in range(230)]
    planted = [part.index(p) for p in range(9)]
    edges = [
        (u, v)
        for u, v in itertools.combinations(range(230), 2)
        if part[u] != part[v] and (rng.random() < 0.72 or {u, v} <= set(planted))
    ]
    report = run(f"clique {write_graph(edges)} --verify", ranks, backend)
    assert (report["result"]["size"], report["result"]["optimal"]) == (9, True)


@pytest.mark.parametrize("seed", seeds(6))
def test_wide_dense_graphs_equal_igraph(seed):
    """Wide enough to be narrowed, and hard enough for the local search to start."""
    rng = random.Random(seed)
    count, density = rng.choice([(150, 0.6), (260, 0.45), (420, 0.35)])
    edges = [pair for pair in itertools.combinations(range(count), 2) if rng.random() < density]
    cliques = oracle("igraph").Graph(edges).maximal_cliques(min=4)
    sizes = {v: len(clique) for clique in sorted(cliques, key=len) for v in clique}
    result = run(f"clique {write_graph(edges)} --verify", 1 + seed % 3)["result"]
    assert result["size"] == max(sizes.values())
    assert run("clique graph.txt --per-vertex")["result"]["size_sum"] == sum(sizes.values())
