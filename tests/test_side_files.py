"""Agents, events, updates, id lists, right-hand sides and config files, as people save them."""

from pathlib import Path

import pytest

from harness import refusal, run, write

MATRIX = "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 1 1\n2 2 2\n3 3 4\n"

# A command, a table for it, and what that gives, worked out by hand.
TABLES = {
    "agents": (
        "route grid:9x2 --goal 0,0 --agents",
        [["x", "y"], [5, 0], [0, 1], [7, 0]],
        {"agents": 3, "cost_sum": 13},
    ),
    "agents on a graph": (
        "route grid:9x1 --goal 0 --agents",
        [["vertex"], [5], [8], [2]],
        {"agents": 3, "cost_sum": 15},
    ),
    "events": (
        "route grid:4x1 --goal 0,0 --events",
        [["tick", "x", "y", "cost"], [1, 1, 0, 2.5], [2, 3, 0, "inf"]],
        {"reached": 3, "distance_max": 3.5},
    ),
    "updates": (
        "sssp grid:4x1 --updates",
        [["batch", "source", "target", "weight"], [1, 0, 1, 2.5], [2, 2, 3, "inf"]],
        {"reached": 3, "distance_max": 3.5},
    ),
    "ids": ("sssp grid:9x1 --vertices", [["vertex"], [4], [6], [5]], {"distance_sum": 3}),
    "rhs": ("solve a.mtx --rhs", [["b"], [1.5], [-2], [20]], {"minimum": -1, "maximum": 5}),
}


def saved(rows, separator=",", spell=str, end="\n"):
    return "".join(separator.join(map(spell, row)) + end for row in rows)


FORMS = {
    "typed": lambda rows: "# so\n\n" + saved(rows[1:], "  ", end=" # note\n\n").rstrip(),
    "windows": lambda rows: "\ufeff" + saved(rows, spell=lambda c: f'"{c}"'.upper(), end="\r\n"),
    "german": lambda rows: (
        "Stand Mai 2024\r" + saved(rows, ";", lambda c: str(c).replace(".", ","), ";\r")
    ),
    "savetxt": lambda rows: saved(rows[1:], "\t", lambda c: f"{float(c):.3e}"),
    "pandas": lambda rows: saved([i - 1 if i else "", *row[::-1]] for i, row in enumerate(rows)),
    "remarks": lambda rows: saved(["ok" if i else "remark", *row] for i, row in enumerate(rows)),
    "units": lambda rows: saved(
        [rows[0][::-1], ["(m)"] * len(rows[0]), *(r[::-1] for r in rows[1:])]
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("table", TABLES)
def test_forms_of_one_table(table, form):
    line, rows, expected = TABLES[table]
    write("a.mtx", MATRIX)
    write("table.csv", FORMS[form](rows))
    result = run(f"{line} table.csv", ranks=2 if form == "pandas" else 1)["result"]
    assert {key: result[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("table", "content", "cause"),
    [
        ("agents", "x,y\n,1\n2,1\n", ":2: ',1' is neither"),
        ("agents", "x,y\n2,1\n#REF!,1\n", ":3: x '#REF!'"),
        ("agents", "a,b,c\n1,1,1\n", ":1: expected the column(s) X Y"),
        ("agents on a graph", "ann\nbob\n", "pass --names"),
        ("updates", "1 0 1 1,250\n", ":1: weight '1,250' is ambiguous"),
        ("rhs", "p,q\n1,2\n3,4\n5,6\n", ":2: expected one value a line"),
    ],
)
def test_what_is_ambiguous_is_refused(table, content, cause):
    write("a.mtx", MATRIX)
    assert cause in refusal(f"{TABLES[table][0]} {write('t.csv', content)}")


@pytest.mark.parametrize(
    ("content", "warning"), [("x,y\n", "holds no rows"), ("x,y\nn/a,n/a\n1,1\n", "passing over")]
)
def test_rows_that_are_not_there_get_a_warning(content, warning):
    assert warning in run(f"{TABLES['agents'][0]} {write('t.csv', content)}")["stderr"]


def test_a_table_of_results_serves_as_a_list_of_ids():
    write("sizes.csv", "size,vertex\n2,4\n2,5\n")
    assert run("info grid:9x1 --vertices sizes.csv")["result"]["smallest_id"] == 4


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffRun of 3 May\r[Paths]\r  INPUT: grid:4x1\t# a path\r"
        'Output = "a #1 ;2.csv"\rverify = "Yes"',
        "input=grid:4x1 ; so\r\n\r\n--output = 'a #1 ;2.csv' # odd\r\nverify = on\r\n",
    ],
)
def test_forms_of_one_config(content):
    report = run(f"sssp --config {write('run.ini', content)}", ranks=2)
    assert report["verified"]
    assert report["result"]["distance_sum"] == 6
    assert report["options"]["output"] == ["a #1 ;2.csv"]


def test_a_setting_given_twice_gets_a_warning():
    write("run.ini", "[a]\ninput = grid:4x1\n[b]\ninput = grid:5x1\n")
    report = run("sssp --config run.ini")
    assert report["vertices"] == 5
    assert "run.ini:4: input is set again" in report["stderr"]


def test_a_config_that_only_rank_0_can_read():
    assert run("sssp --config /dev/stdin", ranks=3, stdin="input = grid:4x1\n")["vertices"] == 4


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("x+" + "a" * 3000, "is not valid at byte 3"), ("x+" * 10000 + "1", "limit of 19999")],
    ids=["long name", "too long"],
)
def test_long_formulas(formula, cause):
    assert cause in refusal(f"heat grid:3x3 --dirichlet all={formula}")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("convert in.txt --output ./in.txt", "in.txt"),
        ("convert in.txt --output link.txt", "in.txt"),
        ("clique grid:3x3 --vertices in.txt --output in.txt", "in.txt"),
        ("clique circulant:diffs-file=in.txt,n=9 --output in.txt", "in.txt"),
        ("clique in.journal --maximal --output all.txt --checkpoint in", "in.journal"),
        ("clique in.txt --checkpoint new.h5 --output ./new.h5", "in.txt"),
        ("assemble grid:3x3 --output new.mtx --output-rhs ./new.mtx", "in.txt"),
    ],
)
def test_an_output_never_overwrites_an_input_or_another_result(line, name):
    write(name, "1 2\n")
    Path("link.txt").symlink_to("in.txt")
    assert "would overwrite" in refusal(line)
    assert Path(name).read_text() == "1 2\n"


def test_vertices_in_a_table_need_a_named_column():
    line = "info grid:3x3 --vertices v.csv"
    write("v.csv", "person,age\n1,7\n2,8\n")
    assert "v.csv:1: cannot tell which column has the ids" in refusal(line, 2)
    write("v.csv", "# person,friend\n1,7\n2,8\n")
    assert run(line, 2)["vertices"] == 4
