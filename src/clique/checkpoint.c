/* A clique checkpoint holds the answer so far, the roots not yet taken, and the tasks. Vertices are
 * stored as their places in id order, so a run with other ranks or another partition can resume it.
 * A root stands for its later neighbours, so the orientation is part of the fingerprint: a change
 * to the peeling order would make users' existing checkpoints unusable. */
#include "clique/checkpoint.h"

#include "clique/answer.h"
#include "clique/batch/batch.h"
#include "clique/roots.h"
#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/device.h"
#include "core/random.h"
#include "core/sort.h"

static const char BEST[] = "/checkpoint/best";
static const char BEST_WEIGHT[] = "/checkpoint/best_weight";
static const char COUNTS[] = "/checkpoint/counts";
static const char PROGRESS[] = "/checkpoint/progress";
static const char PENDING[] = "/checkpoint/root_pending";
static const char SIZES[] = "/checkpoint/sizes";
static const char TASKS[] = "/checkpoint/tasks";
static const char WORK_SHARES[] = "/checkpoint/task_weights";
static const char VERTICES[] = "/checkpoint/task_vertices";

/* A stored task is its counts of candidates, excluded and chosen vertices, and its bound. */
enum { TASK_WORDS = 4 };

/* Collective. Returns 0 if the search has no weights. */
static uint64_t fingerprint_weights(const hlg_clique *solver)
{
    const hlg_graph *graph = solver->graph;
    uint64_t hash = 0;
    for (local_index row = 0; solver->mode == CLIQUE_HEAVIEST && row < graph->local.rows; row++)
        hash += hash_with(mix((uint64_t)graph_id(graph, row)), graph->vertex_weights[row]);
    return hash_over_ranks(solver->context, hash);
}

/* A search of a kernel holds for any input that has this kernel and gains as much. Returns 0 if
 * there is no kernel. */
static uint64_t fingerprint_reduction(const hlg_clique *solver)
{
    return solver->reduced.graph && solver->complement ? mix((uint64_t)solver->reduced.gained + 1)
                                                       : 0;
}

/* Collective. */
static uint64_t fingerprint_graph(const hlg_clique *solver)
{
    const circulant *implicit = solver->graph->implicit;
    const name_dictionary *names = solver->input->names;
    if (!implicit)
        return (names ? names->fingerprint : 0) + orientation_fingerprint(&solver->oriented) +
               fingerprint_weights(solver) + fingerprint_reduction(solver);
    uint64_t hash = 0;
    for (int64_t i = 0; i < implicit->degree; i++)
        hash = hash_with(hash, implicit->steps[i]);
    /* A field's steps join other vertices than the same numbers do modulo its order. */
    if (implicit->ring.digits > 1)
        hash = hash_with(hash, -implicit->ring.polynomial);
    return hash_with(hash, implicit->modulus);
}

/* Collective. Turns places in id order into global indices. */
static hlg_status locate_places(const clique_search *search, int64_t *vertices, int64_t count,
                                pool *scratch)
{
    const hlg_graph *graph = search->solver->graph;
    if (graph->implicit)
        return agree(search->context);
    global_index *own = TAKE(scratch, global_index, graph->local.rows);
    for (int64_t row = 0; own && row < graph->local.rows; row++)
        own[row] = graph->layout.first + row;
    const int64_t *slab = words_to_slab(&search->by_id, own, scratch);
    return fetch_words(search->context, search->by_id.starts, slab, vertices, count, vertices);
}

static clique_task task_from(const int64_t *words, int64_t share_bits)
{
    return (clique_task){(int32_t)words[0], (int32_t)words[1], (int32_t)words[2], words[3],
                         double_of(share_bits)};
}

/* Collective. Each rank loads an equal number of the stored tasks. Global indices depend on the
 * partition, so each task's lists are sorted again. */
static hlg_status load_tasks(clique_search *search, pool *scratch)
{
    hlg_context *context = search->context;
    const checkpoint *point = &search->point;
    int64_t all = checkpoint_length(point, WORK_SHARES);
    int64_t first = even_start(all, context->rank, context->ranks);
    int64_t count = even_start(all, context->rank + 1, context->ranks) - first;
    const int64_t *words = checkpoint_read(point, TASKS, H5T_NATIVE_INT64, TASK_WORDS * first,
                                           TASK_WORDS * count, scratch);
    const int64_t *work_shares =
        checkpoint_read(point, WORK_SHARES, H5T_NATIVE_DOUBLE, first, count, scratch);
    TRY(agree(context));
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++)
        total += task_vertices(task_from(words + TASK_WORDS * i, 0));
    int64_t *given = checkpoint_read(point, VERTICES, H5T_NATIVE_INT64,
                                     sum_over_earlier_ranks(context, total), total, scratch);
    TRY(locate_places(search, given, total, scratch));
    for (int64_t i = 0; i < count; i++) {
        clique_task task = task_from(words + TASK_WORDS * i, work_shares[i]);
        global_index *vertices = tasks_push(&search->tasks, task);
        if (!vertices)
            break;
        memcpy(vertices, given, (size_t)task_vertices(task) * sizeof *given);
        sort_distinct_integers(vertices, task.candidates);
        sort_distinct_integers(vertices + task.candidates, task.excluded);
        given += task_vertices(task);
    }
    return agree(context);
}

static list load_list(const checkpoint *point, const char *name, pool *owner)
{
    int64_t count = checkpoint_length(point, name);
    int64_t *words = checkpoint_read(point, name, H5T_NATIVE_INT64, 0, count, owner);
    return (list){words, words ? count : 0, words ? count : 0};
}

/* Collective. Reads a dataset that has a word for each vertex, in id order,
 * into words[owned vertices]. */
static hlg_status load_by_vertex(const clique_search *search, const char *name, int64_t *words,
                                 pool *scratch)
{
    const id_order *order = &search->by_id;
    return words_from_slab(order,
                           checkpoint_read(&search->point, name, H5T_NATIVE_INT64, order->first,
                                           order->count, scratch),
                           words);
}

static hlg_status resume(clique_search *search, const int64_t **pending, pool *scratch)
{
    clique_answer *answer = &search->solver->answer;
    checkpoint *point = &search->point;
    const int64_t *progress = checkpoint_read(point, PROGRESS, H5T_NATIVE_DOUBLE, 0, 2, scratch);
    known_clique best = {load_list(point, BEST, &answer->memory), 0};
    const int64_t *weight =
        search->solver->mode == CLIQUE_HEAVIEST
            ? checkpoint_read(point, BEST_WEIGHT, H5T_NATIVE_INT64, 0, 1, scratch)
            : &best.ids.count;
    best.weight = weight ? *weight : 0;
    answer->best = best.weight >= answer->best.weight ? best : answer->best;
    search->best = GREATER(search->best, best.weight);
    if (search->context->rank == 0)
        answer->counts = load_list(point, COUNTS, &answer->memory);
    int64_t *roots = TAKE(&search->memory, int64_t, search->by_id.owned);
    TRY(agree(search->context));
    answer->earlier_nodes = (int64_t)double_of(progress[0]);
    search->total_share = double_of(progress[1]);
    if (!search->solver->graph->implicit)
        TRY(load_by_vertex(search, PENDING, roots, scratch));
    if (answer->by_vertex)
        TRY(load_by_vertex(search, SIZES, answer->by_vertex, scratch));
    *pending = roots;
    TRY(load_tasks(search, scratch));
    return checkpoint_resumed(point);
}

static uint64_t fingerprint_options(const hlg_clique *solver, symmetry_reduction symmetry)
{
    const clique_question *asked = &solver->asked;
    const int64_t options[] = {solver->mode, asked->min_size, asked->at_least,
                               solver->stream_paths.count > 0, symmetry};
    /* These start the hash so that it is 0 without them. */
    uint64_t hash = 4 * (uint64_t)asked->count + 2 * (uint64_t)(asked->count && asked->by_vertex) +
                    asked->complement;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        hash = hash_with(hash, options[i]);
    return hash;
}

/* Collective. Opens the checkpoint whatever symmetry its search used, and goes on with that. */
static hlg_status open_with_any_reduction(clique_search *search)
{
    static const symmetry_reduction REDUCTIONS[] = {THROUGH_VERTEX, THROUGH_EDGE, BY_ORBITS};
    checkpoint *point = &search->point;
    point->options = fingerprint_options(search->solver, symmetry_reduction_of(search->symmetry));
    for (size_t i = 0; search->symmetry && i < COUNT_OF(REDUCTIONS); i++)
        point->other_options[point->other_option_count++] =
            fingerprint_options(search->solver, REDUCTIONS[i]);
    TRY(checkpoint_open(search->context, point));
    for (size_t i = 0; search->symmetry && i < COUNT_OF(REDUCTIONS); i++)
        if (point->options == point->other_options[i])
            symmetry_adopt_reduction(search->symmetry, REDUCTIONS[i]);
    return HLG_OK;
}

bool clique_checkpoint_has_roots(const hlg_clique *solver)
{
    if (!solver->saving.path)
        return false;
    return checkpoint_has_input(solver->context, solver->saving.path, fingerprint_graph(solver));
}

hlg_status clique_checkpoint_open(clique_search *search, const int64_t **pending)
{
    const hlg_clique *solver = search->solver;
    const hlg_graph *graph = solver->graph;
    checkpoint *point = &search->point;
    *point = (checkpoint){.choices = solver->saving,
                          .solver = CHECKPOINT_CLIQUE,
                          .has_journal = solver->stream_paths.count > 0};
    point->input = fingerprint_graph(solver);
    TRY(open_with_any_reduction(search));
    if (!graph->implicit) {
        int64_t *ids = TAKE(&search->memory, int64_t, graph->local.rows);
        if (ids)
            hlg_graph_local_ids(graph, ids);
        TRY(order_by_id(&search->memory, ids, graph->local.rows, &search->by_id));
    }
    pool scratch = pool_open(search->context);
    hlg_status status = point->resuming ? resume(search, pending, &scratch) : HLG_OK;
    pool_close(&scratch);
    return status;
}

static hlg_status save(clique_search *search, pool *scratch)
{
    hlg_context *context = search->context;
    const hlg_graph *graph = search->solver->graph;
    clique_answer *answer = &search->solver->answer;
    const id_order *order = &search->by_id;
    const task_stack *stack = &search->tasks;
    batch_fetch_vertex_values(search);
    TRY(answer_broadcast_best(context, answer));
    int64_t sizes = max_over_ranks(context, answer->counts.count);
    int64_t *counts = TAKE_ZEROED(scratch, int64_t, sizes);
    int64_t *pending = TAKE_ZEROED(scratch, int64_t, order->owned);
    int64_t *words = TAKE(scratch, int64_t, TASK_WORDS * stack->tasks.count);
    double *work_shares = TAKE(scratch, double, stack->tasks.count);
    int64_t *places =
        graph->implicit ? stack->vertices.items : TAKE(scratch, int64_t, stack->vertices.count);
    TRY(agree(context));

    cpu_device.download(context, counts, answer->counts.items,
                        (size_t)answer->counts.count * sizeof *counts);
    sums_over_ranks(context, counts, sizes);
    int64_t root_count;
    const root_shape *roots = roots_left(search, &root_count);
    for (int64_t i = 0; i < root_count; i++)
        pending[roots[i].vertex] = 1;
    for (int64_t i = 0; i < stack->tasks.count; i++) {
        clique_task task = ((const clique_task *)stack->tasks.items)[i];
        const int64_t task_words[TASK_WORDS] = {task.candidates, task.excluded, task.chosen,
                                                task.bound};
        memcpy(words + TASK_WORDS * i, task_words, sizeof task_words);
        work_shares[i] = task.work_share;
    }
    if (!graph->implicit) {
        TRY(fetch_words(context, graph->layout.starts, order->places, stack->vertices.items,
                        stack->vertices.count, places));
        pending = words_to_slab(order, pending, scratch);
    }
    const int64_t *sizes_by_id =
        answer->by_vertex ? words_to_slab(order, answer->by_vertex, scratch) : NULL;
    const double progress[] = {
        (double)(answer->earlier_nodes + sum_over_ranks(context, answer->nodes)),
        search->total_share};
    int64_t once = context->rank == 0;
    const saved_slab slabs[] = {
        {BEST, H5T_NATIVE_INT64, answer->best.ids.items, once * answer->best.ids.count},
        {BEST_WEIGHT, H5T_NATIVE_INT64, &answer->best.weight, once},
        {COUNTS, H5T_NATIVE_INT64, counts, once * sizes},
        {PROGRESS, H5T_NATIVE_DOUBLE, progress, once * 2},
        {PENDING, H5T_NATIVE_INT64, pending, order->count},
        {SIZES, H5T_NATIVE_INT64, sizes_by_id, sizes_by_id ? order->count : 0},
        {TASKS, H5T_NATIVE_INT64, words, TASK_WORDS * stack->tasks.count},
        {WORK_SHARES, H5T_NATIVE_DOUBLE, work_shares, stack->tasks.count},
        {VERTICES, H5T_NATIVE_INT64, places, stack->vertices.count},
    };
    return checkpoint_save(&search->point, slabs, COUNT_OF(slabs));
}

hlg_status clique_checkpoint_save(clique_search *search)
{
    pool scratch = pool_open(search->context);
    hlg_status status = save(search, &scratch);
    pool_close(&scratch);
    return status;
}
