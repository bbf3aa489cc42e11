"""Calls into one context of the library: statuses, warnings, time limits and stops."""

import contextlib
import math
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping

from halograph import _mpi, errors
from halograph._interrupts import stopping_on_interrupt
from halograph._library import Pointer, ffi, lib, text_of
from halograph._options import options_from
from halograph._ranks import Ranks
from halograph._resources import GATE, Resource

Function = Callable[..., int]

_ERRORS: dict[int, type[errors.HalographError]] = {
    lib.HLG_BAD_INPUT: errors.BadInputError,
    lib.HLG_NO_MEMORY: errors.NoMemoryError,
    lib.HLG_NOT_VERIFIED: errors.NotVerifiedError,
    lib.HLG_NOT_CONVERGED: errors.NotConvergedError,
    lib.HLG_STOPPED: errors.StoppedError,
}
_pending_warnings: list[str] = []  # An exception must not cross C, and a warning may raise one.


def _listen(_: Pointer, event: int, text: Pointer) -> None:
    if event == lib.HLG_EVENT_WARNING:
        _pending_warnings.append(text_of(text))
    elif event == lib.HLG_EVENT_FATAL:
        print(f"halograph: {text_of(text)}", file=sys.stderr, flush=True)
    elif logging := sys.modules.get("logging"):  # If it is not loaded, nobody reads the log.
        level = logging.INFO if event == lib.HLG_EVENT_NOTE else logging.DEBUG
        logging.getLogger("halograph").log(level, text_of(text))


_LISTENER = ffi.callback("hlg_listener", _listen)


def _issue_warnings() -> None:
    """Issues the library's warnings at the line that called the package."""
    if not _pending_warnings:
        return
    texts, _pending_warnings[:] = list(_pending_warnings), []
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("halograph.", "contextlib")
    ):
        frame, level = frame.f_back, level + 1
    for text in texts:
        warnings.warn(text, errors.HalographWarning, stacklevel=level)


def _error_for(status: int, context: Pointer) -> errors.HalographError:
    message = text_of(lib.hlg_context_message(context)) if context else "there is no memory"
    return _ERRORS.get(status, errors.HalographError)(message)


class Session:
    """A context of the library, as the package's modules use it."""

    def __init__(self, communicator: int, options: Mapping[str, object]) -> None:
        self._is_running = False
        self._stop_is_requested = self._was_stopped = False
        self._stop_lock = threading.RLock()
        made = ffi.new("hlg_context **")
        with GATE:
            _mpi.start()
            status = lib.hlg_context_create(
                communicator, options_from(options), _LISTENER, ffi.NULL, made
            )
            if status != lib.HLG_OK:
                error = _error_for(status, made[0])
                lib.hlg_context_destroy(made[0])
                raise error
            self.resource = Resource(made[0], lib.hlg_context_destroy, None)
            self.ranks = Ranks(self.resource)
            if self.ranks.count > 1:
                _mpi.end_job_on_uncaught_exception()
            _issue_warnings()

    @property
    def pointer(self) -> Pointer:
        """The library's context."""
        return self.resource.pointer

    def stop(self) -> None:
        """Stops the running operation, if there is one. Any thread may call this."""
        with self._stop_lock:
            if self._is_running:
                self._stop_is_requested = True
                lib.hlg_context_stop(self.pointer)

    @contextlib.contextmanager
    def operation(self) -> Iterator[None]:
        """Makes a block of calls one operation, which no other thread enters and Ctrl-C stops."""
        with GATE:
            if self._is_running:
                yield
                return
            self._stop_is_requested = self._was_stopped = False
            self._set_time_limit(math.inf)
            with stopping_on_interrupt(self.stop) as interrupts:
                self._is_running = True
                try:
                    yield
                finally:
                    with self._stop_lock:
                        self._is_running = False
                    # All ranks were stopped, so all raise KeyboardInterrupt if any does.
                    if self._was_stopped and self.ranks.any(bool(interrupts)):
                        interrupts.append(None)
                    _issue_warnings()

    def _set_time_limit(self, seconds: float) -> None:
        with self._stop_lock:
            lib.hlg_context_set_time_limit(self.pointer, seconds)
            if self._stop_is_requested:
                lib.hlg_context_stop(self.pointer)

    def attempt(
        self, function: Function, *arguments: object, time_limit: float | None = None
    ) -> errors.HalographError | None:
        """Works as `call` does, but returns the errors that may leave a partial result."""
        if time_limit is not None:
            if not time_limit >= 0:
                raise errors.BadInputError(f"time_limit is {time_limit}; give 0 seconds or more")
            self._set_time_limit(time_limit)
        status = function(*arguments)
        error = _error_for(status, self.pointer) if status != lib.HLG_OK else None
        if status == lib.HLG_STOPPED:
            self._stop_is_requested, self._was_stopped = False, True
        if time_limit is not None:
            self._set_time_limit(math.inf)
        if error and status not in (lib.HLG_STOPPED, lib.HLG_NOT_CONVERGED):
            raise error
        return error

    def call(self, function: Function, *arguments: object, time_limit: float | None = None) -> None:
        """Calls a function within an operation, and raises the error for its status."""
        if error := self.attempt(function, *arguments, time_limit=time_limit):
            raise error

    def fetch(self, function: Function, *arguments: object, outputs: list[str]) -> list[Pointer]:
        """Calls a function whose last arguments are outputs of these C types, and returns them."""
        places = [ffi.new(f"{c_type} *") for c_type in outputs]
        self.call(function, *arguments, *places)
        return [place[0] for place in places]

    def create(
        self, kind: str, parent: Resource, function: Function, *arguments: object
    ) -> Resource:
        """Calls a function that makes a handle of a kind such as "graph" from its parent's."""
        (made,) = self.fetch(function, parent.pointer, *arguments, outputs=[f"hlg_{kind} *"])
        return Resource(made, getattr(lib, f"hlg_{kind}_destroy"), parent)
