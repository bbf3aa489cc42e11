/* The passes of shortest paths over arcs whose heads have no state on this rank. relay.c has those
 * of the search, and offers.c the others. */
#ifndef HLG_SSSP_COLD_MATH_H
#define HLG_SSSP_COLD_MATH_H

#include "graph/arc_sender.h"
#include "sssp/search_math.h"

/* A direct-mapped table of the distances that this rank has sent. A slot is one word, so threads
 * may race for it: the rest of the vertex's index, and the upper half of the distance, rounded up.
 * Vertices of high degree are met so often that they mostly stay in it. */
typedef struct sent_cache {
    uint64_t *slots; /* Device: [2^bits], with all bits set while empty. */
    int bits;
} sent_cache;

/* Volatile, or the compiler may read the halves of a slot apart. */
PASS volatile uint64_t *slot_of(sent_cache sent, global_index vertex)
{
    return sent.slots + (vertex & ((INT64_C(1) << sent.bits) - 1));
}

/* Returns the bits of an upper bound on the vertex's distance. */
PASS int64_t sent_bound(sent_cache sent, global_index vertex)
{
    uint64_t slot = RACING(*slot_of(sent, vertex));
    return slot >> 32 == (uint64_t)vertex >> sent.bits ? (int64_t)(slot << 32) : UNREACHED_BITS;
}

PASS void note_sent(sent_cache sent, global_index vertex, double distance)
{
    RACING(*slot_of(sent, vertex)) =
        (uint64_t)vertex >> sent.bits << 32 | ((uint64_t)bits_of(distance) + UINT32_MAX) >> 32;
}

/* A path to `head` whose last arc leaves the vertex with the id `tail`. A question is an offer the
 * other way round: it asks `head` for one to the global index `tail`, over an arc of weight
 * `distance`. */
typedef struct offer {
    global_index head;
    double distance;
    int64_t tail;
} offer;

/* Arrays are device memory. */
typedef struct cold_job {
    outbox box;
    global_index first;
    double *distances;            /* Of the owned vertices. */
    const double *tail_distances; /* Of the rows in the box. */
    double horizon;
    sent_cache sent;

    tree_problem tree; /* Its `parents` are NULL while only distances are wanted. */
    offer *offers;
    local_index *listed;
    int64_t *listed_count;
} cold_job;

PASS void post_relaxation_along(const cold_job *job, pass_item *item, int64_t row, int64_t arc)
{
    const csr *graph = &job->box.graph;
    double tentative = job->tail_distances[row] + weight_at(graph->weights, arc);
    if (tentative >= job->horizon)
        return;
    local_index target = target_at(graph, arc);
    bool is_cold = target >= graph->columns;
    relaxation sent = {is_cold ? cold_head(graph, arc, target) : job->first + target, tentative};
    if (bits_of(tentative) >=
        (is_cold ? sent_bound(job->sent, sent.head) : bits_of(job->distances[target])))
        return;
    if (is_cold)
        note_sent(job->sent, sent.head, tentative);
    *(relaxation *)outbox_post(&job->box, item) = sent;
}

PASS void post_relaxation(const cold_job *job, pass_item *item)
{
    post_relaxation_along(job, item, outbox_row(&job->box, item), outbox_arc(&job->box, item));
}

PASS global_index head_in_cold_rows(const cold_job *job, int64_t arc)
{
    const csr *graph = &job->box.graph;
    local_index target = target_at(graph, arc);
    return target < graph->columns ? job->first + target : cold_head(graph, arc, target);
}

/* Offers each arc that ends below the horizon and may be tight, but not flat. */
PASS void post_offer_along(const cold_job *job, pass_item *item, int64_t row, int64_t arc)
{
    double from = job->tail_distances[row];
    double tentative = from + weight_at(job->box.graph.weights, arc);
    if (tentative >= job->horizon || tentative == from)
        return;
    offer made = {head_in_cold_rows(job, arc), tentative, id_of_column(&job->tree, row)};
    if (bits_of(tentative) <= sent_bound(job->sent, made.head))
        *(offer *)outbox_post(&job->box, item) = made;
}

PASS void post_offer(const cold_job *job, pass_item *item)
{
    post_offer_along(job, item, outbox_row(&job->box, item), outbox_arc(&job->box, item));
}

/* Vertices that are not reached need no parent. */
PASS void list_row_beyond(const cold_job *job, pass_item *item)
{
    double distance = job->distances[item->index];
    if (distance >= job->horizon && degree_of(&job->box.graph, item->index) > 0 &&
        (!job->tree.parents || bits_of(distance) != UNREACHED_BITS))
        job->listed[pass_increment(item, job->listed_count)] = (local_index)item->index;
}

PASS void post_question(const cold_job *job, pass_item *item)
{
    int64_t arc = outbox_arc(&job->box, item);
    offer asked = {head_in_cold_rows(job, arc), weight_at(job->box.graph.weights, arc),
                   job->first + outbox_row(&job->box, item)};
    *(offer *)outbox_post(&job->box, item) = asked;
}

PASS void answer_question(const cold_job *job, pass_item *item)
{
    offer asked = job->offers[item->index];
    double from = job->distances[asked.head - job->first];
    offer made = {asked.tail, from + asked.distance,
                  id_of_column(&job->tree, asked.head - job->first)};
    if (job->tree.parents && made.distance == from)
        made.distance = double_of(UNREACHED_BITS);
    job->offers[item->index] = made;
}

/* An offer gives its head a parent or, if none is wanted, a distance. */
PASS void accept_offer(const cold_job *job, pass_item *item)
{
    offer made = job->offers[item->index];
    int64_t head = made.head - job->first;
    if (!job->tree.parents) {
        pass_lower(item, &job->distances[head], bits_of(made.distance));
    } else if (made.distance == job->distances[head]) {
        pass_lower(item, &job->tree.parents[head], made.tail);
        if (job->tree.hops)
            pass_lower(item, &job->tree.hops[head], 0);
    }
}

#define COLD_PASSES(X, T)                                                                          \
    X(T, post_relaxation, cold_job, PASS_OVER_ROWS)                                                \
    X(T, post_offer, cold_job, PASS_OVER_ROWS)                                                     \
    X(T, list_row_beyond, cold_job, 0)                                                             \
    X(T, post_question, cold_job, PASS_OVER_ROWS)                                                  \
    X(T, answer_question, cold_job, 0)                                                             \
    X(T, accept_offer, cold_job, 0)
DECLARE_PASSES(cold_passes, COLD_PASSES)

/* cpu_post.c. These do the work of the passes post_relaxation and post_offer. */
void cpu_post_relaxations(hlg_context *context, pass_range arcs, const cold_job *job);
void cpu_post_offers(hlg_context *context, pass_range arcs, const cold_job *job);

#endif
