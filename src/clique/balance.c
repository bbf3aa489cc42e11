/* Load balancing between ranks. Each idle rank is paired with a busy one, the most loaded first.
 * The busy rank donates the coarsest work that it has: tasks, or else subproblems not yet begun, or
 * else branches. A donation always travels as tasks. */
#include "clique/balance.h"

#include "clique/batch/batch.h"
#include "clique/roots.h"
#include "core/sort.h"

/* Moves up to half of this rank's tasks and roots into the donation. A loaded batch counts as one
 * task, so that a rank which has a batch can give away its last task. */
static void give_tasks(clique_search *search, task_stack *donation)
{
    int64_t roots;
    roots_left(search, &roots);
    int64_t count = LESSER((search->tasks.tasks.count + roots + batch_is_loaded(search)) / 2,
                           batch_task_limit(search));
    taken_tasks taken = {.memory = pool_open(search->context)};
    for (clique_task task;
         count > 0 && !tasks_fill_a_message(donation) && roots_next_task(search, &task); count--) {
        tasks_push(donation, task);
        roots_take_task(search, task, &taken);
    }
    search->context->device->download(search->context, donation->vertices.items,
                                      roots_list_taken(search, &taken),
                                      (size_t)taken.vertex_count * sizeof(global_index));
    pool_close(&taken.memory);
}

/* Sets *to if this rank donates, and *from if it receives. Every rank computes the same pairs.
 * Returns whether any rank is idle. */
static bool find_partner(hlg_context *context, const pending_work *pending_by_rank, pool *scratch,
                         int *to, int *from)
{
    /* These keys sort the busy ranks first, the most loaded in front, and the idle ones last. The
     * bits of a non-negative double sort as its value does. */
    int64_t *loads = TAKE(scratch, int64_t, context->ranks);
    int idle = 0;
    for (int rank = 0; rank < context->ranks; rank++) {
        idle += !pending_by_rank[rank].any;
        if (loads)
            loads[rank] = pending_by_rank[rank].any
                              ? -1 - bits_of(GREATER(0.0, pending_by_rank[rank].work_share))
                              : 0;
    }
    const key_value *by_load = idle > 0 ? sorted_positions(scratch, loads, context->ranks) : NULL;
    for (int pair = 0; by_load && pair < LESSER(idle, context->ranks - idle); pair++) {
        int donor = (int)by_load[pair].value;
        int receiver = (int)by_load[context->ranks - 1 - pair].value;
        *to = donor == context->rank ? receiver : *to;
        *from = receiver == context->rank ? donor : *from;
    }
    return idle > 0;
}

hlg_status balance_ranks(clique_search *search, const pending_work *pending_by_rank)
{
    task_stack donation = {.memory = pool_open(search->context)};
    int to = -1;
    int from = -1;
    hlg_status status = HLG_OK;
    if (find_partner(search->context, pending_by_rank, &donation.memory, &to, &from)) {
        if (to >= 0)
            give_tasks(search, &donation);
        if (to >= 0 && donation.tasks.count == 0)
            batch_donate(search, &donation);
        tasks_assert_valid(&donation);
        status = tasks_pass(&donation, to, &search->tasks, from);
        batch_allow_tasks(search, from >= 0 ? search->tasks.tasks.count : 0);
    }
    tasks_clear(&donation);
    return status;
}
