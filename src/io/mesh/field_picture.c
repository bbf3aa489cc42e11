/* Drawing the temperature field of a flat mesh as an image. Each rank splits its own cells into
 * triangles, and interpolates linearly over the pixels that each triangle covers. */
#include "io/mesh/field_files.h"

#include "comm/collective.h"
#include "io/image/picture.h"
#include "mesh/probe.h"

enum { LONGER_SIDE = 800, SHORTEST_SIDE = 8 };

typedef struct viewport {
    raster image;
    vector3 low, high;
} viewport;

/* The triangles that draw each kind of cell. */
static const struct {
    int count;
    int nodes[8][3];
} TRIANGLES[ELEMENT_KINDS] = {
    [ELEMENT_TRI] = {1, {{0, 1, 2}}},
    [ELEMENT_QUAD] = {2, {{0, 1, 2}, {0, 2, 3}}},
    [ELEMENT_TRI6] = {4, {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}, {3, 4, 5}}},
    [ELEMENT_QUAD8] = {6, {{0, 4, 7}, {1, 5, 4}, {2, 6, 5}, {3, 7, 6}, {4, 5, 6}, {4, 6, 7}}},
    [ELEMENT_QUAD9] =
        {8,
         {{0, 4, 7}, {1, 5, 4}, {2, 6, 5}, {3, 7, 6}, {4, 5, 8}, {5, 6, 8}, {6, 7, 8}, {7, 4, 8}}},
};

/* A corner's x and y are in pixels, with pixel centres at whole numbers, and its z is its value.
 * Below, s and t are a pixel's barycentric coordinates. */
static void draw_triangle(raster image, const vector3 *corners)
{
    vector3 along = plus_scaled(corners[1], corners[0], -1);
    vector3 across = plus_scaled(corners[2], corners[0], -1);
    double area = cross(along, across).z;
    int left = (int)floor(fmin(corners[0].x, fmin(corners[1].x, corners[2].x)));
    int right = (int)ceil(fmax(corners[0].x, fmax(corners[1].x, corners[2].x)));
    int top = (int)floor(fmin(corners[0].y, fmin(corners[1].y, corners[2].y)));
    int bottom = (int)ceil(fmax(corners[0].y, fmax(corners[1].y, corners[2].y)));
    for (int y = GREATER(top, 0); y <= LESSER(bottom, image.height - 1); y++)
        for (int x = GREATER(left, 0); x <= LESSER(right, image.width - 1); x++) {
            vector3 offset = plus_scaled(vector_of(x, y, 0), corners[0], -1);
            double s = cross(offset, across).z / area;
            double t = cross(along, offset).z / area;
            if (s >= -1e-9 && t >= -1e-9 && s + t <= 1 + 1e-9)
                image.values[y * image.width + x] = corners[0].z + s * along.z + t * across.z;
        }
}

static hlg_status draw_cells(const hlg_mesh *mesh, const viewport *view, const double *values,
                             pool *scratch)
{
    int64_t *words = TAKE(scratch, int64_t, mesh_columns(mesh));
    if (words)
        memcpy(words, values, (size_t)mesh->layout.halo.owned * sizeof *words);
    TRY(attribute_update_ghosts(&mesh->layout, words));
    vector3 size = plus_scaled(view->high, view->low, -1);
    for (int kind = 0; words && kind < ELEMENT_KINDS; kind++) {
        const cell_list *cells = &mesh->blocks[kind].cells;
        for (int64_t triangle = 0; triangle < cells->count * TRIANGLES[kind].count; triangle++) {
            const local_index *nodes =
                cells->nodes + triangle / TRIANGLES[kind].count * cells->width;
            vector3 corners[3];
            for (int corner = 0; corner < 3; corner++) {
                local_index vertex =
                    nodes[TRIANGLES[kind].nodes[triangle % TRIANGLES[kind].count][corner]];
                corners[corner] = vector_of(
                    (mesh->points[vertex].x - view->low.x) / size.x * view->image.width - 0.5,
                    (view->high.y - mesh->points[vertex].y) / size.y * view->image.height - 0.5,
                    double_of(words[vertex]));
            }
            draw_triangle(view->image, corners);
        }
    }
    return HLG_OK;
}

/* A stencil's grid may have far more vertices than there are pixels, so the temperature is sampled
 * at each pixel instead. The ranks take the rows of pixels in turn. */
static hlg_status probe_pixels(const hlg_mesh *mesh, const viewport *view, const double *values,
                               pool *scratch)
{
    hlg_context *context = mesh->context;
    raster image = view->image;
    mesh_probe *probes = TAKE(scratch, mesh_probe, image.width);
    TRY(agree(context));
    for (int first = 0; first < image.height; first += context->ranks) {
        int y = first + context->rank;
        int count = y < image.height ? image.width : 0;
        for (int x = 0; x < count; x++)
            locate_in_grid(&mesh->grid,
                           vector_of(view->high.x * (x + 0.5) / image.width,
                                     view->high.y * (1 - (y + 0.5) / image.height), 0),
                           &probes[x]);
        TRY(mesh_read_probes(mesh, values, probes, count,
                             image.values + (count ? y * image.width : 0)));
    }
    return HLG_OK;
}

static hlg_status draw_and_write(const hlg_mesh *mesh, const char *path, const double *values,
                                 pool *scratch)
{
    hlg_context *context = mesh->context;
    viewport view = {0};
    mesh_bounds(mesh, &view.low, &view.high);
    vector3 size = plus_scaled(view.high, view.low, -1);
    double pixel = fmax(fmax(size.x, size.y), 1e-300) / LONGER_SIDE;
    raster *image = &view.image;
    image->width = GREATER((int)lround(size.x / pixel), SHORTEST_SIDE);
    image->height = GREATER((int)lround(size.y / pixel), SHORTEST_SIDE);
    image->values = TAKE(scratch, double, (int64_t)image->width * image->height);
    TRY(agree(context));
    for (int i = 0; i < image->width * image->height; i++)
        image->values[i] = -INFINITY;
    TRY((mesh->is_stencil ? probe_pixels : draw_cells)(mesh, &view, values, scratch));

    double low;
    double high;
    range_over_ranks(context, values, mesh->layout.halo.owned, &low, &high);
    return write_panels(context, path, &(panel){*image, low, high}, 1);
}

hlg_status write_field_picture(const hlg_mesh *mesh, const char *path, const double *values)
{
    pool scratch = pool_open(mesh->context);
    hlg_status status = draw_and_write(mesh, path, values, &scratch);
    pool_close(&scratch);
    return status;
}
