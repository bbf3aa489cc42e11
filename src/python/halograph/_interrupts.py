"""Lets Ctrl-C stop a call into the library.

Python runs a signal's handler only once the main thread is back from C. But it writes the signal's
number to its wakeup descriptor at once, so a thread that watches that can ask the library to stop.
The program's own handler is held back until the call has ended and its handles are in order.
"""

import contextlib
import functools
import os
import select
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType


class _Watcher:
    """A thread that calls `stop` when SIGINT is written to `inlet`."""

    def __init__(self) -> None:
        self._outlet, self.inlet = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.lock = threading.Lock()
        self.stop: Callable[[], None] | None = None
        self.earlier_inlet = -1  # An event loop's descriptor, which must still get every signal.
        threading.Thread(target=self._watch, name="halograph-interrupts", daemon=True).start()

    def _watch(self) -> None:
        poll = select.poll()
        poll.register(self._outlet, select.POLLIN)
        while poll.poll():
            with self.lock:
                self.drain()

    def drain(self) -> None:
        """Handles the signals that have arrived. The caller holds the lock."""
        with contextlib.suppress(BlockingIOError):
            numbers = os.read(self._outlet, select.PIPE_BUF)
            if self.stop and signal.SIGINT in numbers:
                self.stop()
            if self.earlier_inlet >= 0:
                os.write(self.earlier_inlet, numbers)


_the_watcher = functools.cache(_Watcher)


@contextlib.contextmanager
def stopping_on_interrupt(stop: Callable[[], None]) -> Iterator[list[FrameType | None]]:
    """Calls `stop` on SIGINT within the block, and the program's handler after the block.

    It yields a list that gets an item for each SIGINT. The block may add one itself.
    """
    caught: list[FrameType | None] = []
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield caught
        return
    watcher = _the_watcher()
    signal.signal(signal.SIGINT, lambda _, frame: caught.append(frame))
    with watcher.lock:
        watcher.stop = stop
        watcher.earlier_inlet = signal.set_wakeup_fd(watcher.inlet)
    try:
        yield caught
    finally:
        with watcher.lock:
            watcher.stop = None
            signal.set_wakeup_fd(watcher.earlier_inlet)
            watcher.drain()
        signal.signal(signal.SIGINT, handler)
        if caught:
            try:
                handler(signal.SIGINT, caught[0])
            except KeyboardInterrupt as interrupt:
                raise interrupt from None  # The StoppedError that it caused is of no interest.
