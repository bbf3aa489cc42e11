/* Finding the affected vertices on the CPU. One thread does it, because a region large enough to
 * share among threads is solved afresh instead. */
#include "sssp/affected.h"

#include "core/context.h"

static void mark(const affected_problem *problem, local_index column)
{
    if (column == NO_LOCAL_INDEX || label_of(problem, column) < 0)
        return;
    problem->distances[column] = -problem->distances[column];
    problem->affected_columns[problem->counts->listed++] = column;
}

static void send_affected(repair_pass pass, const affected_problem *problem, local_index column)
{
    for (int rank = 0; rank < problem->ranks; rank++) {
        sssp_message message;
        sssp_message *buffer = buffer_for_affected(pass, problem, column, rank, &message);
        if (buffer)
            buffer[problem->message_counts[rank]++] = message;
    }
}

static void run_pass(hlg_context *context, repair_pass pass, const affected_problem *problem,
                     repair_items items)
{
    for (int64_t i = 0; i < items.count && !failed(context); i++) {
        if (pass < REPAIR_SEND_WITHDRAWALS) {
            mark(problem, test_item(pass, problem, &items, i));
            continue;
        }
        local_index column = problem->affected_columns[items.first + i];
        if (pass == REPAIR_RESEED)
            problem->distances[column] = -best_unaffected_distance(problem, column, 0, 1);
        else if (pass == REPAIR_UNMARK)
            problem->distances[column] = old_distance(problem, column);
        else
            send_affected(pass, problem, column);
    }
}

static void propagate(hlg_context *context, const affected_problem *problem)
{
    const csr *graph = &problem->graph;
    affected_counts *counts = problem->counts;
    while (!failed(context) && counts->followed < counts->listed &&
           counts->work <= problem->most_work) {
        local_index column = problem->affected_columns[counts->followed++];
        if (column >= graph->rows)
            continue;
        double distance = old_distance(problem, column);
        for (int64_t arc = graph->offsets[column]; arc < graph->offsets[column + 1]; arc++)
            mark(problem, follow_arc(problem, distance, arc, &counts->work));
    }
}

const repair_kernels CPU_REPAIR_KERNELS = {.run_pass = run_pass, .propagate = propagate};
