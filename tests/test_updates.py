"""Repairs against SciPy's Dijkstra on the changed graph, after every batch."""

import math
import random
from itertools import pairwise

import pytest

from harness import TINY_PIECES, refusal, run, seeds, write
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
    for batch in range(3):
        for _ in range(rng.randint(1, 8)):
            u, v = rng.choice(list(arcs)) if rng.random() < 0.7 else rng.sample(ids, 2)
            updates += f"{batch} " + change(u, v, rng.choice([math.inf, weight(rng), weight(rng)]))
        write("updates.txt", updates)
        present = {arc: cost for arc, cost in arcs.items() if cost < math.inf}
        check_against_oracle(line, present, ids, sources, [ids[0]], **how)


def test_a_small_change_is_repaired_in_few_rounds():
    line = "sssp grid:200x200,weights=1-9 --verify"
    write("updates.txt", "".join(f"{batch} 39998 39999 {10 + batch}\n" for batch in range(5)))
    fresh = run(line, 2)["counters"]["rounds"]
    assert run(f"{line} --updates updates.txt", 2)["counters"]["rounds"] < fresh + 30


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
