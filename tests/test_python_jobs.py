"""The Python package as a process: ranks, signals, garbage, mpi4py, and the manual's pages."""

import re
import sys
from pathlib import Path

import pytest

from harness import ALL_TESTS, ROOT, launch
from test_python_staging import UNSANITIZED, run_script

pytestmark = UNSANITIZED


def test_the_solvers_on_three_ranks():
    sample = [] if ALL_TESTS else ["-k", "not objects"]
    options = ["-qx", "-p", "no:cacheprovider", *sample, ROOT / "tests/test_python.py"]
    done = launch([sys.executable, "-B", "-m", "pytest", *options], ranks=3)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("ranks", [1, 2])
def test_ctrl_c_and_stop_end_a_solve_and_leave_the_context_usable(ranks):
    done = run_script(
        """
        import os, signal, threading
        import halograph as hg

        signal.signal(signal.SIGINT, signal.default_int_handler)
        context, hard = hg.default_context(), hg.paley(9973, implicit=True)
        if context.rank == context.ranks - 1:
            threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            hard.max_clique()
        except KeyboardInterrupt:
            print("interrupted", flush=True)
        if context.rank == 0:
            threading.Timer(0.5, context.stop).start()
        assert not hard.max_clique().optimal
        assert hg.paley(101).max_clique().optimal
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        assert signal.set_wakeup_fd(-1) == -1
        """,
        ranks,
    )
    assert done.stdout.count("interrupted") == ranks


@pytest.mark.parametrize("ranks", [1, 3])
def test_garbage_goes_in_any_order_and_at_any_time(ranks):
    done = run_script(
        """
        import gc, random, threading
        import halograph as hg

        rng = random.Random(hg.default_context().rank)
        gc.disable()
        kept = []
        for _ in range(12):
            context = hg.Context()
            graph = hg.Graph.load("grid:9x9", context=context)
            solver, route = graph.path_solver(), graph.route(0, [80])
            route.step()
            paths = graph.sssp(0)
            cycle = [context, graph, solver, route, hg.Mesh.load("grid:3x3", context=context)]
            rng.shuffle(cycle)
            cycle.append(cycle)
            kept += rng.sample(cycle, rng.randrange(2))
            del context, graph, route, cycle
            if rng.random() < 0.5:
                threading.Thread(target=gc.collect).start()
            solver.solve(0)
            assert solver.distances(80) == paths.distance(80) == 16

        # These fit within the limit only if each is freed.
        small = hg.Context(memory_limit="8M")
        for _ in range(40):
            hg.Graph.load("grid:100x100", context=small).path_solver().solve(0)
        print("done", flush=True)
        """,
        ranks,
    )
    assert (done.stdout.count("done"), done.stderr) == (ranks, "")


@pytest.mark.parametrize(
    "first", ["from mpi4py import MPI", "import halograph; halograph.paley(5)"]
)
def test_beside_mpi4py_and_h5py(first):
    done = run_script(
        f"""
        {first}
        import halograph as hg
        import h5py
        from mpi4py import MPI

        part = MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank // 2)
        context, size = hg.Context(comm=part), part.size
        part.Free()
        graph = hg.Graph.load(f"grid:{{size + 2}}x2", context=context)
        assert (context.ranks, graph.sssp(0).distances[-1]) == (size, size + 2)
        graph.write(f"{{size}}.h5")
        assert len(h5py.File(f"{{size}}.h5"))
        hg.Context(comm=MPI.COMM_WORLD).close()
        print(hg.default_context().ranks * hg.paley(101).max_clique().size, flush=True)
        """,
        ranks=3,
    )
    assert done.stdout.count("15") == 3


def test_an_exception_on_one_rank_ends_the_job():
    """It is mpi4py that would wait here. Where the library starts MPI, it sets its own alarm."""
    done = run_script(
        """
        from mpi4py import MPI
        import halograph as hg

        if hg.default_context().rank == 1:
            raise RuntimeError("only here")
        hg.paley(101).max_clique()
        """,
        ranks=2,
        succeeds=False,
    )
    assert "RuntimeError: only here" in done.stderr


def test_a_lone_process_stays_light_and_can_start_mpirun():
    done = run_script("""
        import subprocess, sys
        import halograph as hg

        assert "numpy" not in sys.modules
        hg.paley(13).distances([0])
        assert not {"pandas", "scipy", "networkx", "pycparser", "mpi4py"} & set(sys.modules)
        subprocess.run(["mpirun", "-np", "2", "echo", "child"], check=True)
        """)
    assert done.stdout.split() == ["child"] * 2


@pytest.mark.parametrize("name", ["python.md", "residue-sweep.md", "named-network.md"])
def test_a_page_prints_what_it_says(name):
    Path("configs").symlink_to(ROOT / "configs")
    page = (ROOT / "docs" / name).read_text()
    code, printed = (
        "".join(re.findall(rf"^```{kind}\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
        for kind in ("python", "text")
    )
    assert printed
    assert run_script(code).stdout.split() == printed.split()
