"""Passes NumPy arrays to the library, and copies what the library lends."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from halograph._library import Pointer, ffi
from halograph.errors import BadInputError

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]
Array = NDArray[Any]

_C_TYPES = {"int32": "int32_t[]", "int64": "int64_t[]", "float64": "double[]"}


def on_host(values: object, what: str) -> Array:
    """Returns `values` as an array, which shares their memory where it can."""
    if hasattr(values, "__cuda_array_interface__"):
        raise BadInputError(f"{what} must be in host memory; copy the device array there first")
    if np.ma.is_masked(values):
        raise BadInputError(f"{what} must have no masked items; fill or drop them first")
    return np.asarray(values)


def masked_as_infinite(values: ArrayLike) -> ArrayLike:
    """Makes the masked items of costs or weights impassable."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.inf, values.data)
    return values


def _shaped(array: Array, what: str, dimensions: int) -> Array:
    array = np.ascontiguousarray(array)  # This also turns a scalar into one item.
    if array.ndim != dimensions:
        raise BadInputError(f"{what} must have {dimensions} dimension(s), not shape {array.shape}")
    return array


def integers(values: object, what: str, dimensions: int = 1) -> Integers:
    """Converts to contiguous 64-bit integers, and refuses what that would change."""
    given = _shaped(on_host(values, what), what, dimensions)
    if given.dtype.kind == "i" or given.size == 0:
        return given.astype(np.int64, copy=False)
    try:
        with np.errstate(invalid="ignore"):
            converted = given.astype(np.int64)
        if given.dtype.kind in "ufO" and (converted == given).all():
            return converted
    except (TypeError, ValueError, OverflowError):
        pass
    raise BadInputError(f"{what} must be integers of up to 64 bits, with none missing: {given!r}")


def reals(values: object, what: str, dimensions: int = 1) -> Reals:
    """Converts to contiguous doubles."""
    given = _shaped(on_host(values, what), what, dimensions)
    if given.dtype.kind == "c":
        raise BadInputError(f"{what} must be real, not complex")
    if given.dtype.kind in "mM":  # Their unit is whatever NumPy or pandas has chosen.
        raise BadInputError(f"{what} must be numbers; divide times by a unit, such as one minute")
    try:
        return given.astype(np.float64, copy=False)
    except (TypeError, ValueError) as failure:
        raise BadInputError(f"{what} must be numbers: {failure}") from None


def require_length(array: Array, length: int, what: str) -> None:
    """Refuses an array of another length, of which the library would read too much or little."""
    if len(array) != length:
        raise BadInputError(f"{what} must have {length} item(s), not {len(array)}")


def repeated(values: ArrayLike, array: Array, length: int, what: str) -> Array:
    """Returns `array`, the conversion of `values`, with a scalar repeated `length` times."""
    if np.ndim(values) == 0:
        return np.repeat(array, length)
    require_length(array, length, what)
    return array


def pointer_to(array: Array | None) -> Pointer:
    """Returns a pointer that keeps the contiguous array alive, or NULL for None."""
    if array is None:
        return ffi.NULL
    return ffi.from_buffer(_C_TYPES[array.dtype.name], array.reshape(-1))


def copy_of(pointer: Pointer, count: int, dtype: DTypeLike) -> Array:
    """Copies `count` items that the library has lent."""
    if count == 0:
        return np.empty(0, dtype)
    return np.frombuffer(ffi.buffer(pointer, count * np.dtype(dtype).itemsize), dtype).copy()
