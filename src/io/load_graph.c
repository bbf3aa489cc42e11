/* Picks the reader or generator for an input, and builds the graph. */
#include <math.h>
#include <stdio.h>

#include "comm/collective.h"
#include "core/number.h"
#include "core/options.h"
#include "graph/generate.h"
#include "graph/input.h"
#include "graph/subgraph.h"
#include "io/hdf5_file.h"
#include "io/number_lists.h"
#include "io/read_terrain.h"
#include "io/readers.h"
#include "partition/order.h"

typedef enum graph_format {
    FORMAT_AUTO,
    FORMAT_EDGES,
    FORMAT_ADJACENCY,
    FORMAT_TABLE,
    FORMAT_DIMACS,
    FORMAT_BINARY_DIMACS,
    FORMAT_METIS,
    FORMAT_MARKET,
    FORMAT_HDF5,
    FORMAT_MAP,
    FORMAT_RASTER,
} graph_format;

static const char *const FORMAT_NAMES[] = {"auto",   "edges",         "adjacency", "matrix",
                                           "dimacs", "dimacs-binary", "metis",     "mtx",
                                           "hdf5",   "map",           "raster",    NULL};

static text_reader *const TEXT_READERS[] = {
    [FORMAT_EDGES] = read_edge_list,
    [FORMAT_ADJACENCY] = read_adjacency_list,
    [FORMAT_TABLE] = read_weight_table,
    [FORMAT_DIMACS] = read_dimacs,
    [FORMAT_BINARY_DIMACS] = read_binary_dimacs,
    [FORMAT_METIS] = read_metis,
    [FORMAT_MARKET] = read_matrix_market_graph,
};

/* Collective. */
static graph_format detect_format(hlg_context *context, const char *path)
{
    static const struct {
        const char *extension;
        graph_format format;
    } EXTENSIONS[] = {
        {".gr", FORMAT_DIMACS},           {".clq", FORMAT_DIMACS},
        {".col", FORMAT_DIMACS},          {".clq.b", FORMAT_BINARY_DIMACS},
        {".col.b", FORMAT_BINARY_DIMACS}, {".graph", FORMAT_METIS},
        {".mtx", FORMAT_MARKET},          {".h5", FORMAT_HDF5},
        {".hdf5", FORMAT_HDF5},           {".map", FORMAT_MAP},
    };
    slice name = slice_of(path);
    slice_strip(&name, ".gz");
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (slice_strip(&name, EXTENSIONS[i].extension))
            return EXTENSIONS[i].format;
    return is_stored_input(context, path) ? FORMAT_HDF5 : FORMAT_EDGES;
}

static hlg_status read_text(const char *path, graph_format format, const read_choices *choices,
                            edge_source *source)
{
    text_file file;
    hlg_status status = text_open(source->memory.context, path, &file);
    if (status == HLG_OK)
        status = TEXT_READERS[format](&file, choices, source);
    text_close(&file);
    return status;
}

static hlg_status read_options(hlg_context *context, const hlg_options *options,
                               read_choices *reading, build_choices *building)
{
    static const char *const NAMES[] = {
        "format",   "columns",  "no-edge", "undirected", "unweighted", "reverse", "partition",
        "vertices", "implicit", "dataset", "terrain",    "parts",      "solver",  NULL};
    check_option_names(context, options, NAMES);
    *building = start_input(context, options);
    *reading = (read_choices){building->unweighted, option_text(options, "columns"), INFINITY};
    const char *no_edge = option_text(options, "no-edge");
    if (no_edge && !parse_real(slice_of(no_edge), &reading->no_edge))
        fail(context, HLG_BAD_INPUT, "--no-edge %s: give a number, inf or nan", no_edge);
    return context->status;
}

/* Collective. The graph keeps the terrain that it is made from. */
static hlg_status build_on_terrain(terrain *land, const build_choices *choices, edge_source *source,
                                   hlg_graph **graph)
{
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

static hlg_status load(const char *input, const hlg_options *options, edge_source *source,
                       hdf5_graph **open_file, hlg_graph **graph)
{
    hlg_context *context = source->memory.context;
    read_choices reading;
    build_choices building;
    const char *dataset = option_text(options, "dataset");
    graph_format format = (graph_format)option_choice(context, options, "format", FORMAT_NAMES);
    TRY(read_options(context, options, &reading, &building));
    if (format == FORMAT_AUTO && !is_generator(input) && !is_circulant(input))
        format = detect_format(context, input);
    if (option_switch(context, options, "terrain") && !option_text(options, "format") &&
        (format == FORMAT_AUTO || format == FORMAT_EDGES || format == FORMAT_HDF5))
        format = FORMAT_RASTER;
    if (format == FORMAT_EDGES && has_extension(input, ".msh") && !option_text(options, "format"))
        return fail(context, HLG_BAD_INPUT, "%s is a mesh, and this needs a graph", input);
    if (reading.columns && format != FORMAT_EDGES)
        return fail(context, HLG_BAD_INPUT, "--columns is for edge lists, and %s is not one",
                    input);
    if (option_text(options, "no-edge") && format != FORMAT_TABLE && format != FORMAT_RASTER)
        return fail(context, HLG_BAD_INPUT,
                    "--no-edge is for weight tables and rasters; add --format matrix");
    if (dataset && format != FORMAT_RASTER)
        return fail(context, HLG_BAD_INPUT, "--dataset is for rasters; add --format raster");

    if (format == FORMAT_MAP || format == FORMAT_RASTER)
        return build_on_terrain(format == FORMAT_MAP
                                    ? read_map(context, input)
                                    : read_raster(context, input, dataset, reading.no_edge),
                                &building, source, graph);

    if (format == FORMAT_AUTO && is_circulant(input)) {
        recipe given = recipe_read(context, input);
        circulant steps;
        bool implicit = option_switch(context, options, "implicit");
        TRY(read_circulant(&given, &source->memory, &steps));
        circulant_source(&steps, &given, source);
        if (implicit) {
            expect_graph(source, &building);
            context->plan.size.implicit_degree = (double)steps.degree;
            return implicit_graph(&steps, &source->memory, graph);
        }
    } else if (format == FORMAT_AUTO)
        generator_open(input, source);
    else if (format == FORMAT_HDF5)
        hdf5_graph_open(input, &reading, source, open_file);
    else
        read_text(input, format, &reading, source);
    return build_input(input, source, &building, graph);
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
    begin_call(context);
    *graph = NULL;
    phase outer = enter_phase(context, PHASE_READ);
    edge_source source = {.memory = pool_open(context)};
    hdf5_graph *open_file = NULL;
    hlg_status status = load(input, options, &source, &open_file, graph);
    hdf5_graph_close(open_file);
    pool_close(&source.memory);
    if (status == HLG_OK && option_text(options, "vertices"))
        keep_listed_vertices(option_text(options, "vertices"), graph);
    status = finish_input(context, options, graph);
    enter_phase(context, outer);
    return status;
}
