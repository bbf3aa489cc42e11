/* Picks the reader or generator for an input, and builds the graph. */
#include <math.h>
#include <stdio.h>

#include "comm/collective.h"
#include "core/number.h"
#include "core/options.h"
#include "graph/generate.h"
#include "graph/input.h"
#include "graph/subgraph.h"
#include "io/formats.h"
#include "io/hdf5_file.h"
#include "io/number_lists.h"
#include "io/read_terrain.h"
#include "io/readers.h"
#include "partition/order.h"

static text_reader *const TEXT_READERS[] = {
    [FORMAT_EDGES] = read_edge_list,
    [FORMAT_ADJACENCY] = read_adjacency_list,
    [FORMAT_TABLE] = read_weight_table,
    [FORMAT_DIMACS] = read_dimacs,
    [FORMAT_BINARY_DIMACS] = read_binary_dimacs,
    [FORMAT_METIS] = read_metis,
    [FORMAT_MARKET] = read_matrix_market_graph,
};

typedef struct graph_input {
    const char *name;
    const hlg_options *options;
    graph_format format; /* FORMAT_AUTO for a generator. */
    read_choices reading;
    build_choices building;
    text_file text; /* Open unless its context is NULL. */
    hdf5_graph *stored;
} graph_input;

static hlg_status read_options(hlg_context *context, graph_input *input)
{
    static const char *const NAMES[] = {"format",    "columns",    "no-edge",    "header",
                                        "directed",  "undirected", "unweighted", "reverse",
                                        "partition", "vertices",   "implicit",   "dataset",
                                        "terrain",   "parts",      "solver",     NULL};
    static const char *const HEADERS[] = {"auto", "yes", "no", NULL};
    const hlg_options *options = input->options;
    const char *no_edge = option_text(options, "no-edge");
    check_option_names(context, options, NAMES);
    input->format = (graph_format)option_choice(context, options, "format", FORMAT_NAMES);
    input->building = start_input(context, options);
    input->reading =
        (read_choices){.unweighted = input->building.unweighted,
                       .directed = option_switch(context, options, "directed"),
                       .undirected = input->building.undirected,
                       .columns = option_text(options, "columns"),
                       .has_no_edge = no_edge,
                       .no_edge = INFINITY,
                       .header = (header_choice)option_choice(context, options, "header", HEADERS),
                       .format_is_given = input->format != FORMAT_AUTO};
    if (no_edge && !parse_real(slice_of(no_edge), &input->reading.no_edge))
        fail(context, HLG_BAD_INPUT, "--no-edge %s: give a number, inf or nan", no_edge);
    if (input->reading.directed && input->building.undirected)
        fail(context, HLG_BAD_INPUT, "--directed cannot go with --undirected, nor with cliques");
    return context->status;
}

/* Collective. Opens the input if it is text. */
static hlg_status choose_format(hlg_context *context, graph_input *input)
{
    bool wants_terrain = option_switch(context, input->options, "terrain");
    graph_format given = input->format;
    graph_format named = format_by_name(input->name);
    if ((given == FORMAT_AUTO || given == FORMAT_RASTER) &&
        (is_generator(input->name) || is_circulant(input->name))) {
        input->format = wants_terrain ? FORMAT_RASTER : given;
        return context->status;
    }
    if (given == FORMAT_HDF5 ||
        (given == FORMAT_RASTER
             ? is_stored_input(context, input->name)
             : given == FORMAT_AUTO && (named == FORMAT_AUTO || named == FORMAT_HDF5) &&
                   is_stored_input(context, input->name))) {
        input->format = given != FORMAT_AUTO ? given : wants_terrain ? FORMAT_RASTER : FORMAT_HDF5;
        return context->status;
    }
    TRY(text_open(context, input->name, &input->text));
    if (given != FORMAT_AUTO)
        return HLG_OK;
    TRY(refuse_foreign_format(&input->text, wants_terrain
                                                ? "a table of costs, an ESRI .asc grid or HDF5"
                                                : "an edge list or Matrix Market"));
    if (strncmp(input->text.head, "$MeshFormat", strlen("$MeshFormat")) == 0)
        return fail(context, HLG_BAD_INPUT, "%s is a mesh, and this needs a graph", input->name);
    graph_format declared = format_by_content(&input->text);
    input->format = declared != FORMAT_AUTO ? declared
                    : named != FORMAT_AUTO  ? named
                    : wants_terrain         ? FORMAT_RASTER
                                            : FORMAT_EDGES;
    return HLG_OK;
}

static hlg_status check_options_apply(hlg_context *context, const graph_input *input)
{
    graph_format format = input->format;
    bool dense = format == FORMAT_TABLE || format == FORMAT_RASTER;
    if (input->reading.columns && format != FORMAT_EDGES)
        fail(context, HLG_BAD_INPUT, "--columns is for edge lists, and %s is not one", input->name);
    if (input->reading.has_no_edge && !dense && format != FORMAT_MARKET)
        fail(context, HLG_BAD_INPUT,
             "--no-edge is for weight tables and rasters; add --format matrix");
    if (input->reading.header != HEADER_AUTO && !dense && format != FORMAT_EDGES)
        fail(context, HLG_BAD_INPUT, "--header is for edge lists and tables, and %s is neither",
             input->name);
    if (option_text(input->options, "dataset") && format != FORMAT_RASTER)
        fail(context, HLG_BAD_INPUT, "--dataset is for rasters; add --format raster");
    if (input->reading.directed && (format == FORMAT_AUTO || format >= FORMAT_MAP))
        fail(context, HLG_BAD_INPUT, "--directed is for files that list edges, and %s is not one",
             input->name);
    return context->status;
}

/* Collective. The graph keeps the terrain that it is made from. */
static hlg_status build_on_terrain(terrain *land, graph_input *input, edge_source *source,
                                   hlg_graph **graph)
{
    const build_choices *choices = &input->building;
    text_close(&input->text);
    if (!land)
        return source->memory.context->status;
    terrain_source(land, source);
    expect_graph(source, choices);
    hlg_status status = graph_build(source, choices, graph);
    if (status == HLG_OK)
        (*graph)->terrain = land;
    else
        terrain_destroy(land);
    return status;
}

/* Collective. */
static terrain *read_terrain(hlg_context *context, graph_input *input)
{
    if (input->format == FORMAT_MAP)
        return read_map(&input->text);
    if (input->text.context)
        return read_text_raster(&input->text, &input->reading);
    return is_generator(input->name) || is_circulant(input->name)
               ? generate_raster(context, input->name, &input->reading)
               : read_stored_raster(context, input->name, option_text(input->options, "dataset"),
                                    &input->reading);
}

static hlg_status load(graph_input *input, edge_source *source, hlg_graph **graph)
{
    hlg_context *context = source->memory.context;
    TRY(read_options(context, input));
    TRY(choose_format(context, input));
    TRY(check_options_apply(context, input));
    if (input->format >= FORMAT_MAP)
        return build_on_terrain(read_terrain(context, input), input, source, graph);

    if (input->format == FORMAT_AUTO && is_circulant(input->name)) {
        recipe given = recipe_read(context, input->name);
        circulant steps;
        bool implicit = option_switch(context, input->options, "implicit");
        TRY(read_circulant(&given, &source->memory, &steps));
        circulant_source(&steps, &given, source);
        if (implicit) {
            expect_graph(source, &input->building);
            context->plan.size.implicit_degree = (double)steps.degree;
            return implicit_graph(&steps, &source->memory, graph);
        }
    } else if (input->format == FORMAT_AUTO)
        generator_open(input->name, source);
    else if (input->format == FORMAT_HDF5)
        hdf5_graph_open(input->name, &input->reading, source, &input->stored);
    else
        TEXT_READERS[input->format](&input->text, &input->reading, source);
    text_close(&input->text);
    if (input->reading.directed)
        source->sense = EDGES_DIRECTED;
    TRY(build_input(input->name, source, &input->building, graph));

    int64_t declared = source->declared_edges;
    if (declared == 0 || input->reading.directed || declared == (*graph)->edges ||
        declared == 2 * (*graph)->edges)
        return HLG_OK;
    return fail(context, HLG_BAD_INPUT,
                "%s: expected %" PRId64 " edges, but the file holds %" PRId64, input->name,
                declared, (*graph)->edges);
}

/* Collective. Replaces the graph by its part on the vertices that a file lists. */
static hlg_status keep_listed_vertices(const char *path, hlg_graph **graph)
{
    hlg_graph *whole = *graph;
    pool scratch = pool_open(whole->context);
    list ids = {0};
    char role[MESSAGE_BYTES / 2];
    snprintf(role, sizeof role, "%s: id", path);
    *graph = NULL;
    hlg_status status = read_id_list(&scratch, path, &ids);
    if (status == HLG_OK)
        status = induced_subgraph(whole, ids.items, ids.count, role, whole->partition, graph);
    if (*graph) {
        (*graph)->reversed = whole->reversed;
        (*graph)->unweighted = whole->unweighted;
    }
    pool_close(&scratch);
    hlg_graph_destroy(whole);
    return status;
}

hlg_status hlg_graph_load(hlg_context *context, const char *input, const hlg_options *options,
                          hlg_graph **graph)
{
    CLEAR_RESULT(graph);
    BEGIN_CALL(context, context, input && graph);
    phase outer = enter_phase(context, PHASE_READ);
    edge_source source = {.memory = pool_open(context)};
    graph_input given = {.name = input, .options = options};
    hlg_status status = load(&given, &source, graph);
    text_close(&given.text);
    hdf5_graph_close(given.stored);
    pool_close(&source.memory);
    if (status == HLG_OK && option_text(options, "vertices"))
        keep_listed_vertices(option_text(options, "vertices"), graph);
    status = finish_input(context, options, graph);
    enter_phase(context, outer);
    return status;
}
