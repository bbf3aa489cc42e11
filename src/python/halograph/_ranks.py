"""Gathers what the library leaves on each rank, so that every rank has the whole result."""

import contextlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from halograph._arrays import Array, copy_of, pointer_to
from halograph._library import Pointer, ffi, lib, text_of
from halograph._resources import Resource
from halograph.errors import BadInputError, HalographError


class Ranks:
    """The ranks of a context."""

    def __init__(self, context: Resource) -> None:
        self._context = context
        self.rank: int = lib.hlg_context_rank(context.pointer)
        self.count: int = lib.hlg_context_ranks(context.pointer)

    def share_of(self, length: int) -> slice:
        """Returns this rank's part of `length` items that all ranks have."""
        return slice(length * self.rank // self.count, length * (self.rank + 1) // self.count)

    def gather(self, own: Array) -> Array:
        """Collective. Gives every rank all ranks' items, in rank order."""
        if self.count == 1:
            return own
        return np.concatenate([self._broadcast(own, root) for root in range(self.count)])

    def any(self, flag: bool) -> bool:
        """Collective. Returns whether the flag is set on any rank."""
        return bool(self.gather(np.array([flag])).any())

    @contextlib.contextmanager
    def agreeing(self) -> Iterator[None]:
        """Collective. If the block refuses one rank's own data, every rank raises an error."""
        try:
            yield
        except Exception:
            self.any(True)
            raise
        if self.any(False):
            raise BadInputError("the data of another rank is not valid, and its error says why")

    def bytes_of_first(self, data: bytes) -> bytes:
        """Collective. Gives every rank the bytes of rank 0."""
        if self.count == 1:
            return data
        return self._broadcast(np.frombuffer(data, np.uint8), 0).tobytes()

    def _broadcast(self, own: Array, root: int) -> Array:
        length = np.array([len(own)])
        self._overwrite(length, root)
        items = np.ascontiguousarray(own) if root == self.rank else np.empty(length[0], own.dtype)
        self._overwrite(items, root)
        return items

    def _overwrite(self, items: Array, root: int) -> None:
        context = self._context.pointer
        if lib.hlg_broadcast(context, root, ffi.from_buffer(items), items.nbytes) != lib.HLG_OK:
            raise HalographError(text_of(lib.hlg_context_message(context)))


class IdOrder:
    """Puts the values that each rank has for its own vertices into the order of their ids."""

    def __init__(self, ranks: Ranks, own_ids: Array) -> None:
        self._ranks, self._own_count = ranks, len(own_ids)
        gathered = ranks.gather(own_ids)
        self._order = np.argsort(gathered, kind="stable")
        self.ids: Array = gathered[self._order]
        self.ids.flags.writeable = False  # Results share it.

    def gather(self, lent: Pointer, dtype: DTypeLike) -> Array:
        """Collective. Gives every rank a copy of the values that the library has lent to each."""
        ordered: Array = self._ranks.gather(copy_of(lent, self._own_count, dtype))[self._order]
        return ordered


def vertex_order(ranks: Ranks, graph: Pointer) -> IdOrder:
    """Collective. Returns the order of a graph's vertices."""
    own = np.empty(lib.hlg_graph_get(graph, lib.HLG_GRAPH_LOCAL_VERTICES), np.int64)
    lib.hlg_graph_local_ids(graph, pointer_to(own))
    return IdOrder(ranks, own)
