"""Turns keyword arguments into the library's options."""

import os
from collections.abc import Mapping

import numpy as np

from halograph._library import Pointer, ffi, lib
from halograph.errors import BadInputError, NoMemoryError

FileName = str | os.PathLike[str]


def c_string(text: FileName) -> bytes:
    """Encodes a path or a name."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise BadInputError(f"{text!r} contains a NUL character")
    return encoded


def spell(value: object) -> str:
    """Writes a value as the program's command line has it, with commas between a tuple's items."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, tuple | list | np.ndarray):
        return ",".join(spell(item) for item in value)
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def options_from(keywords: Mapping[str, object]) -> Pointer:
    """Makes options that free themselves. None leaves an option out, and a list repeats it."""
    options = lib.hlg_options_create()
    if options == ffi.NULL:
        raise NoMemoryError("there is no memory for the options")
    options = ffi.gc(options, lib.hlg_options_destroy)
    for keyword, given in keywords.items():
        name = c_string(keyword.replace("_", "-"))
        for value in given if isinstance(given, list) else [given]:
            if value is not None and lib.hlg_options_set(options, name, c_string(spell(value))):
                raise NoMemoryError("there is no memory for the options")
    return options
