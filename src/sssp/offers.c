/* The passes over the whole graph, where its arcs are cold. A rank cannot read the distance of a
 * cold arc's head. So it sends the head an offer, which the owner judges, or a question, which
 * comes back as an offer. Only the rows beyond the horizon ask questions, and they are few. */
#include "sssp/private.h"

#include "comm/collective.h"

typedef struct offering {
    hlg_context *context;
    cold_job job;
    arc_sender sender;
} offering;

static void post_offers(void *user, const outbox *box, pass_range arcs)
{
    offering *open = user;
    open->job.box = *box;
    if (open->context->device->is_host)
        cpu_post_offers(open->context, arcs, &open->job);
    else
        run_post_offer(open->context, arcs, &open->job);
}

static void post_questions(void *user, const outbox *box, pass_range arcs)
{
    offering *open = user;
    open->job.box = *box;
    run_post_question(open->context, arcs, &open->job);
}

static void answer_questions(void *user, void *records, int64_t count)
{
    offering *open = user;
    open->job.offers = records;
    run_answer_question(open->context, over_items(count), &open->job);
}

static void accept_offers(void *user, void *records, int64_t count)
{
    offering *open = user;
    open->job.offers = records;
    run_accept_offer(open->context, over_items(count), &open->job);
}

/* Collective. */
static hlg_status ask_from_beyond(offering *open, const sssp_problem *problem)
{
    hlg_context *context = open->context;
    cold_job *job = &open->job;
    job->box.graph = problem->graph;
    job->listed = problem->taken;
    job->listed_count = problem->taken_count;
    context->device->fill(context, job->listed_count, 1, 0);
    run_list_row_beyond(context, over_items(problem->graph.rows), job);
    open->sender.to_owners.on_arrival = answer_questions;
    open->sender.to_owners.on_return = accept_offers;
    return send_along_arcs(&open->sender, &problem->graph, job->listed,
                           download_word(context, job->listed_count), post_questions);
}

/* Collective. The offers are for parents if the tree has them, and else for distances. Only
 * the `tails` make offers unasked. */
static hlg_status exchange_offers(const sssp_engine *engine, tree_problem tree, row_set tails)
{
    hlg_context *context = engine->graph->context;
    const sssp_problem *problem = &engine->search.problem;
    offering open = {.context = context, .job = engine->relay.job};
    open.job.tree = tree;
    open.job.tail_distances = problem->distances;
    open.job.horizon = tree.horizon;
    TRY(arc_sender_open(context, &open.sender, engine->graph->layout.starts, sizeof(offer),
                        problem->graph.arcs));
    open.sender.to_owners.user = &open;
    open.sender.to_owners.on_arrival = accept_offers;
    if (tree.parents)
        send_along_arcs(&open.sender, &problem->graph, tails.rows, tails.count, post_offers);
    if (tree.horizon < INFINITY && !failed(context))
        ask_from_beyond(&open, problem);
    arc_sender_close(&open.sender);
    return context->status;
}

hlg_status pull_over_cold_arcs(const sssp_engine *engine)
{
    return exchange_offers(engine, (tree_problem){.horizon = engine->beyond.horizon}, (row_set){0});
}

hlg_status claim_over_cold_arcs(const sssp_engine *engine, const tree_problem *tree)
{
    return exchange_offers(engine, *tree, touched_rows(engine));
}
