#include "clique/tasks.h"

#include "comm/collective.h"
#include "comm/transport.h"

global_index *tasks_push(task_stack *stack, clique_task task)
{
    global_index *vertices =
        EXTEND(&stack->memory, &stack->vertices, global_index, task_vertices(task));
    clique_task *slot = vertices ? EXTEND(&stack->memory, &stack->tasks, clique_task, 1) : NULL;
    if (!slot)
        return NULL;
    *slot = task;
    return vertices;
}

clique_task tasks_top(const task_stack *stack, const global_index **vertices)
{
    clique_task task = ((const clique_task *)stack->tasks.items)[stack->tasks.count - 1];
    *vertices =
        (const global_index *)stack->vertices.items + stack->vertices.count - task_vertices(task);
    return task;
}

void tasks_pop(task_stack *stack)
{
    stack->vertices.count -=
        task_vertices(((const clique_task *)stack->tasks.items)[--stack->tasks.count]);
}

void tasks_clear(task_stack *stack)
{
    pool_close(&stack->memory);
    stack->tasks = stack->vertices = (list){0};
}

static void pass_bytes(hlg_context *context, exchange_plan *plan, const void *given,
                       int64_t given_bytes, int to, void *received, int64_t received_bytes,
                       int from)
{
    if (to >= 0)
        plan->sends[to].bytes = (size_t)given_bytes;
    if (from >= 0)
        plan->receives[from].bytes = (size_t)received_bytes;
    exchange_host(context, plan, given, received);
}

/* Collective. The counts travel first, so that the receiver can make room for the two lists. */
static hlg_status pass(const task_stack *given, int to, task_stack *received, int from,
                       pool *scratch)
{
    hlg_context *context = scratch->context;
    exchange_plan plan = exchange_open(scratch);
    int64_t out[2] = {given->tasks.count, given->vertices.count};
    int64_t in[2] = {0, 0};
    TRY(agree(context));
    pass_bytes(context, &plan, out, sizeof out, to, in, sizeof in, from);

    clique_task *tasks = EXTEND(&received->memory, &received->tasks, clique_task, in[0]);
    global_index *vertices = EXTEND(&received->memory, &received->vertices, global_index, in[1]);
    TRY(agree(context));
    pass_bytes(context, &plan, given->tasks.items, out[0] * (int64_t)sizeof *tasks, to, tasks,
               in[0] * (int64_t)sizeof *tasks, from);
    pass_bytes(context, &plan, given->vertices.items, out[1] * (int64_t)sizeof *vertices, to,
               vertices, in[1] * (int64_t)sizeof *vertices, from);
    return HLG_OK;
}

hlg_status tasks_pass(const task_stack *given, int to, task_stack *received, int from)
{
    pool scratch = pool_open(received->memory.context);
    hlg_status status = pass(given, to, received, from, &scratch);
    pool_close(&scratch);
    return status;
}

bool tasks_fill_a_message(const task_stack *stack)
{
    return stack->vertices.count * 8 >= stack->memory.context->tuning.piece_bytes;
}

void tasks_assert_valid(const task_stack *stack)
{
    hlg_context *context = stack->memory.context;
    const global_index *vertices = stack->vertices.items;
    int64_t first = 0;
    if (!should_assert(context))
        return;
    for (int64_t t = 0; t < stack->tasks.count; t++) {
        clique_task task = ((const clique_task *)stack->tasks.items)[t];
        ASSERT(context,
               task.chosen <= task.bound && first + task_vertices(task) <= stack->vertices.count);
        /* The candidates are in increasing order, and so are the excluded vertices. */
        for (int64_t i = 1; i < (int64_t)task.candidates + task.excluded; i++)
            ASSERT(context, i == task.candidates || vertices[first + i - 1] < vertices[first + i]);
        first += task_vertices(task);
    }
    ASSERT(context, first == stack->vertices.count);
}
