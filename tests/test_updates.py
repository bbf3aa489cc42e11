"""Repairs against SciPy's Dijkstra on the changed graph, after every batch."""

import json
import math
import random
from itertools import pairwise
from pathlib import Path

import pytest

from harness import TINY_PIECES, arcs_of, refusal, run, seeds, write
from test_sssp import RELAYS, TINY_QUEUES, WEIGHTS, check_against_oracle

# Each takes another way: in place, through new rows, and by solving afresh.
KNOBS = ["", f"--knob loose-arcs=2 {TINY_QUEUES}", f"--knob repair-work=1 {TINY_PIECES}"]


@pytest.mark.parametrize("seed", seeds(18))
@pytest.mark.gpu
def test_random_updates_equal_a_fresh_solve(seed):
    rng = random.Random(seed)
    weight = WEIGHTS[2] if seed % 2 else rng.choice(WEIGHTS)
    ids = sorted(rng.sample(range(-50, 500), rng.randint(3, 60)))
    undirected = rng.random() < 0.5
    arcs = {}

    def change(u, v, new):
        for arc in [(u, v), (v, u)][: 1 + undirected]:
            arcs[arc] = new
        return f"{u} {v} {new!r}\n"

    pairs = [*pairwise(ids), *(rng.sample(ids, 2) for _ in ids)]
    write("graph.txt", "".join(change(u, v, weight(rng)) for u, v in pairs if (u, v) not in arcs))
    line = f"graph.txt --updates updates.txt {KNOBS[seed % 3]} {'--undirected' * undirected}"
    line += f" --partition {rng.choice(['block', 'hash'])} {RELAYS[seed // 2 % 4]}"
    how = {"ranks": 1 + seed % 4, "backend": ["cpu", "nccl", "cpu", "staged", "nccl"][seed % 5]}
    sources, updates = rng.sample(ids, rng.randint(1, 2)), ""
    cutoff = None if seed % 3 == seed // 3 % 3 else weight(rng) + weight(rng) + weight(rng)
    for batch in range(3):
        for _ in range(rng.randint(1, 8)):
            u, v = rng.choice(list(arcs)) if rng.random() < 0.7 else rng.sample(ids, 2)
            updates += f"{batch} " + change(u, v, rng.choice([math.inf, weight(rng), weight(rng)]))
        write("updates.txt", updates)
        present = {arc: cost for arc, cost in arcs.items() if cost < math.inf}
        check_against_oracle(line, present, ids, sources, [ids[0]], cutoff, **how)


def test_a_small_change_is_repaired_in_few_rounds():
    line = "sssp grid:200x200,weights=1-9 --verify"
    write("updates.txt", "".join(f"{batch} 39998 39999 {10 + batch}\n" for batch in range(5)))
    fresh = run(line, 2)["counters"]["rounds"]
    assert run(f"{line} --updates updates.txt", 2)["counters"]["rounds"] < fresh + 30


def chain_updates(kind, side):
    """Batches that lay cheap edges along a grid's diagonal. The first only makes it editable."""
    diagonal = [step * (side + 1) for step in range(side)]
    links = list(pairwise(diagonal))
    if kind == "alternating":  # One of the grid's own edges lies between two new ones.
        links = [(u, v - 1) for u, v in links[1:]]
    lines = [(1 + n // 8 if kind == "growing" else 1, u, v, 1) for n, (u, v) in enumerate(links)]
    if kind == "deleted":
        lines.append((2, *links[side // 2], math.inf))
    if kind == "raised":
        lines += [(2, u, v, 90) for u, v in links]
    return [(0, 0, 1, 70), *lines]


@pytest.mark.parametrize(
    ("kind", "source", "ranks", "backend"),
    [
        ("whole", 0, 3, "cpu"),
        ("whole", 1599, 1, "nccl"),
        ("alternating", 0, 1, "cpu"),
        ("alternating", 1599, 2, "nccl"),
        ("growing", 1599, 1, "cpu"),
        ("deleted", 0, 3, "cpu"),
        ("raised", 0, 1, "cpu"),
    ],
)
def test_chains_of_cheap_edges(kind, source, ranks, backend):
    graph, lines = "grid:40x40,weights=50-99", chain_updates(kind, 40)
    write("updates.txt", "".join(f"{batch} {u} {v} {cost}\n" for batch, u, v, cost in lines))
    edges = arcs_of(graph) | {arc: cost for _, u, v, cost in lines for arc in [(u, v), (v, u)]}
    arcs = {arc: cost for arc, cost in edges.items() if cost < math.inf}
    how = {"ranks": ranks, "backend": backend}
    line = f"{graph} --updates updates.txt"
    check_against_oracle(line, arcs, list(range(1600)), [source], [820], **how)


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["whole", "alternating"])
def test_a_chain_does_not_cost_a_search_for_each_link(kind):
    def appends(lines):
        write("updates.txt", "".join(f"{batch} {u} {v} {cost}\n" for batch, u, v, cost in lines))
        line = "sssp grid:60x60,weights=50-99 --updates updates.txt --knob block-frontier=64"
        run(line, 1, "nccl", {"HALOGRAPH_EMULATION_COUNTS": "counts"})
        return json.loads(Path("counts.0").read_text())["appends"]

    lines = chain_updates(kind, 60)
    assert appends(lines) < 3.5 * appends(lines[:1])


@pytest.mark.parametrize(
    ("updates", "cause"),
    [
        ("1 0 1 2\n1 0 1 -2\n", "updates.txt:2: weight '-2' is negative"),
        ("1 0 99 2\n", "updates.txt:1: 99 is not a vertex"),
        ("0 1 2\n", "BATCH U V WEIGHT"),
    ],
)
def test_bad_updates_are_named(updates, cause):
    assert cause in refusal(f"sssp grid:3x3 --updates {write('updates.txt', updates)}", 2)
