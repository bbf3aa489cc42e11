/* Finding damage on the CPU, in one thread: damage large enough to share is solved afresh. */
#include "sssp/affected.h"

#include "core/context.h"

static void mark(const damage_problem *problem, local_index column)
{
    if (column == NO_LOCAL_INDEX || label_of(problem, column) < 0)
        return;
    problem->distances[column] = -problem->distances[column];
    problem->damaged[problem->tally->listed++] = column;
}

static void post(damage_pass pass, const damage_problem *problem, local_index column)
{
    for (int rank = 0; rank < problem->ranks; rank++) {
        sssp_message message;
        sssp_message *box = box_for_damage(pass, problem, column, rank, &message);
        if (box)
            box[problem->box_counts[rank]++] = message;
    }
}

static void run_pass(hlg_context *context, damage_pass pass, const damage_problem *problem,
                     damage_items items)
{
    for (int64_t i = 0; i < items.count && !failed(context); i++) {
        if (pass < DAMAGE_POST_WITHDRAWALS) {
            mark(problem, take_news(pass, problem, &items, i));
            continue;
        }
        local_index column = problem->damaged[items.first + i];
        if (pass == DAMAGE_RESEED)
            problem->distances[column] = -best_sound_offer(problem, column, 0, 1);
        else if (pass == DAMAGE_UNMARK)
            problem->distances[column] = old_distance(problem, column);
        else
            post(pass, problem, column);
    }
}

static void spread(hlg_context *context, const damage_problem *problem)
{
    const csr *graph = &problem->graph;
    damage_tally *tally = problem->tally;
    while (!failed(context) && tally->spread < tally->listed && tally->work <= problem->most_work) {
        local_index column = problem->damaged[tally->spread++];
        if (column >= graph->rows)
            continue;
        double distance = old_distance(problem, column);
        for (int64_t arc = graph->offsets[column]; arc < graph->offsets[column + 1]; arc++)
            mark(problem, follow_damage(problem, distance, arc, &tally->work));
    }
}

const repair_kernels CPU_REPAIR_KERNELS = {.run_pass = run_pass, .spread = spread};
