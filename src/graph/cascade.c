#include "graph/cascade.h"

#include "graph/graph.h"

enum { LOSS_WORDS = 2 };

static void take_losses(void *user, void *records, int64_t count)
{
    const cascade *open = user;
    cascade_job job = open->job;
    job.losses = (int64_t *)records;
    run_charge_loss(open->context, over_items(count), &job);
}

hlg_status cascade_open(const hlg_graph *graph, pool *owner, cascade *open)
{
    hlg_context *context = graph->context;
    const csr *rows = graph_rows(graph);
    int64_t ghosts = rows->columns - rows->rows;
    *open = (cascade){.context = context, .job = {.graph = *rows}};
    cascade_job *job = &open->job;
    job->map = halo_to_map(owner, graph->layout.starts, &graph->layout.halo);
    job->counters = TAKE_DEVICE_ZEROED(owner, local_index, rows->columns);
    job->queue = TAKE_DEVICE(owner, local_index, rows->rows);
    job->touched = TAKE_DEVICE(owner, local_index, ghosts);
    job->lengths = TAKE_DEVICE_ZEROED(owner, int64_t, 2);
    job->arc_starts = TAKE_DEVICE(owner, int64_t, rows->rows + 1);
    int64_t piece = piece_items(context, 4.0 * (double)rows->arcs,
                                shuffle_bytes_per_record(context, LOSS_WORDS));
    TRY(shuffle_open(context, &open->to_owners, graph->layout.starts, LOSS_WORDS,
                     LESSER(ghosts, piece)));
    open->to_owners.on_arrival = take_losses;
    open->to_owners.user = open;
    job->losses = open->to_owners.batch;
    return HLG_OK;
}

void cascade_read_tail(cascade *open)
{
    open->tail = download_word(open->context, open->job.lengths + QUEUED);
}

static void send_losses(cascade *open)
{
    hlg_context *context = open->context;
    cascade_job *job = &open->job;
    int64_t touched = download_word(context, job->lengths + TOUCHED);
    context->device->fill(context, job->lengths + TOUCHED, 1, 0);
    for (job->first_loss = 0; job->first_loss < touched && !failed(context);
         job->first_loss += open->to_owners.capacity) {
        int64_t count = LESSER(touched - job->first_loss, open->to_owners.capacity);
        run_list_loss(context, over_items(count), job);
        shuffle_send(&open->to_owners, count);
    }
}

hlg_status cascade_round(cascade *open)
{
    hlg_context *context = open->context;
    cascade_job *job = &open->job;
    int64_t falling = open->tail - job->head;
    if (falling > 0) {
        run_fell_vertex(context, over_items(falling), job);
        int64_t arcs = counts_to_offsets(context, job->arc_starts, falling);
        run_charge_neighbour(context, over_entries(job->arc_starts, falling, arcs), job);
        if (context->ranks > 1)
            send_losses(open);
    }
    job->head = open->tail;
    job->round++;
    TRY(shuffle_drain(&open->to_owners));
    cascade_read_tail(open);
    return HLG_OK;
}

hlg_status cascade_close(cascade *open)
{
    return shuffle_close(&open->to_owners);
}
