/* Counts MPI calls through MPI's profiling interface, whoever makes them, and times emulated work.
 * The emulation itself calls the PMPI_ names, so that it is not counted. */
#include <mpi.h>

#include <chrono>

#include "internal.h"

namespace emulation
{
namespace
{

int stopwatches;
std::chrono::steady_clock::time_point started;

} // namespace

Counts counts;

Stopwatch::Stopwatch()
{
    if (stopwatches++ == 0)
        started = std::chrono::steady_clock::now();
}

Stopwatch::~Stopwatch()
{
    if (--stopwatches == 0)
        counts.seconds +=
            std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

} // namespace emulation

using emulation::counts;

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    counts.mpi_probes++;
    return PMPI_Iprobe(source, tag, comm, flag, status);
}

/* The library works on communicators of its own; MPI_COMM_WORLD is the calling program's. */
#define COUNTED(name, parameters, arguments)                                                       \
    int name parameters                                                                            \
    {                                                                                              \
        counts.collectives += comm != MPI_COMM_WORLD;                                              \
        return P##name arguments;                                                                  \
    }

#define COUNTED_REDUCTION(name)                                                                    \
    COUNTED(name,                                                                                  \
            (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),   \
            (in, out, count, type, op, comm))

#define COUNTED_EXCHANGE(name)                                                                     \
    COUNTED(name,                                                                                  \
            (const void *in, int sent, MPI_Datatype in_type, void *out, int received,              \
             MPI_Datatype out_type, MPI_Comm comm),                                                \
            (in, sent, in_type, out, received, out_type, comm))

COUNTED_REDUCTION(MPI_Allreduce)
COUNTED_REDUCTION(MPI_Exscan)
COUNTED_REDUCTION(MPI_Scan)
COUNTED_EXCHANGE(MPI_Allgather)
COUNTED_EXCHANGE(MPI_Alltoall)
COUNTED(MPI_Barrier, (MPI_Comm comm), (comm))
COUNTED(MPI_Bcast, (void *data, int count, MPI_Datatype type, int root, MPI_Comm comm),
        (data, count, type, root, comm))
COUNTED(MPI_Reduce,
        (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root,
         MPI_Comm comm),
        (in, out, count, type, op, root, comm))
