/* The terrain, the distance field and the paths as a picture. A simulation gets a second panel, of
 * the ticks for which each cell was occupied. Each rank draws what it holds. */
#include <stdlib.h>

#include "comm/record_exchange.h"
#include "io/image/picture.h"
#include "route/private.h"

/* Limits on the picture's longer side: small maps are enlarged, and huge ones shrunk. */
enum { LEAST_PIXELS = 800, MOST_PIXELS = 2048 };

typedef struct canvas {
    raster image;
    const terrain *land;
    double zoom; /* Pixels to a cell. */
} canvas;

typedef struct box {
    int left, top, right, bottom;
} box;

/* The pixels, at least one, of a square centred on (x, y). The centre and the side are in cells. */
static box box_around(const canvas *sheet, double x, double y, double side)
{
    box pixels = {(int)fmax((x + 0.5 - side / 2) * sheet->zoom, 0),
                  (int)fmax((y + 0.5 - side / 2) * sheet->zoom, 0), 0, 0};
    int length = GREATER((int)lround(side * sheet->zoom), 1);
    pixels.right = LESSER(pixels.left + length, sheet->image.width);
    pixels.bottom = LESSER(pixels.top + length, sheet->image.height);
    return pixels;
}

static void fill_box(const canvas *sheet, box pixels, double value, int mark)
{
    for (int y = pixels.top; y < pixels.bottom; y++)
        for (int at = y * sheet->image.width + pixels.left;
             at < y * sheet->image.width + pixels.right; at++) {
            sheet->image.values[at] = GREATER(sheet->image.values[at], value);
            sheet->image.marks[at] = (unsigned char)GREATER(sheet->image.marks[at], mark);
        }
}

static box box_of(const canvas *sheet, int64_t id, double side)
{
    int64_t y = id / sheet->land->width;
    return box_around(sheet, (double)(id % sheet->land->width), (double)y, side);
}

/* Collective. Cells of higher cost are darker, on a logarithmic scale. */
static void draw_terrain(const canvas *sheet)
{
    const terrain *land = sheet->land;
    weight_profile costs = {0};
    for (int64_t i = 0; i < land->count; i++)
        if (isfinite(land->cells[i]) && land->cells[i] != 0)
            profile_weight(&costs, fabs(land->cells[i]));
    costs = merge_profiles(land->memory.context, costs);
    double span = costs.most > costs.least ? log(costs.most / costs.least) : 1;
    for (int64_t i = 0; i < land->count; i++) {
        double cell = land->cells[i];
        int mark = isinf(cell)      ? MARK_WALL
                   : is_water(cell) ? MARK_WATER
                   : cell == 0      ? 0
                                    : (int)(DARKEST_SHADE * log(cell / costs.least) / span);
        fill_box(sheet, box_of(sheet, land->first + i, 1), -INFINITY, mark);
    }
}

static void draw_paths(const canvas *sheet, const hlg_route *route)
{
    const agent_paths *paths = &route->paths;
    const scenario_problem *problems = route->problems.items;
    int64_t width = sheet->land->width;
    double dot = fmax(0.7, 5 / sheet->zoom);
    for (int64_t own = 0; own < paths->agents; own++) {
        int64_t agent = paths->first_agent + own;
        for (int64_t at = paths->starts[own] + 1; at < paths->starts[own + 1]; at++) {
            lldiv_t from = lldiv(paths->ids[at - 1], width);
            lldiv_t to = lldiv(paths->ids[at], width);
            for (int pixel = 0; pixel < sheet->zoom; pixel++) {
                double along = pixel / sheet->zoom;
                fill_box(sheet,
                         box_around(sheet, (double)from.rem + along * (double)(to.rem - from.rem),
                                    (double)from.quot + along * (double)(to.quot - from.quot),
                                    0.25),
                         -INFINITY, MARK_PATH);
            }
        }
        fill_box(sheet, box_of(sheet, agent_at(route, agent)->start, dot), -INFINITY, MARK_START);
        if (problems)
            fill_box(sheet, box_of(sheet, problems[agent].goal, dot), -INFINITY, MARK_GOAL);
    }
}

static void draw_goals(const canvas *sheet, const hlg_route *route, double side)
{
    for (int64_t i = 0; i < route->fields->goal_count; i++)
        fill_box(sheet, box_of(sheet, route->fields->goals[i], side), -INFINITY, MARK_GOAL);
}

/* Collective. Starts a panel that shows only the terrain. */
static hlg_status open_canvas(const terrain *land, pool *scratch, canvas *sheet)
{
    double longer = (double)GREATER(land->width, land->height);
    *sheet =
        (canvas){.land = land, .zoom = fmin(ceil(LEAST_PIXELS / longer), MOST_PIXELS / longer)};
    raster *image = &sheet->image;
    image->width = (int)ceil((double)land->width * sheet->zoom);
    image->height = (int)ceil((double)land->height * sheet->zoom);
    image->values = TAKE(scratch, double, image->width * image->height);
    image->marks = TAKE_ZEROED(scratch, unsigned char, image->width * image->height);
    TRY(agree(scratch->context));
    for (int i = 0; i < image->width * image->height; i++)
        image->values[i] = -INFINITY;
    draw_terrain(sheet);
    return HLG_OK;
}

/* Collective. */
static hlg_status draw_routes(hlg_route *route, pool *scratch, panel *drawn)
{
    bool has_field = route->outcome != ROUTES_OF_SCENARIO;
    canvas sheet;
    TRY(open_canvas(route->land, scratch, &sheet));
    if (has_field)
        TRY(sssp_need_distances(route->sssp));
    double farthest = 0;
    for (local_index row = 0; has_field && row < route->graph->local.rows; row++) {
        double distance = sssp_view_of(route->sssp).distances[row];
        if (distance == INFINITY)
            continue;
        farthest = GREATER(farthest, distance);
        fill_box(&sheet, box_of(&sheet, graph_id(route->graph, row), 1), distance, 0);
    }
    draw_paths(&sheet, route);
    if (has_field)
        draw_goals(&sheet, route, fmax(0.9, 11 / sheet.zoom));
    *drawn = (panel){sheet.image, has_field ? 0 : NAN,
                     double_of(max_over_ranks(route->context, bits_of(farthest)))};
    return HLG_OK;
}

typedef struct cell_use {
    const terrain *land;
    int64_t *ticks; /* For each of this rank's cells. */
} cell_use;

static void add_stays(void *user, void *records, int64_t count)
{
    const cell_use *use = user;
    for (const key_value *stay = records; count-- > 0; stay++)
        use->ticks[stay->key - use->land->first] += stay->value;
}

/* Collective. Counts as the table of paths does, which has no rows for ticks without a move. An
 * agent that is cut off is not counted where it ends, since it would outshine every queue. */
static hlg_status count_use(const hlg_route *route, cell_use *use)
{
    const agent_paths *paths = &route->paths;
    const int64_t *busy = route->busy_ticks.items;
    int64_t ticks = route->busy_ticks.count;
    record_exchange exchange;
    TRY(record_exchange_open(route->context, &exchange, sizeof(key_value), add_stays, use));
    for (int64_t own = 0; own < paths->agents; own++) {
        int64_t agent = paths->first_agent + own;
        int64_t end = paths->starts[own + 1] - (agent_at(route, agent)->state == HLG_AGENT_CUT_OFF);
        for (int64_t at = paths->starts[own]; at < end; at++) {
            int64_t stay = values_below(busy, ticks, history_left_at(route, agent, at)) -
                           values_below(busy, ticks, paths->ticks[at]);
            int owner = terrain_row_owner(route->land, paths->ids[at] / route->land->width);
            *(key_value *)record_exchange_post(&exchange, owner) =
                (key_value){paths->ids[at], stay};
        }
    }
    return record_exchange_close(&exchange);
}

/* Collective. */
static hlg_status draw_use(const hlg_route *route, pool *scratch, panel *drawn)
{
    const terrain *land = route->land;
    canvas sheet;
    cell_use use = {land, TAKE_ZEROED(scratch, int64_t, land->count)};
    TRY(open_canvas(land, scratch, &sheet));
    TRY(count_use(route, &use));
    int64_t most = 1;
    for (int64_t i = 0; i < land->count; i++) {
        most = GREATER(most, use.ticks[i]);
        if (use.ticks[i] > 0)
            fill_box(&sheet, box_of(&sheet, land->first + i, 1), (double)use.ticks[i], 0);
    }
    draw_goals(&sheet, route, fmax(0.5, 3 / sheet.zoom));
    *drawn = (panel){sheet.image, 0, (double)max_over_ranks(route->context, most)};
    return HLG_OK;
}

static hlg_status draw_and_write(hlg_route *route, const char *path, pool *scratch)
{
    panel panels[2];
    bool simulated = route->outcome == ROUTES_SIMULATED;
    TRY(draw_routes(route, scratch, &panels[0]));
    if (simulated)
        TRY(draw_use(route, scratch, &panels[1]));
    return write_panels(route->context, path, panels, 1 + simulated);
}

hlg_status route_write_picture(hlg_route *route, const char *path)
{
    if (!route->land)
        return fail(route->context, HLG_BAD_INPUT, "%s: a picture needs a map or a raster", path);
    pool scratch = pool_open(route->context);
    hlg_status status = draw_and_write(route, path, &scratch);
    pool_close(&scratch);
    return status;
}
