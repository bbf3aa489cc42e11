"""DIMACS clique files, text and binary, and METIS graphs."""

import gzip

import pytest

from harness import arcs_of, refusal, run, write

EDGES = [(2, 1), (3, 1), (3, 2), (10, 3), (10, 9)]
ARCS = {arc: 1 for u, v in EDGES for arc in [(u, v), (v, u)]}
LINES = "".join(f"e {u} {v}\n" for u, v in EDGES)
METIS = "2 3\n1 3\n1 2 10\n\n\n% between\n\n\n\n10\n3 9\n"


def binary_dimacs():
    preamble = b"c made by hand\np edge 10 5\n"
    rows = [bytearray(row // 8 + 1) for row in range(10)]
    for u, v in EDGES:
        rows[u - 1][(v - 1) // 8] |= 0x80 >> ((v - 1) % 8)
    return b"%d\n" % len(preamble) + preamble + b"".join(rows)


SAME_GRAPH = {
    "plain.clq": "c so\np edge 10 5\n" + LINES,
    "doubled.CLQ": "p col 10 10\nn 1 7\n" + LINES.replace("\n", "\r\n"),
    "both-ways.col": "p edge 10 5\n" + LINES + "".join(f"e {v} {u}\n" for u, v in EDGES),
    "bits.clq.b": binary_dimacs(),
    "bits.clq.b.gz": gzip.compress(binary_dimacs()),
    "plain.graph": "% so\n10 5\n" + METIS + "\n\n",
    "one-way.graph": "10 5\n" + METIS.replace("3 9\n", "9\n"),
    "sized.graph": "10 5 110 2\n"
    + "".join(line if "%" in line else f"4 5 6 {line}" for line in METIS.splitlines(True)),
}

REFUSED = {
    "short.clq": ("p edge 10 7\n" + LINES, "expected 7 edges, but the file holds 5"),
    "outside.clq": ("p edge 9 5\n" + LINES, ":5: vertex 10 is outside"),
    "short.clq.b": (binary_dimacs()[:-1], "cut short"),
    "text.clq.b": (LINES, "length of its preamble"),
    "short.graph": ("10 5\n2 3\n1 3\n", "is it cut short?"),
    "cut.graph": ("10 5\n" + METIS[:-2], "is it cut short?"),
    "long.graph": ("10 5\n\n" + METIS, "more lines than the 10 vertices"),
}


@pytest.mark.parametrize("name", SAME_GRAPH)
def test_forms_of_one_graph(name):
    assert arcs_of(write(name, SAME_GRAPH[name]), "--knob piece-bytes=6", ranks=3) == ARCS
    report = run(f"clique {name}")
    assert (report["vertices"], report["edges"], report["result"]["clique"]) == (10, 5, [1, 2, 3])


def test_metis_edge_weights():
    write("w.graph", "3 2 001\n2 7\n1 7 3 4\n2 4\n")
    assert arcs_of("w.graph") == {(1, 2): 7, (2, 1): 7, (2, 3): 4, (3, 2): 4}
    assert run("clique w.graph")["parallel_edges"] == 0


@pytest.mark.parametrize("name", REFUSED)
def test_bad_files_are_named_with_the_cause(name):
    content, cause = REFUSED[name]
    message = refusal(f"clique {write(name, content)}", ranks=3)
    assert message.startswith(name)
    assert cause in message
