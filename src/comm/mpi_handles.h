/* MPI's own objects, for this folder and for libraries that take a communicator. */
#ifndef HLG_COMM_MPI_HANDLES_H
#define HLG_COMM_MPI_HANDLES_H

#include <mpi.h>

#include "core/context.h"

struct communicator {
    MPI_Comm all, node;
    MPI_Request requests[]; /* [2 ranks] of the exchange in flight. */
};

/* A message's tag says which of the two kinds of point-to-point traffic it is. */
enum { TAG_EXCHANGE = 1, TAG_BLOCKING = 2 };

#endif
