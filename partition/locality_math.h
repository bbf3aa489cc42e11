/* The passes of the breadth-first search in locality.c. */
#ifndef HLG_PARTITION_LOCALITY_MATH_H
#define HLG_PARTITION_LOCALITY_MATH_H

#include "graph/arc_sender.h"

/* Arrays are device memory. */
typedef struct ball_job {
    outbox box;
    column_map map;
    local_index *visits; /* [rows] falls below 0 once a vertex is in the ball. */
    local_index *queue;  /* [rows] the ball's vertices, layer by layer. */
    int64_t *queued;
    const global_index *arrived; /* NULL where the items are rows. */
} ball_job;

PASS void post_neighbour(const ball_job *job, pass_item *item)
{
    *(global_index *)outbox_post(&job->box, item) =
        head_of(&job->box.graph, &job->map, outbox_arc(&job->box, item));
}

PASS void join_ball(const ball_job *job, pass_item *item)
{
    int64_t row = job->arrived ? job->arrived[item->index] - job->map.first : item->index;
    if (pass_subtract(item, &job->visits[row], 1) == 0)
        job->queue[pass_increment(item, job->queued)] = (local_index)row;
}

#define BALL_PASSES(X, T)                                                                          \
    X(T, post_neighbour, ball_job, PASS_OVER_ROWS)                                                 \
    X(T, join_ball, ball_job, 0)
DECLARE_PASSES(ball_passes, BALL_PASSES)

#endif
