"""Starts MPI, and ends a job in which one rank has failed."""

import functools
import os
import signal
import sys
from types import TracebackType

from halograph._library import ffi, lib

_LAUNCHER_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID")
# Without these, a lone Open MPI process spends a third of a second on starting a daemon and on
# probing devices and networks that it will not use.
_LONE_PROCESS_SETTINGS = {
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self",
    "HWLOC_COMPONENTS": "-gl,-opencl,-pci,-linuxio",
}
_SECONDS_TO_EXIT = 10  # As long as the library lets a failing rank wait for the others.


def _names_in_c_environment() -> set[bytes]:
    names: list[bytes] = []
    environ = ffi.dlopen(None).environ  # The interpreter may have its own copy of libc's variable.
    while (entry := environ[len(names)]) != ffi.NULL:
        names.append(ffi.string(entry).partition(b"=")[0])
    return set(names)


def start() -> None:
    """Starts MPI unless it is running."""
    started = ffi.new("int *")
    lib.MPI_Initialized(started)
    if started[0] or any(name in os.environ for name in _LAUNCHER_VARIABLES):
        lib.hlg_start_mpi()
        return
    before = _names_in_c_environment()
    for name, value in _LONE_PROCESS_SETTINGS.items():
        if name not in os.environ:
            os.putenv(name, value)
    lib.hlg_start_mpi()
    # A child that inherited these settings, or those that MPI has added, could not run mpirun.
    for added in _names_in_c_environment() - before:
        os.unsetenv(added)


@functools.cache
def end_job_on_uncaught_exception() -> None:
    """Sets an alarm when an exception ends this rank, since MPI_Finalize waits for all ranks.

    If the others have not failed too, the alarm kills this one, and the launcher ends the job.
    """
    report = sys.excepthook

    def report_and_set_alarm(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        report(kind, error, trace)
        if not sys.flags.inspect and not hasattr(sys, "ps1"):
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_SECONDS_TO_EXIT)

    sys.excepthook = report_and_set_alarm
