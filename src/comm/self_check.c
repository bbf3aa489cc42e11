/* The comparisons call MPI by its PMPI names, so that profilers and the emulation count only the
 * real collectives. */
#include "comm/self_check.h"

#include <stdio.h>
#include <stdlib.h>

#include "comm/communicator.h"
#include "comm/mpi_handles.h"
#include "core/random.h"

enum { PLACE_BYTES = 256 };

void self_check_open(hlg_context *context)
{
    const char *setting = getenv("HALOGRAPH_SELF_CHECKS");
    int wanted = setting && strcmp(setting, "1") == 0;
    PMPI_Allreduce(MPI_IN_PLACE, &wanted, 1, MPI_INT, MPI_MAX, context->communicator->all);
    context->self_checks = wanted;
}

/* Collective. Called when some rank's text differs from rank 0's. Each such rank reports both texts
 * and ends the job, while the others wait. */
static void report_difference(hlg_context *context, const char *text)
{
    char first[PLACE_BYTES];
    snprintf(first, sizeof first, "%s", text);
    PMPI_Bcast(first, sizeof first, MPI_CHAR, 0, context->communicator->all);
    if (strncmp(first, text, sizeof first - 1) != 0)
        comm_abort(context, "self-check: rank %d is at %s, but rank 0 is at %s", context->rank,
                   text, first);
    PMPI_Barrier(context->communicator->all);
}

void self_check_call_site(hlg_context *context, const char *place)
{
    if (context->ranks == 1)
        return;
    uint64_t hash = 0;
    for (const char *at = place; *at; at++)
        hash = hash_with(hash, *at);
    uint64_t least[] = {hash, ~hash};
    PMPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_UINT64_T, MPI_MIN, context->communicator->all);
    if (least[0] != ~least[1])
        report_difference(context, place);
}

void self_check_return(hlg_context *context, const char *function)
{
    char place[PLACE_BYTES];
    snprintf(place, sizeof place, "the return from %s with the status %d", function,
             context->status);
    self_check_call_site(context, place);
}

void assertion_failed(hlg_context *context, const char *place, const char *condition)
{
    comm_abort(context, "self-check: rank %d at %s: '%s' does not hold", context->rank, place,
               condition);
}

void assert_starts(hlg_context *context, const int64_t *starts, int64_t ranges, int64_t total)
{
    ASSERT(context, starts[0] == 0 && starts[ranges] == total);
    for (int64_t i = 0; i < ranges; i++)
        ASSERT(context, starts[i] <= starts[i + 1]);
}
