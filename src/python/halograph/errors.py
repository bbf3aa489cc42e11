"""The exception for each of the library's statuses, and its warning."""

from typing import Any


class HalographError(Exception):
    """A failure at run time, and the base of the other errors.

    `partial` is the result so far, if a solve was stopped or did not converge and has one.
    """

    partial: Any = None


class BadInputError(HalographError, ValueError):
    """An argument, an option or a file is not valid."""


class NoMemoryError(HalographError, MemoryError):
    """The problem does not fit in the memory, or within the context's limit."""


class NotVerifiedError(HalographError):
    """An independent check contradicts the result."""


class NotConvergedError(HalographError):
    """An iteration did not reach its tolerance."""


class StoppedError(HalographError):
    """A call was stopped at its time limit, or by `Context.stop`."""


class HalographWarning(UserWarning):
    """Something in the input that may not have been meant."""
