/* Fetching the rows of a batch's vertices. Questions and the rows' lengths go through the router;
 * the rows themselves go from device to device through the transport, a bounded piece at a time. */
#include "clique/batch/private.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/device.h"

/* Goes to the owner of a vertex, and comes back filled in. */
typedef struct question {
    local_index vertex; /* At its owner. */
    local_index slot;   /* In the asker's batch. */
    int32_t asker, bound;
    int64_t id, length;
} question;

typedef struct fetch {
    clique_search *search;
    pool scratch;
    batch_vertex *vertices; /* Host: [slots]. */
    int64_t slots;
    list asked;          /* Of keyed: (asker, owned vertex), as the questions came. */
    int64_t *out_starts; /* [ranks + 1] in the stream of rows that this rank sends. */
    int64_t *in_starts;  /* [ranks + 1] in the rows that it receives. */
} fetch;

static void describe(const hlg_clique *solver, question *about)
{
    about->id = graph_id(solver->graph, about->vertex);
    about->length = later_degree(&solver->oriented, about->vertex);
    about->bound = solver->answer.sizes ? (int32_t)solver->answer.sizes[about->vertex] : 0;
}

static void answer_questions(void *user, void *records, int64_t count)
{
    fetch *job = user;
    key_value *asked = EXTEND(&job->scratch, &job->asked, key_value, count);
    for (question *next = records; asked && count-- > 0; next++) {
        describe(job->search->solver, next);
        *asked++ = (key_value){next->asker, next->vertex};
        job->out_starts[next->asker + 1] += next->length;
    }
}

static void take_answers(void *user, void *records, int64_t count)
{
    fetch *job = user;
    resident_batch *batch = job->search->batch;
    /* If an owner has failed, these are the bare questions; the router's close will say so. */
    for (const question *next = records; count-- > 0; next++) {
        job->vertices[next->slot].length = next->length;
        batch->ids[next->slot] = next->id;
        batch->bounds[next->slot] = next->bound;
    }
}

/* Fills in the vertices that need no fetching, and marks the others with a NULL row. */
static void describe_own_vertices(fetch *job)
{
    const hlg_clique *solver = job->search->solver;
    const hlg_graph *graph = solver->graph;
    const resident_batch *batch = job->search->batch;
    for (int64_t slot = 0; slot < job->slots; slot++) {
        global_index index = batch->vertices.keys[slot];
        job->vertices[slot] = (batch_vertex){.index = index};
        if (graph->implicit) {
            job->vertices[slot].row = solver->device_steps;
            job->vertices[slot].length = circulant_half_degree(graph->implicit);
            batch->ids[slot] = index;
        } else if (graph_owns(graph, index)) {
            question own = {.vertex = (local_index)(index - graph->layout.first),
                            .slot = (local_index)slot};
            describe(solver, &own);
            take_answers(job, &own, 1);
            job->vertices[slot].row =
                solver->oriented.device_rows + solver->oriented.offsets[own.vertex];
        }
    }
}

static hlg_status ask_owners(fetch *job)
{
    hlg_context *context = job->search->context;
    const hlg_graph *graph = job->search->solver->graph;
    record_exchange exchange;
    job->out_starts = TAKE_ZEROED(&job->scratch, int64_t, context->ranks + 1);
    job->in_starts = TAKE_ZEROED(&job->scratch, int64_t, context->ranks + 1);
    TRY(record_exchange_open(context, &exchange, sizeof(question), answer_questions, job));
    exchange.on_return = take_answers;
    for (int64_t slot = 0; slot < job->slots; slot++) {
        global_index index = job->vertices[slot].index;
        if (job->vertices[slot].row)
            continue;
        int owner = layout_owner(&graph->layout, index);
        *(question *)record_exchange_post(&exchange, owner) = (question){
            .vertex = (local_index)(index - graph->layout.starts[owner]),
            .slot = (local_index)slot,
            .asker = context->rank,
        };
    }
    return record_exchange_close(&exchange);
}

/* The word of the fetched rows at which those from `rank` start; with `ranks`, their total. */
static int64_t arrival_start(const fetch *job, int rank)
{
    return (int64_t)(aligned_offset((size_t)job->in_starts[rank] * 8, rank) / 8);
}

/* Makes room for the rows to come: by owner, and from each in the order asked. */
static global_index *place_fetched_rows(fetch *job)
{
    hlg_context *context = job->search->context;
    const hlg_graph *graph = job->search->solver->graph;
    for (int64_t slot = 0; slot < job->slots; slot++)
        if (!job->vertices[slot].row)
            job->in_starts[layout_owner(&graph->layout, job->vertices[slot].index) + 1] +=
                job->vertices[slot].length;
    for (int rank = 0; rank < context->ranks; rank++) {
        job->in_starts[rank + 1] += job->in_starts[rank];
        job->out_starts[rank + 1] += job->out_starts[rank];
    }
    pool *owner = job->slots > 0 ? &job->search->batch->memory : &job->scratch;
    global_index *fetched = TAKE_DEVICE(owner, global_index, arrival_start(job, context->ranks));
    int64_t *placed = TAKE_ZEROED(&job->scratch, int64_t, context->ranks);
    for (int64_t slot = 0; placed && slot < job->slots; slot++) {
        batch_vertex *vertex = &job->vertices[slot];
        if (vertex->row)
            continue;
        int from = layout_owner(&graph->layout, vertex->index);
        vertex->row = fetched + arrival_start(job, from) + placed[from];
        placed[from] += vertex->length;
    }
    return fetched;
}

static row_stream open_stream(fetch *job)
{
    const orientation *oriented = &job->search->solver->oriented;
    pool *scratch = &job->scratch;
    int64_t count = job->asked.count;
    key_value *asked = job->asked.items;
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

/* Words [done, done + most) of the range from starts[0] to starts[1]. */
static int64_t words_in_step(const int64_t *starts, int64_t done, int64_t most)
{
    return LESSER(GREATER(starts[1] - starts[0] - done, 0), most);
}

static hlg_status move_rows(fetch *job)
{
    hlg_context *context = job->search->context;
    int ranks = context->ranks;
    int64_t box = divide_up(context->tuning.piece_bytes, MESSAGE_ALIGNMENT * (int64_t)ranks) *
                  (MESSAGE_ALIGNMENT / 8);
    global_index *fetched = place_fetched_rows(job);
    row_stream stream = open_stream(job);
    global_index *send_buffer = TAKE_DEVICE(&job->scratch, global_index, box * ranks);
    exchange_plan plan = exchange_open_aligned(&job->scratch, (size_t)(box * ranks) * 8,
                                               (size_t)arrival_start(job, ranks) * 8);
    int64_t longest = 0; /* Negated. */
    for (int rank = 0; rank < ranks; rank++)
        longest = LESSER(longest, job->out_starts[rank] - job->out_starts[rank + 1]);
    TRY(agree_on_minima(context, &longest, 1));

    for (int64_t done = 0; done < -longest; done += box) {
        for (int rank = 0; rank < ranks; rank++) {
            int64_t out = words_in_step(job->out_starts + rank, done, box);
            int64_t in = words_in_step(job->in_starts + rank, done, box);
            plan.sends[rank] = (extent){(size_t)(rank * box) * 8, (size_t)out * 8};
            plan.receives[rank] =
                (extent){(size_t)(arrival_start(job, rank) + done) * 8, (size_t)in * 8};
            if (out > 0)
                job->search->solver->kernels->pack_rows(
                    context, &stream, job->out_starts[rank] + done, out, send_buffer + rank * box);
        }
        exchange_device(context, &plan, send_buffer, fetched);
    }
    context->device->wait(context);
    return agree(context);
}

static hlg_status fetch_all(fetch *job, bool wanted)
{
    hlg_context *context = job->search->context;
    resident_batch *batch = job->search->batch;
    if (wanted) {
        job->slots = batch->vertices.count;
        job->vertices = TAKE(&batch->memory, batch_vertex, job->slots);
        batch->ids = TAKE(&batch->memory, int64_t, job->slots);
        batch->bounds = TAKE_ZEROED(&batch->memory, int32_t, job->slots);
    }
    int64_t nobody_wants = !wanted;
    TRY(agree_on_minima(context, &nobody_wants, 1));
    describe_own_vertices(job);
    if (!nobody_wants && context->ranks > 1 && !job->search->solver->graph->implicit) {
        TRY(ask_owners(job));
        TRY(move_rows(job));
    }
    if (wanted) {
        batch->on_device.vertices =
            pool_to_device(&batch->memory, job->vertices, job->slots, sizeof(batch_vertex));
        batch->on_device.bounds =
            pool_to_device(&batch->memory, batch->bounds, job->slots, sizeof(int32_t));
    }
    return HLG_OK;
}

hlg_status fetch_vertices(clique_search *search, bool wanted)
{
    fetch job = {.search = search, .scratch = pool_open(search->context)};
    hlg_status status = fetch_all(&job, wanted);
    pool_close(&job.scratch);
    return status;
}
