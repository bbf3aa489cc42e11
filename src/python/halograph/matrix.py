"""Sparse matrices, and linear systems."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from halograph._arrays import Reals, copy_of, integers, pointer_to, reals, require_length
from halograph._handle import Handle, operation
from halograph._library import Pointer, ffi, lib
from halograph._options import FileName, c_string, options_from
from halograph._resources import Resource
from halograph._scratch import scratch_folder
from halograph._session import Session
from halograph.context import Context, default_context
from halograph.device import borrow, empty_like, is_device_array
from halograph.errors import BadInputError

_DOUBLES, _INDICES = ["<f8"], ["<i4", "<i8"]


@dataclass(frozen=True, eq=False)
class Solution:
    """The solution `x`, with the true relative residual and a generous estimate of its error.

    `levels` are those of multigrid, or 0 if only Jacobi's method was used.
    """

    x: Any
    iterations: int
    relative_residual: float
    error_estimate: float
    levels: int


def read_part(session: Session, matrix: Pointer, part: int) -> Any:
    """Collective. Gives every rank the whole matrix or right-hand side, as SciPy reads it."""
    import scipy.io
    import scipy.sparse

    with scratch_folder(session.ranks) as scratch:
        session.call(lib.hlg_matrix_write, matrix, part, scratch.path("part.mtx"))
        read = scipy.io.mmread(io.BytesIO(scratch.read("part.mtx")))
    return scipy.sparse.csr_array(read) if part == lib.HLG_PART_MATRIX else read.ravel()


class Matrix(Handle):
    """A square sparse matrix, which keeps its pattern for new values and further solves.

    Each rank owns the consecutive `own_rows`. A host vector is whole on every rank, and a device
    vector holds only the rank's own rows. The class methods make a matrix.
    """

    def __init__(self, context: Context, resource: Resource, entries: int | None) -> None:
        super().__init__(context._session, resource, context)
        self.context = context
        self._entries = entries  # How many this rank was given, or None for a file.
        self._taken = slice(None)  # Which of those it passes on.
        size, first, count, nonzeros = (
            int(lib.hlg_matrix_get(self._pointer, getattr(lib, f"HLG_MATRIX_{fact}")))
            for fact in ("ROWS", "FIRST_ROW", "LOCAL_ROWS", "NONZEROS")
        )
        if size == 0:
            raise BadInputError("a matrix needs at least one row")
        self.shape, self.nonzeros = (size, size), nonzeros
        self.own_rows, self._own_count = slice(first, first + count), count

    def __repr__(self) -> str:
        return f"<halograph.Matrix: {self.shape[0]} rows, {self.nonzeros} nonzeros>"

    @classmethod
    def load(cls, path: FileName, *, context: Context | None = None) -> Matrix:
        """Reads a .mtx or .h5 file, with any right-hand side that is stored there."""
        context = context or default_context()
        session = context._session
        with session.operation():
            made = session.create("matrix", session.resource, lib.hlg_matrix_load, c_string(path))
            return cls(context, made, None)

    @classmethod
    def from_entries(
        cls,
        size: int,
        rows: ArrayLike,
        columns: ArrayLike,
        values: ArrayLike,
        *,
        share: bool = False,
        context: Context | None = None,
    ) -> Matrix:
        """Assembles values[i] at (rows[i], columns[i]), and adds up repeated entries.

        Every rank passes all entries. With `share`, each passes any part of them instead.
        """
        context = context or default_context()
        session, ranks = context._session, context._session.ranks
        with session.operation():
            with ranks.agreeing():
                i, j = integers(rows, "the rows"), integers(columns, "the columns")
                require_length(j, len(i), "the columns")
            taken, own = slice(None) if share else ranks.share_of(len(i)), ranks.share_of(size)
            pattern = (
                own.stop - own.start,
                len(i[taken]),
                pointer_to(i[taken]),
                pointer_to(j[taken]),
            )
            made = session.create("matrix", session.resource, lib.hlg_matrix_create, *pattern)
            matrix = cls(context, made, len(i))
            matrix._taken = taken
            matrix.fill(values)
            return matrix

    @classmethod
    def from_scipy(cls, matrix: Any, *, context: Context | None = None) -> Matrix:
        """Copies a square matrix: a sparse one of SciPy's, or a dense array."""
        if np.ndim(matrix) != 2 or len(set(np.shape(matrix))) != 1:
            raise BadInputError(f"the matrix must be square, not of shape {np.shape(matrix)}")
        if hasattr(matrix, "tocoo"):
            entries = matrix.tocoo()
            rows, columns, values = entries.row, entries.col, entries.data
        else:
            dense = reals(matrix, "the matrix", 2)
            rows, columns = np.nonzero(dense)
            values = dense[rows, columns]
        return cls.from_entries(np.shape(matrix)[0], rows, columns, values, context=context)

    @classmethod
    def from_device_csr(
        cls, offsets: Any, columns: Any, values: Any, *, context: Context | None = None
    ) -> Matrix:
        """Takes this rank's rows, in rank order, from device arrays in CSR form.

        The columns are global, and have the type of the offsets: int32 or int64.
        """
        context = context or default_context()
        session = context._session
        with session.operation():
            with session.ranks.agreeing():
                starts = borrow(offsets, context.gpu, "the offsets", _INDICES)
                indices = borrow(columns, context.gpu, "the columns", [f"<i{starts.item_bytes}"])
            pattern = (starts.length - 1, starts.item_bytes, starts.pointer, indices.pointer)
            made = session.create("matrix", session.resource, lib.hlg_matrix_create_csr, *pattern)
            matrix = cls(context, made, indices.length)
            matrix.fill(values)
            return matrix

    @operation
    def fill(self, values: Any) -> None:
        """Replaces the values, on the host or the device, in the order of the entries given."""
        if self._entries is None:
            raise BadInputError("a matrix from a file has no list of entries to fill")
        with self._session.ranks.agreeing():
            if is_device_array(values):
                lent = borrow(values, self.context.gpu, "the values", _DOUBLES, self._entries)
                function = lib.hlg_matrix_fill_device
                pointer = ffi.cast("double *", lent.pointer) + (self._taken.start or 0)
            else:
                numbers = reals(values, "the values")
                require_length(numbers, self._entries, "the values")
                function, pointer = lib.hlg_matrix_fill, pointer_to(numbers[self._taken])
        self._session.call(function, self._pointer, pointer)

    def _own_part(self, vector: Any, what: str) -> Reals:
        whole = reals(np.ravel(vector) if np.shape(vector)[1:] == (1,) else vector, what)
        require_length(whole, self.shape[0], what)
        return whole[self.own_rows]

    @operation
    def __matmul__(self, vector: ArrayLike) -> Reals:
        own, product = self._own_part(vector, "the vector"), np.empty(self._own_count)
        self._session.call(
            lib.hlg_matrix_multiply, self._pointer, pointer_to(own), pointer_to(product)
        )
        return self._session.ranks.gather(product)

    def _device_vectors(self, b: Any, guess: Any, x: Any) -> list[Pointer]:
        gpu, count = self.context.gpu, self._own_count
        return [
            borrow(b, gpu, "b", _DOUBLES, count).pointer,
            ffi.NULL if guess is None else borrow(guess, gpu, "guess", _DOUBLES, count).pointer,
            borrow(x, gpu, "out", _DOUBLES, count, to_write=True).pointer,
        ]

    @operation
    def solve(
        self,
        b: Any = None,
        *,
        guess: Any = None,
        out: Any = None,
        verify: bool = False,
        time_limit: float | None = None,
        **options: object,
    ) -> Solution:
        """Solves A x = b. Without `b` it takes the last or the stored one, or else all ones.

        If `b` is a device array, then x is one of the same kind, or is written to `out`, and the
        iteration may start from a device array `guess`. The options are method ("cg" for a
        symmetric positive definite matrix, or "gmres"), rtol, max_iterations, preconditioner and
        restart. NotConvergedError and StoppedError carry the last iterate as `partial`.
        """
        session, on_device = self._session, is_device_array(b)
        function, vectors = lib.hlg_matrix_solve, []
        if on_device:
            with session.ranks.agreeing():
                out = empty_like(b) if out is None else out
                function, vectors = lib.hlg_matrix_solve_device, self._device_vectors(b, guess, out)
        elif guess is not None or out is not None:
            raise BadInputError("guess and out are only for a b that is a device array")
        elif b is not None:
            session.call(lib.hlg_matrix_set_rhs, self._pointer, pointer_to(self._own_part(b, "b")))

        lent = ffi.new("hlg_solution **")
        arguments = (self._pointer, options_from(options), *vectors, lent)
        error = session.attempt(function, *arguments, time_limit=time_limit)
        if error and not lent[0]:
            raise error
        if not on_device:
            own = copy_of(lib.hlg_solution_values(lent[0]), self._own_count, np.float64)
            out = session.ranks.gather(own)
        solution = Solution(
            out,
            int(lib.hlg_solution_get(lent[0], lib.HLG_SOLUTION_ITERATIONS)),
            lib.hlg_solution_get(lent[0], lib.HLG_SOLUTION_RELATIVE_RESIDUAL),
            lib.hlg_solution_get(lent[0], lib.HLG_SOLUTION_ERROR_ESTIMATE),
            int(lib.hlg_solution_get(lent[0], lib.HLG_SOLUTION_LEVELS)),
        )
        if error:
            error.partial = solution
            raise error
        if verify:
            session.call(lib.hlg_matrix_verify, self._pointer)
        return solution

    @operation
    def to_scipy(self) -> Any:
        """Returns the whole matrix as a scipy.sparse.csr_array."""
        return read_part(self._session, self._pointer, lib.HLG_PART_MATRIX)

    @operation
    def write(self, path: FileName) -> None:
        """Writes the matrix to a .mtx or .h5 file."""
        self._session.call(lib.hlg_matrix_write, self._pointer, lib.HLG_PART_MATRIX, c_string(path))


def solve(matrix: Any, b: Any, *, context: Context | None = None, **options: Any) -> Any:
    """Returns the x of A x = b: a NumPy array, or a device array if `b` is one.

    The matrix is one of SciPy's, a dense array, a Matrix, or a CSR matrix on the device such as
    CuPy's. The options are those of `Matrix.solve`.
    """
    if isinstance(matrix, Matrix):
        return matrix.solve(b, **options).x
    if is_device_array(getattr(matrix, "data", None)):
        rows = matrix.tocsr()
        made = Matrix.from_device_csr(rows.indptr, rows.indices, rows.data, context=context)
    else:
        made = Matrix.from_scipy(matrix, context=context)
    with made:
        return made.solve(b, **options).x
