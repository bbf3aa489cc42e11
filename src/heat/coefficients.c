/* Sampling the coefficients and the fixed temperatures, on the device. A constant is only a
 * kernel's argument. A formula is evaluated a piece at a time: one pass finds the places, the
 * formulas are sampled there, and another pass combines their values.
 *
 * A time step takes a source or a flux by its integral over time, so the heat that goes in is exact
 * however the load switches. BDF2 differences that integral as it does the temperature: it takes
 * 3/2 of the mean over this step, minus 1/2 of the mean over the previous one. Every other formula
 * is taken at the end of the step, or by its mean where it changes abruptly. */
#include "heat/private.h"

#include "comm/collective.h"
#include "comm/host_work.h"
#include "mesh/grid_mesh.h"

/* For each point of a piece: three coordinates, and the values of up to four formulas. */
enum { WORDS_PER_POINT = 7 };

void heat_map_vertices(hlg_heat *heat)
{
    const hlg_mesh *mesh = heat->mesh;
    int64_t columns = mesh_columns(mesh);
    heat->vertex_sites = (site_map){
        .points = 1,
        .coordinates = pool_to_device(&heat->memory, mesh->points, columns, sizeof *mesh->points),
        .width = 1,
        .grid = mesh->grid,
        .ids = mesh->is_stencil
                   ? pool_to_device(&heat->memory, mesh->layout.ids, columns, sizeof(int64_t))
                   : NULL,
        .first = mesh->layout.starts[heat->context->rank],
        .rows = mesh->layout.halo.owned,
        .ghosts_before = mesh->layout.halo.ghost_starts[heat->context->rank],
    };
    vector3 low = {0, 0, 0};
    vector3 high = mesh->is_grid ? grid_point(&mesh->grid, mesh->vertices - 1) : low;
    if (!mesh->is_grid)
        mesh_bounds(mesh, &low, &high);
    heat->bounds = (place_box){{low.x, low.y, low.z}, {high.x, high.y, high.z}};
}

void heat_list_by_rule(hlg_heat *heat, sampled_coefficient *sampled, const int64_t *choices,
                       int64_t first_choice)
{
    hlg_context *context = heat->context;
    if (sampled->items > NO_LOCAL_INDEX)
        fail(context, HLG_NO_MEMORY,
             "one rank's memory cannot index over 2^32 cells; use more ranks");
    int64_t *starts = TAKE_ZEROED(&heat->memory, int64_t, sampled->rule_count + 2);
    if (!starts)
        return;
    int64_t *cursors = starts + 1; /* Each ends as the start of the next rule. */
    for (int64_t item = 0; item < sampled->items; item++)
        if (choices[item] >= first_choice)
            cursors[choices[item] - first_choice]++;
    cpu_device.scan(context, cursors, sampled->rule_count + 1);
    int64_t count = cursors[sampled->rule_count];
    local_index *listed = TAKE(&heat->memory, local_index, count);
    for (int64_t item = 0; listed && item < sampled->items; item++)
        if (choices[item] >= first_choice)
            listed[cursors[choices[item] - first_choice]++] = (local_index)item;
    sampled->rule_starts = starts;
    sampled->by_rule = pool_to_device(&heat->memory, listed, count, sizeof *listed);
}

static const formula *ambient_of(const sampled_coefficient *sampled, const rule *applied)
{
    return sampled->times_ambient ? applied->ambient : NULL;
}

static bool uses_place(const sampled_coefficient *sampled, const rule *applied)
{
    const formula *ambient = ambient_of(sampled, applied);
    return applied->value->uses_place || (ambient && ambient->uses_place);
}

void heat_add_coefficient(hlg_heat *heat, sampled_coefficient *sampled)
{
    bool varies = false;
    for (int64_t r = 0; r < sampled->rule_count; r++)
        varies |= uses_place(sampled, &sampled->rules[r]);
    sampled->sites.points = varies ? sampled->sites.points : 1;
    sampled->on_device =
        (coefficient){.factor = sampled->rule_count > 0, .per_item = sampled->sites.points};
    if (varies || sampled->rule_starts)
        sampled->on_device.values =
            TAKE_DEVICE(&heat->memory, double, sampled->items * sampled->sites.points);
    sampled->forcing = TAKE(&heat->memory, forcing_limits, sampled->rule_count);
    list_append(&heat->memory, &heat->coefficients, &sampled, 1, sizeof(sampled_coefficient *));
}

static forcing_limits joined(forcing_limits a, forcing_limits b)
{
    return (forcing_limits){fmin(a.low, b.low), fmax(a.high, b.high), a.heats || b.heats,
                            a.cools || b.cools};
}

/* Samples a rule at the places of `count` items, and applies it. `words` has room for
 * WORDS_PER_POINT arrays, of which the first three hold the places. */
static forcing_limits sample_piece(const hlg_heat *heat, time_level level, const rule *applied,
                                   const formula *ambient, rule_job job, int64_t count,
                                   double *words)
{
    int64_t points = count * job.sites.points;
    place_array places = {points, {words, words + points, words + 2 * points}, heat->bounds};
    double *arrays[] = {words + 3 * points, words + 4 * points, words + 5 * points,
                        words + 6 * points};
    job.is_load = applied->kind == RULE_SOURCE || applied->kind == RULE_FLUX;
    job.is_temperature = applied->kind == RULE_DIRICHLET;
    job.reference = heat->reference;
    job.value = arrays[0];
    formula_sample(applied->value, &places, level.step, job.is_load ? SAMPLE_MEAN : SAMPLE_FOR_STEP,
                   arrays[0]);
    if (job.is_load && level.second_order && applied->value->uses_time) {
        time_span last = {fmax(2 * level.step.begin - level.step.end, 0), level.step.begin};
        formula_sample(applied->value, &places, last, SAMPLE_MEAN, arrays[1]);
        job.earlier = arrays[1];
    }
    if (ambient) {
        formula_sample(ambient, &places, level.step, SAMPLE_FOR_STEP, arrays[1]);
        job.ambient = arrays[1];
    }
    if (ambient && applied->product && level.is_abrupt) {
        formula_sample(applied->product, &places, level.step, SAMPLE_MEAN, arrays[2]);
        formula_sample(applied->value, &places, level.step, SAMPLE_MEAN, arrays[3]);
        job.product = arrays[2];
        job.weight = arrays[3];
    }
    const tally seen = run_apply_rule(heat->context, over_items(count), &job);
    return (forcing_limits){fmin(-extreme_of_key(seen.minima[LEAST_TEMPERATURE]), INFINITY),
                            fmax(extreme_of_key(seen.minima[MOST_TEMPERATURE]), -INFINITY),
                            extreme_of_key(seen.minima[MOST_LOAD]) > 0,
                            extreme_of_key(seen.minima[LEAST_LOAD]) > 0};
}

/* For a rule that is the same everywhere, which the host evaluates once. */
static double sample_constant(const hlg_heat *heat, time_level level, const rule *applied,
                              const formula *ambient, forcing_limits *forcing)
{
    double value = 0;
    double words[WORDS_PER_POINT] = {0};
    work_place before = begin_host_work(heat->context, true);
    *forcing = sample_piece(heat, level, applied, ambient,
                            (rule_job){.sites.points = 1, .values = &value}, 1, words);
    end_host_work(heat->context, before);
    return value;
}

static forcing_limits sample_by_place(const hlg_heat *heat, time_level level, const rule *applied,
                                      const formula *ambient, rule_job job, int64_t count)
{
    hlg_context *context = heat->context;
    int64_t points = job.sites.points;
    size_t item_bytes = WORDS_PER_POINT * (size_t)points * sizeof(double);
    int64_t piece =
        LESSER(piece_items(context, (double)count * (double)item_bytes, item_bytes), count);
    pool scratch = pool_open(context);
    double *words = pool_take_device(&scratch, piece, item_bytes);
    forcing_limits forcing = NO_FORCING;
    for (int64_t done = 0; done < count && !failed(context); done += piece, job.first += piece) {
        int64_t items = LESSER(count - done, piece);
        show_progress(context, "evaluating formulas: %.0f%%", 100.0 * (double)done / (double)count);
        for (int axis = 0; axis < 3; axis++)
            job.axes[axis] = words + axis * items * points;
        run_locate_sites(context, over_items(items), &job);
        forcing = joined(forcing, sample_piece(heat, level, applied, ambient, job, items, words));
    }
    pool_close(&scratch);
    return forcing;
}

static void sample_rule(const hlg_heat *heat, time_level level, sampled_coefficient *sampled,
                        int64_t r)
{
    const rule *applied = &sampled->rules[r];
    const formula *ambient = ambient_of(sampled, applied);
    const int64_t *starts = sampled->rule_starts;
    int64_t count = starts ? starts[r + 1] - starts[r] : sampled->items;
    rule_job job = {.sites = sampled->sites,
                    .items = sampled->by_rule,
                    .first = starts ? starts[r] : 0,
                    .adds = !starts && r > 0,
                    .values = (double *)sampled->on_device.values};
    sampled->forcing[r] = NO_FORCING;
    if (uses_place(sampled, applied))
        sampled->forcing[r] = sample_by_place(heat, level, applied, ambient, job, count);
    else if (count > 0 || !job.values)
        job.constant = sample_constant(heat, level, applied, ambient, &sampled->forcing[r]);
    if (!job.values)
        sampled->on_device.factor = (job.adds ? sampled->on_device.factor : 0) + job.constant;
    else if (!uses_place(sampled, applied))
        run_apply_constant(heat->context, over_items(count), &job);
}

/* What has changed since a coefficient was last sampled. */
typedef struct changes {
    bool everything, time, reference;
} changes;

static bool is_outdated(const sampled_coefficient *sampled, int64_t r, changes changed)
{
    const formula *ambient = ambient_of(sampled, &sampled->rules[r]);
    return changed.everything || (changed.reference && ambient) ||
           (changed.time &&
            (sampled->rules[r].value->uses_time || (ambient && ambient->uses_time)));
}

static void sample_coefficient(const hlg_heat *heat, time_level level, sampled_coefficient *sampled,
                               changes changed)
{
    for (int64_t r = 0; !sampled->rule_starts && r < sampled->rule_count; r++)
        changed.everything |= is_outdated(sampled, r, changed); /* The rules are summed. */
    for (int64_t r = 0; r < sampled->rule_count; r++)
        if (is_outdated(sampled, r, changed))
            sample_rule(heat, level, sampled, r);
}

void heat_sample_fixed_values(hlg_heat *heat, double time)
{
    sample_coefficient(heat, instant(time), &heat->fixed, (changes){!heat->sampled, true, false});
}

void heat_sample_initial(const hlg_heat *heat, double *values)
{
    rule initial = {.kind = RULE_DIRICHLET, .value = heat->problem.initial};
    sampled_coefficient sampled = {.items = heat->vertex_sites.rows,
                                   .sites = heat->vertex_sites,
                                   .rules = &initial,
                                   .rule_count = 1,
                                   .forcing = &(forcing_limits){0}};
    sampled.on_device.values = values;
    sample_rule(heat, instant(0), &sampled, 0);
}

hlg_status heat_shift_temperatures(const hlg_heat *heat, const double *from, double shift,
                                   bool fixed, double *to, value_range *range)
{
    tally found = run_shift_temperature(
        heat->context, over_items(heat->vertex_sites.rows),
        &(temperature_job){from, fixed ? heat->fixed.on_device.values : NULL, shift, to});
    TRY(agree_on_minima(heat->context, found.minima, 2));
    *range = (value_range){0 - extreme_of_key(found.minima[LEAST_TEMPERATURE]),
                           0 + extreme_of_key(found.minima[MOST_TEMPERATURE])};
    return HLG_OK;
}

/* Collective. Sets heat->forcing from the coefficients and fixed values of all ranks. */
static hlg_status gather_forcing(hlg_heat *heat)
{
    sampled_coefficient **coefficients = heat->coefficients.items;
    forcing_limits own = NO_FORCING;
    for (int64_t i = 0; i < heat->coefficients.count; i++)
        for (int64_t r = 0; r < coefficients[i]->rule_count; r++)
            own = joined(own, coefficients[i]->forcing[r]);
    int64_t words[] = {extreme_key(-own.low), extreme_key(own.high), !own.heats, !own.cools};
    TRY(agree_on_minima(heat->context, words, COUNT_OF(words)));
    heat->forcing =
        (forcing_limits){-extreme_of_key(words[0]), extreme_of_key(words[1]), !words[2], !words[3]};
    return HLG_OK;
}

hlg_status heat_sample_coefficients(hlg_heat *heat, time_level level)
{
    sampled_coefficient **coefficients = heat->coefficients.items;
    bool later = level.step.begin != heat->level.step.begin ||
                 level.step.end != heat->level.step.end ||
                 level.second_order != heat->level.second_order;
    changes changed = {!heat->sampled, later && heat->problem.depends_on_time,
                       heat->reference != heat->sampled_reference};
    heat->level = level;
    heat->sampled_reference = heat->reference;
    if (!changed.everything && !changed.time && !changed.reference)
        return HLG_OK;
    for (int64_t i = 0; i < heat->coefficients.count; i++)
        sample_coefficient(heat, level, coefficients[i], changed);
    heat->sampled = gather_forcing(heat) == HLG_OK;
    return heat->context->status;
}

coefficient weighted(const sampled_coefficient *sampled, double weight)
{
    coefficient result = sampled->on_device;
    result.factor *= weight;
    return result;
}
