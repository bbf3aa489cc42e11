/* MPI's own objects, for this folder and for libraries that take a communicator. */
#ifndef HLG_COMM_MPI_HANDLES_H
#define HLG_COMM_MPI_HANDLES_H

#include <mpi.h>

#include "core/context.h"

struct communicator {
    MPI_Comm all, node;
    MPI_Request requests[]; /* [2 ranks] the receives, then the sends, of the exchange in flight. */
};

/* The tags keep the messages of exchanges apart from those of comm_send(). */
enum { TAG_EXCHANGE = 1, TAG_BLOCKING = 2 };

#endif
