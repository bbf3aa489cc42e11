/* Breaks one rule of the failure protocol, or one invariant, so that a test can see the self-checks
 * end the job. */
#include <stdio.h>

#include "clique/tasks.h"
#include "graph/graph.h"
#include "linsolve/solver.h"
#include "mesh/mesh.h"
#include "sssp/bucket_queue.h"

static const char *fault;

static bool is_planted(const hlg_context *context, const char *name)
{
    return context->rank == 1 && strcmp(fault, name) == 0;
}

static void print_event(void *user, hlg_event event, const char *text)
{
    (void)user;
    if (event == HLG_EVENT_FATAL)
        fprintf(stderr, "%s\n", text);
}

static hlg_status public_function(hlg_context *context)
{
    BEGIN_CALL(context, context, true);
    if (is_planted(context, "extra-collective"))
        sum_over_ranks(context, 1);
    if (is_planted(context, "early-return"))
        return HLG_OK;
    TRY(agree(context));
    if (is_planted(context, "unagreed-failure"))
        fail(context, HLG_FAILED, "planted");
    return context->status;
}

static void corrupt_graph(hlg_context *context)
{
    hlg_graph *graph;
    hlg_graph_load(context, "grid:4x4", NULL, &graph);
    if (is_planted(context, "graph"))
        graph->local.targets[1] = graph->local.targets[0];
    if (is_planted(context, "layout"))
        graph->layout.halo.ghost_origin[1] = graph->layout.halo.ghost_origin[0];
    graph_assert_valid(graph);
    hlg_graph_destroy(graph);
}

static void corrupt_mesh_and_matrix(hlg_context *context)
{
    hlg_mesh *mesh;
    hlg_heat *heat;
    hlg_matrix *system;
    hlg_mesh_load(context, "grid:4x4,element=quad", NULL, &mesh);
    hlg_heat_create(mesh, NULL, &heat);
    hlg_heat_assemble(heat, 0, &system);
    if (is_planted(context, "matrix"))
        system->matrix->pattern.targets[1] = system->matrix->pattern.targets[0];
    if (is_planted(context, "mesh"))
        mesh->blocks[ELEMENT_QUAD].cells.nodes[0] = (local_index)mesh_columns(mesh);
    matrix_assert_valid(system->matrix);
    mesh_assert_valid(mesh);
    hlg_heat_destroy(heat);
    hlg_mesh_destroy(mesh);
}

static void corrupt_queues(hlg_context *context)
{
    task_stack stack = {.memory = pool_open(context)};
    global_index *candidates = tasks_push(&stack, (clique_task){.candidates = 2, .bound = 2});
    candidates[0] = 3;
    candidates[1] = is_planted(context, "tasks") ? 2 : 4;
    tasks_assert_valid(&stack);

    bucket_queue queue;
    bucket_queue_open(&queue, &stack.memory, 1);
    bucket_queue_reset(&queue, 1);
    bucket_queue_push(&queue, queue.threads, (queue_entry){2.5, 0});
    queue.current = is_planted(context, "bucket-queue") ? 3 : 2;
    bucket_queue_assert_valid(&queue);
    tasks_clear(&stack);
}

int main(int argc, char **argv)
{
    fault = argv[argc - 1];
    hlg_context *context;
    hlg_options *options = hlg_options_create();
    hlg_options_set(options, "backend", "cpu");
    hlg_context_create(HLG_ALL_RANKS, options, print_event, NULL, &context);
    hlg_options_destroy(options);
    public_function(context);
    corrupt_graph(context);
    corrupt_mesh_and_matrix(context);
    corrupt_queues(context);
    agree(context); /* Open MPI can crash if one rank aborts while the others finalise. */
    hlg_context_destroy(context);
    return 0;
}
