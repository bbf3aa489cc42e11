/* Work that is not on a device, as plain data. A task lists its vertices by global index, so any
 * rank and either back end can take it up. */
#ifndef HLG_CLIQUE_TASKS_H
#define HLG_CLIQUE_TASKS_H

#include "core/pool.h"

/* Find the cliques that hold all chosen vertices, some candidates and, if they are to be maximal,
 * that no excluded vertex extends. Its vertices are listed as a subproblem's members are. */
typedef struct clique_task {
    int32_t candidates, excluded, chosen;
    int32_t bound; /* None of them is larger. */
    double work_share;
} clique_task;

static inline int64_t task_vertices(clique_task task)
{
    return (int64_t)task.candidates + task.excluded + task.chosen;
}

/* Last in, first out. Starts as {.memory = pool_open(context)}. */
typedef struct task_stack {
    pool memory;
    list tasks;    /* Of clique_task. */
    list vertices; /* Of global_index: each task's in turn. */
} task_stack;

/* Returns where to put the task's vertices, or NULL. */
global_index *tasks_push(task_stack *stack, clique_task task);
/* The top task. Its vertices stay in place until the next push. */
clique_task tasks_top(const task_stack *stack, const global_index **vertices);
void tasks_pop(task_stack *stack);
void tasks_clear(task_stack *stack);
/* Whether the stack holds as much as should go to another rank at once. */
bool tasks_fill_a_message(const task_stack *stack);
void tasks_assert_valid(const task_stack *stack);

/* Collective. Sends all of `given` to rank `to`, and adds what rank `from` sends to `received`.
 * Either may be negative, for nobody. */
hlg_status tasks_pass(const task_stack *given, int to, task_stack *received, int from);

#endif
