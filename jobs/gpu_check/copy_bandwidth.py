"""Prints the bytes that a copy within the first GPU reads and writes each second."""

import ctypes
import sys
import time

BYTES, COPIES = 1 << 30, 20

driver = ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: object) -> None:
    if status := driver[name](*arguments):
        sys.exit(f"{name} gave {status}")


context, ends = ctypes.c_void_p(), [ctypes.c_uint64(), ctypes.c_uint64()]
call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
call("cuCtxSetCurrent", context)
for end in ends:
    call("cuMemAlloc_v2", ctypes.byref(end), ctypes.c_size_t(BYTES))
for copies in (1, COPIES):  # The first warms up.
    started = time.perf_counter()
    for _ in range(copies):
        call("cuMemcpyDtoD_v2", *ends, ctypes.c_size_t(BYTES))
    call("cuCtxSynchronize")
print(2 * COPIES * BYTES / (time.perf_counter() - started))
