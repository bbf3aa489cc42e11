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

/* For each point of a piece: its place, its raised temperature, and up to four formulas' values. */
enum { RAISED_TEMPERATURE = PLACE_AXES, FIRST_VALUE, WORDS_PER_POINT = FIRST_VALUE + 4 };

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
        .neighbours =
            pool_to_device(&heat->memory, mesh->neighbours,
                           mesh->layout.halo.owned * 2 * mesh->dimension, sizeof(local_index)),
        .first = mesh->layout.starts[heat->context->rank],
        .rows = mesh->layout.halo.owned,
        .ghosts_before = mesh->layout.halo.ghost_starts[heat->context->rank],
    };
    vector3 low = {0, 0, 0};
    vector3 high = mesh->is_grid ? grid_point(&mesh->grid, mesh->vertices - 1) : low;
    if (!mesh->is_grid)
        mesh_bounds(mesh, &low, &high);
    heat->bounds =
        (place_box){{low.x, low.y, low.z, -INFINITY}, {high.x, high.y, high.z, INFINITY}};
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

/* What one rule gives to one coefficient. */
typedef struct rule_share {
    const rule *applied;
    rule_term term;
    const formula *value;   /* NULL if it gives nothing. */
    const formula *ambient; /* NULL unless the term needs it. */
    bool is_tangent, uses_temperature, uses_place, uses_time;
} rule_share;

static rule_share share_of(const sampled_coefficient *sampled, int64_t r)
{
    const rule *applied = &sampled->rules[r];
    rule_term term = sampled->term;
    rule_share share = {.applied = applied, .term = term, .value = applied->value};
    if (term == TERM_TRANSFER && !has_transfer(applied))
        return (rule_share){.applied = applied};
    if ((term == TERM_ALONG_Y || term == TERM_ALONG_Z) && applied->along[0])
        share.value = applied->along[term == TERM_ALONG_Z];
    share.is_tangent = has_nonlinear_inflow(applied);
    share.ambient = term == TERM_LOAD || share.is_tangent ? applied->ambient : NULL;
    share.uses_temperature = share.is_tangent || share.value->uses_temperature;
    share.uses_place =
        share.is_tangent || share.value->uses_place || (share.ambient && share.ambient->uses_place);
    share.uses_time = share.value->uses_time || (share.ambient && share.ambient->uses_time);
    return share;
}

void heat_add_coefficient(hlg_heat *heat, sampled_coefficient *sampled)
{
    bool varies = false;
    for (int64_t r = 0; r < sampled->rule_count; r++)
        varies |= share_of(sampled, r).uses_place;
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

/* Samples a formula again at the raised temperatures, unless it would give the same `values`. */
static const double *sample_raised(const formula *given, place_array places, const rule_job *job,
                                   time_span span, sampling how, const double *values, double *room)
{
    if (!given || !given->uses_temperature)
        return values;
    places.axes[TEMPERATURE_AXIS] = job->raised;
    formula_sample(given, &places, span, how, room);
    return room;
}

/* Samples a rule at the places of `count` items, and applies it. `words` has room for
 * WORDS_PER_POINT arrays, of which the first hold the places. */
static forcing_limits sample_piece(const hlg_heat *heat, time_level level, const rule_share *share,
                                   rule_job job, int64_t count, double *words)
{
    const rule *applied = share->applied;
    int64_t points = count * job.sites.points;
    place_array places = {
        points, {words, words + points, words + 2 * points, job.temperatures}, heat->bounds};
    double *arrays[WORDS_PER_POINT - FIRST_VALUE];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = words + (int64_t)(FIRST_VALUE + i) * points;
    job.is_load = applied->kind == RULE_SOURCE || applied->kind == RULE_FLUX;
    job.is_temperature = applied->kind == RULE_DIRICHLET;
    job.radiates = applied->kind == RULE_RADIATION;
    job.gives_transfer = share->term == TERM_TRANSFER;
    job.reference = heat->reference;
    job.value = arrays[0];
    sampling how = job.is_load ? SAMPLE_MEAN : SAMPLE_FOR_STEP;
    if (job.radiates)
        formula_sample(heat->problem.in_kelvin, &places, level.step, how, arrays[0]);
    formula_sample(share->value, &places, level.step, how, arrays[0]);
    if (job.is_load && !job.gives_transfer && level.second_order && share->value->uses_time) {
        time_span last = {fmax(2 * level.step.begin - level.step.end, 0), level.step.begin};
        formula_sample(share->value, &places, last, SAMPLE_MEAN, arrays[1]);
        job.earlier = arrays[1];
    }
    if (share->ambient) {
        formula_sample(share->ambient, &places, level.step, how, arrays[1]);
        job.ambient = arrays[1];
    }
    if (share->is_tangent) {
        job.raised_value =
            sample_raised(share->value, places, &job, level.step, how, job.value, arrays[2]);
        job.raised_ambient =
            sample_raised(share->ambient, places, &job, level.step, how, job.ambient, arrays[3]);
    } else if (share->ambient && applied->product && level.is_abrupt) {
        formula_sample(applied->product, &places, level.step, SAMPLE_MEAN, arrays[2]);
        formula_sample(share->value, &places, level.step, SAMPLE_MEAN, arrays[3]);
        job.product = arrays[2];
        job.weight = arrays[3];
    }
    const tally seen = (share->is_tangent ? run_apply_tangent
                                          : run_apply_rule)(heat->context, over_items(count), &job);
    return (forcing_limits){fmin(-extreme_of_key(seen.minima[LEAST_TEMPERATURE]), INFINITY),
                            fmax(extreme_of_key(seen.minima[MOST_TEMPERATURE]), -INFINITY),
                            extreme_of_key(seen.minima[MOST_LOAD]) > 0,
                            extreme_of_key(seen.minima[LEAST_LOAD]) > 0};
}

/* For a rule that is the same everywhere, which the host evaluates once. */
static double sample_constant(const hlg_heat *heat, time_level level, const rule_share *share,
                              forcing_limits *forcing)
{
    double value = 0;
    double words[WORDS_PER_POINT] = {0};
    work_place before = begin_host_work(heat->context, true);
    *forcing =
        sample_piece(heat, level, share, (rule_job){.sites.points = 1, .values = &value}, 1, words);
    end_host_work(heat->context, before);
    return value;
}

static forcing_limits sample_by_place(const hlg_heat *heat, time_level level,
                                      const rule_share *share, rule_job job, int64_t count)
{
    hlg_context *context = heat->context;
    int64_t points = job.sites.points;
    size_t item_bytes = WORDS_PER_POINT * (size_t)points * sizeof(double);
    int64_t piece =
        LESSER(piece_items(context, (double)count * (double)item_bytes, item_bytes), count);
    pool scratch = pool_open(context);
    double *words = pool_take_device(&scratch, piece, item_bytes);
    forcing_limits forcing = NO_FORCING;
    job.vertex_temperatures = heat->nonlinear.temperatures;
    job.difference = heat->nonlinear.difference;
    for (int64_t done = 0; done < count && !failed(context); done += piece, job.first += piece) {
        int64_t items = LESSER(count - done, piece);
        show_progress(context, "evaluating formulas: %.0f%%", 100.0 * (double)done / (double)count);
        for (int axis = 0; axis < 3; axis++)
            job.axes[axis] = words + axis * items * points;
        run_locate_sites(context, over_items(items), &job);
        if (share->uses_temperature) {
            job.temperatures = words + TEMPERATURE_AXIS * items * points;
            job.raised = words + RAISED_TEMPERATURE * items * points;
            run_interpolate_temperatures(context, over_items(items), &job);
        }
        forcing = joined(forcing, sample_piece(heat, level, share, job, items, words));
    }
    pool_close(&scratch);
    return forcing;
}

static forcing_limits sample_rule(const hlg_heat *heat, time_level level,
                                  sampled_coefficient *sampled, int64_t r)
{
    const rule_share share = share_of(sampled, r);
    const int64_t *starts = sampled->rule_starts;
    int64_t count = starts ? starts[r + 1] - starts[r] : sampled->items;
    rule_job job = {.sites = sampled->sites,
                    .items = sampled->by_rule,
                    .first = starts ? starts[r] : 0,
                    .adds = !starts && r > 0,
                    .values = (double *)sampled->on_device.values};
    if (share.uses_place)
        return sample_by_place(heat, level, &share, job, count);
    forcing_limits forcing = NO_FORCING;
    if (share.value && (count > 0 || !job.values))
        job.constant = sample_constant(heat, level, &share, &forcing);
    if (job.values)
        run_apply_constant(heat->context, over_items(count), &job);
    else
        sampled->on_device.factor = (job.adds ? sampled->on_device.factor : 0) + job.constant;
    return forcing;
}

/* What has changed since a coefficient was last sampled. */
typedef struct changes {
    bool everything, time, reference, temperature;
} changes;

static bool is_outdated(const sampled_coefficient *sampled, int64_t r, changes changed)
{
    const rule_share share = share_of(sampled, r);
    return changed.everything || (changed.reference && (share.ambient || share.is_tangent)) ||
           (changed.time && share.uses_time) || (changed.temperature && share.uses_temperature);
}

static void sample_coefficient(const hlg_heat *heat, time_level level, sampled_coefficient *sampled,
                               changes changed)
{
    for (int64_t r = 0; !sampled->rule_starts && r < sampled->rule_count; r++)
        changed.everything |= is_outdated(sampled, r, changed); /* The rules are summed. */
    for (int64_t r = 0; r < sampled->rule_count; r++)
        if (is_outdated(sampled, r, changed))
            sampled->forcing[r] = sample_rule(heat, level, sampled, r);
}

void heat_sample_fixed_values(hlg_heat *heat, double time)
{
    sample_coefficient(heat, instant(time), &heat->fixed,
                       (changes){.everything = !heat->sampled, .time = true});
}

void heat_sample_at_start(const hlg_heat *heat, sampled_coefficient rules, double *values)
{
    rules.on_device.values = values;
    for (int64_t r = 0; r < rules.rule_count; r++)
        sample_rule(heat, instant(0), &rules, r);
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
                       heat->reference != heat->sampled_reference, heat->nonlinear.has_changed};
    heat->nonlinear.has_changed = false;
    heat->level = level;
    heat->sampled_reference = heat->reference;
    if (!changed.everything && !changed.time && !changed.reference && !changed.temperature)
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

void weigh_terms(const sampled_terms *terms, term_weights weights, weak_form *form)
{
    form->diffusion = weighted(&terms->diffusion[0], weights.conduction);
    form->diffusion_y = weighted(&terms->diffusion[1], weights.conduction);
    form->diffusion_z = weighted(&terms->diffusion[2], weights.conduction);
    form->mass = weighted(&terms->mass, weights.mass);
    form->load = weighted(&terms->load, weights.load);
}
