/* Orbit pruning for Paley graphs. A symmetry x -> a x + b takes a triangle (u, v, w) to (0, 1, r),
 * where r is the ratio (w - u) / (v - u). The six orders of its corners give six ratios, an orbit.
 * Each orbit gets a task for the cliques through (0, 1, r). Later tasks then need no clique that
 * holds such a triangle on any of their three chosen edges. */
#include "clique/orbits.h"

#include <math.h>

#include "core/context.h"

/* Candidates tested for all orbits together. Past that, as for primes too large to finish, the
 * other orbits stay in one task for the edge. */
enum { MOST_TESTS = 1 << 22 };

typedef struct triangles {
    const circulant *graph;
    const global_index *apexes; /* [count] the common neighbours of 0 and 1, increasing. */
    int64_t count;
    bool *done; /* [count] whether each one's orbit has a task. */
} triangles;

static int64_t times(const triangles *all, int64_t a, int64_t b)
{
    int64_t prime = all->graph->modulus;
    return (int64_t)((__int128_t)(a + prime) * b % prime);
}

static int64_t inverse(const triangles *all, int64_t a)
{
    return power_modulo(a, all->graph->modulus - 2, all->graph->modulus);
}

static bool *done_flag(const triangles *all, int64_t ratio)
{
    return &all->done[last_at_most(all->apexes, all->count, ratio)];
}

/* A task for the triangle (0, 1, apex), or with an apex of 0 for the edge. */
static void push_candidates(task_stack *stack, const triangles *all, global_index *vertices,
                            int64_t count, int64_t apex)
{
    clique_task task = {.candidates = (int32_t)count, .chosen = apex ? 3 : 2};
    task.bound = task.candidates + task.chosen;
    /* A guess; it only shapes the share done. */
    task.work_share = pow((double)(count + 1) / (double)(all->count + 1), 6);
    const global_index chosen[] = {0, 1, apex};
    global_index *listed = tasks_push(stack, task);
    if (!listed)
        return;
    memcpy(listed, vertices, (size_t)count * sizeof *listed);
    memcpy(listed + count, chosen, (size_t)task.chosen * sizeof *listed);
}

static void push_orbit(task_stack *stack, const triangles *all, int64_t apex,
                       global_index *candidates)
{
    int64_t from_0 = inverse(all, apex);
    int64_t from_1 = inverse(all, apex - 1);
    int64_t count = 0;
    for (int64_t i = 0; i < all->count; i++) {
        int64_t vertex = all->apexes[i];
        if (!all->done[i] && circulant_joins(all->graph, apex, vertex) &&
            !*done_flag(all, times(all, vertex, from_0)) &&
            !*done_flag(all, times(all, vertex - 1, from_1)))
            candidates[count++] = vertex;
    }
    push_candidates(stack, all, candidates, count, apex);
    const int64_t ratios[] = {apex, from_0, times(all, -1, from_1)};
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        *done_flag(all, ratios[i]) = *done_flag(all, times(all, 1 - ratios[i], 1)) = true;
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
        int64_t looks = (int64_t)LESSER(room / 64, MOST_TESTS);
        int64_t left = 0;
        for (int64_t i = 0; i < all.count; i++)
            if (!all.done[i] && (looks -= all.count) >= 0)
                push_orbit(stack, &all, apexes[i], candidates);
        for (int64_t i = 0; i < all.count; i++)
            if (!all.done[i])
                candidates[left++] = apexes[i];
        push_candidates(stack, &all, candidates, left, 0);
    }
    pool_close(&scratch);
}
