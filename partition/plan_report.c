/* The memory plan for users: every solver's needs on a number of ranks. */
#include <jansson.h>
#include <stdlib.h>

#include "comm/collective.h"
#include "partition/quality.h"

static json_t *describe_needs(const problem_size *size, rank_share share)
{
    json_t *cpu = json_object();
    json_t *device = json_object();
    json_t *host = json_object();
    for (workload work = 0; work < WORKLOADS; work++) {
        if (!workload_suits(work, size->kind))
            continue;
        memory_need need = estimate_need(work, size, share);
        json_t *tables[] = {cpu, device, host};
        const double bytes[] = {need.cpu, need.device, need.host};
        for (size_t i = 0; i < (work == WORKLOAD_LOAD ? 1 : COUNT_OF(tables)); i++)
            json_object_set_new(tables[i], workload_name(work),
                                json_integer((json_int_t)LESSER(bytes[i], 0x1p62)));
    }
    return json_pack("{s:o, s:o, s:o}", "cpu", cpu, "cuda_device", device, "cuda_host", host);
}

hlg_status hlg_context_plan(hlg_context *context, const hlg_graph *graph, int ranks,
                            const char **json)
{
    CLEAR_RESULT(json);
    BEGIN_CALL(context, context, json != NULL);
    const problem_size *size = &context->plan.size;
    if (ranks < 1 || ranks > MOST_PARTS)
        return fail(context, HLG_BAD_INPUT, "a plan is for 1 to %d ranks", MOST_PARTS);
    /* Ranks forecast a text each from their own lines. */
    broadcast(context, &context->plan.size, sizeof *size, 0);
    if (size->vertices == 0)
        return fail(context, HLG_BAD_INPUT, "nothing is known of the input's size");

    rank_share share = share_of(size, ranks);
    if (graph && !graph->implicit) {
        part_survey survey;
        TRY(survey_parts(graph, ranks, &survey));
        share.rows = (double)survey.most_rows;
        share.arcs = GREATER(share.arcs, (double)survey.most_arcs);
        share.ghosts = (double)survey.most_ghosts;
    }
    json_t *needs = describe_needs(size, share);
    free(context->lent_json);
    *json = context->lent_json = json_dumps(needs, 0);
    json_decref(needs);
    if (!*json)
        fail(context, HLG_NO_MEMORY, "out of memory");
    return agree(context);
}
