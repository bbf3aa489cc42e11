#include "layout/footprint.h"

#include "core/context.h"
#include "core/device.h"

void plan_expect(hlg_context *context, problem_size size)
{
    context->plan->size = size;
}

void plan_expect_results(hlg_context *context, result_need need)
{
    if (context->plan)
        context->plan->results = need;
}

rank_share mean_share(const problem_size *size, double ranks)
{
    return (rank_share){size->vertices / ranks,   0,
                        size->arcs / ranks,       size->cell_nodes / ranks,
                        size->cell_terms / ranks, size->lines / ranks};
}

double footprint_bytes(footprint each, const problem_size *size, rank_share share)
{
    return each.row * share.rows + each.ghost * share.ghosts +
           (each.arc + each.weight * size->weight_bytes) * share.arcs +
           each.cell_node * share.cell_nodes + each.cell_term * share.cell_terms +
           each.line * share.lines;
}

static hlg_status require(hlg_context *context, const memory_account *account, double bytes)
{
    return bytes <= (double)account->limit ? context->status
                                           : context->refuse_for_memory(context, account, bytes);
}

hlg_status plan_require_room_to_load(hlg_context *context, double certainty)
{
    const problem_size *size = &context->plan->size;
    rank_share share = mean_share(size, context->ranks / certainty);
    double kept = footprint_bytes(context->plan->input->kept, size, share);
    if (context->gpu_device && context->plan->input->may_stay_on_device &&
        kept <= (double)context->device_memory.limit)
        kept = 0;
    return require(context, &context->host_memory, kept + (8 + size->weight_bytes) * share.lines);
}

hlg_status plan_require_room_to_solve(hlg_context *context)
{
    const input_plan *plan = context->plan;
    const problem_size *size = &plan->size;
    /* A mesh's nonzeros are only an estimate, so just four fifths of its size are counted. */
    rank_share share = mean_share(size, context->ranks * (size->kind == INPUT_MESH ? 1.25 : 1));
    bool on_cpu = context->device->is_host;
    static const solver_footprint NO_SOLVER;
    const solver_footprint *solver = plan->solver ? plan->solver : &NO_SOLVER;
    if (solver->can_spill && !on_cpu)
        share.arcs = 0;
    return require(context, on_cpu ? &context->host_memory : &context->device_memory,
                   footprint_bytes(solver->work, size, share) +
                       footprint_bytes(on_cpu ? plan->input->kept : solver->copies, size, share));
}
