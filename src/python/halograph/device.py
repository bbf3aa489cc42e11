"""Device arrays, which pass in and out by `__cuda_array_interface__` without a copy."""

import functools
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from halograph._handle import Handle
from halograph._library import Pointer, ffi
from halograph.errors import BadInputError, HalographError

# Constants of CUDA's driver API.
_LEGACY_STREAM = 1
_ATTRIBUTE_MEMORY_TYPE, _ATTRIBUTE_DEVICE_ORDINAL = 2, 9
_MEMORY_TYPE_DEVICE = 2


class DeviceArray:
    """An array that a graph lends for reading; `cupy.asarray` wraps it.

    It keeps its owner from being collected, but is not valid after the owner has been closed.
    """

    def __init__(self, owner: Handle, pointer: Pointer, length: int, typestr: str) -> None:
        self._owner, self._length, self._typestr = owner, length, typestr
        self._address = int(ffi.cast("uintptr_t", pointer)) if length else 0

    def __len__(self) -> int:
        return self._length

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        _ = self._owner._pointer  # This raises an error if the owner has been closed.
        return {
            "version": 3,
            "shape": (self._length,),
            "typestr": self._typestr,
            "data": (self._address, True),
            "stream": None,
        }


class Borrowed(NamedTuple):
    """A caller's device array, which is ready to be read."""

    pointer: Pointer
    length: int
    item_bytes: int


def is_device_array(array: object) -> bool:
    """Returns whether an object is an array in device memory."""
    return hasattr(array, "__cuda_array_interface__")


@functools.cache
def _driver() -> Any:
    try:
        return ffi.dlopen("libcuda.so.1")
    except OSError:
        return None


def _gpu_holding(address: int) -> int | None:
    """Returns the number of the GPU that holds an address, or None for host memory."""
    driver, value = _driver(), ffi.new("int *")
    if driver is None or driver.cuPointerGetAttribute(value, _ATTRIBUTE_MEMORY_TYPE, address):
        return None
    if value[0] != _MEMORY_TYPE_DEVICE:
        return None
    driver.cuPointerGetAttribute(value, _ATTRIBUTE_DEVICE_ORDINAL, address)
    return int(value[0])


def borrow(
    array: Any,
    gpu: int | None,
    what: str,
    typestrs: Sequence[str],
    length: int | None = None,
    *,
    to_write: bool = False,
) -> Borrowed:
    """Checks a contiguous vector for the context's `gpu`, and waits until it has been written."""
    if not is_device_array(array):
        raise BadInputError(f"{what} must be a device array, as the other arguments are")
    interface = array.__cuda_array_interface__
    shape, typestr = tuple(interface["shape"]), interface["typestr"]
    address, is_read_only = interface["data"]
    if typestr not in typestrs:
        raise BadInputError(f"{what} has the type {typestr}, and must have {' or '.join(typestrs)}")
    if len(shape) != 1 or length not in (None, shape[0]):
        wanted = "one dimension" if length is None else f"this rank's {length} items"
        raise BadInputError(f"{what} has the shape {shape}, and must have {wanted}")
    item_bytes = int(typestr[2:])
    is_strided = shape[0] > 1 and tuple(interface.get("strides") or [item_bytes]) != (item_bytes,)
    if is_strided or interface.get("mask") is not None:
        raise BadInputError(f"{what} must be contiguous, and have no mask")
    if to_write and is_read_only:
        raise BadInputError(f"{what} is read-only")
    if (holder := _gpu_holding(address)) not in (None, gpu):
        place = "the CPU" if gpu is None else f"GPU {gpu}"
        raise BadInputError(f"{what} is on GPU {holder}, but the context runs on {place}")
    # Before version 3 the interface names no stream, and most producers use the default one.
    stream = interface.get("stream", _LEGACY_STREAM)
    if gpu is not None and stream and (status := _driver().cuStreamSynchronize(stream)):
        raise HalographError(f"waiting for the stream of {what} failed with CUDA error {status}")
    return Borrowed(ffi.cast("void *", address), shape[0], item_bytes)


def empty_like(array: object) -> Any:
    """Has the package that made a device array, such as CuPy or PyTorch, make another like it."""
    package = sys.modules.get(type(array).__module__.partition(".")[0])
    if make := getattr(package, "empty_like", None):
        return make(array)
    raise BadInputError(f"cannot make a new {type(array).__name__}; pass one as `out`")
