"""Tables and lists of pairs against SciPy's Dijkstra, bit for bit, and paths against their rule."""

import csv
import math
import random
from itertools import pairwise
from pathlib import Path

import h5py
import pytest

from harness import refusal, run, seeds, write
from test_sssp import WEIGHTS, expected_tree, path_to, random_query

DEALT = "--knob dealt-searches=1"
METHODS = [DEALT, f"{DEALT} --knob eliminate=1", "--knob dealt-searches=1000000"]
# Sums of these tie, and are rounded differently in each order.
DECIMALS = [lambda rng: rng.randint(1, 9) / 10, lambda rng: round(rng.uniform(0, 50), 2)]


def write_ids(name, ids):
    return write(name, "".join(f"{vertex}\n" for vertex in ids))


def ask_for(sources, targets, is_table):
    """Writes the query's files, and returns its options and its pairs."""
    if is_table:
        files = f"--sources {write_ids('s.txt', sources)} --targets {write_ids('t.txt', targets)}"
        return files, [(source, target) for source in sources for target in targets]
    pairs = list(zip(sources, targets, strict=False))
    write("pairs.csv", "source,target\n" + "".join(f"{u},{v}\n" for u, v in pairs))
    return "--pairs pairs.csv", pairs


def expected_rows(arcs, ids, pairs, cutoff):
    trees = {source: expected_tree(arcs, ids, [source], cutoff) for source in dict(pairs)}
    return [
        (u, v, trees[u][0][v], path_to(v, trees[u][1]) if v in trees[u][1] else [])
        for u, v in pairs
    ]


def check_files(rows, is_table, with_paths):
    with open("d.csv") as file:
        header, *found = csv.reader(file)
    assert header == ["source", "target", "distance", "path"][: 3 + with_paths]
    assert [(int(u), int(v), float(d)) for u, v, d, *_ in found] == [row[:3] for row in rows]
    with h5py.File("d.h5") as file:
        result = {name: values[()] for name, values in file["result"].items()}
    sources, targets = result["source"].tolist(), result["target"].tolist()
    pairs = (
        [(u, v) for u in sources for v in targets]
        if is_table
        else zip(sources, targets, strict=True)
    )
    assert result["distance"].shape == (len(sources), len(targets))[: 1 + is_table]
    assert [(*pair, d) for pair, d in zip(pairs, result["distance"].flat, strict=True)] == [
        row[:3] for row in rows
    ]
    if with_paths:
        paths, starts = [row[3] for row in rows], result["path_offsets"]
        assert [[int(word) for word in row[3].split()] for row in found] == paths
        assert [result["path"][a:b].tolist() for a, b in pairwise(starts)] == paths


def check_against_oracle(rng, line, arcs, ids, with_paths, most=12, **how):
    is_table = rng.random() < 0.5
    sources = rng.choices(
        rng.choices(ids, k=most), k=rng.randint(1, most if is_table else 3 * most)
    )
    query, pairs = ask_for(sources, rng.choices(ids, k=rng.choice([3, 3 * most])), is_table)
    rows = expected_rows(arcs, ids, pairs, math.inf)
    cutoff = rng.choice([math.inf, rng.choice(rows)[2]])  # A pair at the cutoff is reached.
    rows = expected_rows(arcs, ids, pairs, cutoff)
    options = f"--cutoff {cutoff!r} {'--paths' * with_paths} --output d.csv --output d.h5"
    report = run(f"distances {line} {query} {options}", **how)
    check_files(rows, is_table, with_paths)
    finite = [row[2] for row in rows if row[2] < math.inf]
    assert report["verified"] is ("--verify" in line or None)
    assert report["result"] == {
        "pairs": len(rows),
        "reached": len(finite),
        "distance_sum": pytest.approx(math.fsum(finite), rel=1e-14),
        "distance_max": max(finite, default=0),
    }


@pytest.mark.parametrize("seed", seeds(56))
def test_random_queries(seed):
    rng = random.Random(seed)
    line, arcs, ids, _, _ = random_query(rng, seed)
    line += f" {METHODS[seed % 3]} {rng.choice(['', '--verify'])}"
    check_against_oracle(rng, line, arcs, ids, seed % 3 != 1 and seed % 5 > 0, ranks=1 + seed % 4)


@pytest.mark.parametrize("backend", ["nccl", "staged"])
@pytest.mark.parametrize("seed", seeds(14))
def test_random_queries_on_a_gpu(seed, backend):
    rng = random.Random(f"{seed} {backend}")
    line, arcs, ids, _, _ = random_query(rng, seed)
    line += f" {METHODS[2] if seed == 3 else DEALT} {'--verify' * (seed == 1)}"
    how = {"ranks": 1 + seed % 4, "backend": backend, "env": {"HALOGRAPH_EMULATION_SEED": seed}}
    check_against_oracle(rng, line, arcs, ids, (seed + len(backend)) % 3 > 0, 4, **how)


def road_map(rng, side, weight):
    """A lattice with gaps, one-way streets and a few long links."""
    cells = range(side * side)
    edges = [(v, v + 1) for v in cells if (v + 1) % side] + [(v, v + side) for v in cells[:-side]]
    edges = [edge for edge in edges if rng.random() < 0.75]
    edges += [tuple(rng.sample(cells, 2)) for _ in range(side // 4)]
    arcs = {}
    for u, v in edges:
        arcs[u, v] = weight(rng)
        if rng.random() < 0.9:
            arcs[v, u] = rng.choice([arcs[u, v], weight(rng)])
    write("map.txt", "".join(f"{u} {v} {w!r}\n" for (u, v), w in arcs.items()))
    return arcs, sorted({end for arc in arcs for end in arc})


@pytest.mark.parametrize("weight", range(len(WEIGHTS + DECIMALS)))
def test_elimination_keeps_every_bit(weight):
    rng = random.Random(weight)
    arcs, ids = road_map(rng, 45, (WEIGHTS + DECIMALS)[weight])
    query, pairs = ask_for(rng.sample(ids, 25), rng.sample(ids, 60), True)
    run(f"distances map.txt {query} {METHODS[1]} --output d.csv --output d.h5", 1 + weight % 2)
    check_files(expected_rows(arcs, ids, pairs, math.inf), True, False)


def test_a_shortcut_of_many_rounded_steps():
    rng = random.Random(1)
    arcs = {(v, (v + 1) % 5000): rng.random() for v in range(5000)}
    write("ring.txt", "".join(f"{u} {v} {w!r}\n" for (u, v), w in arcs.items()))
    check_against_oracle(rng, f"ring.txt {METHODS[1]}", arcs, list(range(5000)), False, 1)


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
def test_a_window_that_must_narrow(backend):
    """The few heavy edges make the first window so wide that it holds the whole lattice."""
    rng = random.Random(2)
    arcs, ids = road_map(rng, 40, lambda rng: 10 ** rng.choice([rng.uniform(-3, 0)] * 9 + [80]))
    check_against_oracle(rng, f"map.txt {DEALT}", arcs, ids, True, 2, backend=backend)


@pytest.mark.parametrize("output", ["d.h5", "d.csv"])
def test_a_table_streams_through_less_memory_than_it_takes(output):
    ids = write_ids("ids.txt", range(900))
    line = f"distances grid:30x30 --sources {ids} --targets {ids} --output {output}"
    report = run(f"{line} --memory-limit 3M --knob piece-bytes=16384", ranks=2)
    assert report["memory"]["peak_host_bytes"] < 8 * 900**2 / 2
    assert report["result"]["distance_sum"] == 2 * 900 * (30**3 - 30) // 3
    if output == "d.csv":
        assert Path(output).read_text().splitlines()[1 + 900 * 899] == "899,0,58"
    else:
        with h5py.File(output) as file:
            assert file["result/distance"][()].sum() == report["result"]["distance_sum"]


@pytest.mark.parametrize(
    ("method", "is_table", "ranks"), [(0, True, 1), (0, True, 3), (0, False, 2), (2, False, 2)]
)
def test_paths_far_longer_than_expected_still_stream(method, is_table, ranks):
    sources = range(30 if is_table else 600)
    query, pairs = ask_for(sources, [1999 - v % 7 for v in sources], is_table)
    options = f"{METHODS[method]} --paths --output d.h5 --memory-limit 8M --threads 1"
    run(f"distances grid:2000x1 {query} {options}", ranks)
    with h5py.File("d.h5") as file:
        assert file["result/path"][()].tolist() == [w for u, v in pairs for w in range(u, v + 1)]


def test_a_graph_that_no_rank_can_hold_is_searched_jointly():
    line = "distances kron:scale=15,weights=1-255 --source 1,2,3,4,5,6,7,8 --target 9,10,11"
    roomy, tight = run(f"{line} --threads 1", 4), run(f"{line} --threads 1 --memory-limit 8M", 4)
    assert roomy["result"] == tight["result"]
    assert roomy["counters"]["rounds"] == 0 < tight["counters"]["rounds"]


def test_a_gpu_runs_its_searches_at_once():
    ids = write_ids("ids.txt", range(0, 400, 10))
    line = f"distances grid:20x20,weights=1-9 --sources {ids} --targets {ids}"
    loading = run("info grid:20x20,weights=1-9", 1, "nccl")["counters"]["kernel_launches"]
    assert run(line, 1, "nccl")["counters"]["kernel_launches"] <= loading + 12


def test_a_time_limit_leaves_the_earlier_file():
    ids, output = write_ids("ids.txt", range(0, 90000, 3)), write("d.h5", "earlier")
    line = f"distances grid:300x300 --sources {ids} --targets {ids} --output {output}"
    assert run(f"{line} --time-limit 0.2", ranks=2, code=75)["status"] == "stopped"
    assert sorted(path.name for path in Path().iterdir()) == ["d.h5", "ids.txt"]
    assert Path(output).read_text() == "earlier"


def test_a_time_limit_holds_when_long_searches_follow_many_short_ones():
    near, far = range(2**15), range(2**15, 2**16)
    query, _ = ask_for([*near, *far], [*near, *(89999 for _ in far)], False)
    report = run(f"distances grid:300x300 {query} --threads 1 --time-limit 1", code=75)
    assert report["seconds"]["total"] < 15


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
@pytest.mark.parametrize("with_paths", [False, True])
def test_slices_that_end_early(backend, with_paths):
    rng = random.Random(3)
    arcs, ids = road_map(rng, 8, WEIGHTS[2])
    query, pairs = ask_for(ids, rng.sample(ids, 3), True)
    options = f"{DEALT} --knob slice-arcs=200 --threads 2 {'--paths' * with_paths}"
    run(f"distances map.txt {query} {options} --output d.csv --output d.h5", backend=backend)
    check_files(expected_rows(arcs, ids, pairs, math.inf), True, with_paths)


@pytest.mark.parametrize(
    "text",
    [
        "0 8\n2 3\n",
        "Trips of Monday\n\nFROM;TO\r\n0;8\r\n;\r\n2;3\r\n",
        "\ufefftrip,destination,origin\n1,8,0\n2,3,2\n",
        ",source,target\n0,0,8\n1,2,3\n",
    ],
)
def test_pairs_as_people_save_them(text):
    run(f"distances grid:3x3 --pairs {write('trips.csv', text)} --output d.csv")
    assert Path("d.csv").read_text() == "source,target,distance\n0,8,4\n2,3,3\n"


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        ("--pairs given", "0 1\n\n2 9\n", "given:3: 9 is not a vertex"),
        ("--pairs given", "source,target\n", "given: "),
        ("--pairs given", "", "given: lists no pairs"),
        ("--pairs given", "0 1\n2\n", "given:2: "),
        ("--sources given --target 1", "0\n77\n", "given:2: "),
        ("--source 1 --targets given", "\n", "given: "),
        ("--source 1 --target 9", "", "target 9 is not a vertex"),
        ("--source 1", "", "either --sources and --targets"),
        ("--pairs given --target 1", "0 1\n", "either --sources and --targets"),
        ("--pairs given --cutoff -1", "0 1\n", "--cutoff -1"),
        ("--pairs given --paths", "0 1\n", "give an --output"),
    ],
)
def test_bad_queries(options, text, message):
    write("given", text)
    assert message in refusal(f"distances grid:3x3 {options}", ranks=1 + len(text) % 2)
