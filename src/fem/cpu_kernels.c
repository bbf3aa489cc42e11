/* Assembly on the CPU. Each thread has a range of rows, and scatters the cells that have a node in
 * that range. So no two threads write to one value, and the order of each sum does not depend on
 * the number of threads. */
#include "fem/kernels.h"

#include "core/context.h"
#include "core/device.h"
#include "core/threads.h"

ALWAYS_INLINE void scatter_cells(int nodes, int dimension, const element_work work,
                                 const sparse_rows *pattern, double *restrict values,
                                 double *restrict rhs)
{
    item_range range = thread_share(pattern->all_rows);
    uint64_t count = (uint64_t)(range.end - range.begin);
    const int64_t *offsets = pattern->offsets;
    for (int64_t cell = 0; cell < work.cells.count; cell++) {
        const local_index *rows = work.cells.nodes + cell * nodes;
        bool in_range = false;
        for (int i = 0; i < nodes; i++)
            in_range |= (uint64_t)(rows[i] - range.begin) < count;
        if (!in_range)
            continue;
        double matrix[MOST_NODES * MOST_NODES];
        double load[MOST_NODES];
        memset(matrix, 0, (size_t)(nodes * nodes) * sizeof *matrix);
        memset(load, 0, (size_t)nodes * sizeof *load);
        integrate_cell(nodes, dimension, &work, cell, 0, nodes, matrix, load);
        for (int i = 0; i < nodes; i++) {
            if ((uint64_t)(rows[i] - range.begin) >= count)
                continue;
            const local_index *places = work.cells.places + (cell * nodes + i) * nodes;
            for (int j = 0; values && j < nodes; j++)
                values[offsets[rows[i]] + places[j]] += matrix[i * nodes + j];
            if (work.form.load.factor != 0)
                rhs[rows[i]] += load[i];
        }
    }
}

#define SCATTER_KIND(kind, nodes, dimension)                                                       \
    static void scatter_##kind(const element_work *work, const sparse_rows *pattern,               \
                               double *values, double *rhs)                                        \
    {                                                                                              \
        element_work loads = *work;                                                                \
        loads.form.diffusion.factor = loads.form.diffusion_y.factor = loads.form.mass.factor = 0;  \
        if (values)                                                                                \
            scatter_cells(nodes, dimension, *work, pattern, values, rhs);                          \
        else                                                                                       \
            scatter_cells(nodes, dimension, loads, pattern, NULL, rhs);                            \
    }
FOR_EACH_ELEMENT(SCATTER_KIND)

static void add_elements(hlg_context *context, const element_work *work, const sparse_rows *pattern,
                         const incidence_lists *incidence, double *values, double *rhs)
{
#define SCATTER_ENTRY(kind, nodes, dimension) scatter_##kind,
    static void (*const SCATTER[ELEMENT_KINDS])(const element_work *, const sparse_rows *, double *,
                                                double *) = {FOR_EACH_ELEMENT(SCATTER_ENTRY)};
    (void)incidence;
    if (failed(context))
        return;
#pragma omp parallel num_threads(threads_for(context, 8 * work->cells.count))
    SCATTER[work->kind](work, pattern, values, rhs);
}

/* How many of the rows after `row`, along x, are laid out as it is: away from the ends of the line,
 * and with no ghosts. */
static int64_t count_similar_rows(const stencil_work *work, int64_t row, const int64_t *at,
                                  int64_t end)
{
    int64_t layer = grid_stride(&work->grid, work->grid.dimension - 1);
    int64_t last =
        work->first + work->rows == work->grid.vertices ? end : LESSER(end, work->rows - layer);
    if (at[0] == 0 || (work->first > 0 && row < layer))
        return 0;
    return GREATER(LESSER(work->grid.extents[0] - 2 - at[0], last - 1 - row), 0);
}

/* Makes the next `count` rows as shifted copies of `row`, which has `length` entries. */
ALWAYS_INLINE void repeat_row(int length, stencil_pass pass, const sparse_rows *pattern,
                              int64_t row, int64_t count, double *values, double *rhs)
{
    int64_t begin = pattern->offsets[row];
    double model[7];
    local_index columns[7];
    for (int j = 0; j < length && pass != STENCIL_COUNT; j++) {
        model[j] = pass == STENCIL_VALUES ? values[begin + j] : 0;
        columns[j] = pattern->targets[begin + j];
    }
    for (int64_t i = 1; pass == STENCIL_COUNT && i <= count; i++)
        pattern->offsets[row + i] = length;
    for (int64_t i = 1; pass == STENCIL_COLUMNS && i <= count; i++)
        for (int j = 0; j < length; j++)
            pattern->targets[begin + i * length + j] = columns[j] + (local_index)i;
    for (int64_t i = 1; pass >= STENCIL_VALUES && i <= count; i++) {
        rhs[row + i] = rhs[row];
        for (int j = 0; pass == STENCIL_VALUES && j < length; j++)
            values[begin + i * length + j] = model[j];
    }
}

/* Runs a pass over one thread's rows of a grid in id order. Where the coefficients are constant,
 * the interior rows of a grid line are copied from the first of them. */
ALWAYS_INLINE void walk_rows(int dimension, stencil_pass pass, const stencil_work *work,
                             const sparse_rows *pattern, double *values, double *rhs)
{
    const weak_form *form = &work->form;
    bool varies = pass >= STENCIL_VALUES &&
                  (form->diffusion.values || form->diffusion_y.values || form->diffusion_z.values ||
                   form->mass.values || form->load.values || work->transfer.values);
    item_range range = thread_share(work->rows);
    int64_t at[3];
    grid_coordinates(&work->grid, work->first + range.begin, at);
    for (int64_t row = range.begin; row < range.end; row++) {
        do_stencil_row(dimension, pass, work, pattern, row, at,
                       pass == STENCIL_VALUES ? values + pattern->offsets[row] : NULL, rhs);
        if (!varies && stencil_row_length(dimension, &work->grid, at) == 2 * dimension + 1) {
            int64_t count = count_similar_rows(work, row, at, range.end);
            repeat_row(2 * dimension + 1, pass, pattern, row, count, values, rhs);
            row += count;
            at[0] += count;
        }
        if (++at[0] == work->grid.extents[0])
            grid_coordinates(&work->grid, work->first + row + 1, at);
    }
}

/* Runs a pass over rows that are not in id order. */
static void walk_listed_rows(stencil_pass pass, const stencil_work *work,
                             const sparse_rows *pattern, double *values, double *rhs)
{
#pragma omp for
    for (int64_t row = 0; row < work->rows; row++) {
        int64_t at[3];
        double *own = pass == STENCIL_VALUES ? values + pattern->offsets[row] : NULL;
        grid_coordinates(&work->grid, work->ids[row], at);
        if (work->grid.dimension == 2)
            do_stencil_row(2, pass, work, pattern, row, at, own, rhs);
        else
            do_stencil_row(3, pass, work, pattern, row, at, own, rhs);
    }
}

static void run_stencil(hlg_context *context, stencil_pass pass, const stencil_work *work,
                        const sparse_rows *pattern, double *values, double *rhs)
{
    if (failed(context))
        return;
#pragma omp parallel num_threads(threads_for(context, work->rows))
    {
        if (work->ids)
            walk_listed_rows(pass, work, pattern, values, rhs);
        else if (work->grid.dimension == 2)
            walk_rows(2, pass, work, pattern, values, rhs);
        else
            walk_rows(3, pass, work, pattern, values, rhs);
    }
}

static void run_limiter(hlg_context *context, limiter_pass pass, const limiter_work *work)
{
    int64_t rows = failed(context) ? 0 : work->pattern.rows;
#pragma omp parallel for num_threads(threads_for(context, rows))
    for (int64_t row = 0; row < rows; row++)
        limit_row(pass, work, row);
}

const fem_kernels CPU_FEM_KERNELS = {add_elements, run_stencil, run_limiter};
