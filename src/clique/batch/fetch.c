/* Fetching the rows of a batch's vertices, in two steps. First a query for each vertex of another
 * rank goes to its owner through a record exchange on the host, and returns with the length of the
 * row. Then the rows go from device to device through the transport, a bounded piece at a time.
 * Both sides order the rows by rank and then as they were requested, so the rows need no labels. */
#include "clique/batch/private.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/device.h"

/* Goes to the owner of a vertex, and comes back filled in. */
typedef struct vertex_query {
    local_index vertex; /* The local index at its owner. */
    local_index slot;   /* The batch vertex at the asker. */
    int32_t asker, vertex_size;
    int64_t id, length;
} vertex_query;

typedef struct row_fetch {
    clique_search *search;
    pool scratch;
    batch_vertex *vertices; /* [slots] the host's copy, whose rows point into device memory. */
    int64_t slots;
    list asked; /* Of key_value: (asker, owned vertex), in the order of the queries' arrival. */
    int64_t *out_starts; /* [ranks + 1] in the stream of rows that this rank sends. */
    int64_t *in_starts;  /* [ranks + 1] in the rows that it receives. */
} row_fetch;

static void describe(const hlg_clique *solver, vertex_query *query)
{
    query->id = graph_id(solver->graph, query->vertex);
    query->length = later_degree(&solver->oriented, query->vertex);
    query->vertex_size = solver->answer.sizes ? (int32_t)solver->answer.sizes[query->vertex] : 0;
}

static void answer_queries(void *user, void *records, int64_t count)
{
    row_fetch *fetch = user;
    key_value *asked = EXTEND(&fetch->scratch, &fetch->asked, key_value, count);
    for (vertex_query *next = records; asked && count-- > 0; next++) {
        describe(fetch->search->solver, next);
        *asked++ = (key_value){next->asker, next->vertex};
        fetch->out_starts[next->asker + 1] += next->length;
    }
}

static void take_answers(void *user, void *records, int64_t count)
{
    row_fetch *fetch = user;
    resident_batch *batch = fetch->search->batch;
    /* If an owner has failed, its queries return unanswered; record_exchange_close() then reports
     * the failure. */
    for (const vertex_query *next = records; count-- > 0; next++) {
        fetch->vertices[next->slot].length = next->length;
        batch->ids[next->slot] = next->id;
        batch->vertex_sizes[next->slot] = next->vertex_size;
    }
}

/* Fills in the vertices that need no fetching, and marks the others with a NULL row. */
static void describe_own_vertices(row_fetch *fetch)
{
    const hlg_clique *solver = fetch->search->solver;
    const hlg_graph *graph = solver->graph;
    const resident_batch *batch = fetch->search->batch;
    for (int64_t slot = 0; slot < fetch->slots; slot++) {
        global_index index = batch->vertices.keys[slot];
        fetch->vertices[slot] = (batch_vertex){.index = index};
        if (graph->implicit) {
            fetch->vertices[slot].row = solver->device_steps;
            fetch->vertices[slot].length = circulant_half_degree(graph->implicit);
            batch->ids[slot] = index;
        } else if (graph_owns(graph, index)) {
            vertex_query own = {.vertex = (local_index)(index - graph->layout.first),
                                .slot = (local_index)slot};
            describe(solver, &own);
            take_answers(fetch, &own, 1);
            fetch->vertices[slot].row =
                solver->oriented.device_rows + solver->oriented.offsets[own.vertex];
        }
    }
}

/* Collective. */
static hlg_status ask_owners(row_fetch *fetch)
{
    hlg_context *context = fetch->search->context;
    const hlg_graph *graph = fetch->search->solver->graph;
    record_exchange exchange;
    fetch->out_starts = TAKE_ZEROED(&fetch->scratch, int64_t, context->ranks + 1);
    fetch->in_starts = TAKE_ZEROED(&fetch->scratch, int64_t, context->ranks + 1);
    TRY(record_exchange_open(context, &exchange, sizeof(vertex_query), answer_queries, fetch));
    exchange.on_return = take_answers;
    for (int64_t slot = 0; slot < fetch->slots; slot++) {
        global_index index = fetch->vertices[slot].index;
        if (fetch->vertices[slot].row)
            continue;
        int owner = layout_owner(&graph->layout, index);
        *(vertex_query *)record_exchange_post(&exchange, owner) = (vertex_query){
            .vertex = (local_index)(index - graph->layout.starts[owner]),
            .slot = (local_index)slot,
            .asker = context->rank,
        };
    }
    return record_exchange_close(&exchange);
}

/* Returns the word of the fetched rows at which those from `rank` start, or for rank = ranks
 * their total size. Each rank's rows start aligned, since NCCL moves a misaligned message byte
 * by byte. */
static int64_t arrival_start(const row_fetch *fetch, int rank)
{
    return (int64_t)(aligned_offset((size_t)fetch->in_starts[rank] * 8, rank) / 8);
}

/* Allocates device memory for the rows to be received, and points each vertex at its row: by owner,
 * and for each owner in the order requested. */
static global_index *place_fetched_rows(row_fetch *fetch)
{
    hlg_context *context = fetch->search->context;
    const hlg_graph *graph = fetch->search->solver->graph;
    for (int64_t slot = 0; slot < fetch->slots; slot++)
        if (!fetch->vertices[slot].row)
            fetch->in_starts[layout_owner(&graph->layout, fetch->vertices[slot].index) + 1] +=
                fetch->vertices[slot].length;
    for (int rank = 0; rank < context->ranks; rank++) {
        fetch->in_starts[rank + 1] += fetch->in_starts[rank];
        fetch->out_starts[rank + 1] += fetch->out_starts[rank];
    }
    pool *owner = fetch->slots > 0 ? &fetch->search->batch->memory : &fetch->scratch;
    global_index *fetched = TAKE_DEVICE(owner, global_index, arrival_start(fetch, context->ranks));
    int64_t *placed = TAKE_ZEROED(&fetch->scratch, int64_t, context->ranks);
    for (int64_t slot = 0; placed && slot < fetch->slots; slot++) {
        batch_vertex *vertex = &fetch->vertices[slot];
        if (vertex->row)
            continue;
        int from = layout_owner(&graph->layout, vertex->index);
        vertex->row = fetched + arrival_start(fetch, from) + placed[from];
        placed[from] += vertex->length;
    }
    return fetched;
}

/* Describes the rows that this rank must send, by asker. The sort is stable, so each asker's rows
 * stay in the order in which it requested them. */
static row_stream open_stream(row_fetch *fetch)
{
    const orientation *oriented = &fetch->search->solver->oriented;
    pool *scratch = &fetch->scratch;
    int64_t count = fetch->asked.count;
    key_value *asked = fetch->asked.items;
    key_value *spare = TAKE(scratch, key_value, count + 1);
    if (!spare)
        return (row_stream){0};
    sort_by_key(asked, spare, count);

    int64_t *sources = (int64_t *)spare; /* The sort is done with it. */
    int64_t *starts = sources + count;
    starts[0] = 0;
    for (int64_t i = 0; i < count; i++) {
        sources[i] = oriented->offsets[asked[i].value];
        starts[i + 1] = starts[i] + later_degree(oriented, (local_index)asked[i].value);
    }
    const int64_t *on_device = pool_to_device(scratch, sources, 2 * count + 1, sizeof *sources);
    return (row_stream){oriented->device_rows, on_device, on_device ? on_device + count : NULL,
                        (int)count};
}

/* Returns how many of the words [done, done + most) exist in the range from starts[0]
 * to starts[1]. */
static int64_t words_in_step(const int64_t *starts, int64_t done, int64_t most)
{
    return LESSER(GREATER(starts[1] - starts[0] - done, 0), most);
}

/* Collective. In each step a rank packs and sends up to piece_words words to every other rank. */
static hlg_status move_rows(row_fetch *fetch)
{
    hlg_context *context = fetch->search->context;
    int ranks = context->ranks;
    int64_t piece_words =
        divide_up(context->tuning.piece_bytes, MESSAGE_ALIGNMENT * (int64_t)ranks) *
        (MESSAGE_ALIGNMENT / 8);
    global_index *fetched = place_fetched_rows(fetch);
    row_stream stream = open_stream(fetch);
    global_index *send_buffer = TAKE_DEVICE(&fetch->scratch, global_index, piece_words * ranks);
    exchange_plan plan = exchange_open_aligned(&fetch->scratch, (size_t)(piece_words * ranks) * 8,
                                               (size_t)arrival_start(fetch, ranks) * 8);
    int64_t minus_longest = 0; /* Negated, so that a minimum over the ranks finds the longest. */
    for (int rank = 0; rank < ranks; rank++)
        minus_longest =
            LESSER(minus_longest, fetch->out_starts[rank] - fetch->out_starts[rank + 1]);
    TRY(agree_on_minima(context, &minus_longest, 1));

    for (int64_t done = 0; done < -minus_longest; done += piece_words) {
        for (int rank = 0; rank < ranks; rank++) {
            int64_t out = words_in_step(fetch->out_starts + rank, done, piece_words);
            int64_t in = words_in_step(fetch->in_starts + rank, done, piece_words);
            plan.sends[rank] = (extent){(size_t)(rank * piece_words) * 8, (size_t)out * 8};
            plan.receives[rank] =
                (extent){(size_t)(arrival_start(fetch, rank) + done) * 8, (size_t)in * 8};
            if (out > 0)
                fetch->search->solver->kernels->pack_rows(context, &stream,
                                                          fetch->out_starts[rank] + done, out,
                                                          send_buffer + rank * piece_words);
        }
        exchange_device(context, &plan, send_buffer, fetched);
    }
    context->device->wait(context);
    return agree(context);
}

static hlg_status fetch_all(row_fetch *fetch, bool loading)
{
    hlg_context *context = fetch->search->context;
    resident_batch *batch = fetch->search->batch;
    if (loading) {
        fetch->slots = batch->vertices.count;
        fetch->vertices = TAKE(&batch->memory, batch_vertex, fetch->slots);
        batch->ids = TAKE(&batch->memory, int64_t, fetch->slots);
        batch->vertex_sizes = TAKE_ZEROED(&batch->memory, int32_t, fetch->slots);
    }
    int64_t nobody_loads = !loading;
    TRY(agree_on_minima(context, &nobody_loads, 1));
    describe_own_vertices(fetch);
    if (!nobody_loads && context->ranks > 1 && !fetch->search->solver->graph->implicit) {
        TRY(ask_owners(fetch));
        TRY(move_rows(fetch));
    }
    if (loading) {
        batch->on_device.vertices =
            pool_to_device(&batch->memory, fetch->vertices, fetch->slots, sizeof(batch_vertex));
        batch->on_device.vertex_sizes =
            pool_to_device(&batch->memory, batch->vertex_sizes, fetch->slots, sizeof(int32_t));
    }
    return HLG_OK;
}

hlg_status fetch_vertices(clique_search *search, bool loading)
{
    row_fetch fetch = {.search = search, .scratch = pool_open(search->context)};
    hlg_status status = fetch_all(&fetch, loading);
    pool_close(&fetch.scratch);
    return status;
}
