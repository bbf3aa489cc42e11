/* The per-vertex sizes. During the search each vertex's owner keeps its size on the device. A batch
 * fetches copies with the rows, and returns them when it retires. */
#include "clique/batch/private.h"

#include "clique/batch/fetch_math.h"
#include "comm/shuffle.h"

static void negate_sizes(const clique_search *search, int64_t *sizes)
{
    for (int64_t row = 0; row < search->solver->graph->local.rows && !failed(search->context);
         row++)
        sizes[row] = -sizes[row];
}

void batch_adopt_sizes(clique_search *search)
{
    hlg_context *context = search->context;
    int64_t *sizes = search->solver->answer.sizes;
    int64_t rows = search->solver->graph->local.rows;
    if (!sizes)
        return;
    search->loader->minus_sizes = TAKE_DEVICE(&search->memory, int64_t, rows);
    negate_sizes(search, sizes);
    context->device->upload(context, search->loader->minus_sizes, sizes,
                            (size_t)rows * sizeof *sizes);
    context->device->wait(context);
}

void batch_fetch_sizes(clique_search *search)
{
    hlg_context *context = search->context;
    int64_t *sizes = search->solver->answer.sizes;
    if (!sizes)
        return;
    context->device->download(context, sizes, search->loader->minus_sizes,
                              (size_t)search->solver->graph->local.rows * sizeof *sizes);
    negate_sizes(search, sizes);
}

static void raise_sizes(void *user, void *records, int64_t count)
{
    const clique_search *search = user;
    run_raise_size(search->context, over_items(count),
                   &(size_job){.records = (int64_t *)records,
                               .first = search->solver->graph->layout.first,
                               .minus_sizes = search->loader->minus_sizes});
}

hlg_status return_vertex_sizes(clique_search *search, bool retiring)
{
    enum { RECORD_WORDS = 2 };
    hlg_context *context = search->context;
    const resident_batch *batch = search->batch;
    int64_t count = retiring ? batch->on_device.vertex_count : 0;
    int64_t piece = piece_items(context, 0, shuffle_bytes_per_record(context, RECORD_WORDS));
    shuffle to_owners;
    TRY(shuffle_open(context, &to_owners, search->solver->graph->layout.starts, RECORD_WORDS,
                     LESSER(count, piece)));
    to_owners.on_arrival = raise_sizes;
    to_owners.user = search;
    for (int64_t first = 0; first < count && !failed(context); first += to_owners.capacity) {
        int64_t sending = LESSER(count - first, to_owners.capacity);
        run_list_size(context, over_items(sending),
                      &(size_job){.indices = batch->numbering.ghosts + first,
                                  .sizes = batch->on_device.vertex_sizes + first,
                                  .records = to_owners.batch});
        shuffle_send(&to_owners, sending);
    }
    return shuffle_close(&to_owners);
}
