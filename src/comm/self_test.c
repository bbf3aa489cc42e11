#include "comm/self_test.h"

#include "comm/argmin.h"
#include "comm/collective.h"
#include "comm/transport.h"

enum { WORDS_PER_PAIR = 512 };

/* The test value decreases with the sender's rank, so that the last rank holds the least of all. */
static double pattern(const hlg_context *context, int sender, int receiver, int64_t word)
{
    return ((double)-sender * context->ranks + receiver) * WORDS_PER_PAIR + (double)word;
}

static hlg_status exchange_pattern(pool *scratch)
{
    hlg_context *context = scratch->context;
    int64_t count = (int64_t)context->ranks * WORDS_PER_PAIR;
    size_t bytes = (size_t)count * sizeof(double);
    double *values = TAKE(scratch, double, count);
    int64_t *ids = TAKE(scratch, int64_t, count);
    double *received = TAKE_DEVICE(scratch, double, count);
    exchange_plan plan = exchange_open_device(scratch, bytes, bytes);
    TRY(agree(context));

    for (int64_t i = 0; i < count; i++) {
        values[i] = pattern(context, context->rank, (int)(i / WORDS_PER_PAIR), i % WORDS_PER_PAIR);
        ids[i] = context->rank * count + i;
    }
    for (int peer = 0; peer < context->ranks; peer++) {
        size_t share = WORDS_PER_PAIR * sizeof(double);
        plan.sends[peer] = plan.receives[peer] = (extent){(size_t)peer * share, share};
    }
    const double *sent = pool_to_device(scratch, values, count, sizeof *values);
    const int64_t *sent_ids = pool_to_device(scratch, ids, count, sizeof *ids);
    TRY(agree(context));

    exchange_device(context, &plan, sent, received);
    context->device->wait(context);
    const double *arrived = pool_to_host(scratch, received, count, sizeof *received);
    for (int64_t i = 0; i < count && !failed(context); i++) {
        int sender = (int)(i / WORDS_PER_PAIR);
        if (arrived[i] != pattern(context, sender, context->rank, i % WORDS_PER_PAIR))
            fail(context, HLG_NOT_VERIFIED, "data sent by %s from rank %d to rank %d arrived wrong",
                 context->transport->name, sender, context->rank);
    }

    double least = 0;
    int64_t holder = 0;
    int last = context->ranks - 1;
    TRY(argmin(context, sent, sent_ids, count, &least, &holder));
    if (least != pattern(context, last, 0, 0) || holder != last * count)
        fail(context, HLG_NOT_VERIFIED, "a reduction over %s came out wrong on rank %d",
             context->transport->name, context->rank);
    return agree(context);
}

hlg_status transport_self_test(hlg_context *context)
{
    pool scratch = pool_open(context);
    hlg_status status = exchange_pattern(&scratch);
    pool_close(&scratch);
    return status;
}
