/* Batches of changed edges. An arc that the rows hold gets its new weight in place. A new arc stays
 * pending, in a list outside the rows, until there are enough to pay for rebuilding the rows. */
#include "sssp/private.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "comm/public_call.h"
#include "graph/names.h"
#include "io/graph/records.h"

/* Each batch examines all k pending arcs. Rebuilding rows of m arcs costs about as much as 16 m
 * such examinations, or 16 m / k for each insertion. The two costs balance at k = 4 sqrt(m). */
static int64_t most_pending_arcs(const hlg_graph *graph)
{
    return LESSER(64 + 4 * (int64_t)sqrt((double)graph->weight_profile.count),
                  graph->context->tuning.pending_arcs);
}

/* Orders by tail and then head, which are the first members of both weighted_arc and
 * pending_arc. */
static int compare_ends(const void *a, const void *b)
{
    const global_index *one = a;
    const global_index *other = b;
    int at = one[0] == other[0];
    return (one[at] > other[at]) - (one[at] < other[at]);
}

weighted_arc *sssp_stored_arcs(const hlg_graph *graph, const weighted_arc *changes, int64_t *count,
                               pool *scratch)
{
    weighted_arc *arcs = TAKE(scratch, weighted_arc, 2 * *count);
    int64_t made = 0;
    for (int64_t i = 0; arcs && i < *count; i++) {
        weighted_arc given = changes[i];
        given.weight = graph->unweighted && given.weight < INFINITY ? 1 : given.weight + 0.0;
        if (given.tail != given.head && !graph->reversed)
            arcs[made++] = given;
        if (given.tail != given.head && (graph->reversed || !graph->directed))
            arcs[made++] = (weighted_arc){given.head, given.tail, given.weight};
    }
    sort_by_leading_words(graph->context, arcs, made, sizeof *arcs, 2);
    *count = 0;
    for (int64_t i = 0; i < made; i++)
        if (i + 1 == made || compare_ends(&arcs[i], &arcs[i + 1]) != 0)
            arcs[(*count)++] = arcs[i];
    return arcs;
}

/* Collective. Sets places[i] to where the owner of the tail stores the arc, or to -1. Returns how
 * many arcs of finite weight have no place. */
static int64_t find_places(const hlg_graph *graph, const weighted_arc *arcs, int64_t count,
                           int64_t *places)
{
    for (int64_t i = 0; i < count; i++)
        places[i] = graph_owns(graph, arcs[i].tail)
                        ? graph_find_arc(graph, (local_index)(arcs[i].tail - graph->layout.first),
                                         arcs[i].head)
                        : INT64_MAX;
    minima_over_ranks(graph->context, places, count);
    int64_t missing = 0;
    for (int64_t i = 0; i < count; i++)
        missing += places[i] < 0 && arcs[i].weight < INFINITY;
    return missing;
}

/* Stores the new weights in the host's rows or in the list of pending arcs, which must have room
 * for them. Lists the changes to this rank's rows in `edits`, and returns their number. */
static int64_t record_changes(hlg_sssp *sssp, const weighted_arc *arcs, int64_t count,
                              const int64_t *places, arc_edit *edits)
{
    hlg_graph *graph = sssp->graph;
    pending_arc *pending = sssp->pending.items;
    size_t known = (size_t)sssp->pending.count;
    int64_t edited = 0;
    for (int64_t i = 0; i < count; i++) {
        weighted_arc arc = arcs[i];
        pending_arc *found =
            places[i] < 0 ? bsearch(&arc, pending, known, sizeof *pending, compare_ends) : NULL;
        if (arc.weight < INFINITY)
            profile_weight(&graph->weight_profile, arc.weight);
        if (found) {
            found->weight = arc.weight;
        } else if (places[i] < 0 && arc.weight < INFINITY) {
            pending[sssp->pending.count++] =
                (pending_arc){arc.tail, arc.head, arc.weight, INFINITY};
        } else if (places[i] >= 0 && graph_owns(graph, arc.tail)) {
            edits[edited++] = (arc_edit){places[i], arc.tail - graph->layout.first,
                                         weight_at(graph->local.weights, places[i]), arc.weight};
            set_weight(graph->local.weights, places[i], arc.weight);
        }
    }
    if ((size_t)sssp->pending.count > known)
        qsort(pending, (size_t)sssp->pending.count, sizeof *pending, compare_ends);
    return edited;
}

static hlg_status apply_batch(hlg_sssp *sssp, const weighted_arc *changes, int64_t count,
                              pool *scratch)
{
    hlg_context *context = sssp->context;
    const weighted_arc *arcs = sssp_stored_arcs(sssp->graph, changes, &count, scratch);
    for (int64_t i = 0; i < count; i++)
        sssp_check_weight(sssp->graph, arcs[i].weight < INFINITY ? arcs[i].weight : 0);
    int64_t *places = TAKE(scratch, int64_t, count);
    arc_edit *edits = TAKE(scratch, arc_edit, count);
    TRY(agree(context));
    sssp_forget_answer(sssp);
    TRY(graph_need_host_rows(sssp->graph));

    int64_t missing = find_places(sssp->graph, arcs, count, places);
    if (!sssp->engine->editable || sssp->pending.count + missing > most_pending_arcs(sssp->graph)) {
        phase outer = enter_phase(context, sssp->engine->editable ? PHASE_REPAIR : PHASE_PREPARE);
        hlg_status status = engine_rebuild(sssp, arcs, count);
        enter_phase(context, outer);
        TRY(status);
        missing = find_places(sssp->graph, arcs, count, places);
    }
    if (EXTEND(&sssp->memory, &sssp->pending, pending_arc, missing))
        sssp->pending.count -= missing;
    TRY(agree(context));
    return sssp_repair(sssp, edits, record_changes(sssp, arcs, count, places, edits));
}

hlg_status sssp_change_arcs(hlg_sssp *sssp, const weighted_arc *changes, int64_t count)
{
    phase outer = enter_phase(sssp->context, PHASE_REPAIR);
    pool scratch = pool_open(sssp->context);
    hlg_status status = apply_batch(sssp, changes, changes ? count : 0, &scratch);
    pool_close(&scratch);
    enter_phase(sssp->context, outer);
    return status;
}

static hlg_status update_by_id(hlg_sssp *sssp, const int64_t *from, const int64_t *to,
                               const double *weights, int64_t count, pool *scratch)
{
    TRY(graph_require_ids(sssp->graph, from, count, "the updated edge's source"));
    TRY(graph_require_ids(sssp->graph, to, count, "the updated edge's target"));
    global_index *tails = TAKE(scratch, global_index, count);
    global_index *heads = TAKE(scratch, global_index, count);
    weighted_arc *changes = TAKE(scratch, weighted_arc, count);
    TRY(graph_locate(sssp->graph, from, count, tails));
    TRY(graph_locate(sssp->graph, to, count, heads));
    for (int64_t i = 0; i < count; i++) {
        if (!(weights[i] >= 0))
            return fail(
                sssp->context, HLG_BAD_INPUT,
                "the edge from %s to %s cannot weigh %g; give 0 or more, or infinity to delete it",
                graph_label(sssp->graph, from[i]).text, graph_label(sssp->graph, to[i]).text,
                weights[i]);
        changes[i] = (weighted_arc){tails[i], heads[i], weights[i]};
    }
    return sssp_change_arcs(sssp, changes, count);
}

hlg_status hlg_sssp_update(hlg_sssp *sssp, const int64_t *from, const int64_t *to,
                           const double *weights, int64_t count)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout,
                  is_array(from, count) && is_array(to, count) && is_array(weights, count) &&
                      !sssp->is_read_only);
    pool scratch = pool_open(sssp->context);
    hlg_status status = update_by_id(sssp, from, to, weights, count, &scratch);
    pool_close(&scratch);
    return status;
}

hlg_status sssp_read_updates(pool *owner, hlg_graph *graph, const char *path, list *records)
{
    TRY(read_records(owner, graph->names, path, &EDGE_UPDATE_FORM, records));
    TRY(locate_recorded_vertices(graph, path, records, 1));
    TRY(locate_recorded_vertices(graph, path, records, 2));
    sort_by_leading_words(owner->context, records->items, records->count, sizeof(record), 1);
    return agree(owner->context);
}

static hlg_status change_recorded_arcs(hlg_sssp *sssp, const list *records, int64_t first,
                                       int64_t end)
{
    pool scratch = pool_open(sssp->context);
    weighted_arc *changes = TAKE(&scratch, weighted_arc, end - first);
    for (int64_t i = first; changes && i < end; i++) {
        const int64_t *words = ((const record *)records->items)[i].words;
        changes[i - first] = (weighted_arc){words[1], words[2], double_of(words[3])};
    }
    hlg_status status = sssp_change_arcs(sssp, changes, end - first);
    pool_close(&scratch);
    return status;
}

hlg_status hlg_sssp_update_from_file(hlg_sssp *sssp, const char *path)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, path && !sssp->is_read_only);
    pool scratch = pool_open(sssp->context);
    list records = {0};
    hlg_status status = sssp_read_updates(&scratch, sssp->graph, path, &records);
    for (int64_t first = 0, end; status == HLG_OK && first < records.count; first = end) {
        show_progress(sssp->context, "update %" PRId64 " of %" PRId64, first, records.count);
        end = end_of_batch(&records, first);
        status = change_recorded_arcs(sssp, &records, first, end);
    }
    pool_close(&scratch);
    return status;
}
