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

typedef struct damage_tally {
    int64_t listed;    /* Damaged columns. */
    int64_t spread;    /* The first so many have had their arcs followed. */
    int64_t level_end; /* Those up to here are left to a launch over a whole GPU. */
    int64_t work;      /* Arcs looked at. */
} damage_tally;

typedef struct damage_problem {
    csr graph; /* With weights of type double. */
    inward_arcs inward;
    double *distances;
    const local_index *sources; /* [source_count] increasing. */
    int64_t source_count;
    local_index *damaged; /* [columns] */
    damage_tally *tally;
    int64_t most_work;

    int ranks;
    const int64_t *ghost_starts, *boundary_starts; /* As in the halo. */
    const local_index *ghost_origin, *boundary;
    sssp_message *ghost_mail, *boundary_mail; /* [ghosts], [boundary]: a box for each rank. */
    int64_t *box_counts;                      /* [ranks] */
} damage_problem;

typedef enum damage_pass {
    /* Over edits. */
    DAMAGE_STORE_WEIGHTS,
    DAMAGE_DOUBT_HEADS,
    /* Over messages. */
    DAMAGE_HEAR_WITHDRAWALS, /* An offer to an owned vertex no longer stands. */
    DAMAGE_HEAR_RECALLS,     /* The owner of the ghost `first` + vertex wants its offer again. */
    /* Over the damaged columns from `first` on. */
    DAMAGE_POST_WITHDRAWALS,
    DAMAGE_POST_RECALLS,
    DAMAGE_RESEED, /* Sets each to the best offer of its sound neighbours, and keeps the mark. */
    DAMAGE_UNMARK,
} damage_pass;

typedef struct damage_items {
    int64_t first, count;
    const arc_edit *edits;
    const sssp_message *messages;
} damage_items;

/* Past a GPU's L1 cache, which atomics do not update. Negative if the column is damaged. */
HOST_DEVICE int64_t label_of(const damage_problem *problem, int64_t column)
{
    return bits_of(*(const volatile double *)&problem->distances[column]);
}

HOST_DEVICE double old_distance(const damage_problem *problem, int64_t column)
{
    return double_of(label_of(problem, column) & INT64_MAX);
}

HOST_DEVICE double inward_weight(const csr *graph, const inward_arcs *inward, int64_t at)
{
    return weight_as(WEIGHT_F64, graph->weights.values,
                     graph->offsets[inward->tails[at]] + inward->places[at]);
}

HOST_DEVICE bool is_source(const damage_problem *problem, local_index column)
{
    int64_t at = indices_below(problem->sources, problem->source_count, column);
    return at < problem->source_count && problem->sources[at] == column;
}

/* Whether a sound column is damaged by the loss of an offer. */
HOST_DEVICE bool falls_without(const damage_problem *problem, local_index column, double offer,
                               int64_t *work)
{
    int64_t label = label_of(problem, column);
    if (bits_of(offer) > label || label == UNREACHED_BITS ||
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
HOST_DEVICE local_index follow_damage(const damage_problem *problem, double distance, int64_t arc,
                                      int64_t *work)
{
    local_index head = problem->graph.targets[arc];
    double offer = distance + weight_as(WEIGHT_F64, problem->graph.weights.values, arc);
    ++*work;
    return falls_without(problem, head, offer, work) ? head : NO_LOCAL_INDEX;
}

/* One edit or message. Returns the column that it damages, or NO_LOCAL_INDEX. */
HOST_DEVICE local_index take_news(damage_pass pass, const damage_problem *problem,
                                  const damage_items *items, int64_t i)
{
    int64_t work = 0;
    if (pass == DAMAGE_HEAR_RECALLS)
        return (local_index)(items->first + items->messages[i].vertex);
    if (pass == DAMAGE_HEAR_WITHDRAWALS) {
        sssp_message message = items->messages[i];
        return falls_without(problem, message.vertex, distance_in(message), &work) ? message.vertex
                                                                                   : NO_LOCAL_INDEX;
    }
    arc_edit edit = items->edits[i];
    local_index head = problem->graph.targets[edit.arc];
    if (pass == DAMAGE_STORE_WEIGHTS)
        set_weight(problem->graph.weights, edit.arc, edit.after);
    bool falls =
        pass == DAMAGE_DOUBT_HEADS && edit.after > edit.before &&
        falls_without(problem, head, old_distance(problem, edit.tail) + edit.before, &work);
    return falls ? head : NO_LOCAL_INDEX;
}

/* The box for `rank` if it must hear of a damaged column, and else NULL. */
HOST_DEVICE sssp_message *box_for_damage(damage_pass pass, const damage_problem *problem,
                                         local_index column, int rank, sssp_message *message)
{
    int64_t ghost = column - problem->graph.rows;
    if (pass == DAMAGE_POST_WITHDRAWALS) {
        if (ghost < problem->ghost_starts[rank] || ghost >= problem->ghost_starts[rank + 1])
            return NULL;
        *message = message_of(problem->ghost_origin[ghost], old_distance(problem, column));
        return problem->ghost_mail + problem->ghost_starts[rank];
    }
    int64_t first = problem->boundary_starts[rank];
    int64_t count = problem->boundary_starts[rank + 1] - first;
    int64_t place = indices_below(problem->boundary + first, count, column);
    *message = message_of((local_index)place, 0);
    return place < count && problem->boundary[first + place] == column
               ? problem->boundary_mail + first
               : NULL;
}

/* The best offer over every `stride`th arc into the column, from sound vertices. */
HOST_DEVICE double best_sound_offer(const damage_problem *problem, local_index column, int first,
                                    int stride)
{
    const inward_arcs *inward = &problem->inward;
    double best = INFINITY;
    for (int64_t at = inward->offsets[column] + first; at < inward->offsets[column + 1];
         at += stride) {
        int64_t label = label_of(problem, inward->tails[at]);
        double offer = double_of(label) + inward_weight(&problem->graph, inward, at);
        best = label >= 0 ? LESSER(best, offer) : best;
    }
    return best;
}

typedef struct repair_kernels {
    void (*run_pass)(hlg_context *context, damage_pass pass, const damage_problem *problem,
                     damage_items items);
    /* Follows the arcs of listed columns, some or all of them, until the work exceeds its limit. */
    void (*spread)(hlg_context *context, const damage_problem *problem);
} repair_kernels;

extern const repair_kernels CPU_REPAIR_KERNELS;
extern const repair_kernels CUDA_REPAIR_KERNELS;

#endif
