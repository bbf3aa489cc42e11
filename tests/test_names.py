"""Named vertices, against NetworkX, h5py and Python's csv module."""

import csv
import gzip
import random
from itertools import pairwise
from pathlib import Path

import h5py
import networkx as nx
import numpy as np
import pytest

from harness import TINY_PIECES, execute, refusal, run, write

AWKWARD = [
    *("Zürich HB", "Biel, Bahnhof", "東京", "Москва", "القاهرة", "🙂", "\ufeffmark"),
    *("007", "7", "1.5", "inf", 'The "Long" Way', '"', " padded ", "a;b|c", "tab\there"),
    *("#tag", "Gate #3", "7 #3", "% off", "//root", "#N/A", "O'Neil", "'quoted'", ","),
    *("=1+1", "+41 79", "-5", "@home", "\tindented", "'=1+1", "x" * 300, "x" * 300 + "y"),
]
RUNS = [(1, "cpu"), (4, "cpu"), (2, "nccl")]


def looks_like_formula(text):
    return text.lstrip("'").startswith(tuple("=+-@\t\r"))


def marked(name):
    return "'" + name if looks_like_formula(name) else name


def unmarked(cell):
    assert not cell.startswith(tuple("=+-@\t\r")), "a spreadsheet would run this"
    return cell[1:] if looks_like_formula(cell) else cell


def save(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        cells = [[marked(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(cells)
    return path


def load(path, delimiter=","):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return [[unmarked(cell) for cell in row] for row in csv.reader(file, delimiter=delimiter)]


def stored(path, dataset):
    with h5py.File(path) as file:
        return list(file[dataset].asstr()[:])


def in_byte_order(names):
    return sorted(names, key=str.encode)


def network(seed):
    """Writes net.csv. Its weights make every shortest path unique, and two vertices lie apart."""
    chance = random.Random(seed)
    names = [*AWKWARD, *(f"stop {i}" for i in range(30))]
    chance.shuffle(names)
    graph = nx.Graph([("Island", "Isle")])
    graph.add_edges_from(pairwise(names))
    graph.add_edges_from(chance.sample(names, 2) for _ in range(250))
    for *_, data in graph.edges(data=True):
        data["weight"] = chance.randrange(1, 10**9)
    save("net.csv", [("from", "to", "km"), *graph.edges(data="weight")])
    return graph


def named_arcs(given, options="", ranks=1):
    run(f"convert {given} {options} --output arcs.csv", ranks, "cpu")
    return {(u, v): float(w[0]) if w else 1 for u, v, *w in load("arcs.csv")[1:]}


@pytest.mark.parametrize(("ranks", "backend"), RUNS)
def test_shortest_paths_after_updates(ranks, backend):
    graph = network(ranks)
    changes = [(1, "007", "=1+1", 3), (2, "Zürich HB", "#tag", 5)]
    save("updates.csv", [("batch", "source", "target", "weight"), *changes])
    graph.add_weighted_edges_from(change[1:] for change in changes)
    report = run(
        "sssp net.csv --undirected --source 'Biel, Bahnhof' --target 7 --updates updates.csv "
        f"--origins --verify --output d.csv --output d.h5 --partition hash {TINY_PIECES}",
        ranks,
        backend,
    )
    distances, paths = nx.single_source_dijkstra(graph, "Biel, Bahnhof")
    assert report["options"]["source"] == ["Biel, Bahnhof"]
    assert (report["result"]["target"], report["result"]["path"]) == ("7", paths["7"])
    expected = [
        [name, str(distances[name]), paths[name][-2:][0], "Biel, Bahnhof"]
        if name in paths
        else [name, "inf", "", ""]
        for name in in_byte_order(graph)
    ]
    assert load("d.csv")[1:] == expected
    assert stored("d.h5", "result/vertex") == [row[0] for row in expected]
    assert stored("d.h5", "result/parent") == [row[2] for row in expected]


@pytest.mark.parametrize(("ranks", "backend"), RUNS)
def test_tables_and_pairs(ranks, backend):
    graph = network(10 + ranks)
    sources, targets = AWKWARD[:5], [*AWKWARD[5:], "Isle"]
    write("sources.txt", "".join(f"{name}\n" for name in sources))
    save("targets.csv", [("population", "name"), *enumerate(targets)])
    options = f"net.csv --undirected --paths --output t.csv --output t.h5 {TINY_PIECES}"
    run(f"distances {options} --sources sources.txt --targets targets.csv", ranks, backend)
    paths = {u: nx.single_source_dijkstra_path(graph, u) for u in sources}
    expected = [(u, v, paths[u].get(v, [])) for u in sources for v in targets]
    assert [
        (u, v, [unmarked(name) for name in next(csv.reader([path], delimiter=" "))])
        for u, v, _, path in ([*map(unmarked, row[:3]), row[3]] for row in raw_rows("t.csv"))
    ] == expected
    assert stored("t.h5", "result/target") == targets
    assert stored("t.h5", "result/path") == [name for *_, path in expected for name in path]

    pairs = [(u, v) for u, v, path in expected[::7] if path]
    run(f"distances {options} --pairs {save('pairs.csv', pairs)}", ranks, backend)
    assert [(u, v, int(distance)) for u, v, distance, _ in load("t.csv")[1:]] == [
        (u, v, nx.dijkstra_path_length(graph, u, v)) for u, v in pairs
    ]


def raw_rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))[1:]


@pytest.mark.parametrize(("ranks", "backend"), RUNS)
def test_cliques(ranks, backend):
    graph = network(20 + ranks)
    run(f"clique net.csv --maximal --output c.txt --output c.h5 {TINY_PIECES}", ranks, backend)
    expected = sorted(map(in_byte_order, nx.find_cliques(graph)))
    assert sorted(load("c.txt", " ")) == expected
    assert sorted(stored("c.h5", "result/vertex")) == sorted(v for found in expected for v in found)

    kept = AWKWARD[::-1][:25]
    weights = dict(
        zip(graph, random.Random(ranks).sample(range(1, 10**6), len(graph)), strict=True)
    )
    nx.set_node_attributes(graph, weights, "profit")
    save("kept.csv", [kept[:20], kept[20:]])
    save("profits.csv", [("station", "profit"), *weights.items()])
    options = "--vertices kept.csv --vertex-weights profits.csv --verify --output best.csv"
    result = run(f"clique net.csv {options}", ranks, backend)["result"]
    best, weight = nx.max_weight_clique(graph.subgraph(kept), "profit")
    assert (result["clique"], result["weight"]) == (in_byte_order(best), weight)
    assert [row[0] for row in load("best.csv")[1:]] == result["clique"]


@pytest.mark.parametrize(("ranks", "backend"), [(3, "cpu"), (1, "nccl")])
def test_routes(ranks, backend):
    graph = network(30 + ranks)
    starts = AWKWARD[2:]
    save("agents.csv", [("vertex",), *zip(starts)])
    write("goals.txt", "Zürich HB\n")
    save("events.csv", [(0, "東京", "Biel, Bahnhof", 1)])
    graph.add_edge("東京", "Biel, Bahnhof", weight=1)
    run(
        "route net.csv --undirected --goal 'Biel, Bahnhof' --goals goals.txt --agents agents.csv "
        "--events events.csv --verify --output r.csv --output r.h5 --output-agents a.csv",
        ranks,
        backend,
    )
    paths = nx.multi_source_dijkstra_path(graph, set(AWKWARD[:2]))
    expected = [name for start in starts for name in reversed(paths[start])]
    assert [row[2] for row in load("r.csv")[1:]] == expected
    assert stored("r.h5", "result/vertex") == expected
    assert [row[5] for row in load("a.csv")[1:]] == stored("r.h5", "agents/vertex")
    assert set(stored("r.h5", "agents/vertex")) <= set(AWKWARD)


def test_names_survive_every_conversion():
    graph = network(40)
    expected = {(u, v): weight for u, v, weight in graph.edges(data="weight")}
    run("convert net.csv --output a.txt --output a.tsv --output a.h5", ranks=3)
    assert stored("a.h5", "graph/names") == in_byte_order(graph)
    run("partition a.h5 --parts 3 --partition hash --output b.h5", ranks=2)
    for ranks, given in enumerate(["a.txt", "a.tsv", "b.h5"], 1):
        assert named_arcs(given, "--names", ranks) == expected
    three_ranks = Path("a.txt").read_bytes()
    run("convert arcs.csv --names --output a.txt")
    assert Path("a.txt").read_bytes() == three_ranks
    assert "names are replaced" in run("convert a.h5 --output a.mtx")["stderr"]


def write_hdf5(names, offsets=(0, 1, 2, 2), targets=(1, 2)):
    with h5py.File("g.h5", "w") as file:
        file.attrs["halograph_format"] = 1
        graph = file.create_group("graph")
        graph.attrs["directed"] = 1
        graph["offsets"], graph["targets"], graph["names"] = offsets, targets, names
    return "g.h5"


def test_hdf5_files_from_h5py():
    assert named_arcs(write_hdf5(["Ölten", "b", "a"]), ranks=2) == {
        ("Ölten", "b"): 1,
        ("b", "a"): 1,
    }
    assert "same name" in refusal(f"info {write_hdf5(np.array([b'a', b'b', b'a']))}", ranks=2)
    assert "names[2] is not valid UTF-8" in refusal(
        f"info {write_hdf5(np.array([b'a', b'b', 'ü'.encode('latin-1')]))}"
    )


def test_a_line_break_survives_in_results_and_is_refused_where_it_would_be_read():
    names = ["a", "Mill\rLane", "Old\nKent Road"]
    run(f"sssp {write_hdf5(names)} --source a --output d.csv")
    assert [row[0] for row in load("d.csv")[1:]] == in_byte_order(names)
    assert "line break after 'Mill'" in refusal("convert g.h5 --output g.csv", ranks=2)
    assert not Path("g.csv").exists()
    assert "own line" in refusal(f"sssp g.h5 --sources {save('s.csv', zip(names))}")


@pytest.mark.parametrize(
    "code", ["f48fbfbf", "efbfbf", "f4908080", "f888808080", "edb080", "e09fbf", "e282", "80"]
)
def test_utf8_is_what_python_decodes(code):
    name = "é".encode() * 300 + bytes.fromhex(code)
    write("g.csv", b"from,to\na," + name)
    try:
        assert name.decode() == run("info g.csv")["result"]["largest_id"]
    except UnicodeDecodeError:
        assert "not valid UTF-8" in refusal("info g.csv")


PATH = {("ann", "bob"): 1.5, ("bob", "cy"): 2}
SAME_PATH = {
    "plain.txt": "# friends\nann bob 1.5\nbob\tcy 2 # so\n",
    "windows.csv": "\ufeffFrom,To,Weight\r\nann, bob, 1.5\r\n,,\r\nbob,cy,2\r\n",
    "german.csv": "Export\nvon;nach;Länge\nann;bob;1,5\nbob;cy;2\n",
    "titled.csv": "Calls from Ann to Cy, 2024\nweight,target,source\n1.5,bob,ann\n2,cy,bob\n",
    "unknown-header.csv": "person,friend,km\nann,bob,1.5\nbob,cy,2\n",
    "indexed.csv": ",a,b,km\n0,ann,bob,1.5\n1,bob,cy,2\n",
    "r.txt": '"from" "to" "weight"\n"1" "ann" "bob" 1.5\n"2" "bob" "cy" 2\n',
    "commented.txt": "# weight source target\n1.5 ann bob\n2 bob cy\n",
    "networkx.edgelist": "ann bob {'weight': 1.5}\nbob cy {'weight': 2}\n",
    "packed.txt.gz": gzip.compress(b"ann bob 1.5\nbob cy 2"),
}


@pytest.mark.parametrize("name", SAME_PATH)
def test_forms_of_one_graph(name):
    assert named_arcs(write(name, SAME_PATH[name]), "--knob piece-bytes=9") == PATH


READINGS = [
    ("a b\nb c\n", "", ["a>b", "b>c"]),
    ("a b\nc d\n", "--header no", ["a>b", "c>d"]),
    ("a b\nc d\n", "--header yes", ["c>d"]),
    ("007 7\n7 8\n", "--names", ["007>7", "7>8"]),
    ("source,target\n#a,#b\n# so\n#b,source\n", "", ["#a>#b", "#b>source"]),
    ("New York\tSão Paulo, SP\nLima\tNew York\n", "", ["Lima>New York", "New York>São Paulo, SP"]),
    ("a: b c\nhttp://d a\n", "--format adjacency", ["a>b", "a>c", "http://d>a"]),
    (",b,a\na,1,0\nb,0,0\n", "--format matrix --no-edge 0 --names", ["a>b"]),
]


@pytest.mark.parametrize(("content", "options", "arcs"), READINGS)
def test_what_the_first_row_is_taken_for(content, options, arcs):
    assert [">".join(arc) for arc in named_arcs(write("g.txt", content), options)] == arcs


REFUSED = [
    ("from,to,km\nann,bob,n/a\nbob,cy,2\n", ":2: weight 'n/a'", "not a number"),
    ("from,to,km\nann,bob,\nbob,cy,2\n", ":2: the weight", "missing"),
    ("1 2\n2 3\n3 4O\n", ":3: target id '4O'", "--names"),
    ("person,friend\nann,bob\nbob,cy\n", ":1: 'person' and 'friend'", "--header"),
    ("node1 node2\nnode2 node3\n", ":1: 'node1' and 'node2'", "--header"),
    ("ann bob 1\nbob Z\xfcrich 2\n".encode("latin-1"), ":2: the target is not valid", "UTF-8"),
    ("from,to\nann,bob\nbob,\n", ":3: the target", "missing"),
    ('from,to\nann,bob\nbob,"c\ny"\n', ":3: a quoted cell", "own line"),
]


@pytest.mark.parametrize(("content", "start", "advice"), REFUSED)
def test_bad_edge_lists(content, start, advice):
    message = refusal(f"info {write('g.txt', content)} --knob piece-bytes=9", 1 + len(content) % 2)
    assert message.startswith("g.txt" + start)
    assert advice in message


@pytest.mark.parametrize(
    ("options", "content", "message"),
    [
        ("sssp --sources s", "ann\nbob,cyy\nbbo\n", "s:2: 'cyy' is not a vertex"),
        ("sssp --sources s", "an\nbob\n", "s:1: 'an' is not a vertex"),
        ("distances --pairs s", "source,target\nann,bob\nbob,Cy\n", "s:3: 'Cy' is not a vertex"),
        ("clique --vertex-weights s", "ann 1\nbob 2\nann 3\n", "s:3: this vertex weighs 3 here"),
        ("sssp --source ann,bob", "", "--source ann,bob: no vertex"),
    ],
)
def test_faults_in_side_files_and_options(options, content, message):
    write("s", content)
    assert refusal(f"{options} {write('g.txt', SAME_PATH['plain.txt'])}", 2).startswith(message)


def test_a_name_in_the_first_edge_of_a_numeric_file_gets_a_warning():
    write("g.txt", "1 x 3\n2 3 4\n")
    report = run("info g.txt")
    assert report["result"]["largest_id"] == "x"
    assert report["warnings"][0].startswith("g.txt:1: taking all ids as names")


def test_the_summary_shows_where_names_end():
    write("g.csv", 'from,to\nZürich HB,"a\x1b, b"\n')
    assert '"Zürich HB" "a\\u001B, b"' in execute("clique g.csv").stdout


def test_a_checkpoint_belongs_to_its_names():
    options = "clique g.txt --checkpoint state.h5"
    write("g.txt", "a b\nb c\nc a\n")
    assert run(options)["result"]["clique"] == ["a", "b", "c"]
    assert run(options, ranks=2)["result"]["clique"] == ["a", "b", "c"]
    write("g.txt", "a b\nb d\nd a\n")
    assert "another" in refusal(options)


@pytest.mark.parametrize("kind", [object, bytes])
def test_the_memory_plan_counts_names(kind):
    """The limit is too low to load the file, so the plan rests on what the file says of itself."""
    count = 8000
    names = np.array([f"{i:0900}" for i in range(count)], kind)
    write_hdf5(names, np.arange(count + 1), np.roll(np.arange(count), 1))
    report = run("info g.h5 --ranks 3 --memory-limit 4M", backend="cpu")
    assert "too large" in report["warnings"][0]
    peak = run("sssp g.h5 --output d.csv", 3, "cpu")["memory"]["peak_host_bytes"]
    assert peak < report["result"]["bytes_per_rank"]["sssp"] < 2 * peak


def test_a_rank_holds_little_more_than_its_share_of_the_names():
    """Each rank's edges mention half of the vertices."""
    chance = random.Random(5)
    names = [f"{i} {'station ' * 70}end" for i in range(4000)]
    arcs = {(u, v) for u in names for v in chance.sample(names, 5) if u != v}
    write("g.csv", "from,to\n" + "".join(f"{u},{v}\n" for u, v in arcs))
    report = run("convert g.csv --output out.csv --knob piece-bytes=65536", 8, "cpu")
    assert {(u, v) for u, v in raw_rows("out.csv")} == arcs
    assert report["memory"]["peak_host_bytes"] < 0.6 * sum(map(len, names))
