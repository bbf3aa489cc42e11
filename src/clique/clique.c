/* The public hlg_clique functions: options, preparation, queries and output. */
#include "clique/clique.h"

#include <stdlib.h>

#include "clique/search.h"
#include "clique/verify.h"
#include "comm/collective.h"
#include "comm/public_call.h"
#include "core/device.h"
#include "core/options.h"
#include "graph/vertex_weights.h"
#include "io/result/clique_file.h"
#include "io/result/vertex_table.h"

enum { LARGEST_COUNTED_SIZE = 1000000 };

enum {
    OPTION_PER_VERTEX,
    OPTION_MAXIMAL,
    OPTION_MIN_SIZE,
    OPTION_AT_LEAST,
    OPTION_COUNT,
    OPTION_WEIGHTED,
    OPTION_COMPLEMENT
};
static const hlg_option OPTIONS[] = {
    [OPTION_PER_VERTEX] =
        SWITCH("per-vertex", "the largest size, or the count, through each vertex"),
    [OPTION_MAXIMAL] = SWITCH("maximal", "count the maximal cliques; --output lists them"),
    [OPTION_MIN_SIZE] = OPTION("min-size", "K", "with --maximal, only those of K vertices or more"),
    [OPTION_AT_LEAST] =
        OPTION("at-least", "K", "find a clique of K or more, or show there is none"),
    [OPTION_COUNT] = OPTION("count", "K", "count all cliques of 1 to K vertices"),
    [OPTION_WEIGHTED] = SWITCH("weighted", "the heaviest clique, by the vertices' weights"),
    [OPTION_COMPLEMENT] = SWITCH("complement", "search the complement: independent sets"),
};
static const hlg_option_group CLIQUE_OPTIONS = OPTION_GROUP("clique", OPTIONS);

const hlg_option_group *const CLIQUE_CREATE_GROUPS[] = {&CLIQUE_OPTIONS, &CHECKPOINT_OPTIONS, NULL};

const solver_footprint CLIQUE_FOOTPRINT = {
    .work = {.arc = 4},
    .more_work = {.row = 8},
    /* The graph and its peeling. A GPU that lacks the room leaves those to the host. */
    .more_on_gpu = {.row = 72, .ghost = 48, .arc = 4.5, .weight = 1},
    .more_host = {.row = 48, .ghost = 40},
    .mirrored = {.arc = 4},
    .can_spill = true,
};

static void read_options(hlg_clique *solver, const hlg_options *options)
{
    hlg_context *context = solver->context;
    check_option_names(context, options, CLIQUE_CREATE_GROUPS);
    bool maximal = option_switch(context, options, &OPTIONS[OPTION_MAXIMAL]);
    bool weighted = option_text(options, &OPTIONS[OPTION_WEIGHTED])
                        ? option_switch(context, options, &OPTIONS[OPTION_WEIGHTED])
                        : solver->input->vertex_weights_were_given;
    clique_question asked = solver->asked = (clique_question){
        .at_least = option_integer(context, options, &OPTIONS[OPTION_AT_LEAST], 1,
                                   weighted ? VERTEX_WEIGHT_SUM_LIMIT : INT32_MAX, 0),
        .min_size =
            (int32_t)option_integer(context, options, &OPTIONS[OPTION_MIN_SIZE], 1, INT32_MAX, 0),
        .count = (int32_t)option_integer(context, options, &OPTIONS[OPTION_COUNT], 1,
                                         LARGEST_COUNTED_SIZE, 0),
        .complement = option_switch(context, options, &OPTIONS[OPTION_COMPLEMENT]),
        .by_vertex = option_switch(context, options, &OPTIONS[OPTION_PER_VERTEX])};
    solver->mode = maximal           ? CLIQUE_MAXIMAL
                   : asked.count     ? CLIQUE_COUNT
                   : asked.by_vertex ? CLIQUE_PER_VERTEX
                   : weighted        ? CLIQUE_HEAVIEST
                                     : CLIQUE_MAXIMUM;
    solver->saving = checkpoint_read_choices(&solver->memory, options);
    if ((asked.by_vertex || asked.count) + maximal + (asked.at_least > 0) > 1)
        fail(context, HLG_BAD_INPUT,
             "give only one of --per-vertex, --maximal, --at-least and --count; the first and the "
             "last may go together");
    if (asked.min_size > 0 && !maximal)
        fail(context, HLG_BAD_INPUT,
             "--min-size goes with --maximal; --at-least looks for one clique");
    if (weighted && solver->mode != CLIQUE_HEAVIEST)
        fail(context, HLG_BAD_INPUT,
             "--weighted and --vertex-weights seek one heaviest clique, and cannot go with "
             "--per-vertex, --maximal or --count");
}

/* Collective. */
static hlg_status prepare(hlg_clique *solver, const hlg_options *options)
{
    hlg_graph *graph = solver->input;
    read_options(solver, options);
    TRY(agree(solver->context));
    if (graph->directed)
        return fail(solver->context, HLG_BAD_INPUT,
                    "cliques need a graph that was loaded as undirected");
    if (solver->mode == CLIQUE_HEAVIEST)
        TRY(graph_require_vertex_weights(graph));
    else if (graph_has_vertex_weights(graph))
        notify(solver->context, HLG_EVENT_NOTE,
               "the graph's vertex weights are not used; --weighted finds the heaviest clique");
    return clique_prepare(solver);
}

hlg_status hlg_clique_create(hlg_graph *graph, const hlg_options *options, hlg_clique **result)
{
    CLEAR_RESULT(result);
    BEGIN_CALL_ON(graph, graph->layout, result != NULL);
    hlg_context *context = graph->context;
    hlg_clique *solver = *result = take_handle(context, sizeof *solver);
    if (!solver)
        return context->status;
    *solver = (hlg_clique){.input = graph, .context = context};
    solver->kernels = context->backend->clique;
    solver->memory = solver->answer.memory = pool_open(context);

    phase outer = enter_phase(context, PHASE_PREPARE);
    if (prepare(solver, options) != HLG_OK) {
        hlg_clique_destroy(solver);
        *result = NULL;
    }
    enter_phase(context, outer);
    return context->status;
}

void hlg_clique_destroy(hlg_clique *clique)
{
    if (!clique)
        return;
    pool_close(&clique->answer.memory);
    reduction_close(&clique->reduced);
    hlg_graph_destroy(clique->derived);
    pool_close(&clique->memory);
    free(clique);
}

hlg_status hlg_clique_stream(hlg_clique *clique, const char *path)
{
    BEGIN_CALL_ON(clique, clique->input->layout, path != NULL);
    hlg_context *context = clique->context;
    if (clique->mode != CLIQUE_MAXIMAL)
        return fail(context, HLG_BAD_INPUT, "%s: only maximal cliques are streamed", path);
    if (!has_extension(path, ".txt") && !has_hdf5_extension(path))
        return fail(context, HLG_BAD_INPUT, "%s: maximal cliques are written as .txt or .h5", path);
    return add_path(&clique->memory, &clique->stream_paths, path);
}

hlg_status hlg_clique_solve(hlg_clique *clique)
{
    BEGIN_CALL_ON(clique, clique->input->layout, true);
    pool_close(&clique->answer.memory);
    clique->answer = (clique_answer){.memory = pool_open(clique->context)};
    phase outer = enter_phase(clique->context, PHASE_SOLVE);
    hlg_status status = clique_run_search(clique);
    enter_phase(clique->context, outer);
    return status;
}

int64_t hlg_clique_get(const hlg_clique *clique, hlg_clique_fact fact)
{
    const clique_answer *answer = &clique->answer;
    int64_t at_least = clique->asked.at_least;
    if (!answer->solved)
        return -1;
    switch (fact) {
    case HLG_CLIQUE_SIZE:
        return answer->best.ids.count;
    case HLG_CLIQUE_UPPER_BOUND:
        return answer->upper_bound;
    case HLG_CLIQUE_OPTIMAL:
        return answer->optimal;
    case HLG_CLIQUE_SIZE_SUM:
        return clique->mode == CLIQUE_PER_VERTEX ? answer->size_sum : -1;
    case HLG_CLIQUE_MAXIMAL_CLIQUES:
        return clique->mode == CLIQUE_MAXIMAL ? answer->maximal_cliques : -1;
    case HLG_CLIQUE_FOUND:
        return at_least == 0                     ? -1
               : answer->best.weight >= at_least ? 1
               : answer->upper_bound < at_least  ? 0
                                                 : -1;
    case HLG_CLIQUE_SEARCH_NODES:
        return answer->nodes;
    case HLG_CLIQUE_BUSIEST_RANK_NODES:
        return answer->busiest_rank_nodes;
    case HLG_CLIQUE_BATCHES:
        return answer->batches;
    case HLG_CLIQUE_WEIGHT:
        return clique->mode == CLIQUE_HEAVIEST ? answer->best.weight : -1;
    case HLG_CLIQUE_COUNTED_SIZES:
        return clique->mode == CLIQUE_MAXIMAL ? answer->best.ids.count
               : clique->mode == CLIQUE_COUNT ? answer->cliques.sizes
                                              : -1;
    }
    return -1;
}

const int64_t *hlg_clique_vertices(const hlg_clique *clique)
{
    return clique->answer.solved ? clique->answer.best.ids.items : NULL;
}

double hlg_clique_progress(const hlg_clique *clique)
{
    return clique->answer.solved ? clique->answer.progress : 0;
}

const int64_t *hlg_clique_counts(const hlg_clique *clique)
{
    if (hlg_clique_get(clique, HLG_CLIQUE_COUNTED_SIZES) < 0)
        return NULL;
    return clique->mode == CLIQUE_COUNT ? clique->answer.cliques.values
                                        : (const int64_t *)clique->answer.counts.items + 1;
}

const char *hlg_clique_count_text(const hlg_clique *clique, int64_t size)
{
    return clique->answer.solved && size >= 1 && size <= clique->answer.cliques.sizes
               ? clique->answer.cliques.texts[size - 1]
               : NULL;
}

static hlg_status require_solved(hlg_clique *clique)
{
    return clique->answer.solved
               ? HLG_OK
               : fail(clique->context, HLG_BAD_INPUT, "no cliques have been solved");
}

/* Collective. Makes sure that answer->by_vertex exists. In a circulant graph every vertex has the
 * same value, so the array is filled only on demand. */
static hlg_status need_by_vertex(hlg_clique *clique)
{
    clique_answer *answer = &clique->answer;
    int64_t rows = clique->input->local.rows;
    if (!clique->asked.by_vertex)
        return fail(clique->context, HLG_BAD_INPUT,
                    "sizes for each vertex need the option per-vertex");
    if (!answer->by_vertex) {
        answer->by_vertex = TAKE(&answer->memory, int64_t, rows);
        cpu_device.fill(clique->context, answer->by_vertex, rows, answer->every_vertex);
    }
    return agree(clique->context);
}

hlg_status hlg_clique_sizes(hlg_clique *clique, const int64_t **sizes)
{
    BEGIN_CALL_ON(clique, clique->input->layout, sizes != NULL);
    TRY(require_solved(clique));
    TRY(need_by_vertex(clique));
    *sizes = clique->answer.by_vertex;
    return HLG_OK;
}

hlg_status hlg_clique_verify(hlg_clique *clique)
{
    BEGIN_CALL_ON(clique, clique->input->layout, true);
    TRY(require_solved(clique));
    const clique_answer *answer = &clique->answer;
    hlg_graph *graph = clique->input;
    bool complement = clique->asked.complement;
    const list *ids = &answer->best.ids;
    phase outer = enter_phase(clique->context, PHASE_VERIFY);
    hlg_status status = clique_verify(graph, complement, ids->items, ids->count);
    if (status == HLG_OK && clique->mode == CLIQUE_HEAVIEST)
        status = clique_verify_weight(graph, ids->items, ids->count, answer->best.weight);
    if (status == HLG_OK && clique->mode == CLIQUE_PER_VERTEX && !clique->graph->implicit)
        status = clique_verify_sizes(graph, complement, answer->by_vertex);
    if (status == HLG_OK && clique->mode == CLIQUE_COUNT && !answer->partial)
        status = clique_verify_counts(graph, complement, answer->cliques.values,
                                      answer->cliques.sizes, ids->count);
    enter_phase(clique->context, outer);
    return status;
}

/* Collective. Writes the best clique from rank 0: as one line of text, or as a table of
 * its vertices. */
static hlg_status write_best(hlg_clique *clique, const char *path, pool *scratch)
{
    hlg_context *context = clique->context;
    int64_t size = context->rank == 0 ? clique->answer.best.ids.count : 0;
    int64_t *words = TAKE(scratch, int64_t, size + 1);
    cpu_device.fill(context, words, size + 1, size);
    TRY(agree(context));
    if (!has_extension(path, ".txt")) {
        const vertex_column columns[] = {{"vertex", COLUMN_VERTEX, clique->answer.best.ids.items},
                                         {"size", COLUMN_INTEGER, words}};
        return write_result_table(clique->input, path, size, columns, COUNT_OF(columns));
    }
    cpu_device.download(context, words + 1, clique->answer.best.ids.items,
                        (size_t)size * sizeof *words);
    clique_file file;
    TRY(clique_file_open(clique->input, path, &file));
    clique_files_append(&file, 1, &(clique_list){words, size > 0 ? size + 1 : 0});
    return clique_file_finish(&file, false);
}

hlg_status hlg_clique_write(hlg_clique *clique, const char *path)
{
    BEGIN_CALL_ON(clique, clique->input->layout, path != NULL);
    TRY(require_solved(clique));
    char partial[PATH_MAX];
    if (clique->answer.partial) {
        name_partial_output(clique->context, path, partial);
        TRY(agree(clique->context));
        path = partial;
    }
    if (clique->asked.by_vertex && !has_extension(path, ".txt")) {
        TRY(need_by_vertex(clique));
        const char *name = clique->mode == CLIQUE_COUNT ? "count" : "size";
        return write_vertex_table(clique->input, path,
                                  &(vertex_column){name, COLUMN_INTEGER, clique->answer.by_vertex},
                                  1);
    }
    pool scratch = pool_open(clique->context);
    hlg_status status = write_best(clique, path, &scratch);
    pool_close(&scratch);
    return status;
}
