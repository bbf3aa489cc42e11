/* Posting along cold arcs on the CPU. Most arcs are too heavy to end below the horizon, and testing
 * them one by one mispredicts at every light one. So the light arcs are found by masks, and listed
 * while their targets are fetched. */
#include "sssp/cold_math.h"
#include "sssp/cpu_common.h"
#include "sssp/cpu_light.h"

enum { ROWS_AHEAD = 8 };

typedef void (*arc_poster)(const cold_job *job, pass_item *item, int64_t row, int64_t arc);

typedef struct light_arcs {
    int count;
    int64_t arcs[SLICE_ARCS + MASK_ARCS];
    local_index rows[SLICE_ARCS + MASK_ARCS];
} light_arcs;

ALWAYS_INLINE void post_listed(arc_poster post, const cold_job *job, pass_item *item,
                               light_arcs *listed)
{
    for (int i = 0; i < listed->count; i++)
        post(job, item, listed->rows[i], listed->arcs[i]);
    listed->count = 0;
}

ALWAYS_INLINE void post_light_arcs(weight_kind kind, arc_poster post, const cold_job *job,
                                   pass_range piece, pass_item *item)
{
    const outbox *box = &job->box;
    const csr *graph = &box->graph;
    light_arcs listed;
    listed.count = 0;
    item->index = piece.begin;
    for (item->row = last_at_most(piece.offsets, piece.rows, piece.begin); item->index < piece.end;
         item->index = piece.offsets[++item->row]) {
        if (box->rows) {
            local_index soon = box->rows[LESSER(item->row + ROWS_AHEAD, piece.rows - 1)];
            __builtin_prefetch(&job->tail_distances[soon]);
            __builtin_prefetch((const char *)graph->weights.values +
                               (size_t)graph->offsets[soon] * weight_bytes(kind));
        }
        int64_t row = outbox_row(box, item);
        int64_t first = outbox_arc(box, item);
        int64_t end = first + LESSER(piece.offsets[item->row + 1], piece.end) - item->index;
        double most = job->horizon - job->tail_distances[row];
        for (; most > 0 && first < end; first += MASK_ARCS) {
            for (uint32_t light = light_arc_mask(kind, graph, first, end, most); light;
                 light &= light - 1) {
                listed.arcs[listed.count] = first + __builtin_ctz(light);
                __builtin_prefetch(&graph->targets[listed.arcs[listed.count]]);
                listed.rows[listed.count++] = (local_index)row;
            }
            if (listed.count >= SLICE_ARCS)
                post_listed(post, job, item, &listed);
        }
    }
    post_listed(post, job, item, &listed);
}

ALWAYS_INLINE void post_task(arc_poster post, cold_job job, pass_range piece, pass_item item)
{
    FOR_WEIGHT_KIND(job.box.graph.weights.kind, post_light_arcs, post, &job, piece, &item);
}

static void relaxation_task(const void *job, const pass_range *range, int64_t begin, int64_t end,
                            pass_item *thread)
{
    post_task(post_relaxation_along, *(const cold_job *)job,
              (pass_range){begin, end, range->offsets, range->rows, NULL}, *thread);
}

static void offer_task(const void *job, const pass_range *range, int64_t begin, int64_t end,
                       pass_item *thread)
{
    post_task(post_offer_along, *(const cold_job *)job,
              (pass_range){begin, end, range->offsets, range->rows, NULL}, *thread);
}

void cpu_post_relaxations(hlg_context *context, pass_range arcs, const cold_job *job)
{
    cpu_run_pass(context, arcs, relaxation_task, job);
}

void cpu_post_offers(hlg_context *context, pass_range arcs, const cold_job *job)
{
    cpu_run_pass(context, arcs, offer_task, job);
}
