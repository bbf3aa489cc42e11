"""Frees the library's handles in a safe order and at a safe time.

The garbage collector may run in any thread, in the middle of a call, and on a cycle's objects in
any order. So it only abandons a resource, which is freed once no call is running, after all that
was made from it. Only a context's destructor is collective, so the ranks need not collect together.
"""

import threading
from collections import deque
from collections.abc import Callable

from halograph._library import Pointer
from halograph.errors import BadInputError


class Resource:
    """A handle of the library's, and the handles that were made from it."""

    def __init__(
        self, pointer: Pointer, destroy: Callable[[Pointer], None], parent: "Resource | None"
    ) -> None:
        self._pointer, self._destroy, self._parent = pointer, destroy, parent
        self._children: set[Resource] = set()
        if parent:
            parent._children.add(self)

    @property
    def pointer(self) -> Pointer:
        """The handle, unless it has been freed."""
        if self._pointer is None:
            raise BadInputError("this object, or the one that it was made from, has been closed")
        return self._pointer

    def free(self) -> None:
        """Destroys the children and then the handle, once. The caller has entered the gate."""
        while self._children:
            self._children.pop().free()
        pointer, self._pointer = self._pointer, None
        if pointer is not None:
            self._destroy(pointer)
        if self._parent:
            self._parent._children.discard(self)


class _Gate:
    """Admits one thread at a time to the library, as MPI_THREAD_SERIALIZED requires."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._depth = 0
        self._abandoned: deque[Resource] = deque()

    def __enter__(self) -> None:
        self._lock.acquire()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        try:
            while self._depth == 1 and self._abandoned:
                self._abandoned.popleft().free()
        finally:
            self._depth -= 1
            self._lock.release()

    def abandon(self, resource: Resource) -> None:
        """Frees a resource now if no call is running, and otherwise after that call."""
        self._abandoned.append(resource)
        if self._lock.acquire(blocking=False):
            self._depth += 1
            self.__exit__()


GATE = _Gate()
