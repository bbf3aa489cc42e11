/* MPI's own objects, for this folder and for libraries that take a communicator. */
#ifndef HLG_COMM_MPI_HANDLES_H
#define HLG_COMM_MPI_HANDLES_H

#include <mpi.h>

#include "core/context.h"

struct communicator {
    MPI_Comm all, node;
    /* [3 ranks] the receives and the sends of the exchange in flight, then those of its wave. */
    MPI_Request requests[];
};

/* The tags keep the messages of exchanges, their replies and comm_send() apart. */
enum { TAG_EXCHANGE = 1, TAG_REPLY = 2, TAG_BLOCKING = 3 };

#endif
