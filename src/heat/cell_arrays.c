/* The conductivity and the heat flux of each cell, for the outputs that hold cell arrays.
 *
 * The flux is -k grad T, with the cell's mean gradient, and the conductivity at its centroid and
 * mean temperature. The formulas are evaluated afresh, because a state may be written long after it
 * was solved, from a checkpoint's journal. The device works on a piece of the cells at a time. */
#include "fem/flux_math.h"

#include <float.h>

#include "comm/collective.h"
#include "heat/elements.h"

/* For each cell of a piece: its centre and temperature, three conductivities as sampled and as
 * stored, and the flux. */
enum { WORDS_PER_CELL = 4 + 3 + 3 + 3 };

typedef struct cell_array_writer {
    heat_run *run;
    pool *scratch;
    double time;
    flux_job job;
    int64_t piece, written;
    double *words;  /* Device: [piece x WORDS_PER_CELL] */
    double *stored; /* Host: the conductivities and fluxes of a piece. */
} cell_array_writer;

cell_array_shape heat_cell_array_shape(const heat_problem *problem)
{
    cell_array_shape shape = {.conductivity_components = problem->is_anisotropic ? 3 : 1};
    for (int64_t r = 0; r < problem->rules[RULE_CONDUCTIVITY].count; r++) {
        const rule *each = &rules_of(problem, RULE_CONDUCTIVITY)[r];
        const formula *axes[] = {each->value, each->along[0], each->along[1]};
        for (int axis = 0; axis < 3; axis++)
            shape.conductivity_varies |=
                axes[axis] && (axes[axis]->uses_time || axes[axis]->uses_temperature);
    }
    return shape;
}

/* Finds the conductivities and fluxes of `count` cells of the piece, which have one rule. */
static void apply_conductivity(const cell_array_writer *writer, flux_job job, const rule *applied,
                               int64_t count)
{
    const hlg_heat *heat = writer->run->heat;
    place_array centres = {.count = count, .box = heat->bounds};
    centres.box.low[TEMPERATURE_AXIS] = -DBL_MAX;
    centres.box.high[TEMPERATURE_AXIS] = DBL_MAX;
    for (int axis = 0; axis < PLACE_AXES; axis++)
        centres.axes[axis] = job.centres[axis] = writer->words + axis * writer->piece;
    if (heat->mesh->is_stencil)
        run_average_boxes(heat->context, over_items(count), &job);
    else
        run_average_cells(heat->context, over_items(count), &job);
    for (int axis = 0; axis < 3; axis++) {
        const formula *given = axis == 0 ? applied->value : applied->along[axis - 1];
        job.along[axis] = writer->words + (PLACE_AXES + (given ? axis : 0)) * writer->piece;
        if (!given)
            continue;
        /* The solve has not used these places and this time, so a 0 there is no fault. */
        formula lenient = *given;
        lenient.allowed = ANY_VALUE;
        formula_sample(&lenient, &centres, (time_span){writer->time, writer->time}, SAMPLE_FOR_STEP,
                       job.along[axis]);
    }
    run_conduct(heat->context, over_items(count), &job);
}

static void write_piece(cell_array_writer *writer, int64_t count)
{
    heat_run *run = writer->run;
    hlg_context *context = run->heat->context;
    const flux_job *job = &writer->job;
    double *fluxes = writer->stored + 3 * count;
    context->device->download(context, writer->stored, job->conductivities,
                              (size_t)(count * job->components) * sizeof(double));
    context->device->download(context, fluxes, job->fluxes, (size_t)(count * 3) * sizeof(double));
    for (int64_t i = 0; i < run->output_count; i++)
        field_file_add_cells(&run->outputs[i], writer->written, count, writer->stored, fluxes);
    writer->written += count;
}

/* Writes the cells from `first` to before `end`, whose rules are those of `conductivity`. */
static void write_cells(cell_array_writer *writer, const sampled_coefficient *conductivity,
                        int64_t first, int64_t end)
{
    const int64_t *starts = conductivity->rule_starts;
    const local_index *by_rule =
        starts ? pool_to_host(writer->scratch, conductivity->by_rule, end, sizeof *by_rule) : NULL;
    flux_job job = writer->job;
    for (job.first = first; job.first < end && !failed(writer->scratch->context);
         job.first += writer->piece) {
        int64_t stop = LESSER(job.first + writer->piece, end);
        if (!starts)
            apply_conductivity(writer, job, conductivity->rules, stop - job.first);
        for (int64_t r = 0; starts && r < conductivity->rule_count; r++) {
            int64_t listed = starts[r + 1] - starts[r];
            int64_t before = indices_below(by_rule + starts[r], listed, (local_index)job.first);
            int64_t count = indices_below(by_rule + starts[r], listed, (local_index)stop) - before;
            job.cells = conductivity->by_rule + starts[r] + before;
            if (count > 0)
                apply_conductivity(writer, job, &conductivity->rules[r], count);
        }
        write_piece(writer, stop - job.first);
    }
}

/* Collective. Returns the temperatures of the vertices that this rank's cells have besides its own:
 * the ghosts or, on a stencil, as many of the next vertices as a box can reach. */
static const double *fetch_other_vertices(const heat_run *run, pool *scratch)
{
    const hlg_mesh *mesh = run->output_mesh;
    const vertex_layout *layout = &mesh->layout;
    global_index end = layout->first + layout->halo.owned;
    int64_t count = mesh->is_stencil ? 0 : layout->halo.ghosts;
    for (int axis = 0; mesh->is_stencil && axis < mesh->dimension; axis++)
        count = LESSER(count + grid_stride(&mesh->grid, axis), mesh->vertices - end);
    int64_t *words = TAKE(scratch, int64_t, count);
    for (int64_t i = 0; words && i < count; i++)
        words[i] = mesh->is_stencil
                       ? end + i
                       : mesh_global_index(mesh, (local_index)(layout->halo.owned + i));
    fetch_words(mesh->context, layout->starts, run->output_values, words, words ? count : 0, words);
    return pool_to_device(scratch, words, count, sizeof *words);
}

static void write_all_cells(cell_array_writer *writer, const field_file *file)
{
    const heat_run *run = writer->run;
    const hlg_heat *heat = run->heat;
    const hlg_mesh *mesh = run->output_mesh;
    const size_t cell_bytes = WORDS_PER_CELL * sizeof(double);
    flux_job *job = &writer->job;
    int64_t rows = mesh->layout.halo.owned;
    *job = (flux_job){.temperatures = {.ghosts = fetch_other_vertices(run, writer->scratch)},
                      .dimension = mesh->dimension,
                      .grid = mesh->grid,
                      .first_vertex = mesh->layout.first,
                      .components = file->shape.conductivity_components};
    job->temperatures.rows = rows;
    job->temperatures.owned =
        pool_to_device(writer->scratch, run->output_values, rows, sizeof(double));
    writer->piece =
        LESSER(piece_items(heat->context, (double)file->own_cells * (double)cell_bytes, cell_bytes),
               file->own_cells);
    writer->words = pool_take_device(writer->scratch, writer->piece, cell_bytes);
    writer->stored = TAKE(writer->scratch, double, 6 * writer->piece);
    if (!writer->stored)
        return;
    job->conductivities = writer->words + (PLACE_AXES + 3) * writer->piece;
    job->fluxes = job->conductivities + 3 * writer->piece;
    if (mesh->is_stencil) {
        write_cells(writer,
                    &(sampled_coefficient){.rules = rules_of(&heat->problem, RULE_CONDUCTIVITY)},
                    file->first_cell, file->first_cell + file->own_cells);
        return;
    }
    const list *parts = &((const element_parts *)heat->parts)->parts;
    for (int64_t i = 0; i < parts->count; i++) {
        const element_part *part = ((element_part **)parts->items)[i];
        job->work = part->work;
        job->work.form = (weak_form){0};
        if (!part->side_rule)
            write_cells(writer, &part->terms.diffusion[0], 0, part->cells.count);
    }
}

hlg_status heat_write_cell_arrays(heat_run *run, double time)
{
    hlg_context *context = run->heat->context;
    const field_file *file = NULL;
    for (int64_t i = 0; i < run->output_count; i++)
        file = field_file_has_cells(&run->outputs[i]) ? &run->outputs[i] : file;
    if (!file)
        return HLG_OK;
    phase outer = enter_phase(context, PHASE_WRITE);
    pool scratch = pool_open(context);
    /* A transient never evaluates its conductivity at t = 0, where it may be infinite. */
    bool is_start = time == 0 && run->heat->problem.steps > 0;
    write_all_cells(
        &(cell_array_writer){.run = run, .scratch = &scratch, .time = is_start ? DBL_MIN : time},
        file);
    context->device->wait(context);
    pool_close(&scratch);
    enter_phase(context, outer);
    return agree(context);
}
