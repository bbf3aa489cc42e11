/* Gives a file of arbitrary bytes to the readers that HALOGRAPH_PARSER names, in the current
 * folder. Besides the sanitizers' rules, a refusal must be for bad input or size and say which
 * file, and what is read must not depend on how the text is cut into pieces. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "fuzz.h"

static const char INPUT[] = "input", MARKET_INPUT[] = "input.mtx";

typedef struct reading {
    hlg_context *context;
    const char *text; /* The input, as a string. */
    uint64_t digest;  /* Of the outcomes. */
    bool near_limit;  /* Then the size of the buffers may decide. */
} reading;

static void require(bool holds, const char *rule, const char *message)
{
    if (!holds) {
        printf("broken rule: %s: %s\n", rule, message);
        fflush(stdout);
        abort();
    }
}

static void note(reading *read, int64_t fact)
{
    read->digest = read->digest * 1000003 + (uint64_t)fact;
}

/* `name` must be in the message, unless it is NULL. */
static bool accepted(reading *read, hlg_status status, const char *name)
{
    const char *message = hlg_context_message(read->context);
    require(status == HLG_OK || status == HLG_BAD_INPUT || status == HLG_NO_MEMORY, "the status",
            message);
    require(status != HLG_BAD_INPUT || !name || strstr(message, name), "name the file", message);
    read->near_limit |= status == HLG_NO_MEMORY;
    note(read, status == HLG_OK);
    return status == HLG_OK;
}

/* From names and values in turn, which end with NULL. */
static hlg_options *options_of(const char *const *words)
{
    hlg_options *options = hlg_options_create();
    for (; *words; words += 2)
        hlg_options_set(options, words[0], words[1]);
    return options;
}

#define OPTIONS_OF(...) options_of((const char *[]){__VA_ARGS__, NULL})

/* Destroys the options. */
static hlg_graph *load(reading *read, const char *input, hlg_options *options, const char *name)
{
    hlg_graph *graph;
    if (accepted(read, hlg_graph_load(read->context, input, options, &graph), name))
        for (hlg_graph_fact fact = HLG_GRAPH_VERTICES; fact <= HLG_GRAPH_LARGEST_ID; fact++)
            note(read, hlg_graph_get(graph, fact));
    hlg_options_destroy(options);
    return graph;
}

static void read_as(reading *read, const char *format, const char *unweighted)
{
    hlg_graph_destroy(
        load(read, INPUT, OPTIONS_OF("format", format, "unweighted", unweighted), INPUT));
}

static void read_edges(reading *read)
{
    read_as(read, "auto", "true");
    read_as(read, "edges", "false");
    hlg_graph_destroy(load(read, INPUT, OPTIONS_OF("format", "edges", "header", "yes"), INPUT));
    hlg_graph_destroy(load(read, INPUT, OPTIONS_OF("format", "edges", "columns", "b,1"), NULL));
}

static void read_lists(reading *read)
{
    read_as(read, "adjacency", "false");
    hlg_graph_destroy(load(read, "grid:3x3", OPTIONS_OF("vertices", INPUT), INPUT));
    hlg_graph_destroy(load(read, "circulant:n=29,diffs-file=input", NULL, INPUT));
}

static void read_tables(reading *read)
{
    read_as(read, "matrix", "false");
    read_as(read, "raster", "false");
    hlg_graph_destroy(load(
        read, INPUT, OPTIONS_OF("format", "matrix", "header", "yes", "no-edge", "nan"), INPUT));
}

static void read_dimacs(reading *read)
{
    read_as(read, "dimacs", "false");
    read_as(read, "dimacs-binary", "true");
}

static void read_metis(reading *read)
{
    read_as(read, "metis", "false");
    read_as(read, "metis", "true");
}

static void read_market(reading *read)
{
    static const int64_t DIAGONAL[] = {0, 1, 2};
    hlg_matrix *matrix;
    read_as(read, "mtx", "false");
    accepted(read, hlg_matrix_load(read->context, INPUT, &matrix), INPUT);
    hlg_matrix_destroy(matrix);
    hlg_matrix_create(read->context, 3, 3, DIAGONAL, DIAGONAL, &matrix);
    accepted(read, hlg_matrix_load_rhs(matrix, INPUT), INPUT);
    accepted(read, hlg_matrix_load_rhs(matrix, MARKET_INPUT), INPUT);
    hlg_matrix_destroy(matrix);
}

static void with_route(reading *read, const char *terrain, void (*use)(reading *, hlg_route *))
{
    hlg_route *route;
    hlg_graph *graph = load(read, "grid:4x3", OPTIONS_OF("terrain", terrain), NULL);
    hlg_route_create(graph, NULL, &route);
    use(read, route);
    hlg_route_destroy(route);
    hlg_graph_destroy(graph);
}

static void solve_scenario(reading *read, hlg_route *route)
{
    accepted(read, hlg_route_solve_scenario(route, INPUT), INPUT);
}

static void read_maps(reading *read)
{
    read_as(read, "map", "false");
    with_route(read, "true", solve_scenario);
}

static void follow_records(reading *read, hlg_route *route)
{
    accepted(read, hlg_route_load_agents(route, INPUT), INPUT);
    accepted(read, hlg_route_load_events(route, INPUT), INPUT);
    note(read, hlg_route_get(route, HLG_ROUTE_AGENTS));
    int cells = 0;
    accepted(read, hlg_route_lists_cells(read->context, INPUT, &cells), INPUT);
    accepted(read, hlg_route_load_goals(route, INPUT), INPUT);
    note(read, cells + 2 * hlg_route_get(route, HLG_ROUTE_GROUPS));
    hlg_route_add_goals(route, &(int64_t){0}, 1, NULL);
    if (hlg_route_solve_goals(route) == HLG_OK)
        accepted(read, hlg_route_plan(route), NULL);
}

static void read_records(reading *read)
{
    with_route(read, "true", follow_records);
    with_route(read, "false", follow_records);
}

static void read_weights(reading *read)
{
    hlg_graph_destroy(load(read, "grid:3x3", OPTIONS_OF("vertex-weights", INPUT), INPUT));
    hlg_graph_destroy(
        load(read, "paley:13", OPTIONS_OF("vertex-weights", INPUT, "partition", "hash"), INPUT));
}

/* Whatever names are read, the same edges must come back from each kind of list. */
static void convert_names(reading *read, hlg_graph *graph)
{
    static const char *const COPIES[] = {"copy.csv", "copy.txt"};
    for (size_t i = 0; graph && hlg_graph_get(graph, HLG_GRAPH_EDGES) > 0 && i < 2; i++) {
        if (!accepted(read, hlg_graph_write(graph, COPIES[i]), NULL))
            continue;
        hlg_graph *copy =
            load(read, COPIES[i], OPTIONS_OF("names", "true", "unweighted", "true"), NULL);
        int64_t arcs = hlg_graph_get(graph, HLG_GRAPH_LOCAL_ARCS);
        require(copy ? hlg_graph_get(copy, HLG_GRAPH_EDGES) == arcs : read->near_limit,
                "convert names both ways", hlg_context_message(read->context));
        hlg_graph_destroy(copy);
    }
    hlg_graph_destroy(graph);
}

static void read_named_graphs(reading *read)
{
    convert_names(read, load(read, INPUT, OPTIONS_OF("format", "edges", "names", "true"), INPUT));
    hlg_graph_destroy(load(read, INPUT, OPTIONS_OF("format", "adjacency", "names", "true"), INPUT));
    hlg_graph_destroy(load(read, INPUT, OPTIONS_OF("format", "matrix", "names", "true"), INPUT));
}

static void read_named_side_files(reading *read)
{
    static const char NAMED[] = "named.csv";
    FILE *file = fopen(NAMED, "w");
    require(file && fputs("from,to\na,b c\nb c,\"d, e\"\n#f,7\n7,id\nid,a\n", file) >= 0 &&
                fclose(file) == 0,
            "write", NAMED);
    hlg_graph_destroy(load(read, NAMED, OPTIONS_OF("vertices", INPUT), INPUT));
    hlg_graph_destroy(load(read, NAMED, OPTIONS_OF("vertex-weights", INPUT), INPUT));
    hlg_route *route;
    hlg_graph *graph = load(read, NAMED, NULL, NULL);
    hlg_route_create(graph, NULL, &route);
    follow_records(read, route);
    hlg_route_destroy(route);
    hlg_graph_destroy(graph);
}

static void read_gmsh(reading *read)
{
    hlg_mesh *mesh;
    accepted(read, hlg_mesh_load(read->context, INPUT, NULL, &mesh), INPUT);
    hlg_mesh_destroy(mesh);
}

static void read_recipes(reading *read)
{
    hlg_mesh *mesh;
    if (!strchr(read->text, ':') || strchr(read->text, '/')) /* It could be some other file. */
        return;
    hlg_graph_destroy(load(read, read->text, OPTIONS_OF("implicit", "true"), NULL));
    accepted(read, hlg_mesh_load(read->context, read->text, NULL, &mesh), NULL);
    hlg_mesh_destroy(mesh);
}

static void read_settings(reading *read)
{
    session run = {.command = &HEAT_COMMAND,
                   .settings = json_object(),
                   .base_counts = json_object(),
                   .ranks = 1};
    hlg_mesh *mesh;
    hlg_heat *heat = NULL;
    read_config(&run, "./input");
    require(run.status == HLG_OK || strstr(run.message, INPUT), "name the file", run.message);
    id_list probes = {0};
    for (size_t i = 0; setting_nth(&run, "probe", i); i++)
        add_ids(&run, "probe", setting_nth(&run, "probe", i), &probes);
    free(probes.ids);
    hlg_mesh_load(read->context, "grid:2x2", NULL, &mesh);
    hlg_options *options = library_options(&run, GROUP_RULES | GROUP_PROBLEM | GROUP_HEAT |
                                                     GROUP_ITERATION | GROUP_CHECKPOINT);
    accepted(read, hlg_heat_create(mesh, options, &heat), NULL);
    hlg_options_destroy(options);
    hlg_heat_destroy(heat);
    hlg_mesh_destroy(mesh);

    hlg_context *context;
    add_setting(run.settings, "threads", "1");
    add_setting(run.settings, "backend", "cpu");
    options = library_options(&run, GROUP_CONTEXT);
    hlg_context_create(MPI_Comm_c2f(MPI_COMM_SELF), options, NULL, NULL, &context);
    hlg_context_destroy(context);
    hlg_options_destroy(options);
    json_decref(run.settings);
    json_decref(run.base_counts);
}

/* Also through a time step, for the interval arithmetic. Destroys the options. */
static void take_steps(reading *read, hlg_options *options, const char *named)
{
    hlg_mesh *mesh;
    hlg_heat *heat = NULL;
    const hlg_solution *solution;
    hlg_mesh_load(read->context, "grid:2x2", NULL, &mesh);
    hlg_options_set(options, "end-time", "1");
    hlg_options_set(options, "steps", "2");
    if (accepted(read, hlg_heat_create(mesh, options, &heat), named)) {
        hlg_status status = hlg_heat_solve(heat, &solution);
        if (status != HLG_NOT_CONVERGED)
            accepted(read, status, NULL);
    }
    hlg_options_destroy(options);
    hlg_heat_destroy(heat);
    hlg_mesh_destroy(mesh);
}

static void read_formulas(reading *read)
{
    take_steps(read, OPTIONS_OF("heat-source", read->text), "heat-source");
}

/* A function's table, and an earlier result. */
static void read_heat_files(reading *read)
{
    take_steps(read, OPTIONS_OF("heat-source", "f(t+x)", "table", "f=input"), "input");
    require(symlink(INPUT, "input.csv") == 0, "be linked", "input.csv");
    take_steps(read, OPTIONS_OF("initial", "input.csv"), "input");
    unlink("input.csv");
}

static const struct parser {
    const char *name;
    void (*read)(reading *read);
    bool reads_pieces;
} PARSERS[] = {
    {"edges", read_edges, true},        {"lists", read_lists, true},
    {"tables", read_tables, true},      {"dimacs", read_dimacs, true},
    {"metis", read_metis, true},        {"market", read_market, true},
    {"maps", read_maps, true},          {"records", read_records, true},
    {"gmsh", read_gmsh, false},         {"recipes", read_recipes, false},
    {"settings", read_settings, false}, {"formulas", read_formulas, false},
    {"weights", read_weights, true},    {"heat", read_heat_files, false},
    {"names", read_named_graphs, true}, {"lookups", read_named_side_files, true},
};

static const struct parser *chosen;
static hlg_context *contexts[2];

static void finish(void)
{
    hlg_context_destroy(contexts[0]);
    hlg_context_destroy(contexts[1]);
    MPI_Finalize();
}

static void start(void)
{
    const char *name = getenv("HALOGRAPH_PARSER");
    for (size_t i = 0; name && i < sizeof PARSERS / sizeof *PARSERS; i++)
        chosen = strcmp(name, PARSERS[i].name) == 0 ? &PARSERS[i] : chosen;
    require(chosen != NULL, "set HALOGRAPH_PARSER", "see jobs/fuzz.sh");
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 2; i++) {
        hlg_options *options = OPTIONS_OF("backend", "cpu", "threads", "1", "memory-limit", "2M",
                                          "knob", i == 0 ? "piece-bytes=4096" : "piece-bytes=67");
        hlg_context_create(MPI_Comm_c2f(MPI_COMM_SELF), options, NULL, NULL, &contexts[i]);
        hlg_options_destroy(options);
    }
    atexit(finish);
}

static void save(const char *path, const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "write", path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!chosen)
        start();
    save(INPUT, bytes, size);
    if (chosen->read == read_market)
        save(MARKET_INPUT, bytes, size);
    char *text = strndup((const char *)bytes, size);
    reading whole = {.context = contexts[0], .text = text};
    reading pieces = {.context = contexts[1], .text = text};
    chosen->read(&whole);
    if (chosen->reads_pieces && !whole.near_limit) {
        chosen->read(&pieces);
        require(whole.digest == pieces.digest || pieces.near_limit, "the same in any pieces", "");
    }
    free(text);
    return 0;
}
