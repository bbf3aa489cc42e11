"""Turns halograph.h into the module of declarations that cffi loads.

The header is parsed here, at build time, because parsing it would slow down every import.

Usage: declare.py HEADER MODULE
"""

import re
import sys
from pathlib import Path

import cffi

header, module = sys.argv[1:]
text = Path(header).read_text(encoding="utf-8")
text = re.sub(r"#ifdef __cplusplus.*?#endif", "", text, flags=re.DOTALL)
text = re.sub(r"^#.*|^HLG_API ", "", text, flags=re.MULTILINE)

builder = cffi.FFI()
builder.cdef(text)
# What the package calls of the libraries that halograph runs on.
builder.cdef("""
    int MPI_Initialized(int *started);
    int cuStreamSynchronize(uintptr_t stream);
    int cuPointerGetAttribute(void *value, int attribute, uintptr_t pointer);
    extern char **environ;
""")
builder.set_source("halograph._declarations", None)
builder.emit_python_code(module)
