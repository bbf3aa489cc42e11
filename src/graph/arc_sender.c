#include "graph/arc_sender.h"

#include "comm/collective.h"

hlg_status arc_sender_open(hlg_context *context, arc_sender *sender, const int64_t *starts,
                           size_t record_bytes, int64_t arcs)
{
    int words = (int)(record_bytes / sizeof(int64_t));
    /* Two senders may be open at once, so each takes half of a piece. */
    int64_t piece = piece_items(context, 4.0 * (double)arcs,
                                2 * (shuffle_bytes_per_record(context, words) + sizeof(int64_t)));
    shuffle *to_owners = &sender->to_owners;
    TRY(shuffle_open(context, to_owners, starts, words, LESSER(piece, arcs)));
    sender->box = (outbox){.record_words = words, .records = to_owners->batch};
    sender->box.starts = TAKE_DEVICE(&to_owners->memory, int64_t, to_owners->capacity + 1);
    sender->box.count = TAKE_DEVICE_ZEROED(&to_owners->memory, int64_t, 1);
    if (agree(context) != HLG_OK)
        arc_sender_close(sender);
    return context->status;
}

void arc_sender_close(arc_sender *sender)
{
    pool_close(&sender->to_owners.memory);
}

static void flush(arc_sender *sender, int64_t *posted)
{
    hlg_context *context = sender->to_owners.memory.context;
    if (*posted > 0)
        context->device->fill(context, sender->box.count, 1, 0);
    shuffle_send(&sender->to_owners, *posted);
    *posted = 0;
}

/* Each piece has as many arcs as the batch has room for, so no pass can overflow it. */
static void post_in_pieces(arc_sender *sender, pass_range arcs, arc_pass post, int64_t *posted)
{
    hlg_context *context = sender->to_owners.memory.context;
    int64_t capacity = sender->to_owners.capacity;
    for (pass_range piece = arcs; piece.begin < arcs.end && !failed(context);
         piece.begin = piece.end) {
        piece.end = LESSER(piece.begin + capacity - *posted, arcs.end);
        post(sender->to_owners.user, &sender->box, piece);
        *posted = download_word(context, sender->box.count);
        if (2 * *posted > capacity)
            flush(sender, posted);
    }
}

hlg_status send_along_arcs(arc_sender *sender, const csr *graph, const local_index *rows,
                           int64_t count, arc_pass post)
{
    hlg_context *context = sender->to_owners.memory.context;
    outbox *box = &sender->box;
    int64_t posted = 0;
    box->graph = *graph;
    box->rows = NULL;
    if (!rows)
        post_in_pieces(sender, over_arcs(graph), post, &posted);
    for (int64_t done = 0; rows && done < count; done += sender->to_owners.capacity) {
        int64_t some = LESSER(count - done, sender->to_owners.capacity);
        box->rows = rows + done;
        box->rows_before = done;
        run_measure_visited_row(context, over_items(some), box);
        int64_t arcs = counts_to_offsets(context, box->starts, some);
        post_in_pieces(sender, over_entries(box->starts, some, arcs), post, &posted);
    }
    flush(sender, &posted);
    return shuffle_drain(&sender->to_owners);
}
