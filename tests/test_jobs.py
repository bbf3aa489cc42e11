"""The build script, the bundle and the GPU check, as far as they run without a GPU."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from features import HAS_SCOTCH
from harness import BUILD, EMULATED, HAS_CUDA, PROGRAM, ROOT, SANITIZED, launch, write

pytestmark = pytest.mark.skipif(SANITIZED, reason="the scripts are the same in both builds")
THIS_PYTHON = {"PYTHON": sys.executable}


def table_rows():
    names, _, *rows = [
        line[2:-2].split(" | ") for line in Path("results/table.md").read_text().splitlines()
    ]
    return [dict(zip(map(str.lower, names), row, strict=True)) for row in rows]


def run_path(program):
    entries = launch([shutil.which("readelf"), "--dynamic", program]).stdout
    paths = re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", entries)
    return [folder for path in paths for folder in path.split(":")]


def test_a_moved_bundle_uses_its_own_mpi_and_passes_the_dry_check():
    if not shutil.which("orterun"):
        pytest.skip("the bundle is made from Open MPI 4")
    done = launch([ROOT / "jobs/bundle.sh", "packed"], env={"BUILD_DIR": BUILD})
    assert done.returncode == 0, done.stderr
    moved = Path("packed").rename("moved").resolve()

    job = "mpirun -np 2 halograph convert grid:9x9 --output g.h5"
    script = f"source {moved}/env.sh; LD_DEBUG=libs {job}"
    done = launch(["/bin/bash", "-c", script])
    assert done.returncode == 0
    loaded = re.findall(r"calling init: (\S*(?:mpi|pmix|hdf5|halograph|mca_)\S*)", done.stderr)
    assert len(loaded) > 20
    assert [path for path in loaded if not path.startswith(str(moved))] == []

    for program in [moved / "bin/halograph", *moved.glob("lib/libhalograph.so*")]:
        assert "" not in run_path(program)

    done = launch([moved / "jobs/gpu-check.sh", "--dry", "--output", "results"], env=THIS_PYTHON)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = table_rows()
    assert {row["stage"] for row in rows} == {path.stem for path in Path("results").glob("*.log")}
    assert len({row["stage"] for row in rows}) == 6
    possible = [row for row in rows if HAS_SCOTCH or "without Scotch" not in row["detail"]]
    assert [row["check"] for row in possible if row["outcome"] != "ok"] == [
        "assemble grid:60x60, CuPy",
        "heat grid:60x60, Jacobi, CuPy",
        "clique brock800_4",
    ]

    # The oracle tests run from the bundle, with none of the packages that a GPU node lacks.
    for package in ("igraph", "vtkmodules", "PIL", "matplotlib"):
        write(f"{package}.py", "raise ModuleNotFoundError")
    tests = f"{moved}/tests/test_heat.py {moved}/tests/test_route.py -k 'second_order and nccl'"
    script = f"source {moved}/env.sh; {sys.executable} -B -m pytest --backend cuda {tests}"
    done = launch(["/bin/bash", "-c", script], env={"CUDA_VISIBLE_DEVICES": ""})
    assert "has no GPU" in done.stdout
    assert "ModuleNotFoundError" not in done.stdout


def test_no_program_loads_libraries_from_the_current_folder():
    for program in [PROGRAM, BUILD / "libhalograph.so"]:
        assert all(folder.startswith(("/", "$ORIGIN")) for folder in run_path(program))


def stand_in(script):
    write("stand-in", f'#!/bin/bash\n{script}\nexec {PROGRAM} "$@"\n')
    Path("stand-in").chmod(0o755)
    return "./stand-in"


def check(program, *options):
    command = [ROOT / "jobs/gpu-check.sh", "--halograph", program, "--output", "results", *options]
    done = launch(command, env=THIS_PYTHON)
    assert all(f"| {row['check']} | {row['outcome']} |" in done.stdout for row in table_rows())
    return done.returncode, table_rows()


@pytest.mark.parametrize(
    ("fault", "detail"),
    [
        ('set -- "${@/0-255/0-254}"', r"result.distance_sum is \d+, and on the CPU \d+;.* item \d"),
        ("echo planted >&2; exit 7", "exit 7: planted"),
        ("echo '{}'; exit", "KeyError"),
    ],
)
def test_a_failure_in_the_first_case_leaves_every_other_row(fault, detail):
    """The first run gives the CPU's answer, and the second has the fault."""
    code, rows = check(
        stand_in(f"echo >> runs; if (($(wc -l < runs) == 2)); then {fault}; fi"), "first", "--dry"
    )
    assert code == 1
    assert [row["outcome"] for row in rows] == ["FAILED"] + 12 * ["ok"]
    assert re.search(detail, rows[0]["detail"])


def test_a_check_that_hangs_leaves_time_for_the_others(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "jobs")
    from gpu_check.session import Check, Session

    session = Session(PROGRAM, Path.cwd(), Path("results"), dry=True, small=True)
    session.print_header()
    checks = [
        Check(command, lambda command=command: session.execute(command.split(), 60, {}).stdout)
        for command in ("sleep 60", "echo reached")
    ]
    session.run_stage("stage", 3, lambda: checks)
    assert [(row["outcome"], row["detail"]) for row in table_rows()] == [
        ("FAILED", "killed, with a limit of 2 s"),
        ("ok", "reached"),
    ]


def test_a_missed_target_is_not_ok():
    """The stand-in solves on the CPU, which is far from a GPU's target."""
    _, rows = check(stand_in('set -- "${@/#cuda/cpu}"'), "timings", "--small")
    (row,) = [row for row in rows if "edges/s" in row["detail"]]
    assert row["outcome"] == "MISSED"


def test_only_racecheck_leaves_out_cusparse_and_a_refused_device_is_not_a_failure():
    program = stand_in('set -- "${@/#cuda/cpu}"')
    tool = Path(write("compute-sanitizer", "#!/bin/bash\necho '==== Device not supported'; exit 1"))
    tool.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path.cwd()), prepend=":")
        code, rows = check(program, "sanitizers", "--small")
        assert (code, {row["outcome"] for row in rows}) == (0, {"not run"})

        shutil.rmtree("results")
        write(tool, "#!/bin/bash\necho '==== a fault'; exit 9")
        code, rows = check(program, "sanitizers", "--small")
    assert (code, {row["outcome"] for row in rows}) == (1, {"FAILED"})
    calls = re.findall(r"--tool (\w+) (.*)", Path("results/sanitizers.log").read_text())
    assert {name for name, options in calls if "kns=cusparse" in options} == {"racecheck"}


def test_the_oracle_tests_can_be_aimed_at_any_program():
    def aimed_at(program):
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        tests = [ROOT / "tests/test_heat.py", "-k", "second_order and nccl", "--backend", "cuda"]
        return launch([*command, *tests], env={"HALOGRAPH_PROGRAM": program}).stdout

    assert "1 failed" in aimed_at(BUILD / "missing")
    if HAS_CUDA:
        assert "1 passed" in aimed_at(EMULATED)


@pytest.mark.parametrize(
    ("options", "mpi", "apt_exit", "outcome"),
    [
        ([], "/usr/lib/x86_64-linux-gnu", 0, "with Scotch"),
        ([], "/usr/lib/x86_64-linux-gnu", 100, "without Scotch"),
        ([], "/apps/openmpi/lib", 0, "without Scotch"),
        (["-DHALOGRAPH_SCOTCH=OFF"], "/usr/lib/x86_64-linux-gnu", 0, "without Scotch"),
    ],
)
def test_the_build_script_gets_debian_s_scotch_where_it_serves(options, mpi, apt_exit, outcome):
    """Stand-ins play a Debian machine that has every package but Scotch."""
    stand_ins = {
        "sudo": '"$@"',
        "dpkg": "[[ $* != *libptscotch-dev* ]]",
        "apt-get": f"(({apt_exit} == 0)) || exit {apt_exit}; echo $* >> installed",
        "cmake": f"""
            [[ $1 != --build ]] || exit 0
            echo MPI_mpi_LIBRARY:FILEPATH={mpi}/libmpi.so > CMakeCache.txt
            if [[ $* == *=OFF ]]; then state='without Scotch: HALOGRAPH_SCOTCH is OFF'
            elif grep -qs libptscotch-dev installed; then state='with Scotch'
            else state='without Scotch: PT-Scotch was not found; set SCOTCH_ROOT'; fi
            echo "-- halograph: $state"
        """,
    }
    for name, script in stand_ins.items():
        Path(write(name, f"#!/bin/bash\n{script}\n")).chmod(0o755)
    settings = {"PATH": f"{Path.cwd()}:{os.environ['PATH']}", "BUILD_DIR": Path.cwd()}
    done = launch([ROOT / "jobs/build.sh", *options], env=settings)
    assert done.returncode == 0, done.stderr
    assert f"-- halograph: {outcome}" in done.stdout
