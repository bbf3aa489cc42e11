"""Text files as people save them give the same graph as clean ones, or a message."""

import gzip

import pytest

from harness import ALL_TESTS, TINY_PIECES, arcs_of, refusal, run, write

PATH = {(1, 2): 1.5, (2, 3): 2, (3, 4): 3}
MARKET = "%%MatrixMarket matrix coordinate real general\n"

SAME_PATH = {
    "plain.txt": "1 2 1.5\n2 3 2\n3 4 3\n",
    "unfinished.txt": "1 2 1.5\n2 3 2\n3 4 3",
    "windows.txt": "\ufeff1 2 1.5\r\n\r\n2 3 2\r\n3 4 3\r\n",
    "mac.csv": "from,to,weight\r1,2,1.5\r2,3,2\r3,4,3\r",
    "comments.txt": "# roads\n% more\n  1\t2  1.5 # first\n// so\n2 3 2\n\n3 4 3\n",
    "spaced.csv": "1, 2, 1.5\n2, 3, 2\n3, 4, 3\n,,\n",
    "quoted.csv": '"From","To","Length (km)"\n"1","2","1.5"\n"2","3","2"\n"3","4","3"\n',
    "quoted-comma.csv": 'a,b,c\n1,2,"1,5"\n2,3,2\n3,4,3\n',
    "german.csv": "von;nach;Länge\n1;2;1,5\n2;3;2\n3;4;3\n",
    "german.tsv": "1\t2\t1,5\n2\t3\t2\n3\t4\t3\n",
    "titled.csv": "Road export, spring 2024\n\nsource,target,weight\n1,2,1.5\n2,3,2\n3,4,3\n",
    "title-only.txt": "Roads of the north side\n1 2 1.5\n2 3 2\n3 4 3\n",
    "reordered.csv": "WEIGHT,Target_ID,Source_ID\n1.5,2,1\n2,3,2\n3,4,3\n",
    "indexed.csv": ",a,b,km\n0,1,2,1.5\n1,2,3,2\n2,3,4,3\n",
    "unnamed.csv": ",0,1,2\n0,1,2,1.5\n1,2,3,2\n2,3,4,3\n",
    "r.txt": '"from" "to" "weight"\n"1" 1 2 1.5\n"2" 2 3 2\n"3" 3 4 3\n',
    "named.tsv": "road name\tfrom\tto\tcost\nHigh St\t1\t2\t1.5\n\t2\t3\t2\nA 1\t3\t4\t3\n",
    "margin.csv": ",,\n,source,target,weight\n,1,2,1.5\n,2,3,2\n,3,4,3\n",
    "savetxt.txt": "# weight source target\n1.5e+00 1.0e+00 2.0e+00\n2 2 3\n3 3 4\n",
    "units.csv": "weight,target,source\nkm,-,-\n1.5,2,1\n2,3,2\n3,4,3\n",
    "extra.txt": "1 2 1.5 1262304000\n2 3 2 1262304060\n3 4 3 1262304120\n",
    "ROADS.GR": "c roads\r\np sp 4 3\r\n\r\na 1 2 1.5\r\nc so\r\nA 2 3 2\r\na\t3\t4\t3\r\n",
    "loose.mtx": MARKET.upper() + "% note\n\n 4 4 3\n1 2 1.5E+00\n\n2,3,2\n3 4 3\n\n",
}

REFUSED = {
    "negative.txt": ("1 2 1\n2 3 -4\n", ":2: weight '-4' is negative"),
    "nan.txt": ("1 2 1\n\n2 3 nan\n", ":3: weight 'nan' is not a number"),
    "infinite.txt": ("1 2 inf\n", ":1: weight 'inf' is infinite"),
    "no-weight.csv": ("source,target,weight\n1,2,1\n2,3,\n", ":3: the weight is missing"),
    "late-weight.txt": ("1 2\n2 3 7\n", ":2: unexpected '7'"),
    "half-id.txt": ("1 2\n2.5 3\n", ":2: source id '2.5' is not a whole number"),
    "vast-id.txt": ("1 9223372036854775808\n", ":1: target id"),
    "later-name.txt": ("1 2 3\n2 x 4\n", ":2: target id 'x'"),
    "thousands.txt": ("1 2 1,234\n", ":1: weight '1,234' is ambiguous"),
    "two-weights.csv": ("source,target,time,toll\n1,2,3,4\n", "--columns"),
    "failed-cell.csv": ("1,2\n#N/A,3\n", ":2: source id '#N/A'"),
    "first-cell.csv": ("from,to,cost\n,2,5\n2,3,4\n", ":2: the source id is missing"),
    "two-lines.csv": (
        'from,to,name\n1,2,"High\nSt"\n',
        "a quoted cell must end on its own line",
    ),
    "empty.txt": ("", "no edges"),
    "wide.txt": ("1 2\n".encode("utf-16"), ":1: not text"),
    "short.gr": ("p sp 3 2\na 1 2 1\n", ":2: expected 2 arcs, but the file holds 1"),
    "outside.gr": ("p sp 3 1\na 1 4 1\n", ":2: vertex 4 is outside 1 to 3"),
    "headless.gr": ("a 1 2 1\n", ":1: expected the problem line"),
    "long.mtx": (MARKET + "2 2 1\n1 2 1\n2 1 1\n", "expected 1 entries, but the file holds 2"),
    "oblong.mtx": (MARKET + "2 3 0\n", ":2: a graph's matrix is square"),
    "bannerless.mtx": ("2 2 1\n1 2 1\n", ":1: expected a banner"),
    "cut.txt.gz": (gzip.compress(b"1 2 1\n" * 99)[:-6], "damaged or cut short"),
}


@pytest.mark.parametrize("name", SAME_PATH)
def test_forms_of_one_graph(name):
    write(name, SAME_PATH[name])
    assert arcs_of(name) == PATH
    write(name + ".gz", gzip.compress(SAME_PATH[name].encode()))
    assert arcs_of(name + ".gz", "--knob piece-bytes=5", ranks=2) == PATH


@pytest.mark.parametrize("name", REFUSED)
def test_bad_files_are_named_with_the_cause(name):
    content, cause = REFUSED[name]
    message = refusal(f"sssp {write(name, content)}", ranks=1 + len(name) % 3)
    assert message.startswith(name)
    assert cause in message


@pytest.mark.parametrize("ranks", [1, 3, 4])
def test_the_earliest_fault_is_reported_whichever_rank_finds_it(ranks):
    lines = [f"{i} {i + 1} {-1 if i in (137, 150, 190) else 1}\n" for i in range(1, 200)]
    write("graph.txt", "".join(lines))
    assert refusal(f"info graph.txt {TINY_PIECES}", ranks).startswith("graph.txt:137:")


def test_columns_by_name_or_number():
    write("trips.csv", "toll,a,minutes,b\n9,1,1.5,2\n9,2,2,3\n9,3,3,4\n")
    assert arcs_of("trips.csv", "--columns A,b,minutes") == PATH
    assert arcs_of("trips.csv", "--columns 4,2") == {(v, u): 1 for u, v in PATH}
    assert "no column 'c'" in refusal("info trips.csv --columns a,c")


def test_ignored_columns_get_a_warning():
    assert "ignoring column 4" in run(f"info {write('e.txt', SAME_PATH['extra.txt'])}")["stderr"]


def test_loops_and_parallel_edges_are_counted():
    write("e.txt", "1 2 9\n2 1 4\n7 7 1\n")
    report = run("info e.txt --undirected")
    counts = [report[key] for key in ("vertices", "edges", "self_loops", "parallel_edges")]
    assert counts == [3, 1, 1, 1]
    assert arcs_of("e.txt", "--undirected") == {(1, 2): 4, (2, 1): 4}


def test_adjacency_lists():
    write("lists.txt", "vertex neighbours\n1: 2 3\n2,3\n\n9\n3 : 1\n")
    expected = {(1, 2): 1, (1, 3): 1, (2, 3): 1, (3, 1): 1}
    assert arcs_of("lists.txt", f"--format adjacency {TINY_PIECES}", ranks=3) == expected
    assert run("info lists.txt --format adjacency")["vertices"] == 4


@pytest.mark.parametrize(
    ("table", "option"),
    [
        ("0 4 inf\ninf 0 0\n# so\n2.5 Inf 0\n", ""),
        ("0;4;-1\n-1;0;0\n2,5;-1;0\n", "--no-edge -1"),
        (",0,1,2\n0,0,4,inf\n1,inf,0,0\n2,2.5,inf,0\n", ""),
        (",a,b,c\na,0,4,nan\nb,nan,0,0\nc,2.5,nan,0\n", "--no-edge nan"),
    ],
)
def test_weight_tables(table, option):
    options = f"--format matrix {option} --knob piece-bytes=7"
    assert arcs_of(write("t.txt", table), options, ranks=3) == {(0, 1): 4, (1, 2): 0, (2, 0): 2.5}


@pytest.mark.parametrize("table", ["0 1\n1\n", "0 1\n", "0 1\n1 0\n1 1\n", "0 1\n1 0 1\n"])
def test_tables_that_are_not_square(table):
    assert refusal(f"info {write('t.txt', table)} --format matrix", ranks=2).startswith("t.txt:")


def test_a_header_that_promises_too_much_is_refused_at_once():
    write("vast.gr", "p sp 900000000000000 1\na 1 2 3\n")
    assert "memory" in refusal("sssp vast.gr", ranks=2, code=3)


def test_a_title_above_adjacency_lists():
    write("lists.txt", "Friends in 2024\n1: 2\n")
    assert (
        "took 'Friends in 2024' for a title" in run("info lists.txt --format adjacency")["stderr"]
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.gr", "p sp 30 2\na 1 2 7\na 2 3"),
        ("a.mtx", MARKET + "30 30 1\n2 3"),
        ("a.graph", "2 1 1\n2 7\n1"),
    ],
)
def test_a_file_cut_before_a_weight_is_refused_though_weights_are_not_wanted(name, content):
    assert "cut short" in refusal(f"clique {write(name, content)}", ranks=3)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_line_past_the_limit_is_refused_without_being_held(ranks):
    write("long.txt", b"1 2\n3 4" + b" " * (40 << 20))
    report = run("info long.txt --memory-limit 36M", ranks, code=2)
    assert report["message"].startswith("long.txt: a line is longer than 16 MiB")
    assert run("info long.txt --format adjacency", ranks)["edges"] == 2


@pytest.mark.skipif(not ALL_TESTS, reason="it takes seconds")
def test_a_row_past_the_limit_is_refused_without_being_held():
    write("long.gz", gzip.compress(b"1 " * (1 << 19)) * 1100)
    assert "longer than 1024 MiB" in refusal("info long.gz --format adjacency --memory-limit 40M")
