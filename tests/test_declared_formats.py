"""What a file declares is obeyed, and where two readings are plausible an option settles it.
The files come from the libraries that people use."""

import gzip
from pathlib import Path

import h5py
import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

from harness import TINY_PIECES, arcs_of, refusal, run, write

PATH = {(1, 2): 1.5, (2, 3): 2, (3, 4): 3}
BOTH_WAYS = PATH | {(v, u): weight for (u, v), weight in PATH.items()}
ROWS = "1 2 1.5\n2 3 2\n3 4 3\n"
MARKET = "%%MatrixMarket matrix coordinate real symmetric\n4 4 3\n2 1 1.5\n3 2 2\n4 3 3\n"

DECLARED = {
    "market.txt": (MARKET, BOTH_WAYS),
    "dimacs.txt": ("c roads\nc\np sp 4 3\na 1 2 1.5\na 2 3 2\na 3 4 3\n", PATH),
    "pace.gr": (
        "c so\np tw 3 2\n1 2\nc so\n2 3\n",
        dict.fromkeys([(1, 2), (2, 1), (2, 3), (3, 2)], 1),
    ),
    "konect.txt": ("% sym posweighted\n% 3 4 4\n1 2 1.5 99\n2 3 2 99\n3 4 3\n", BOTH_WAYS),
    "konect-asym.txt": ("% asym posweighted\n" + ROWS, PATH),
    "snap.txt": ("# Undirected graph: roads\n# Nodes: 4 Edges: 3\n" + ROWS, BOTH_WAYS),
    "snap-directed.txt": (
        "# Directed graph: a\n# undirected edges are listed twice\n" + ROWS,
        PATH,
    ),
    "gephi.csv": (
        "Source,Target,Type,Weight\n1,2,Undirected,1.5\n2,3,Undirected,2\n3,4,Undirected,3\n",
        BOTH_WAYS,
    ),
    "mixed.csv": (
        "Source,Target,Type,Weight\n1,2,Directed,1.5\n2,3,Undirected,2\n3,4,Directed,3\n",
        PATH | {(3, 2): 2},
    ),
    "routing.csv": (
        "id,source,target,cost,reverse_cost\n1,1,2,1.5,7\n2,3,2,-1,2\n3,3,4,3,-1\n4,1,4,-1,-1\n",
        PATH | {(2, 1): 7},
    ),
    "coo.csv": ("data,row,col\n1.5,1,2\n2,2,3\n3,3,4\n", PATH),
    "hash.csv": (
        "name,from,to,cost\n#7 bus,1,2,1.5\n# so,1,9,1\nHigh St #2,2,3,2\n%5,3,4,3 # so\n",
        PATH,
    ),
    "remarked.csv": ("id,from,to,cost\n1,1,2,1.5\n#2,1,9,1\n3,2,3,2\n4,3,4,3\n", PATH),
    "spelled.csv": ("start_vid,end_vid,Cost,Reverse Cost\n1,2,1.5,-1\n3,2,-1,2\n3,4,3,-1\n", PATH),
    "saved-twice.csv": (",Unnamed: 0,a,b,km\n0,0,1,2,1.5\n1,1,2,3,2\n2,2,3,4,3\n", PATH),
    "printed.txt": ("   a  b   km\n0  1  2  1.5\n1  2  3  2.0\n2  3  4  3.0\n", PATH),
    "r.tsv": ("a\tb\tkm\n1\t1\t2\t1.5\n2\t2\t3\t2\n3\t3\t4\t3\n", PATH),
    "unnamed.tsv": ("\t0\t1\t2\n0\t1\t2\t1.5\n1\t2\t3\t2\n2\t3\t4\t3\n", PATH),
    "title.txt": ("Road report\n" + ROWS, PATH),
    "dict.txt": (
        "1 2 {'a': {'weight': 9}, 'weight': np.float64(1.5)}\n"
        "2 3 {'b': \"it's, so\", 'weight': 2}\n3 4 {'weight': 3}\n",
        PATH,
    ),
    "members.txt.gz": (
        gzip.compress(b"1 2 1.5\n2 3") + gzip.compress(b" 2\n3 4 3\n") + bytes(9),
        PATH,
    ),
}

DOUBTFUL = {
    "lists.txt": ("1 2 3 4\n2 1 3 4\n3 1 2 4\n4 1 2 3\n", "--format adjacency"),
    "ragged.txt": ("1 2 3 4\n2 3 4\n3 4\n", "--format adjacency"),
    "metis.txt": ("4 6\n2 3 4\n1 3 4\n1 2 4\n1 2 3\n", "as wide as the first row"),
    "weighted.adj": ("1 2 7\n2 3 8\n", "--format edges"),
    "table.csv": ("0,7,8,9\n7,0,5,6\n8,5,0,4\n9,6,4,0\n", "--format matrix"),
    "headed.csv": ("A,B,C\n0,1,1\n1,0,1\n1,1,0\n", "--format matrix"),
    "labelled.csv": (",0,1,2\n0,0.0,1.0,1.0\n1,1.0,0.0,1.0\n2,1.0,1.0,0.0\n", "--format matrix"),
    "counted.csv": ("X,person,friend\n1,10,20\n2,10,30\n3,20,30\n", "--columns"),
    "counted.txt": ("0 10 20 5\n1 10 30 6\n2 10 40 7\n", "--columns"),
    "rows.txt": ("person friend\n1 10 20\n2 10 30\n3 20 30\n", "--header yes"),
    "igraph.adj": ("0 1 1 0\n1 0 1 1\n1 1 0 1\n0 1 1 0\n", "--format matrix"),
    "igraph.lgl": ("# 0\n1 5\n2 6\n", "the LGL format is not read"),
    "r.txt": ("a b km\n1 7 8 0.5\n2 8 9 1.5\n", "--header yes"),
    "short.txt": ("from to\n1 2 5\n", "a name too few"),
    "numbered.csv": ("0,1,2\n5,6,7\n", "--header yes or --header no"),
    "id.csv": ("id,friend,since\n1,2,1999\n", "--columns"),
    "time.csv": ("time,a,b\n1,2,3\n", "--columns"),
    "margin.csv": (",2,5\n2,3,4\n", "empty cell"),
    "comma.csv": ("from,to,name,km\n1,2,A,1\n2,3,B,5,2\n", "unexpected '2'"),
    "lines.csv": ('from,to,name\n1,2,"High\n3,4,St"\n', "must end on its own line"),
    "bip.txt": ("% bip unweighted\n1 1\n", "bipartite"),
    "weights.graph": ("3 2\n2 2\n1 2 3 1\n2 1\n", "needs a FORMAT"),
    "count.graph": ("3 3\n2\n1 3\n2\n", "expected 3 edges, but the file holds 2"),
    "wide.mtx": (MARKET.replace("3 2 2", "3 2 2 7"), "unexpected '7'"),
    "appended.txt.gz": (gzip.compress(b"1 2\n") + b"3 4\n", "other bytes follow"),
    "table.parquet": (b"PAR1\x15\x04", "the Parquet format is not read"),
}


@pytest.mark.parametrize("name", DECLARED)
def test_what_a_file_declares_is_obeyed(name):
    content, arcs = DECLARED[name]
    assert arcs_of(write(name, content), "--knob piece-bytes=5", ranks=1 + len(name) % 3) == arcs
    assert arcs_of(name, "--unweighted") == dict.fromkeys(arcs, 1)


@pytest.mark.parametrize("command", ["sssp", "clique"])
@pytest.mark.parametrize("name", DOUBTFUL)
def test_two_readings_are_refused_with_what_settles_them(name, command):
    content, cause = DOUBTFUL[name]
    message = refusal(f"{command} {write(name, content)}", ranks=1 + len(name) % 3)
    assert message.startswith(name)
    assert cause in message


@pytest.mark.parametrize(
    ("name", "options", "arcs"),
    [
        ("snap.txt", "--directed", PATH),
        ("gephi.csv", "--directed", PATH),
        ("routing.csv", "--columns source,target,id", {(1, 2): 1, (2, 1): 1, (2, 3): 2, (3, 4): 3}),
        ("numbered.csv", "--header yes", {(5, 6): 7}),
        ("numbered.csv", "--header no", {(0, 1): 2, (5, 6): 7}),
        ("r.txt", "--header yes", {(7, 8): 0.5, (8, 9): 1.5}),
        ("short.txt", "--header no", {(1, 2): 5}),
        ("weighted.adj", "--format edges", {(1, 2): 7, (2, 3): 8}),
        ("id.csv", "--columns id,friend", {(1, 2): 1}),
    ],
)
def test_options_settle_it(name, options, arcs):
    assert arcs_of(write(name, (DECLARED | DOUBTFUL)[name][0]), options, ranks=2) == arcs


def test_a_banner_in_a_pipe():
    report = run("sssp /dev/stdin", ranks=2, stdin=MARKET)
    assert (report["directed"], report["result"]["distance_max"]) == (False, 6.5)
    assert run(f"info {write('g.csv', DECLARED['gephi.csv'][0])}")["edges"] == 3


def test_what_networkx_writes():
    graph = nx.gnp_random_graph(30, 0.3, seed=1)
    size = max(map(len, nx.find_cliques(graph)))
    nx.write_adjlist(graph, "g.adjlist")
    nx.write_edgelist(graph, "g.edgelist")
    assert [run(f"clique g.{kind}", 2)["result"]["size"] for kind in ("adjlist", "edgelist")] == [
        size
    ] * 2
    lengths = {(u, v): u / 4 + v for u, v in graph.edges}
    nx.set_edge_attributes(graph, lengths, "length")
    nx.write_edgelist(graph, "g.edgelist")
    assert "--columns 1,2,NAME" in refusal("sssp g.edgelist")
    assert arcs_of("g.edgelist", f"--columns 1,2,length {TINY_PIECES}", 3) == lengths


@pytest.mark.parametrize(
    ("writer", "name", "extension"),
    [
        (nx.write_graphml_xml, "GraphML", "graphml"),
        (nx.write_gml, "GML", "gml"),
        (nx.write_gexf, "GEXF", "gexf"),
        (nx.write_graph6, "graph6", "g6"),
        (nx.write_pajek, "Pajek", "net"),
    ],
)
def test_formats_that_are_not_read_are_named(writer, name, extension):
    writer(nx.complete_graph(4), "graph.dat")
    assert f"the {name} format is not read" in refusal("clique graph.dat", 2)
    assert f"{name} is not written" in refusal(f"convert grid:2x2 --output out.{extension}")
    assert not Path(f"out.{extension}").exists()


@pytest.mark.parametrize(
    ("table", "options", "ids"),
    [
        (",7,3,5\n7,0,4,0\n3,0,0,2\n5,0,0,0\n", "--no-edge 0", (7, 3, 5)),
        (",7,3,5\n7,,4,\n5,,,\n3,,,2\n", "--no-edge nan", (7, 3, 5)),
        ("0,1,2\n0,4,0\n0,0,2\n0,0,0\n", "--no-edge 0 --header yes", (0, 1, 2)),
        ("city,a,b,c\nb,0,0,2\na,0,4,0\nc,0,0,0\n", "--no-edge 0", (0, 1, 2)),
        ("Road report\n0 4 9999.900391\n9999.9 0 2\n9999.9 inf 0\n", "--no-edge 9999.9", (0, 1, 2)),
    ],
)
def test_labelled_tables(table, options, ids):
    found = arcs_of(write("t.csv", table), f"--format matrix {options} --knob piece-bytes=5", 2)
    assert found == {ids[:2]: 4, ids[1:]: 2}


def test_zeros_in_a_table_need_a_meaning():
    write("t.csv", "0,1,0\n1,0,1\n0,1,0\n")
    for line in ["clique t.csv --format matrix", "route t.csv --goal 0,0"]:
        assert "pass --no-edge 0" in refusal(line, 3)
    assert run("info t.csv --format matrix --no-edge inf")["edges"] == 6
    write("t.csv", "0,1,0\n0,1,0\n0,0,0\n")
    assert run("route t.csv --goal 0,0 --no-edge 1", 3)["result"]["distance_max"] == 6


COSTS = np.array([[1, 2, 3, 1], [1, np.inf, np.inf, 2], [4, 1, 1, 1]])


def marked(mark):
    return np.where(np.isinf(COSTS), mark, COSTS)


@pytest.mark.parametrize(
    ("values", "attributes", "options"),
    [
        (marked(9999.9).astype("f4"), {}, "--no-edge 9999.9"),
        (marked(99999999).astype("f4"), {}, "--no-edge 99999999"),
        (marked(np.nan), {"_FillValue": [np.nan]}, ""),
        (marked(-1).astype("i2"), {"missing_value": -1}, ""),
        (
            (marked(64) * 4 - 2).astype("u1"),
            {"_FillValue": 254, "scale_factor": 0.25, "add_offset": 0.5},
            "",
        ),
        (marked(-1), {"missing_value": [-7, -1]}, ""),
        (marked(99), {"valid_range": [0, 50]}, ""),
        (None, {}, ""),
    ],
)
def test_rasters_with_missing_data(values, attributes, options):
    np.savetxt("plain.txt", COSTS)
    if values is None:
        header = (
            "NCOLS 4\nNROWS 3\nxllcenter 0\nyllcenter 0\ncellsize 30\nNODATA_value -3.4028235e+38"
        )
        np.savetxt("raster", marked(np.finfo("f4").min), header=header, comments="")
    else:
        with h5py.File("raster", "w") as file:
            file.create_dataset("cost", data=values).attrs.update(attributes)
    expected = run("route plain.txt --goal 0,0")["result"]
    assert run(f"route raster --goal 0,0 {options}", 3)["result"] == expected


def test_cells_that_netcdf_never_wrote_block():
    with h5py.File("raster", "w") as file:
        cost = file.create_dataset("cost", data=marked(9.97e36), fillvalue=9.97e36)
        file["x"] = np.arange(4)
        file["x"].make_scale()
        cost.dims[1].attach_scale(file["x"])
    np.savetxt("plain.txt", COSTS)
    assert run("route raster --goal 0,0")["result"] == run("route plain.txt --goal 0,0")["result"]


def test_a_boolean_raster_is_a_mask():
    with h5py.File("mask.h5", "w") as file:
        file["open"] = np.isfinite(COSTS)
    assert run("route mask.h5 --goal 0,0 --no-edge 0", 2)["result"]["distance_sum"] == 25


def test_a_scenario_for_another_map():
    write("a.scen", "version 1\n0 maps/town.map 3 2 0 0 2 0 2\n")
    head = "type octile\nheight 2\nwidth 3\nmap\n"
    write("town.map", head + "...\n...\n")
    assert run("route town.map --scenario a.scen")["warnings"] == []
    Path("town.map").rename("copy.map")
    assert "its lengths fit" in run("route copy.map --scenario a.scen")["warnings"][0]
    write("own.map", head + ".@.\n...\n")
    assert "a.scen:2: this is for another map" in refusal("route own.map --scenario a.scen", 2)


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_what_scipy_and_pandas_write_for_a_system(symmetry):
    matrix = np.array([[4, 1, 0], [1, 5, 2], [0, 2, 6]], dtype="u4")
    rhs = np.array([0.0, 2, 3])
    write("b.csv", "0\n" + "".join(f"{value}\n" for value in rhs))
    for form in matrix, sparse.coo_array(matrix):
        io.mmwrite("a.mtx", form, symmetry=symmetry)
        run("solve a.mtx --rhs b.csv --output x.mtx", 2)
        assert io.mmread("x.mtx").ravel() == pytest.approx(np.linalg.solve(matrix, rhs))
        zeros = "--no-edge 0" if form is matrix else ""
        assert arcs_of("a.mtx", zeros, 3) == {(1, 2): 1, (2, 1): 1, (2, 3): 2, (3, 2): 2}


def test_a_symmetric_matrix_with_both_triangles():
    head = "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 4\n2 2 4\n3 3 4\n2 1 -1\n"
    assert "count twice" in refusal(f"solve {write('a.mtx', head + '1 2 -1')}", 2)
    assert run(f"solve {write('a.mtx', head + '2 3 -1')}")["result"]["maximum"] == pytest.approx(
        3 / 7
    )
