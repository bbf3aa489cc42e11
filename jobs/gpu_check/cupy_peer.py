"""CuPy's seconds for a 5-point matrix from triplets, and for an iteration with it, as JSON.

Usage: cupy_peer.py SIDE
"""

import importlib
import json
import sys
import time
from collections.abc import Callable

ITERATIONS = 200

cupy = importlib.import_module("cupy")
sparse = importlib.import_module("cupyx.scipy.sparse")
linalg = importlib.import_module("cupyx.scipy.sparse.linalg")


def seconds_of(work: Callable[[], object]) -> float:
    """Of a second run, when its kernels have been compiled."""
    for _ in range(2):
        cupy.cuda.Device().synchronize()
        started = time.perf_counter()
        work()
    cupy.cuda.Device().synchronize()
    return time.perf_counter() - started


side = int(sys.argv[1])
shape = (side**2, side**2)
ids = cupy.arange(side**2, dtype="int32").reshape(side, side)
low = cupy.concatenate([ids[:-1].ravel(), ids[:, :-1].ravel()])
high = cupy.concatenate([ids[1:].ravel(), ids[:, 1:].ravel()])
rows = cupy.concatenate([ids.ravel(), low, high])
columns = cupy.concatenate([ids.ravel(), high, low])
values = cupy.where(rows == columns, 4.0, -1.0)

assembly = seconds_of(lambda: sparse.coo_matrix((values, (rows, columns)), shape).tocsr())
matrix, rhs = sparse.coo_matrix((values, (rows, columns)), shape).tocsr(), cupy.ones(side**2)
solve = seconds_of(lambda: linalg.cg(matrix, rhs, maxiter=ITERATIONS))
print(json.dumps({"assembly": assembly, "iteration": solve / ITERATIONS}))
