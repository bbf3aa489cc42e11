"""The base of the objects that own a handle of the library's."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

from halograph._library import Pointer
from halograph._resources import GATE, Resource
from halograph._session import Session

_Self = TypeVar("_Self", bound="Handle")
_Method = TypeVar("_Method", bound=Callable[..., Any])


class Handle:
    """Owns a resource, which is freed by `close`, by a `with` block or by the garbage collector."""

    def __init__(self, session: Session, resource: Resource, owner: "Handle | None") -> None:
        self._session, self._resource = session, resource
        self._owner = owner  # What this was made from, which must not be collected before it.
        # Destroying a context is collective, so on several ranks the collector must not do it.
        if owner or session.ranks.count == 1:
            weakref.finalize(self, GATE.abandon, resource).atexit = False

    @property
    def _pointer(self) -> Pointer:
        return self._resource.pointer

    def close(self) -> None:
        """Frees the memory now, with that of all that was made from this. Results stay valid."""
        with GATE:
            self._resource.free()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled, but its results can")


def operation(method: _Method) -> _Method:
    """Makes a method of a handle one operation of its session."""

    @functools.wraps(method)
    def guarded(self: Handle, /, *arguments: Any, **keywords: Any) -> Any:
        with self._session.operation():
            return method(self, *arguments, **keywords)

    return cast(_Method, guarded)
