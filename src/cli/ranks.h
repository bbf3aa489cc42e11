/* The program's own MPI calls. Reading the config file, agreeing on an error and building the
 * report may all happen without a library context, so they use MPI directly. All functions but the
 * first two are collective. */
#ifndef HLG_CLI_RANKS_H
#define HLG_CLI_RANKS_H

#include <stddef.h>

/* Seconds from some fixed time. */
double ranks_clock(void);
/* Ends the job from one rank. */
_Noreturn void ranks_abort(int exit_code);

void ranks_start(int *rank, int *ranks);
void ranks_finish(void);
void ranks_broadcast(void *data, size_t bytes, int root);
double ranks_max(double value);
double ranks_sum(double value);

#endif
