/* A cascade spreads through a graph in rounds. Each vertex has a counter. In a round the queued
 * vertices fall, and each takes 1 from the counters of its neighbours. Those whose counters reach
 * the level are queued for the next round. With degrees for counters that is core peeling. */
#ifndef HLG_GRAPH_CASCADE_H
#define HLG_GRAPH_CASCADE_H

#include "comm/shuffle.h"
#include "graph/csr.h"
#include "layout/columns.h"

/* A fallen vertex's counter restarts here, and no degree can bring it down to a level. */
#define FALLEN UINT32_MAX

enum { QUEUED, TOUCHED };

/* Arrays are device memory. */
typedef struct cascade_job {
    csr graph;
    column_map map;
    /* [columns] A ghost's counter starts each round at 0, and so collects what it owes. */
    local_index *counters;
    int64_t level;
    local_index *queue;   /* [rows] each vertex enters once. */
    local_index *touched; /* [ghosts] those that have lost something in this round. */
    int64_t *lengths;     /* [2] of those two lists. */
    int64_t head;         /* The vertices before this place in the queue have fallen. */
    int64_t *rounds;      /* Optional, [rows]: when each vertex fell. */
    int64_t round;
    int64_t *arc_starts; /* [rows + 1] the falling vertices' arcs, laid end to end. */
    int64_t *losses;     /* Pairs of a global index and an amount. */
    int64_t first_loss;
} cascade_job;

typedef struct cascade {
    hlg_context *context;
    cascade_job job;
    int64_t tail; /* The length of the queue. */
    shuffle to_owners;
} cascade;

/* Collective. All counters start at 0. After a failure there is nothing to close. */
hlg_status cascade_open(const hlg_graph *graph, pool *owner, cascade *open);
/* Collective. Has the queued vertices fall. */
hlg_status cascade_round(cascade *open);
/* Sets `tail`, after the caller's own kernels have queued vertices. */
void cascade_read_tail(cascade *open);
hlg_status cascade_close(cascade *open);

PASS bool has_fallen(const cascade_job *job, local_index vertex)
{
    return job->counters[vertex] > INT32_MAX;
}

PASS void queue_vertex(const cascade_job *job, const pass_item *item, local_index vertex)
{
    job->queue[pass_increment(item, &job->lengths[QUEUED])] = vertex;
}

PASS void fell_vertex(const cascade_job *job, pass_item *item)
{
    local_index vertex = job->queue[job->head + item->index];
    job->counters[vertex] = FALLEN;
    job->arc_starts[item->index] = degree_of(&job->graph, vertex);
    if (job->rounds)
        job->rounds[vertex] = job->round;
}

PASS void charge_neighbour(const cascade_job *job, pass_item *item)
{
    int64_t first_arc = job->graph.offsets[job->queue[job->head + item->row]];
    local_index far = job->graph.targets[first_arc + item->index - job->arc_starts[item->row]];
    int64_t had = pass_subtract(item, &job->counters[far], 1);
    if (far >= job->graph.rows && had == 0)
        job->touched[pass_increment(item, &job->lengths[TOUCHED])] = far;
    else if (had == job->level + 1 && far < job->graph.rows)
        queue_vertex(job, item, far);
}

PASS void list_loss(const cascade_job *job, pass_item *item)
{
    local_index ghost = job->touched[job->first_loss + item->index];
    job->losses[2 * item->index] = global_column(&job->map, ghost);
    job->losses[2 * item->index + 1] = (local_index)-job->counters[ghost];
    job->counters[ghost] = 0;
}

PASS void charge_loss(const cascade_job *job, pass_item *item)
{
    local_index vertex = (local_index)(job->losses[2 * item->index] - job->map.first);
    int64_t amount = job->losses[2 * item->index + 1];
    int64_t had = pass_subtract(item, &job->counters[vertex], (local_index)amount);
    if (had > job->level && had - amount <= job->level)
        queue_vertex(job, item, vertex);
}

#define CASCADE_PASSES(X, T)                                                                       \
    X(T, fell_vertex, cascade_job, 0)                                                              \
    X(T, charge_neighbour, cascade_job, PASS_OVER_ROWS)                                            \
    X(T, list_loss, cascade_job, 0)                                                                \
    X(T, charge_loss, cascade_job, 0)
DECLARE_PASSES(cascade_passes, CASCADE_PASSES)

#endif
