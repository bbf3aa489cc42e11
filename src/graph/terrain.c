#include "graph/terrain.h"

#include <stdio.h>
#include <stdlib.h>

#include "comm/collective.h"
#include "graph/draw_math.h"
#include "graph/graph.h"
#include "layout/footprint.h"

static int64_t first_row(const terrain *land, int rank)
{
    return even_start(land->height, rank, land->memory.context->ranks);
}

int terrain_row_owner(const terrain *land, int64_t row)
{
    return even_part(land->height, row, land->memory.context->ranks);
}

int64_t terrain_stored_rows(const terrain *land)
{
    bool has_row_below = land->count > 0 && land->first + land->count < land->width * land->height;
    return land->count / land->width + has_row_below;
}

terrain *terrain_create(hlg_context *context, const char *input, int64_t width, int64_t height)
{
    /* A cell has 8 arcs. Each takes 8 bytes for its weight, and a ninth for its share
     * of the cell. */
    if (context->plan && context->plan->size.vertices == 0)
        plan_expect(context, (problem_size){.vertices = (double)width * (double)height,
                                            .arcs = 8.0 * (double)width * (double)height,
                                            .weight_bytes = 9,
                                            .cut_ghosts = (double)width});
    check_vertex_count(context, input,
                       height > 0 && width > INT64_MAX / height ? INT64_MAX : width * height);
    terrain *land = take_handle(context, sizeof *land);
    if (!land)
        return NULL;
    *land = (terrain){.memory = pool_open(context), .width = width, .height = height};
    snprintf(land->name, sizeof land->name, "%s",
             strrchr(input, '/') ? strrchr(input, '/') + 1 : input);
    land->first = first_row(land, context->rank) * width;
    land->count = first_row(land, context->rank + 1) * width - land->first;
    land->cells = TAKE(&land->memory, double, terrain_stored_rows(land) * width);
    if (agree(context) == HLG_OK)
        return land;
    terrain_destroy(land);
    return NULL;
}

terrain *terrain_copy(const terrain *model)
{
    terrain *land = terrain_create(model->memory.context, model->name, model->width, model->height);
    if (land)
        memcpy(land->cells, model->cells, (size_t)land->count * sizeof *land->cells);
    return land;
}

void terrain_destroy(terrain *land)
{
    if (land)
        pool_close(&land->memory);
    free(land);
}

void terrain_look_up(const terrain *land, int64_t *words, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        words[i] =
            bits_of(terrain_holds(land, words[i]) ? land->cells[words[i] - land->first] : INFINITY);
    minima_over_ranks(land->memory.context, words, count);
}

static void upload_cells(edge_source *source)
{
    const terrain *land = source->state;
    const double *cells = pool_to_device(&source->memory, land->cells,
                                         terrain_stored_rows(land) * land->width, sizeof *cells);
    terrain_edges *edges = source->state = TAKE(&source->memory, terrain_edges, 1);
    if (edges)
        *edges = (terrain_edges){
            .width = land->width, .height = land->height, .first = land->first, .cells = cells};
}

static void draw_terrain(const edge_source *source, pass_range items, edge *batch)
{
    terrain_edges edges = *(const terrain_edges *)source->state;
    edges.batch = batch;
    edges.begin = items.begin;
    run_draw_terrain_edges(source->memory.context, items, &edges);
}

static void terrain_source(const terrain *land, edge_source *source)
{
    source->vertices = land->width * land->height;
    source->lattice = (grid_shape){.dimension = 2, .extents = {land->width, land->height, 1}};
    source->sense = EDGES_UNDIRECTED;
    source->edges = (double)source->vertices * COMPASS_POINTS / 2; /* At most. */
    source->weight_bytes = sizeof(double);
    source->drawn = (drawn_edges){land->first, land->first + land->count, COMPASS_POINTS / 2,
                                  upload_cells, draw_terrain};
    source->state = (void *)land;
}

hlg_status terrain_build_graph(terrain *land, edge_source *source, const build_choices *choices,
                               hlg_graph **graph)
{
    if (!land)
        return source->memory.context->status;
    terrain_source(land, source);
    graph_report_size(source, choices);
    hlg_status status = graph_build(source, choices, graph);
    if (status == HLG_OK)
        (*graph)->terrain = land;
    else
        terrain_destroy(land);
    return status;
}
