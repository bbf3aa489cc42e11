/* Orbit pruning for Paley graphs. A symmetry x -> a x + b takes a triangle (u, v, w) to (0, 1, r),
 * where r is the ratio (w - u) / (v - u). The six orders of the corners give the six ratios
 *
 *     r,  1 / r,  1 / (1 - r),  and 1 minus each of these,
 *
 * which form an orbit. Each orbit gets one task, for the cliques through (0, 1, r). That task
 * covers, up to symmetry, every clique that holds a triangle of the orbit. So later tasks drop each
 * candidate that makes such a triangle with one of their three chosen edges. */
#include "clique/orbits.h"

#include <math.h>

#include "core/context.h"

/* The most candidates that are tested, over all orbits. Past that, as for primes too large to
 * finish, the other orbits stay together in one task for the edge. */
enum { MOST_TESTS = 1 << 22 };

typedef struct triangles {
    const circulant *graph;
    const global_index *apexes; /* [count] the common neighbours of 0 and 1, increasing. */
    int64_t count;
    bool *done; /* [count] whether the orbit of each apex has a task. */
} triangles;

/* Returns a b modulo the prime. `a` may be negative, down to minus the prime. */
static int64_t product(const triangles *all, int64_t a, int64_t b)
{
    int64_t prime = all->graph->modulus;
    return (int64_t)((__int128_t)(a + prime) * b % prime);
}

/* By Fermat's little theorem. */
static int64_t inverse(const triangles *all, int64_t a)
{
    return power_modulo(a, all->graph->modulus - 2, all->graph->modulus);
}

static bool *done_flag(const triangles *all, int64_t ratio)
{
    return &all->done[last_at_most(all->apexes, all->count, ratio)];
}

/* Pushes a task for the triangle (0, 1, apex) or, if `apex` is 0, for the edge (0, 1). */
static void push_candidates(task_stack *stack, const triangles *all, global_index *vertices,
                            int64_t count, int64_t apex)
{
    clique_task task = {.candidates = (int32_t)count, .chosen = apex ? 3 : 2};
    task.bound = task.candidates + task.chosen;
    /* Only an estimate, for the progress line and for choosing donors. */
    task.work_share = pow((double)(count + 1) / (double)(all->count + 1), 6);
    const global_index chosen[] = {0, 1, apex};
    global_index *listed = tasks_push(stack, task);
    if (!listed)
        return;
    memcpy(listed, vertices, (size_t)count * sizeof *listed);
    memcpy(listed + count, chosen, (size_t)task.chosen * sizeof *listed);
}

/* Pushes the task of an apex's orbit, and marks the orbit as done. candidates[count] is scratch. */
static void push_orbit(task_stack *stack, const triangles *all, int64_t apex,
                       global_index *candidates)
{
    int64_t from_0 = inverse(all, apex);
    int64_t from_1 = inverse(all, apex - 1);
    int64_t count = 0;
    for (int64_t i = 0; i < all->count; i++) {
        int64_t vertex = all->apexes[i];
        if (!all->done[i] && circulant_joins(all->graph, apex, vertex) &&
            !*done_flag(all, product(all, vertex, from_0)) &&
            !*done_flag(all, product(all, vertex - 1, from_1)))
            candidates[count++] = vertex;
    }
    push_candidates(stack, all, candidates, count, apex);
    const int64_t ratios[] = {apex, from_0, product(all, -1, from_1)};
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        *done_flag(all, ratios[i]) = *done_flag(all, product(all, 1 - ratios[i], 1)) = true;
}

void split_edge_into_orbits(const circulant *graph, task_stack *stack)
{
    hlg_context *context = stack->memory.context;
    const global_index *vertices;
    triangles all = {graph, NULL, tasks_top(stack, &vertices).candidates, NULL};
    pool scratch = pool_open(context);
    global_index *apexes = TAKE(&scratch, global_index, 2 * all.count);
    all.done = TAKE_ZEROED(&scratch, bool, all.count);
    if (all.done) {
        global_index *candidates = apexes + all.count;
        all.apexes = memcpy(apexes, vertices, (size_t)all.count * sizeof *apexes);
        tasks_pop(stack);
        size_t room = host_memory_left(context);
        int64_t tests_left = (int64_t)LESSER(room / 64, MOST_TESTS);
        int64_t left = 0;
        for (int64_t i = 0; i < all.count; i++)
            if (!all.done[i] && (tests_left -= all.count) >= 0)
                push_orbit(stack, &all, apexes[i], candidates);
        for (int64_t i = 0; i < all.count; i++)
            if (!all.done[i])
                candidates[left++] = apexes[i];
        push_candidates(stack, &all, candidates, left, 0);
    }
    pool_close(&scratch);
}
