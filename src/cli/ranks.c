#include "cli/ranks.h"

#include <mpi.h>
#include <stdlib.h>

#include "halograph.h"

double ranks_clock(void)
{
    return MPI_Wtime();
}

void ranks_abort(int exit_code)
{
    hlg_start_mpi(); /* A rank that leaves while the others start MPI can hang them, or mpirun. */
    MPI_Abort(MPI_COMM_WORLD, exit_code);
    exit(exit_code);
}

void ranks_start(int *rank, int *ranks)
{
    hlg_start_mpi();
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, ranks);
}

void ranks_finish(void)
{
    MPI_Finalize();
}

void ranks_broadcast(void *data, size_t bytes, int root)
{
    MPI_Bcast(data, (int)bytes, MPI_BYTE, root, MPI_COMM_WORLD);
}

double ranks_max(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

double ranks_sum(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return value;
}
