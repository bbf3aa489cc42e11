/* Finding the distances that weight increases have made too short (after Ramalingam and Reps,
 * 1996). Both back ends compile this, and all pointers are device memory.
 *
 * An arc (u, v) of weight w supports v if d[u] + w = d[v]. A vertex v is tested when a supporting
 * arc's weight increases, or that arc's tail becomes affected. Then
 *
 *     v is affected, unless it is a source or is still supported by an unaffected u
 *     of the same rank with d[u] < d[v]
 *
 * So ties stop the marking early, and a cycle of weight 0 cannot support itself. A ghost counts as
 * a vertex, whose distance is the least that this rank's arcs give it.
 *
 * An affected vertex is marked by the sign bit of its distance. */
#ifndef HLG_SSSP_AFFECTED_MATH_H
#define HLG_SSSP_AFFECTED_MATH_H

#include <math.h>

#include "sssp/search_math.h"

/* A rank's arcs by their heads, ghosts included. */
typedef struct inward_arcs {
    int64_t *offsets;            /* [columns + 1] */
    local_index *tails, *places; /* [arcs]; a place is within the tail's row. */
} inward_arcs;

typedef struct arc_edit {
    int64_t arc, tail;
    double before, after;
} arc_edit;

typedef struct affected_counts {
    int64_t listed;    /* Affected columns found so far. */
    int64_t followed;  /* This many of them have had their arcs followed. */
    int64_t level_end; /* On a GPU, those from `followed` to here are the next level. */
    int64_t work;      /* Arcs examined. */
} affected_counts;

typedef struct affected_problem {
    csr graph; /* With weights of type double. */
    inward_arcs inward;
    double *distances;
    double cutoff;
    const local_index *sources; /* [source_count] increasing. */
    int64_t source_count;
    local_index *affected_columns; /* [columns] */
    affected_counts *counts;
    /* With more work than this, a fresh solve is quicker. */
    int64_t most_work;

    int ranks;
    const int64_t *ghost_starts, *boundary_starts; /* As in the halo. */
    const local_index *ghost_origin, *boundary;
    /* [ghosts] and [boundary]: one buffer for each rank, laid out as in the halo. */
    sssp_message *ghost_messages, *boundary_messages;
    int64_t *message_counts; /* [ranks] */
} affected_problem;

typedef enum repair_pass {
    /* Passes over edits. */
    REPAIR_STORE_WEIGHTS,
    REPAIR_TEST_HEADS,
    /* Passes over messages. */
    REPAIR_RECEIVE_WITHDRAWALS, /* A distance once sent to an owned vertex no longer holds. */
    REPAIR_RECEIVE_REQUESTS,    /* The owner of ghost `first` + vertex needs its distance again. */
    /* Passes over the affected columns from `first` on. */
    REPAIR_SEND_WITHDRAWALS,
    REPAIR_SEND_REQUESTS,
    REPAIR_RESEED, /* Sets each to its least distance through an unaffected vertex, still marked. */
    REPAIR_UNMARK,
} repair_pass;

typedef struct repair_items {
    int64_t first, count;
    const arc_edit *edits;
    const sssp_message *messages;
} repair_items;

/* The bits of the column's distance, which are negative if the column is affected. The load is
 * volatile to bypass a GPU's L1 cache, which atomics do not update. */
HOST_DEVICE int64_t label_of(const affected_problem *problem, int64_t column)
{
    return bits_of(*(const volatile double *)&problem->distances[column]);
}

HOST_DEVICE double old_distance(const affected_problem *problem, int64_t column)
{
    return double_of(label_of(problem, column) & INT64_MAX);
}

HOST_DEVICE local_index inward_tail(const inward_arcs *inward, int64_t at)
{
    return MAY_BE_SPILLED(inward->tails[at]);
}

HOST_DEVICE double inward_weight(const csr *graph, const inward_arcs *inward, int64_t at)
{
    return weight_as(WEIGHT_F64, graph->weights.values,
                     graph->offsets[inward_tail(inward, at)] + MAY_BE_SPILLED(inward->places[at]));
}

HOST_DEVICE bool is_source(const affected_problem *problem, local_index column)
{
    int64_t at = indices_below(problem->sources, problem->source_count, column);
    return at < problem->source_count && problem->sources[at] == column;
}

/* Returns whether a column that is not yet marked becomes affected when it loses a path of length
 * `tentative`. Adds the arcs examined to *work. */
HOST_DEVICE bool is_affected_without(const affected_problem *problem, local_index column,
                                     double tentative, int64_t *work)
{
    int64_t label = label_of(problem, column);
    if (bits_of(tentative) > label || label == UNREACHED_BITS ||
        (label == 0 && is_source(problem, column)))
        return false;
    const inward_arcs *inward = &problem->inward;
    for (int64_t at = inward->offsets[column]; at < inward->offsets[column + 1]; at++, ++*work) {
        int64_t nearer = label_of(problem, inward_tail(inward, at));
        if (nearer >= 0 && nearer < label &&
            double_of(nearer) + inward_weight(&problem->graph, inward, at) <= double_of(label))
            return false;
    }
    return true;
}

/* Follows an arc from an affected vertex whose distance was `distance`. Returns the head if that
 * becomes affected too, and else NO_LOCAL_INDEX. */
HOST_DEVICE local_index follow_arc(const affected_problem *problem, double distance, int64_t arc,
                                   int64_t *work)
{
    local_index head = target_at(&problem->graph, arc);
    double tentative = distance + weight_as(WEIGHT_F64, problem->graph.weights.values, arc);
    ++*work;
    return is_affected_without(problem, head, tentative, work) ? head : NO_LOCAL_INDEX;
}

/* Handles one edit or message. Returns the column that it affects, or NO_LOCAL_INDEX. */
HOST_DEVICE local_index test_item(repair_pass pass, const affected_problem *problem,
                                  const repair_items *items, int64_t i)
{
    int64_t work = 0;
    if (pass == REPAIR_RECEIVE_REQUESTS)
        return (local_index)(items->first + items->messages[i].vertex);
    if (pass == REPAIR_RECEIVE_WITHDRAWALS) {
        sssp_message message = items->messages[i];
        return is_affected_without(problem, message.vertex, distance_in(message), &work)
                   ? message.vertex
                   : NO_LOCAL_INDEX;
    }
    arc_edit edit = items->edits[i];
    local_index head = target_at(&problem->graph, edit.arc);
    if (pass == REPAIR_STORE_WEIGHTS)
        set_weight(problem->graph.weights, edit.arc, edit.after);
    bool is_affected =
        pass == REPAIR_TEST_HEADS && edit.after > edit.before &&
        is_affected_without(problem, head, old_distance(problem, edit.tail) + edit.before, &work);
    return is_affected ? head : NO_LOCAL_INDEX;
}

/* If `rank` must be notified of the affected column, sets *message and returns the send buffer for
 * that rank. Otherwise returns NULL. */
HOST_DEVICE sssp_message *buffer_for_affected(repair_pass pass, const affected_problem *problem,
                                              local_index column, int rank, sssp_message *message)
{
    int64_t ghost = column - problem->graph.rows;
    if (pass == REPAIR_SEND_WITHDRAWALS) {
        if (ghost < problem->ghost_starts[rank] || ghost >= problem->ghost_starts[rank + 1])
            return NULL;
        *message = message_of(problem->ghost_origin[ghost], old_distance(problem, column));
        return problem->ghost_messages + problem->ghost_starts[rank];
    }
    int64_t first = problem->boundary_starts[rank];
    int64_t count = problem->boundary_starts[rank + 1] - first;
    int64_t place = indices_below(problem->boundary + first, count, column);
    *message = message_of((local_index)place, 0);
    return place < count && problem->boundary[first + place] == column
               ? problem->boundary_messages + first
               : NULL;
}

/* The least distance to the column through an unaffected vertex, over its incoming arcs `first`,
 * `first + stride`, and so on. It is infinite if it would lie past the cutoff. */
HOST_DEVICE double best_unaffected_distance(const affected_problem *problem, local_index column,
                                            int first, int stride)
{
    const inward_arcs *inward = &problem->inward;
    double best = INFINITY;
    for (int64_t at = inward->offsets[column] + first; at < inward->offsets[column + 1];
         at += stride) {
        int64_t label = label_of(problem, inward_tail(inward, at));
        double tentative = double_of(label) + inward_weight(&problem->graph, inward, at);
        best = label >= 0 ? LESSER(best, tentative) : best;
    }
    return best <= problem->cutoff ? best : INFINITY;
}

#endif
