/* Finding damage on the CPU, in one thread: damage large enough to share is solved afresh. */
#include "sssp/affected.h"

#include "core/context.h"

static void mark(const affected_problem *problem, local_index column)
{
    if (column == NO_LOCAL_INDEX || label_of(problem, column) < 0)
        return;
    problem->distances[column] = -problem->distances[column];
    problem->columns_affected[problem->summary->listed++] = column;
}

static void post(repair_pass pass, const affected_problem *problem, local_index column)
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
        local_index column = problem->columns_affected[items.first + i];
        if (pass == REPAIR_RESEED)
            problem->distances[column] = -best_unaffected_distance(problem, column, 0, 1);
        else if (pass == REPAIR_UNMARK)
            problem->distances[column] = old_distance(problem, column);
        else
            post(pass, problem, column);
    }
}

static void spread(hlg_context *context, const affected_problem *problem)
{
    const csr *graph = &problem->graph;
    affected_counts *summary = problem->summary;
    while (!failed(context) && summary->spread < summary->listed &&
           summary->work <= problem->most_work) {
        local_index column = problem->columns_affected[summary->spread++];
        if (column >= graph->rows)
            continue;
        double distance = old_distance(problem, column);
        for (int64_t arc = graph->offsets[column]; arc < graph->offsets[column + 1]; arc++)
            mark(problem, follow_arc(problem, distance, arc, &summary->work));
    }
}

const repair_kernels CPU_REPAIR_KERNELS = {.run_pass = run_pass, .spread = spread};
