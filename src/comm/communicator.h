/* The ranks of a context: starting and ending MPI, and the few services that are not collectives on
 * values. Only the files of this folder call MPI. */
#ifndef HLG_COMM_COMMUNICATOR_H
#define HLG_COMM_COMMUNICATOR_H

#include "core/context.h"

/* Collective. Starts MPI if need be, and gives the context a communicator of its own over the ranks
 * that `handle` names. A rank that could not allocate its context passes NULL, and then all return
 * HLG_NO_MEMORY. */
hlg_status comm_open(hlg_context *context, int handle);
/* Collective. */
void comm_close(hlg_context *context);

/* Ends the job, for a failure that the other ranks cannot be notified of, such as one inside
 * a library's collective. */
void comm_abort(hlg_context *context, const char *format, ...) PRINTF_LIKE(2);
/* Lets MPI send the messages that it has only buffered. A rank calls this while it waits for NCCL,
 * because another rank may still need this one's MPI to complete a transfer. */
void comm_make_progress(const hlg_context *context);

/* Blocking transfers between two ranks. The caller ensures that the data fits one MPI message. */
void comm_send(const hlg_context *context, const void *data, int64_t bytes, int to);
void comm_receive(const hlg_context *context, void *data, int64_t bytes, int from);

/* Both are collective over the ranks of this node. node_unite_bits() replaces the bits by their
 * bitwise OR over those ranks. */
void node_broadcast(hlg_context *context, void *data, int bytes, int root);
void node_unite_bits(hlg_context *context, void *bits, int bytes);

enum { COMM_NAME_BYTES = 256 };

/* These fill name[COMM_NAME_BYTES] with the name of the MPI library, and of this rank's host. */
void comm_library_name(char *name);
void comm_host_name(char *name);

#endif
