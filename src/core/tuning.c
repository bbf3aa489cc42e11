#include "core/tuning.h"

#include "core/context.h"
#include "core/number.h"

static const struct knob {
    const char *name;
    size_t offset;
    int64_t by_default, largest;
} KNOBS[] = {
    /* Half of what MPI's int counts allow. */
    {"message-bytes", offsetof(struct tuning, message_bytes), 1 << 30, 1 << 30},
    /* A piece of this size stays in a core's L2 cache while it is parsed or scattered. */
    {"piece-bytes", offsetof(struct tuning, piece_bytes), 1 << 20, 1 << 28},
    {"narrow-vertices", offsetof(struct tuning, narrow_vertices), UINT32_MAX, UINT32_MAX},
    /* By default these two follow from the graph. */
    {"cold-arcs", offsetof(struct tuning, cold_arcs), 0, 1},
    {"hub-degree", offsetof(struct tuning, hub_degree), 0, INT64_MAX},
    /* 3 MiB a round, which is enough to be limited by bandwidth and not by latency. */
    {"mailbox-records", offsetof(struct tuning, round_messages), 1 << 18, 1 << 26},
    /* About 20 microseconds of work, ten times the cost of waking the threads. */
    {"parallel-work", offsetof(struct tuning, parallel_work), 1 << 13, INT64_MAX},
    /* Two passes of a 1,024-thread block, about the latency of a round of launches. */
    {"block-frontier", offsetof(struct tuning, block_frontier), 2048, 1 << 20},
    /* Eight coalesced loads per lane. */
    {"segment-arcs", offsetof(struct tuning, segment_arcs), 256, 1 << 20},
    /* By default each back end's own, lower limit applies. */
    {"search-nodes", offsetof(struct tuning, search_nodes), INT32_MAX, INT32_MAX},
    /* A search of fewer nodes takes less time than setting up the local search. */
    {"hard-nodes", offsetof(struct tuning, hard_nodes), 500, INT64_MAX},
    {"vector-bits", offsetof(struct tuning, vector_bits), 512, 512},
    /* Holds 300 vertices. With more, too few warps fit a multiprocessor to hide its latency. */
    {"shared-matrix-bytes", offsetof(struct tuning, shared_matrix_bytes), 12 << 10, 12 << 10},
    /* By default a lower limit applies, which follows from the graph's size. */
    {"loose-arcs", offsetof(struct tuning, pending_arcs), INT32_MAX, INT32_MAX},
    /* About the fixed cost of starting a search. */
    {"repair-work", offsetof(struct tuning, repair_work), 1 << 12, INT64_MAX},
    /* By default the width follows from the degrees and the weights. */
    {"push-reach", offsetof(struct tuning, horizon_width), 0, INT64_MAX},
    /* By default these two follow from the graph and the query. */
    {"dealt-searches", offsetof(struct tuning, dealt_searches), 0, INT64_MAX},
    {"eliminate", offsetof(struct tuning, eliminate), 0, 1},
    /* About half a second of a thread. */
    {"slice-arcs", offsetof(struct tuning, slice_arcs), 1 << 25, INT64_MAX},
    /* Half of what cuSPARSE's 32-bit offsets allow. */
    {"product-nonzeros", offsetof(struct tuning, product_nonzeros), 1 << 30, 1 << 30},
    /* A cycle over so many rows takes about as long as its messages would. */
    {"replicated-rows", offsetof(struct tuning, replicated_rows), 4096, 1 << 20},
    /* Off by default, because timing adds two CUDA events to each NCCL call. */
    {"time-transfers", offsetof(struct tuning, time_transfers), 0, 1},
};

static int64_t *setting_of(struct tuning *tuning, const struct knob *knob)
{
    return (int64_t *)((char *)tuning + knob->offset);
}

struct tuning default_tuning(void)
{
    struct tuning tuning = {0};
    for (size_t i = 0; i < COUNT_OF(KNOBS); i++)
        *setting_of(&tuning, &KNOBS[i]) = KNOBS[i].by_default;
    return tuning;
}

hlg_status apply_tuning(hlg_context *context, const char *assignment)
{
    slice value = slice_of(assignment);
    slice name = slice_cut(&value, '=');
    for (size_t i = 0; i < COUNT_OF(KNOBS); i++) {
        if (!slice_is(name, KNOBS[i].name))
            continue;
        int64_t *setting = setting_of(&context->tuning, &KNOBS[i]);
        if (parse_integer(value, setting) && *setting >= 1 && *setting <= KNOBS[i].largest)
            return HLG_OK;
        return fail(context, HLG_BAD_INPUT, "--knob %s takes a whole number from 1 to %" PRId64,
                    KNOBS[i].name, KNOBS[i].largest);
    }
    return fail(context, HLG_BAD_INPUT, "--knob %s: no such setting; see docs/commands.md",
                assignment);
}
