/* Sending records along arcs, to the owners of their heads. That is how a rank reaches a vertex of
 * which it has no ghost. The caller's pass is run over the arcs of some rows, a piece at a time,
 * and may post one record for each arc. The shuffle delivers them. */
#ifndef HLG_GRAPH_ARC_SENDER_H
#define HLG_GRAPH_ARC_SENDER_H

#include "comm/shuffle.h"
#include "graph/csr.h"

/* What such a pass needs in its job. Arrays are device memory. */
typedef struct outbox {
    csr graph;
    const local_index *rows; /* Those being visited, or NULL for all. */
    int64_t rows_before;     /* The place of rows[0] in the caller's list. */
    int64_t *starts;         /* The arcs of `rows`, laid end to end. */
    int record_words;
    int64_t *records, *count;
} outbox;

PASS int64_t outbox_row(const outbox *box, const pass_item *item)
{
    return box->rows ? box->rows[item->row] : item->row;
}

PASS int64_t outbox_arc(const outbox *box, const pass_item *item)
{
    return box->rows
               ? box->graph.offsets[box->rows[item->row]] + item->index - box->starts[item->row]
               : item->index;
}

/* Returns a record for the pass to fill. Its first word must be a global index. */
PASS void *outbox_post(const outbox *box, const pass_item *item)
{
    return box->records + pass_increment(item, box->count) * box->record_words;
}

/* Runs the caller's pass, which has the trait PASS_OVER_ROWS. `user` is the shuffle's. */
typedef void (*arc_pass)(void *user, const outbox *box, pass_range arcs);

typedef struct arc_sender {
    shuffle to_owners; /* The caller sets its handlers. */
    outbox box;
} arc_sender;

/* Collective. The buffers are sized for a rank with so many arcs. After a failure there is nothing
 * to close. */
hlg_status arc_sender_open(hlg_context *context, arc_sender *sender, const int64_t *starts,
                           size_t record_bytes, int64_t arcs);
/* Collective. Visits the device's rows[count] of `graph`, or all rows if `rows` is NULL. Returns
 * once all ranks' records have arrived. */
hlg_status send_along_arcs(arc_sender *sender, const csr *graph, const local_index *rows,
                           int64_t count, arc_pass post);
void arc_sender_close(arc_sender *sender);

PASS void measure_visited_row(const outbox *box, pass_item *item)
{
    box->starts[item->index] = degree_of(&box->graph, box->rows[item->index]);
}

#define OUTBOX_PASSES(X, T) X(T, measure_visited_row, outbox, 0)
DECLARE_PASSES(outbox_passes, OUTBOX_PASSES)

#endif
