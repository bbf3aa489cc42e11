#define HLG_DEFINING_COLLECTIVES
#include "comm/collective.h"

#include <math.h>
#include <stdlib.h>

#include "comm/mpi_handles.h"

static MPI_Datatype mpi_type(value_type type)
{
    const MPI_Datatype types[] = {[AS_BYTE] = MPI_UINT8_T,
                                  [AS_INT64] = MPI_INT64_T,
                                  [AS_UINT64] = MPI_UINT64_T,
                                  [AS_DOUBLE] = MPI_DOUBLE,
                                  [AS_LONG_DOUBLE] = MPI_LONG_DOUBLE};
    return types[type];
}

static MPI_Op mpi_operation(reduce_op combine)
{
    const MPI_Op operations[] = {[REDUCE_MIN] = MPI_MIN,
                                 [REDUCE_MAX] = MPI_MAX,
                                 [REDUCE_SUM] = MPI_SUM,
                                 [REDUCE_AND] = MPI_BAND,
                                 [REDUCE_OR] = MPI_BOR};
    return operations[combine];
}

void all_reduce(hlg_context *context, void *values, int64_t count, value_type type,
                reduce_op combine)
{
    int value_bytes;
    MPI_Type_size(mpi_type(type), &value_bytes);
    int64_t most = divide_up(context->tuning.message_bytes, value_bytes);
    for (int64_t done = 0; done < count; done += most, context->measures.collectives++)
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + done * value_bytes,
                      (int)LESSER(count - done, most), mpi_type(type), mpi_operation(combine),
                      context->communicator->all);
}

void reduce_to_first_rank(hlg_context *context, void *values, int count, value_type type,
                          reduce_op combine)
{
    context->measures.collectives++;
    MPI_Reduce(context->rank == 0 ? MPI_IN_PLACE : values, values, count, mpi_type(type),
               mpi_operation(combine), 0, context->communicator->all);
}

void exclusive_scan(hlg_context *context, const int64_t *own, int64_t *earlier, int count,
                    reduce_op combine)
{
    int64_t undefined[REDUCTION_WORDS]; /* MPI may leave anything in rank 0's result. */
    context->measures.collectives++;
    MPI_Exscan(own, context->rank == 0 ? undefined : earlier, count, MPI_INT64_T,
               mpi_operation(combine), context->communicator->all);
}

void all_gather(hlg_context *context, void *items, size_t item_bytes)
{
    context->measures.collectives++;
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, items, (int)item_bytes, MPI_BYTE,
                  context->communicator->all);
}

void all_to_all(hlg_context *context, const void *sent, void *received, size_t item_bytes)
{
    context->measures.collectives++;
    MPI_Alltoall(sent == received ? MPI_IN_PLACE : sent, (int)item_bytes, MPI_BYTE, received,
                 (int)item_bytes, MPI_BYTE, context->communicator->all);
}

void broadcast(hlg_context *context, void *data, size_t bytes, int root)
{
    size_t most = (size_t)context->tuning.message_bytes;
    for (size_t done = 0; done < bytes; done += most, context->measures.collectives++)
        MPI_Bcast((char *)data + done, (int)LESSER(bytes - done, most), MPI_BYTE, root,
                  context->communicator->all);
}

hlg_status agree_on_minima(hlg_context *context, int64_t *words, int count)
{
    int64_t reduced[REDUCTION_WORDS + 1];
    stop_if_due(context);
    reduced[0] = failed(context) ? context->rank : context->ranks;
    for (int i = 0; i < count; i++)
        reduced[i + 1] = words[i];
    double since = clock_seconds();
    all_reduce(context, reduced, count + 1, AS_INT64, REDUCE_MIN);
    charge_communication(context, clock_seconds() - since);
    for (int i = 0; i < count; i++)
        words[i] = reduced[i + 1];

    int first_failed = (int)reduced[0];
    if (first_failed < context->ranks) {
        broadcast(context, &context->status, sizeof context->status, first_failed);
        broadcast(context, context->message, sizeof context->message, first_failed);
    }
    return context->status;
}

hlg_status agree(hlg_context *context)
{
    return agree_on_minima(context, NULL, 0);
}

void *take_handle(hlg_context *context, size_t bytes)
{
    void *handle = calloc(1, bytes);
    if (!handle)
        fail_for_host_memory(context);
    if (agree(context) == HLG_OK)
        return handle;
    free(handle);
    return NULL;
}

static int64_t reduce(hlg_context *context, int64_t value, reduce_op combine)
{
    all_reduce(context, &value, 1, AS_INT64, combine);
    return value;
}

int64_t sum_over_ranks(hlg_context *context, int64_t value)
{
    return reduce(context, value, REDUCE_SUM);
}

int64_t min_over_ranks(hlg_context *context, int64_t value)
{
    return reduce(context, value, REDUCE_MIN);
}

int64_t max_over_ranks(hlg_context *context, int64_t value)
{
    return reduce(context, value, REDUCE_MAX);
}

int64_t sum_over_earlier_ranks(hlg_context *context, int64_t value)
{
    int64_t earlier = 0;
    exclusive_scan(context, &value, &earlier, 1, REDUCE_SUM);
    return earlier;
}

uint64_t hash_over_ranks(hlg_context *context, uint64_t value)
{
    all_reduce(context, &value, 1, AS_UINT64, REDUCE_SUM);
    return value;
}

void minima_over_ranks(hlg_context *context, void *words, int64_t count)
{
    all_reduce(context, words, count, AS_INT64, REDUCE_MIN);
}

void sums_over_ranks(hlg_context *context, int64_t *words, int64_t count)
{
    all_reduce(context, words, count, AS_INT64, REDUCE_SUM);
}

void real_sums_over_ranks(hlg_context *context, double *values, int count)
{
    all_reduce(context, values, count, AS_DOUBLE, REDUCE_SUM);
}

void gather_starts(hlg_context *context, int64_t count, int64_t *starts)
{
    starts[0] = 0;
    starts[context->rank + 1] = count;
    all_gather(context, starts + 1, sizeof count);
    for (int rank = 0; rank < context->ranks; rank++)
        starts[rank + 1] += starts[rank];
}

void transpose_starts(hlg_context *context, const int64_t *out_starts, int64_t *in_starts)
{
    int64_t *counts = in_starts + 1;
    in_starts[0] = 0;
    for (int rank = 0; rank < context->ranks; rank++)
        counts[rank] = out_starts[rank + 1] - out_starts[rank];
    all_to_all(context, counts, counts, sizeof *counts);
    for (int rank = 0; rank < context->ranks; rank++)
        counts[rank] += in_starts[rank];
}

void range_over_ranks(hlg_context *context, const double *values, int64_t count, double *low,
                      double *high)
{
    double least[2] = {INFINITY, INFINITY};
    for (int64_t i = 0; i < count; i++) {
        least[0] = LESSER(least[0], values[i]);
        least[1] = LESSER(least[1], -values[i]);
    }
    all_reduce(context, least, 2, AS_DOUBLE, REDUCE_MIN);
    *low = least[0];
    *high = -least[1];
}
