"""Vertex weights: their sources, their faults, and that they follow their vertices."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from features import needs_scotch
from harness import TINY_PIECES, arcs_of, refusal, run, write

RING = [(v, v % 9 + 1) for v in range(1, 10)]
EDGES = "".join(f"e {u} {v}\n" for u, v in RING)
WEIGHTS = {v: 2**53 if v == 4 else 1 if v == 7 else 10 * v for v in range(1, 10)}
LINES = "".join(f"n {v} {weight}\n" for v, weight in WEIGHTS.items() if v != 7)


def binary_dimacs():
    preamble = f"c a ring\np edge 9 9\n{LINES}"
    joined = np.zeros((9, 9), bool)
    for u, v in RING:
        joined[max(u, v) - 1, min(u, v) - 1] = True
    rows = b"".join(np.packbits(joined[row, : row + 1]).tobytes() for row in range(9))
    return f"{len(preamble)}\n{preamble}".encode() + rows


FILES = {
    "ring.mis": f"n = 9\nn 4 {2**53}\np edge 9 9\n{EDGES}n 2 20.0\n{LINES}",
    "ring.clq.b": binary_dimacs(),
    "ring.graph": "9 9 111\n"
    + "".join(f"3 {w} {(v - 2) % 9 + 1} 5 {v % 9 + 1} 5\n%\n" for v, w in WEIGHTS.items()),
}
UNUSABLE = {
    "zero.clq": (f"p edge 9 9\n{EDGES}n 1 0\n{LINES}n 2 x\n", ":11: vertex 1 weighs '0'"),
    "twice.clq": (f"p edge 9 9\nn 9 5\n{EDGES}{LINES}n 9 6\n", ":19: vertex 9 weighs 90 here"),
    "stranger.col": (f"p edge 9 9\nn 10 5\nn\n{EDGES}", ":2: 10 is not a vertex"),
    "comma.clq": (f"p edge 9 9\nn 1 2,5\n{EDGES}", ":2: expected 'n VERTEX WEIGHT'"),
    "several.graph": ("2 1 10 2\n4 5 2\n6 7 1\n", ":1: each vertex has 2 weights"),
    "empty.graph": ("3 1 10\n4 2\n6 1\n\n", ":4: the weight of vertex 3 is missing"),
    "heavy.clq": (
        "p edge 512 0\n" + "".join(f"n {v + 1} {2**53}\n" for v in range(512)),
        ": the vertex weights add up to 2^62",
    ),
}
TABLES = {
    "bare.txt": "0 5\n\n8 7.0\n0 5\n",
    "titled.csv": "Weights of the grid\nWeight;Vertex\n5;0\n;\n7;8\n",
    "indexed.csv": ",node_id,vertex_weight\n0,0,5\n1,8,7\n",
}
REFUSED = {
    "0 5\n9 2\n": "w.txt:2: 9 is not a vertex",
    "3 5\n4 1\n3 6\n": "w.txt:3: vertex 3 weighs 6 here, but 5 earlier",
    f"3 5\n4 {2**53 + 1}\n": f"w.txt:2: vertex 4 weighs '{2**53 + 1}'",
    "3 5\n4 2.5\n": "w.txt:2: weight '2.5' is not a whole number",
}


def stored_weights(path="out.h5"):
    with h5py.File(path) as file:
        if "graph/vertex_weights" not in file:
            return None
        weights = file["graph/vertex_weights"][()].tolist()
        ids = file["graph/ids"][()].tolist() if "graph/ids" in file else range(len(weights))
        return dict(zip(ids, weights, strict=True))


def convert(line, ranks=1):
    """Returns the weights that reach an HDF5 file, and what the run says."""
    report = run(f"convert {line} --output out.h5 {TINY_PIECES}", ranks, "cpu")
    return stored_weights(), report["stderr"]


def write_hdf5(weights):
    with h5py.File("in.h5", "w") as file:
        file.attrs["halograph_format"] = 1
        graph = file.create_group("graph")
        graph.attrs["directed"] = 1
        graph["offsets"], graph["targets"], graph["ids"] = [0, 1, 2, 2], [1, 2], [30, -10, 20]
        graph["vertex_weights"] = weights
    return "in.h5"


@pytest.mark.parametrize(("name", "ranks"), list(zip(FILES, [4, 3, 2], strict=True)))
def test_a_files_own_weights(name, ranks):
    assert convert(f"{write(name, FILES[name])} --partition hash", ranks)[0] == WEIGHTS


@pytest.mark.parametrize("name", UNUSABLE)
def test_unusable_weights_do_not_keep_a_file_from_loading(name):
    content, complaint = UNUSABLE[name]
    weights, said = convert(write(name, content), 3 if name in ("zero.clq", "twice.clq") else 1)
    assert weights is None
    assert name + complaint in said


def test_weights_in_hdf5():
    assert convert(write_hdf5([3.0, 4.0, 2.0**53]), 2)[0] == {30: 3, -10: 4, 20: 2**53}
    for weights, complaint in [
        ([3, 4.5, 0], "/graph/vertex_weights[1]: vertex -10 weighs '4.5'"),
        ([3, 4], "/graph/vertex_weights has 2 entries for 3 vertices"),
        (["a", "b", "c"], "/graph/vertex_weights must hold numbers"),
    ]:
        assert f"in.h5: {complaint}" in convert(write_hdf5(weights))[1]


@pytest.mark.parametrize("name", TABLES)
def test_a_table_of_weights(name):
    weights, said = convert(f"grid:3x3 --vertex-weights {write(name, TABLES[name])}")
    assert weights == dict.fromkeys(range(9), 1) | {0: 5, 8: 7}
    assert "7 of the 9 vertices are not listed" in said


@pytest.mark.parametrize("table", REFUSED)
def test_a_bad_table_is_refused(table):
    line = f"convert grid:3x3 --vertex-weights {write('w.txt', table)} --output out.h5"
    assert refusal(f"{line} --partition hash", backend="cpu").startswith(REFUSED[table])


def test_a_config_replaces_a_files_weights_and_drops_vertices():
    Path("job").mkdir()
    write("job/weights.txt", "1 3\n2 4\n9 5\n")
    write("job/kept.txt", "2 3 9\n")
    write("job/a.ini", "vertex_weights = weights.txt\nvertices = kept.txt\n")
    weights, said = convert(f"{write('a.clq', UNUSABLE['zero.clq'][0])} --config job/a.ini", 2)
    assert weights == {2: 4, 3: 1, 9: 5}
    assert "1 of the 3 vertices" in said
    assert "unusable" not in said


@pytest.mark.parametrize(
    ("method", "ranks"), [("geometric", 4), pytest.param("scotch", 3, marks=needs_scotch)]
)
def test_weights_follow_a_partition(method, ranks):
    weights = {v: v * v + 1 for v in range(70)}
    write("w.txt", "".join(f"{v} {weight}\n" for v, weight in weights.items()))
    line = f"partition grid:10x7 --vertex-weights w.txt --partition {method} --output out.h5"
    run(line, ranks, "cpu")
    assert stored_weights() == weights


def test_a_subgraph_through_dimacs_and_back():
    given = f"{write('ring.mis', FILES['ring.mis'])} --vertices {write('kept.txt', '3 4 7 8')}"
    weights, said = convert(f"{given} --output out.gr --output out.txt", 3)
    assert weights == {v: WEIGHTS[v] for v in (3, 4, 7, 8)}
    assert said.count("drops the vertex weights") == 1
    assert "out.txt: this format drops" in said
    assert convert("out.gr")[0] == dict(enumerate([30, 2**53, 1, 80], 1))
    assert arcs_of("out.gr") == {(1, 2): 1, (2, 1): 1, (3, 4): 1, (4, 3): 1}
