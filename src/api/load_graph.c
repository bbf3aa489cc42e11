/* Picks the reader or generator for an input, and builds the graph. */
#include <math.h>
#include <stdio.h>

#include "api/circulant_input.h"
#include "api/graph_input.h"
#include "api/options.h"
#include "api/plan.h"
#include "comm/collective.h"
#include "comm/public_call.h"
#include "core/number.h"
#include "core/options.h"
#include "graph/generate.h"
#include "graph/names.h"
#include "graph/subgraph.h"
#include "io/graph/formats.h"
#include "io/graph/hdf5.h"
#include "io/graph/id_list.h"
#include "io/graph/number_lists.h"
#include "io/graph/records.h"
#include "io/graph/terrain.h"
#include "io/hdf5/file.h"
#include "partition/order.h"

enum {
    OPTION_FORMAT,
    OPTION_COLUMNS,
    OPTION_HEADER,
    OPTION_NAMES,
    OPTION_NO_EDGE,
    OPTION_DATASET,
    OPTION_DIRECTED,
    OPTION_VERTICES
};
static const hlg_option FILE_OPTIONS[] = {
    [OPTION_FORMAT] = CHOICE("format", "of the file", GRAPH_FORMAT_NAMES),
    [OPTION_COLUMNS] = OPTION("columns", "U,V[,W]", "an edge list's columns, by name or from 1"),
    [OPTION_HEADER] =
        CHOICE("header", "whether a table's first row is a header", CHOICES("auto", "yes", "no")),
    [OPTION_NAMES] = SWITCH("names", "ids are text, even those that look like numbers"),
    [OPTION_NO_EDGE] = OPTION("no-edge", "VALUE", "what marks no edge in a matrix (default: inf)"),
    [OPTION_DATASET] = OPTION("dataset", "NAME", "the raster in an HDF5 file that has several"),
    [OPTION_DIRECTED] = SWITCH("directed", "edges go only as listed, whatever the file says"),
    [OPTION_VERTICES] = OPTION("vertices", "FILE", "keep only the vertices whose ids it lists"),
};
static const hlg_option_group GRAPH_FILE_OPTIONS = OPTION_GROUP("graph-file", FILE_OPTIONS);

enum { OPTION_TERRAIN, OPTION_IMPLICIT };
static const hlg_option USE_OPTIONS[] = {
    [OPTION_TERRAIN] = SWITCH("terrain", "a table, an HDF5 file or a grid is a raster of costs"),
    [OPTION_IMPLICIT] =
        SWITCH("implicit", "a circulant or Paley graph stores no edges, and serves only cliques"),
};
static const hlg_option_group GRAPH_USE_OPTIONS = OPTION_GROUP("graph-use", USE_OPTIONS);

enum { OPTION_VERTEX_WEIGHTS };
static const hlg_option WEIGHT_OPTIONS[] = {
    [OPTION_VERTEX_WEIGHTS] =
        OPTION("vertex-weights", "FILE", "lines VERTEX WEIGHT; unlisted vertices weigh 1"),
};
static const hlg_option_group VERTEX_WEIGHT_OPTIONS =
    OPTION_GROUP("vertex-weights", WEIGHT_OPTIONS);

const hlg_option_group *const GRAPH_LOAD_GROUPS[] = {
    &GRAPH_FILE_OPTIONS, &VERTEX_WEIGHT_OPTIONS, &GRAPH_OPTIONS, &GRAPH_USE_OPTIONS,
    &PARTITION_OPTIONS,  &PARTS_OPTIONS,         &PLAN_OPTIONS,  NULL};

typedef struct graph_input {
    const char *name;
    const hlg_options *options;
    const graph_format *format; /* NULL until it is known, and for a generator. */
    read_choices reading;
    build_choices building;
    text_file text; /* Open unless its context is NULL. */
    hdf5_graph *stored;
    const residue_array *residues; /* Those of a circulant whose name has none, or NULL. */
    const char *kept_vertices;     /* The path of their list, or NULL. */
    /* The vertex weights of the input, and of the option. The second's origin may be NULL. */
    weight_listing own_weights, given_weights;
} graph_input;

static hlg_status read_options(hlg_context *context, graph_input *input)
{
    const hlg_options *options = input->options;
    const char *no_edge = option_text(options, &FILE_OPTIONS[OPTION_NO_EDGE]);
    check_option_names(context, options, GRAPH_LOAD_GROUPS);
    input->format = GRAPH_FORMATS[option_choice(context, options, &FILE_OPTIONS[OPTION_FORMAT])];
    input->building = graph_input_start(context, options);
    input->reading = (read_choices){
        .unweighted = input->building.unweighted,
        .directed = option_switch(context, options, &FILE_OPTIONS[OPTION_DIRECTED]),
        .undirected = input->building.undirected,
        .names = option_switch(context, options, &FILE_OPTIONS[OPTION_NAMES]),
        .columns = option_text(options, &FILE_OPTIONS[OPTION_COLUMNS]),
        .has_no_edge = no_edge,
        .no_edge = INFINITY,
        .header = (header_choice)option_choice(context, options, &FILE_OPTIONS[OPTION_HEADER]),
        .format_is_given = input->format != NULL,
        .vertex_weights = &input->own_weights};
    if (no_edge && !parse_real(slice_of(no_edge), &input->reading.no_edge))
        fail(context, HLG_BAD_INPUT, "--no-edge %s: give a number, inf or nan", no_edge);
    if (input->reading.directed && input->building.undirected)
        fail(context, HLG_BAD_INPUT, "--directed cannot go with --undirected, nor with cliques");
    return context->status;
}

/* Collective. Whether the input is to be opened with HDF5. */
static bool reads_with_hdf5(hlg_context *context, const graph_input *input)
{
    const graph_format *named = format_by_name(input->name);
    bool may_be =
        input->format ? input->format == &RASTER_FORMAT : !named || named == &HDF5_GRAPH_FORMAT;
    return input->format == &HDF5_GRAPH_FORMAT || (may_be && is_hdf5_input(context, input->name));
}

/* Collective. Opens the input if it is text. */
static hlg_status choose_format(hlg_context *context, graph_input *input)
{
    const graph_format *given = input->format;
    const graph_format *raster =
        option_switch(context, input->options, &USE_OPTIONS[OPTION_TERRAIN]) ? &RASTER_FORMAT
                                                                             : NULL;
    if ((!given || given == &RASTER_FORMAT) &&
        (is_generator(input->name) || is_circulant(input->name))) {
        input->format = given ? given : raster;
        return context->status;
    }
    if (reads_with_hdf5(context, input)) {
        input->format = given ? given : raster ? raster : &HDF5_GRAPH_FORMAT;
        return context->status;
    }
    TRY(text_open(context, input->name, &input->text));
    input->format = given ? given : format_by_content(&input->text);
    if (input->format)
        return HLG_OK;
    TRY(refuse_foreign_format(&input->text, raster ? "a table of costs, an ESRI .asc grid or HDF5"
                                                   : "an edge list or Matrix Market"));
    if (strncmp(input->text.head, "$MeshFormat", strlen("$MeshFormat")) == 0)
        return fail(context, HLG_BAD_INPUT, "%s is a mesh, and this needs a graph", input->name);
    const graph_format *named = format_by_name(input->name);
    input->format = named ? named : raster ? raster : &EDGE_LIST_FORMAT;
    return HLG_OK;
}

static hlg_status check_options_apply(hlg_context *context, const graph_input *input)
{
    int takes = input->format ? input->format->takes : 0;
    if (input->reading.columns && !(takes & TAKES_COLUMNS))
        fail(context, HLG_BAD_INPUT, "--columns is for edge lists, and %s is not one", input->name);
    if (input->reading.has_no_edge && !(takes & TAKES_NO_EDGE))
        fail(context, HLG_BAD_INPUT,
             "--no-edge is for weight tables and rasters; add --format matrix");
    if (input->reading.header != HEADER_AUTO && !(takes & TAKES_HEADER))
        fail(context, HLG_BAD_INPUT, "--header is for edge lists and tables, and %s is neither",
             input->name);
    if (option_text(input->options, &FILE_OPTIONS[OPTION_DATASET]) && !(takes & TAKES_DATASET))
        fail(context, HLG_BAD_INPUT, "--dataset is for rasters; add --format raster");
    if (input->reading.names && !(takes & TAKES_NAMES))
        fail(
            context, HLG_BAD_INPUT,
            "--names is for edge lists, adjacency lists and weight tables; %s numbers its vertices",
            input->name);
    if (input->reading.directed && !(takes & TAKES_DIRECTED))
        fail(context, HLG_BAD_INPUT, "--directed is for files that list edges, and %s is not one",
             input->name);
    return context->status;
}

/* Collective. */
static terrain *read_terrain(hlg_context *context, graph_input *input)
{
    if (input->text.context)
        return input->format->read_terrain(&input->text, &input->reading);
    return is_generator(input->name) || is_circulant(input->name)
               ? generate_raster(context, input->name, &input->reading)
               : read_stored_raster(context, input->name,
                                    option_text(input->options, &FILE_OPTIONS[OPTION_DATASET]),
                                    &input->reading);
}

static circulant_storage choose_storage(hlg_context *context, const graph_input *input)
{
    const hlg_option *implicit = &USE_OPTIONS[OPTION_IMPLICIT];
    const char *solver = named_solver(input->options);
    bool is_asked = option_switch(context, input->options, implicit);
    /* Vertex weights need a stored graph, and a subgraph is one whatever it is taken from. */
    if (input->given_weights.origin && !input->kept_vertices)
        return CIRCULANT_STORED;
    if (option_text(input->options, implicit))
        return is_asked ? CIRCULANT_IMPLICIT : CIRCULANT_STORED;
    if (!solver)
        return CIRCULANT_STORED_IF_IT_FITS;
    return strcasecmp(solver, "clique") == 0 ? CIRCULANT_IMPLICIT : CIRCULANT_STORED;
}

static bool may_have_names(const graph_input *input)
{
    return input->format && (input->format->takes & TAKES_NAMES);
}

static hlg_status load(graph_input *input, edge_source *source, hlg_graph **graph)
{
    hlg_context *context = source->memory.context;
    TRY(choose_format(context, input));
    TRY(check_options_apply(context, input));
    if (input->given_weights.origin && !may_have_names(input))
        TRY(read_vertex_weight_table(&input->given_weights, NULL));
    if (input->format && input->format->read_terrain) {
        terrain *land = read_terrain(context, input);
        text_close(&input->text);
        return terrain_build_graph(land, source, &input->building, graph);
    }

    if (!input->format && is_circulant(input->name))
        return load_circulant(input->name, input->residues, choose_storage(context, input),
                              &input->building, source, graph);

    if (!input->format)
        generator_open(input->name, source);
    else if (input->format == &HDF5_GRAPH_FORMAT)
        hdf5_graph_open(input->name, &input->reading, source, &input->stored);
    else
        input->format->read_edges(&input->text, &input->reading, source);
    text_close(&input->text);
    if (input->reading.directed)
        source->sense = EDGES_DIRECTED;
    TRY(graph_input_build(input->name, source, &input->building, graph));

    int64_t declared = source->declared_edges;
    if (declared == 0 || input->reading.directed || declared == (*graph)->edges ||
        declared == 2 * (*graph)->edges)
        return HLG_OK;
    return fail(context, HLG_BAD_INPUT,
                "%s: expected %" PRId64 " edges, but the file holds %" PRId64, input->name,
                declared, (*graph)->edges);
}

/* Collective. Replaces the graph by the subgraph induced by the vertices that a file lists. The
 * subgraph takes the `given` weights, unless their origin is NULL. */
static hlg_status keep_listed_vertices(const char *path, weight_listing *given, hlg_graph **graph)
{
    hlg_graph *whole = *graph;
    pool scratch = pool_open(whole->context);
    list ids = {0};
    *graph = NULL;
    hlg_status status = read_id_list(&scratch, whole, path, "id", &ids);
    if (status == HLG_OK)
        status =
            graph_induced_subgraph(whole, ids.items, ids.count, whole->layout.partition, graph);
    if (*graph) {
        (*graph)->reversed = whole->reversed;
        (*graph)->unweighted = whole->unweighted;
    }
    if (status == HLG_OK && given->origin)
        status = graph_adopt_given_weights(*graph, given);
    /* This comes last, since it changes the ids. Taking the subgraph has sorted the list. */
    if (status == HLG_OK && whole->names)
        status = graph_name_subgraph(whole->names, ids.items, *graph);
    pool_close(&scratch);
    hlg_graph_destroy(whole);
    return status;
}

/* Collective. The table of weights is read first, so that its faults show before a long load,
 * unless it may need the graph's names. Its ids are checked against the whole graph, since it may
 * name vertices that are then dropped. */
static hlg_status make_graph(hlg_context *context, graph_input *input, hlg_graph **graph)
{
    weight_listing *given = &input->given_weights;
    TRY(read_options(context, input));

    edge_source source = {.memory = pool_open(context)};
    load(input, &source, graph);
    text_close(&input->text);
    hdf5_graph_close(input->stored);
    dictionary_release(source.names);
    pool_close(&source.memory);
    TRY(agree(context));

    if (given->origin && may_have_names(input))
        TRY(read_vertex_weight_table(given, (*graph)->names));
    TRY(given->origin ? listing_check(given, *graph)
                      : graph_adopt_file_weights(*graph, &input->own_weights));
    listing_close(&input->own_weights);
    if (input->kept_vertices)
        return keep_listed_vertices(input->kept_vertices, given, graph);
    return given->origin ? graph_adopt_given_weights(*graph, given) : HLG_OK;
}

static hlg_status load_named(hlg_context *context, const char *name, const residue_array *residues,
                             const hlg_options *options, hlg_graph **graph)
{
    phase outer = enter_phase(context, PHASE_READ);
    graph_input input = {.name = name,
                         .options = options,
                         .residues = residues,
                         .kept_vertices = option_text(options, &FILE_OPTIONS[OPTION_VERTICES])};
    listing_open(context, name, NULL, &input.own_weights);
    listing_open(context, option_text(options, &WEIGHT_OPTIONS[OPTION_VERTEX_WEIGHTS]), NULL,
                 &input.given_weights);
    make_graph(context, &input, graph);
    listing_close(&input.own_weights);
    listing_close(&input.given_weights);
    hlg_status status = graph_input_finish(context, options, graph);
    enter_phase(context, outer);
    return status;
}

hlg_status hlg_graph_load(hlg_context *context, const char *input, const hlg_options *options,
                          hlg_graph **graph)
{
    CLEAR_RESULT(graph);
    BEGIN_CALL(context, context, input && graph);
    return load_named(context, input, NULL, options, graph);
}

hlg_status hlg_graph_circulant(hlg_context *context, int64_t n, int64_t count,
                               const int64_t *residues, const hlg_options *options,
                               hlg_graph **graph)
{
    CLEAR_RESULT(graph);
    BEGIN_CALL(context, context, is_array(residues, count) && graph);
    char name[sizeof "circulant:n=" + NUMBER_BYTES];
    snprintf(name, sizeof name, "circulant:n=%" PRId64, n);
    return load_named(context, name, &(residue_array){residues, count}, options, graph);
}
