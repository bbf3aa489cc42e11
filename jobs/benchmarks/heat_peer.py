"""One set-up and solve by PETSc, as JSON. It runs in the Python that has petsc4py. The maximum
is NaN if the iteration fails.

Usage: heat_peer.py SIDE DIMENSION PETSC_OPTIONS     for Poisson's equation on a grid
       heat_peer.py MATRIX RHS PETSC_OPTIONS         for the .bin files of heat_systems.py
"""

import importlib
import json
import math
import sys
import time
from typing import Any

np = importlib.import_module("numpy")
petsc = importlib.import_module("petsc4py.PETSc")


def poisson(side: int, dimension: int) -> tuple[Any, Any]:
    sparse = importlib.import_module("scipy.sparse")
    given = line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    for _ in range(dimension - 1):
        given = sparse.kronsum(given, line, "csr")
    return (given.indptr, given.indices, given.data), np.ones(side**dimension)


def stored(matrix_file: str, rhs_file: str) -> tuple[Any, Any]:
    words = np.fromfile(matrix_file, np.int64)
    offsets, entries = np.split(words[1:], [words[0] + 1])
    columns, values = np.split(entries, 2)
    arrays = offsets.astype(petsc.IntType), columns.astype(petsc.IntType), values.view(np.float64)
    return arrays, np.fromfile(rhs_file)[2:]


first, second, options = sys.argv[1:]
csr, load = poisson(int(first), int(second)) if first.isdigit() else stored(first, second)
matrix = petsc.Mat().createAIJ((len(load), len(load)), csr=csr)
matrix.setOption(petsc.Mat.Option.SPD, True)
solution, rhs = matrix.createVecs()
rhs.setArray(load)

petsc.Options().insertString(
    f"-ksp_type cg -ksp_norm_type unpreconditioned -ksp_rtol 1e-8 {options}"
)
solver = petsc.KSP().create()
solver.setOperators(matrix)
solver.setFromOptions()
started = time.perf_counter()
solver.solve(rhs, solution)
seconds = time.perf_counter() - started
maximum = solution.max()[1] if solver.getConvergedReason() > 0 else math.nan
iterations = solver.getIterationNumber()
print(json.dumps({"seconds": seconds, "iterations": iterations, "maximum": maximum}))
