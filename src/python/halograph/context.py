"""Contexts: a group of ranks, each with its device."""

from __future__ import annotations

import json
from typing import Any

from halograph._arrays import integers, pointer_to, reals, require_length
from halograph._handle import Handle, operation
from halograph._library import ffi, lib, text_of
from halograph._options import c_string
from halograph._resources import GATE
from halograph._session import Session
from halograph.device import borrow, is_device_array
from halograph.errors import BadInputError


class Context(Handle):
    """The ranks that solve together, and their back end.

    `comm` is an mpi4py communicator; the default is all ranks of the job. The options are the
    program's: backend, transport, threads, memory_limit and host_memory_limit. Making and closing
    a context are collective. One of several ranks lives until it is closed or the process ends.
    """

    def __init__(self, comm: Any = None, **options: object) -> None:
        if "time_limit" in options:
            raise BadInputError("a time limit belongs to one call: pass time_limit to the solver")
        if comm is not None and not (hasattr(comm, "py2f") and comm):
            raise BadInputError(f"comm must be an mpi4py communicator, and not null: {comm!r}")
        # Results are gathered over a duplicate, so that the caller may free the communicator.
        self._comm = comm.Dup() if comm is not None and comm.size > 1 else None
        given = self._comm or comm
        session = Session(lib.HLG_ALL_RANKS if given is None else given.py2f(), options)
        super().__init__(session, session.resource, None)
        self.rank: int = session.ranks.rank
        self.ranks: int = session.ranks.count
        self.backend: str = text_of(lib.hlg_context_backend(self._pointer))
        self.transport: str = text_of(lib.hlg_context_transport(self._pointer))
        self.threads: int = lib.hlg_context_threads(self._pointer)
        self.gpu: int | None = None if self.backend == "cpu" else lib.hlg_context_gpu(self._pointer)

    def __repr__(self) -> str:
        return f"<halograph.Context: rank {self.rank} of {self.ranks}, {self.backend}>"

    def close(self) -> None:
        """Frees the context and all that was made from it. All ranks must call this together."""
        global _default
        with GATE:
            super().close()
            if self._comm:
                self._comm.Free()
            if self is _default:
                _default = None

    def stop(self) -> None:
        """Stops the running call as its time limit would. Any thread of any rank may call this."""
        self._session.stop()

    @operation
    def measure(self, name: str) -> float:
        """Returns a running total by its JSON key, such as "seconds.solve", or NaN if unknown."""
        return float(lib.hlg_context_measure(self._pointer, c_string(name)))

    @operation
    def diagnose(self) -> dict[str, Any]:
        """Tests the transport, and describes the libraries, devices and placement."""
        (text,) = self._session.fetch(lib.hlg_context_diagnose, self._pointer, outputs=["char *"])
        return dict(json.loads(text_of(text)))

    @operation
    def argmin(self, values: Any, ids: Any = None) -> tuple[float, int]:
        """Returns the least of all ranks' own values, on the host or the device, and its id.

        Without `ids` the values are numbered from 0 in rank order. Ties go to the smallest id.
        """
        if is_device_array(values):
            function = lib.hlg_argmin_device
            lent = borrow(values, self.gpu, "values", ["<f8"])
            count, numbers, labels = lent.length, lent.pointer, ffi.NULL
            if ids is not None:
                labels = borrow(ids, self.gpu, "ids", ["<i8"], count).pointer
        else:
            function = lib.hlg_argmin
            values = reals(values, "values")
            if ids is not None:
                ids = integers(ids, "ids")
                require_length(ids, len(values), "ids")
            count, numbers, labels = len(values), pointer_to(values), pointer_to(ids)
        value, label = self._session.fetch(
            function, self._pointer, count, numbers, labels, outputs=["double", "int64_t"]
        )
        return value, label


_default: Context | None = None


def default_context() -> Context:
    """Returns the context of calls that name none: all ranks under mpirun, and otherwise one."""
    global _default
    with GATE:
        _default = _default or Context()
        return _default
