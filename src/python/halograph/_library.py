"""Loads libhalograph, and says what to install if a library that it needs is missing."""

import os
from typing import Any

from halograph import _declarations
from halograph._declarations import ffi

__all__ = ["FOLDER", "Pointer", "ffi", "lib", "text_of"]

Pointer = Any  # A pointer of cffi's, which has no static type.
# Where the built files are, which in an editable installation is not beside the sources.
FOLDER = os.path.dirname(os.path.abspath(_declarations.__file__))

# The start of a library's file name, what it is called, and where to get it.
_DEPENDENCIES = [
    ("libmpi", "MPI", "apt install openmpi-bin, or dnf install openmpi"),
    ("libhdf5", "HDF5", "apt install libhdf5-openmpi-dev, or dnf install hdf5-openmpi"),
    ("libptscotch", "PT-Scotch", "apt install libptscotch-dev"),
    ("libscotch", "Scotch", "apt install libptscotch-dev"),
    ("libjansson", "Jansson", "apt install libjansson4, or dnf install jansson"),
    ("libpng", "libpng", "apt install libpng16-16, or dnf install libpng"),
    ("libgomp", "OpenMP", "apt install libgomp1, or dnf install libgomp"),
    ("libnccl", "NCCL", "from NVIDIA, or build halograph with HALOGRAPH_CUDA=OFF"),
    ("libcu", "CUDA", "from NVIDIA, or build halograph with HALOGRAPH_CUDA=OFF"),
]


def _advice(failure: str) -> str:
    for prefix, name, remedy in _DEPENDENCIES:
        if f": {prefix}" in failure:
            return (
                f"halograph needs the {name} that it was built with. Install it ({remedy}), or on "
                "a cluster load its module. For another version of it, build halograph again."
            )
    return "halograph cannot load its library. Build and install the package again."


def _load() -> Any:
    try:
        # Global symbols would make h5py and others bind to this library's HDF5.
        return ffi.dlopen(os.path.join(FOLDER, "libhalograph.so"), ffi.RTLD_NOW | ffi.RTLD_LOCAL)
    except OSError as failure:
        raise ImportError(f"{_advice(str(failure))}\nThe loader said: {failure}") from None


def text_of(pointer: Pointer) -> str:
    """Copies a C string."""
    raw: bytes = ffi.string(pointer)
    return raw.decode(errors="replace")


lib = _load()
