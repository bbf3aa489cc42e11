/* Collecting the workers' results from the device, with vertices as ids, and retiring the batch. */
#include "clique/batch/private.h"

#include "clique/listing.h"
#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/device.h"

const local_index *batch_order(resident_batch *batch)
{
    if (!batch->order)
        batch->order = pool_to_host(&batch->memory, batch->on_device.order,
                                    batch->on_device.member_count, sizeof(local_index));
    return failed(batch->memory.context) ? NULL : batch->order;
}

/* Appends the ids of a clique: its subproblem's chosen vertices and the candidates in `set`. */
static void list_clique(resident_batch *batch, const subproblem *part, const bit_word *set,
                        pool *owner, list *ids)
{
    const local_index *members = members_of(batch, part);
    const local_index *order = batch_order(batch);
    int64_t *id =
        order ? EXTEND(owner, ids, int64_t, part->chosen + count_set(set, part->words)) : NULL;
    if (!id)
        return;
    for (int32_t nth = 0; nth < part->chosen; nth++)
        *id++ = batch->ids[members[part->candidates + part->excluded + nth]];
    for (int w = 0; w < part->words; w++)
        for (bit_word rest = set[w]; rest; rest &= rest - 1) {
            int position = w * WORD_BITS + __builtin_ctzll(rest);
            *id++ = batch->ids[members[order[part->first_member + position]]];
        }
}

static void keep_as_best(clique_search *search, const subproblem *part, const bit_word *set)
{
    clique_answer *answer = &search->solver->answer;
    answer->best.count = 0;
    list_clique(search->batch, part, set, &answer->memory, &answer->best);
    search->best = GREATER(search->best, (int32_t)answer->best.count);
}

void collect_greedy_cliques(clique_search *search)
{
    const subproblem *parts = search->batch->subproblems.items;
    const subproblem *best = NULL;
    int64_t size = search->solver->answer.best.count;
    for (int64_t i = 0; i < search->batch->subproblems.count; i++)
        if (parts[i].greedy > 0 && parts[i].chosen + parts[i].greedy > size) {
            best = &parts[i];
            size = best->chosen + best->greedy;
        }
    bit_word *set = best ? TAKE(&search->batch->memory, bit_word, best->words) : NULL;
    if (!set)
        return;
    for (int w = 0; w < best->words; w++)
        set[w] = word_of_range(w, 0, best->greedy);
    keep_as_best(search, best, set);
}

void collect_cliques(clique_search *search)
{
    resident_batch *batch = search->batch;
    const clique_batch *on_device = &batch->on_device;
    const subproblem *parts = batch->subproblems.items;
    int64_t record_words = 1 + on_device->words;
    int64_t finder = batch->control.best & NO_WORKER;
    pool scratch = pool_open(search->context);
    if (finder != NO_WORKER) {
        const bit_word *record = pool_to_host(
            &scratch, on_device->best_cliques + finder * record_words, record_words, 8);
        if (!failed(search->context))
            keep_as_best(search, &parts[record[0]], record + 1);
    }
    int64_t count = batch->control.emitted;
    const bit_word *records =
        count ? pool_to_host(&scratch, on_device->emitted, count * record_words, 8) : NULL;
    for (int64_t i = 0; i < count && !failed(search->context); i++, records += record_words) {
        const subproblem *part = &parts[records[0]];
        int64_t *size = EXTEND(&search->memory, listing_buffer(search), int64_t, 1);
        if (size)
            *size = part->chosen + count_set(records + 1, part->words);
        list_clique(batch, part, records + 1, &search->memory, listing_buffer(search));
    }
    batch->control.emitted = 0;
    pool_close(&scratch);
}

/* Adds every worker's counts of maximal cliques to the answer. */
static void collect_counts(clique_search *search)
{
    resident_batch *batch = search->batch;
    clique_answer *answer = &search->solver->answer;
    int64_t sizes = batch->on_device.count_slots;
    int64_t workers = batch->on_device.workers;
    const int64_t *counts =
        pool_to_host(&batch->memory, batch->on_device.counts, workers * sizes, 8);
    if (!extend_with_zeros(&answer->memory, &answer->counts, sizes) || failed(search->context))
        return;
    for (int64_t i = 0; i < workers * sizes; i++)
        ((int64_t *)answer->counts.items)[i % sizes] += counts[i];
}

/* Collective. Sends the per-vertex sizes of the retiring batches to the vertices' owners, who keep
 * the largest. */
static hlg_status return_vertex_sizes(clique_search *search, bool retiring)
{
    hlg_context *context = search->context;
    const hlg_graph *graph = search->solver->graph;
    resident_batch *batch = search->batch;
    int64_t count = retiring ? batch->vertices.count : 0;
    if (retiring)
        context->device->download(context, batch->vertex_sizes, batch->on_device.vertex_sizes,
                                  (size_t)count * 4);
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(key_value), max_into_words,
                             search->solver->answer.sizes));
    for (int64_t slot = 0; slot < count; slot++) {
        global_index index = batch->vertices.keys[slot];
        int owner = layout_owner(&graph->layout, index);
        *(key_value *)record_exchange_post(&exchange, owner) =
            (key_value){index - graph->layout.starts[owner], batch->vertex_sizes[slot]};
    }
    return record_exchange_close(&exchange);
}

hlg_status batch_retire(clique_search *search, bool retiring)
{
    if (retiring && search->solver->mode == CLIQUE_MAXIMAL)
        collect_counts(search);
    if (search->solver->answer.sizes && max_over_ranks(search->context, retiring))
        TRY(return_vertex_sizes(search, retiring));
    if (retiring) {
        pool_close(&search->batch->memory);
        search->batch->loaded = false;
    }
    return HLG_OK;
}
