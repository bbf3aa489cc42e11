"""The command line: options, config files, reports, outputs and the choice of back end."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import PROGRAM, ROOT, execute, launch, refusal, run, write


def test_the_report_has_the_documented_keys():
    report = run("sssp grid:4x4 --repeat 3", ranks=2)
    assert report.keys() >= {
        "command",
        "version",
        "status",
        "options",
        "backend",
        "transport",
        "ranks",
        "threads",
        "vertices",
        "edges",
        "verified",
        "result",
        "seconds",
        "memory",
        "counters",
    }
    assert report["seconds"].keys() >= {"read", "partition", "prepare", "solve", "write", "total"}
    assert report["verified"] is report["seconds"]["write"] is report["result"]["path"] is None
    assert (report["options"]["source"], report["options"]["partition"]) == ([0], "block")
    once = run("sssp grid:4x4", ranks=2)["counters"]
    assert report["counters"].pop("collectives") > once.pop("collectives")  # Of the whole run.
    assert report["counters"] == once
    assert report["seconds"]["host"] is None
    assert report["counters"]["bytes_sent"] > 0


def test_the_summary_is_printed_once():
    done = execute("sssp grid:4x4 --target 15 --verify", ranks=3)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines.count("distance 6") == lines.count("verified yes") == 1
    assert any(line.startswith("seconds read") for line in lines)


@pytest.mark.parametrize(
    "command", ["", "sssp", "clique", "heat", "assemble", "solve", "convert", "info", "doctor"]
)
def test_help_has_examples(command):
    done = execute(f"{command} --help", backend="program")
    assert done.returncode == 0
    assert f"halograph {command}" in done.stdout.split("Examples:")[1]


def answer(*words):
    done = launch([PROGRAM, *words])
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def options_by_command():
    listed = answer("--help").split("Commands:\n")[1].split("\n\n")[0]
    return {
        command: re.findall(r"^  (--\S+)", answer(command, "--help"), re.MULTILINE)
        for command in re.findall(r"^  (\S+)", listed, re.MULTILINE)
    }


def test_the_version_names_the_commit_and_the_back_ends():
    report = run("doctor")
    first, commit, features = answer("--version").splitlines()
    assert first == f"halograph {report['version']}"
    assert re.fullmatch("commit: ([0-9a-f]{12,}|unknown)", commit)
    assert re.fullmatch("built with: cpu( cuda nccl)?( scotch)?", features)
    assert ("cuda" in features) == bool(report["result"]["libraries"]["nccl"])
    assert ("scotch" in features) == (execute("info grid:2x2 --partition scotch").returncode == 0)


def test_the_man_page_has_the_options_of_each_command():
    if not shutil.which("groff"):
        pytest.skip("needs groff")
    formatter = [shutil.which("groff"), "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=120n"]
    done = launch(formatter, stdin=answer("--man-page"))
    assert (done.returncode, done.stderr) == (0, "")
    common, *sections = re.split(r"^   halograph ", done.stdout.split("\nOPTIONS")[1], flags=re.M)
    for (command, options), section in zip(options_by_command().items(), sections, strict=True):
        assert section.startswith(command)
        assert sorted(re.findall(r"^ {7}(--\S+)", common + section, re.M)) == sorted(options)
        for example in answer(command, "--help").split("Examples:")[1].splitlines():
            assert example in section
    assert "what computes: auto, cpu or cuda" in common


def completions(*words):
    """What is offered for the last word, and whether bash may then offer file names."""
    script = f"""
        source completion; files=yes; compopt() {{ files=no; }}
        COMP_WORDS=(halograph {shlex.join(words)}) COMP_CWORD={len(words)}
        _halograph halograph "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo $files "${{COMPREPLY[@]}}"
    """
    done = launch(["/bin/bash", "-euc", script])
    assert (done.returncode, done.stderr) == (0, "")
    files, *offered = done.stdout.split()
    return offered, files == "yes"


def test_bash_completes_commands_options_choices_and_files():
    write("completion", answer("--bash-completion"))
    for command, options in options_by_command().items():
        assert completions(command[:-1]) == ([command], False)
        assert completions(command, "--") == (options, False)
    assert completions("--v") == (["--version"], False)
    assert completions("sssp", "--verify", "--und") == (["--undirected"], False)
    assert completions("heat", "--backend", "c") == (["cpu", "cuda"], False)
    assert completions("heat", "--backend", "=", "cu") == (["cuda"], False)
    assert completions("sssp", "--threads", "") == completions("unknown", "") == ([], False)
    assert completions("sssp", "ro") == completions("sssp", "--output", "") == ([], True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sssp grid:3x3 --sauce 1", "unknown option '--sauce'"),
        ("sssp grid:3x3 --sour 1", "unknown option '--sour'"),
        ("info grid:3x3 --source 1", "unknown option '--source'"),
        ("frobnicate", "unknown command"),
        ("sssp", "no INPUT"),
        ("sssp grid:3x3 grid:4x4", "unexpected argument"),
        ("sssp missing.gr", "missing.gr: No such file"),
        ("sssp missing.h5", "missing.h5: No such file"),
        ("sssp .", "Is a directory"),
        ("sssp grid:3x3 --source 1,9", "source 9 is not a vertex"),
        ("sssp grid:3x3 --target -1", "target -1 is not a vertex"),
        ("sssp grid:3x3 --source one", "--source one"),
        ("sssp grid:3x3 --threads 0", "--threads 0"),
        ("sssp grid:3x3 --repeat 0", "--repeat 0"),
        ("sssp grid:3x3 --partition best", "choose one of"),
        ("sssp grid:3x3 --transport nccl", "needs a GPU"),
        ("sssp grid:3x3 --output d.png", "must end in"),
        ("sssp grid:3x3 --output nowhere/d.csv", "cannot write in its folder"),
        ("convert grid:3x3", "needs --output"),
    ],
)
def test_bad_usage(line, cause):
    assert cause in refusal(line, ranks=1 + len(line) % 2)


def test_every_rank_exits_with_the_code():
    write("bad.txt", "1 2 -1\n")
    done = launch(["/bin/sh", "-c", '"$0" sssp bad.txt; echo "code $?"', PROGRAM], ranks=3)
    assert done.stdout.split("\n").count("code 2") == 3


def test_odd_file_names_stay_text():
    name = os.fsdecode(b'a "b" %s\xff.txt')
    assert 'a "b" %s?.txt' in run(f"info '{name}'", code=2)["message"]


def test_a_config_file_is_relative_to_itself_and_flags_win():
    Path("job").mkdir()
    write("job/edges.txt", "1 2 5\n3 2 1\n")
    write(
        "job/run.ini",
        '\ufeff; a job\r\n[sssp]\r\nInput = "edges.txt"\r\n  undirected = Yes # both ways\r\n'
        "source = 1\r\nsource = 2\r\nmemory_limit = 1G\r\noutput = a.csv\r\noutput: b.h5\r\n",
    )
    assert run("sssp --config job/run.ini", ranks=2)["result"]["distance_sum"] == 1
    assert {"a.csv", "b.h5"} < set(os.listdir("job"))
    assert run("sssp --config job/run.ini --source 3")["result"]["distance_sum"] == 7


@pytest.mark.parametrize("line", ["colour = red", "verify = maybe", "just words"])
def test_bad_config_lines(line):
    write("run.ini", f"input = grid:3x3\n{line}\n")
    assert refusal("sssp --config run.ini", ranks=2).startswith("run.ini:2: ")


def test_the_example_finds_the_nearer_hospital():
    assert run(f"sssp --config {ROOT}/configs/sssp.ini")["result"]["path"] == [
        1,
        2,
        3,
        5,
        4,
        6,
        7,
        9,
    ]


def test_a_failed_run_leaves_existing_files_alone():
    write("edges.csv", "1,2,1\n")
    write("old.csv", "precious")
    assert "overwrite an input" in refusal("sssp edges.csv --output ./edges.csv")
    refusal("sssp edges.csv --source 7 --output old.csv")
    assert Path("old.csv").read_text() == "precious"
    assert sorted(os.listdir()) == ["edges.csv", "old.csv"]


def test_a_failed_write_leaves_no_part_behind():
    write("old.csv", "precious")
    script = 'trap "" XFSZ; ulimit -f 16000; exec "$0" sssp grid:1000x1000 --output old.csv'
    done = launch(["/bin/sh", "-c", script, PROGRAM], ranks=2)
    assert done.returncode == 1
    assert "old.csv: cannot write" in done.stderr
    assert os.listdir() == ["old.csv"]
    assert Path("old.csv").read_text() == "precious"


@pytest.mark.parametrize("backend", ["cpu", "nccl"])
def test_a_memory_limit_is_kept(backend):
    message = refusal("sssp grid:300x300 --memory-limit 1M", 2, backend, code=3)
    assert "--memory-limit" in message


def test_without_a_gpu_auto_says_that_it_takes_the_cpu():
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    report = run("doctor", 2, "program", hidden)
    assert (report["backend"], report["transport"]) == ("cpu", "mpi")
    assert report["stderr"].count("running on the CPU") == 1
    assert report["result"]["self_test"]["passed"] is True
    assert "no GPU" in refusal("doctor --backend cuda", 2, "program", hidden, code=1)
