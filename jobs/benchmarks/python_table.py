"""From a DataFrame of roads to a distance table: a script with halograph against one with SciPy."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Bench, Comparison, Timing, require_equal, run_timed

SIDE = 50

# Both scripts start from the same frame and places, and are timed from there, with their imports.
SCRIPT = """
import json, sys, time
import numpy as np, pandas as pd

frame = pd.read_pickle(sys.argv[1])
sources, targets = np.random.default_rng(1).choice(frame.a, (2, {side}))
started = time.perf_counter()
{work}
print(json.dumps([time.perf_counter() - started, table.tolist()]))
"""
OURS = """
import halograph as hg

context = hg.Context(backend="cpu")
graph = hg.Graph.from_pandas(frame, source="a", target="b", weight="length", context=context)
table = graph.distances(sources, targets)
"""
# The frame has no parallel edges, which SciPy would add up, and its ids can serve as indices.
SCIPY = """
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

size = max(frame.a.max(), frame.b.max()) + 1
matrix = csr_array((frame.length, (frame.a, frame.b)), shape=(size, size))
table = dijkstra(matrix, indices=sources)[:, targets]
"""
MAKE_FRAME = """
import sys, pandas as pd

pd.read_csv(sys.argv[1], header=0, names=["a", "b", "length"]).to_pickle(sys.argv[2])
"""


def time_script(python: Path, work: str, frame: Path, tables: list[object]) -> Timing:
    output, process = run_timed(python, "-c", SCRIPT.format(side=SIDE, work=work), frame)
    seconds, table = json.loads(output)
    tables.append(table)
    require_equal("the table", tables[0], table)
    return Timing(seconds, 0, process)


def against_scipy(bench: Bench, python: Path, roads: list[Path]) -> Iterator[Comparison]:
    """Gives a row for the time from the frame on, and one for the whole process."""
    arcs, frame = bench.scratch / "arcs.csv", bench.scratch / "frame.pickle"
    for graph in roads:
        bench.run("convert", graph, "--output", arcs)
        run_timed(python, "-c", MAKE_FRAME, arcs, frame)
        tables: list[object] = []
        pair = bench.alternate(
            partial(time_script, python, OURS, frame, tables),
            partial(time_script, python, SCIPY, frame, tables),
        )
        work = f"{graph.name}: {SIDE} x {SIDE}"
        yield Comparison(f"{work}, from the DataFrame", "SciPy", *pair)
        whole = (Timing(each.process, 0, each.process) for each in pair)
        yield Comparison(f"{work}, whole process", "SciPy", *whole)
