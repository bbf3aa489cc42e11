/* Finding the distances that dearer arcs have made too short (after Ramalingam and Reps, 1996): the
 * kernel table, and the work that both back ends share. All pointers are device memory.
 *
 * A distance is doubted when an arc that accounted for it gets dearer, or that arc's tail is
 * damaged. It is damaged unless a strictly nearer, sound vertex of the same rank still accounts for
 * it. So ties stop the damage early, and a cycle of weight 0 cannot hold itself up. A ghost counts
 * as a vertex, whose distance is this rank's best offer to its owner.
 *
 * The mark of damage is the distance's sign bit. */
#ifndef HLG_SSSP_AFFECTED_H
#define HLG_SSSP_AFFECTED_H

#include <math.h>

#include "sssp/kernels.h"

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
    int64_t listed;    /* Damaged columns. */
    int64_t spread;    /* The first so many have had their arcs followed. */
    int64_t level_end; /* Those up to here are left to a launch over a whole GPU. */
    int64_t work;      /* Arcs looked at. */
} affected_counts;

typedef struct affected_problem {
    csr graph; /* With weights of type double. */
    inward_arcs inward;
    double *distances;
    const local_index *sources; /* [source_count] increasing. */
    int64_t source_count;
    local_index *columns_affected; /* [columns] */
    affected_counts *summary;
    int64_t most_work;

    int ranks;
    const int64_t *ghost_starts, *boundary_starts; /* As in the halo. */
    const local_index *ghost_origin, *boundary;
    sssp_message *ghost_messages,
        *boundary_messages;  /* [ghosts], [boundary]: a box for each rank. */
    int64_t *message_counts; /* [ranks] */
} affected_problem;

typedef enum repair_pass {
    /* Over edits. */
    REPAIR_STORE_WEIGHTS,
    REPAIR_TEST_HEADS,
    /* Over messages. */
    REPAIR_RECEIVE_WITHDRAWALS, /* An offer to an owned vertex no longer stands. */
    REPAIR_RECEIVE_REQUESTS,    /* The owner of the ghost `first` + vertex wants its offer again. */
    /* Over the damaged columns from `first` on. */
    REPAIR_SEND_WITHDRAWALS,
    REPAIR_SEND_REQUESTS,
    REPAIR_RESEED, /* Sets each to the best offer of its sound neighbours, and keeps the mark. */
    REPAIR_UNMARK,
} repair_pass;

typedef struct repair_items {
    int64_t first, count;
    const arc_edit *edits;
    const sssp_message *messages;
} repair_items;

/* Past a GPU's L1 cache, which atomics do not update. Negative if the column is damaged. */
HOST_DEVICE int64_t label_of(const affected_problem *problem, int64_t column)
{
    return bits_of(*(const volatile double *)&problem->distances[column]);
}

HOST_DEVICE double old_distance(const affected_problem *problem, int64_t column)
{
    return double_of(label_of(problem, column) & INT64_MAX);
}

HOST_DEVICE double inward_weight(const csr *graph, const inward_arcs *inward, int64_t at)
{
    return weight_as(WEIGHT_F64, graph->weights.values,
                     graph->offsets[inward->tails[at]] + inward->places[at]);
}

HOST_DEVICE bool is_source(const affected_problem *problem, local_index column)
{
    int64_t at = indices_below(problem->sources, problem->source_count, column);
    return at < problem->source_count && problem->sources[at] == column;
}

/* Whether a sound column is damaged by the loss of an offer. */
HOST_DEVICE bool is_affected_without(const affected_problem *problem, local_index column,
                                     double relaxed, int64_t *work)
{
    int64_t label = label_of(problem, column);
    if (bits_of(relaxed) > label || label == UNREACHED_BITS ||
        (label == 0 && is_source(problem, column)))
        return false;
    const inward_arcs *inward = &problem->inward;
    for (int64_t at = inward->offsets[column]; at < inward->offsets[column + 1]; at++, ++*work) {
        int64_t nearer = label_of(problem, inward->tails[at]);
        if (nearer >= 0 && nearer < label &&
            double_of(nearer) + inward_weight(&problem->graph, inward, at) <= double_of(label))
            return false;
    }
    return true;
}

/* The head of an arc from a damaged vertex if it falls too, and else NO_LOCAL_INDEX. */
HOST_DEVICE local_index follow_arc(const affected_problem *problem, double distance, int64_t arc,
                                   int64_t *work)
{
    local_index head = problem->graph.targets[arc];
    double relaxed = distance + weight_as(WEIGHT_F64, problem->graph.weights.values, arc);
    ++*work;
    return is_affected_without(problem, head, relaxed, work) ? head : NO_LOCAL_INDEX;
}

/* One edit or message. Returns the column that it damages, or NO_LOCAL_INDEX. */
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
    local_index head = problem->graph.targets[edit.arc];
    if (pass == REPAIR_STORE_WEIGHTS)
        set_weight(problem->graph.weights, edit.arc, edit.after);
    bool is_affected =
        pass == REPAIR_TEST_HEADS && edit.after > edit.before &&
        is_affected_without(problem, head, old_distance(problem, edit.tail) + edit.before, &work);
    return is_affected ? head : NO_LOCAL_INDEX;
}

/* The box for `rank` if it must hear of a damaged column, and else NULL. */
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

/* The best offer over every `stride`th arc into the column, from sound vertices. */
HOST_DEVICE double best_unaffected_distance(const affected_problem *problem, local_index column,
                                            int first, int stride)
{
    const inward_arcs *inward = &problem->inward;
    double best = INFINITY;
    for (int64_t at = inward->offsets[column] + first; at < inward->offsets[column + 1];
         at += stride) {
        int64_t label = label_of(problem, inward->tails[at]);
        double relaxed = double_of(label) + inward_weight(&problem->graph, inward, at);
        best = label >= 0 ? LESSER(best, relaxed) : best;
    }
    return best;
}

typedef struct repair_kernels {
    void (*run_pass)(hlg_context *context, repair_pass pass, const affected_problem *problem,
                     repair_items items);
    /* Follows the arcs of listed columns, some or all of them, until the work exceeds its limit. */
    void (*spread)(hlg_context *context, const affected_problem *problem);
} repair_kernels;

extern const repair_kernels CPU_REPAIR_KERNELS;
extern const repair_kernels CUDA_REPAIR_KERNELS;

#endif
