/* Sampling the coefficients and the fixed temperatures. Formulas are evaluated on the host, and
 * their values sent to the device; a constant is only a kernel's argument.
 *
 * A time step takes a source or a flux by its integral over time, so the heat that goes in is exact
 * however the load switches. BDF2 differences that integral as it does the temperature: it takes
 * 3/2 of the mean over this step, minus 1/2 of the mean over the previous one. Every other formula
 * is taken at the end of the step, or by its mean where it changes abruptly. */
#include "heat/private.h"

#include "comm/collective.h"
#include "core/device.h"

enum { ITEMS_PER_REPORT = 1 << 16 };

static void add_place(place_batch *places, vector3 place)
{
    places->axes[0][places->count] = place.x;
    places->axes[1][places->count] = place.y;
    places->axes[2][places->count++] = place.z;
}

static void include_temperature(forcing_limits *forcing, double temperature)
{
    forcing->low = LESSER(forcing->low, temperature);
    forcing->high = GREATER(forcing->high, temperature);
}

static void sample_load(time_level level, const formula *load, const place_batch *places,
                        double *values, forcing_limits *forcing)
{
    formula_mean(load, places, level.step, values);
    for (int i = 0; i < places->count; i++) {
        forcing->heats |= values[i] > 0;
        forcing->cools |= values[i] < 0;
    }
    if (!level.second_order || !load->uses_time)
        return;
    double earlier[FORMULA_BATCH];
    time_span last = {fmax(2 * level.step.begin - level.step.end, 0), level.step.begin};
    formula_mean(load, places, last, earlier);
    for (int i = 0; i < places->count; i++)
        values[i] += (values[i] - earlier[i]) / 2;
}

/* Multiplies the transfer coefficients in `values` by the ambient temperatures minus the reference.
 * If both vary within an abrupt step, the ambient temperature is averaged with the transfer
 * coefficient as its weight. */
static void times_ambient(const hlg_heat *heat, const rule *applied, const place_batch *places,
                          double *values, forcing_limits *forcing)
{
    double ambient[FORMULA_BATCH];
    formula_for_step(applied->ambient, places, heat->level.step, ambient);
    if (applied->product && heat->level.is_abrupt) {
        double product[FORMULA_BATCH];
        double weight[FORMULA_BATCH];
        formula_mean(applied->product, places, heat->level.step, product);
        formula_mean(applied->value, places, heat->level.step, weight);
        for (int i = 0; i < places->count; i++)
            ambient[i] = weight[i] > 0 ? product[i] / weight[i] : ambient[i];
    }
    for (int i = 0; i < places->count; i++) {
        if (values[i] != 0)
            include_temperature(forcing, ambient[i]);
        values[i] *= ambient[i] - heat->reference;
    }
}

static void sample_rule(const hlg_heat *heat, sampled_coefficient *sampled, const rule *applied,
                        const place_batch *places, double *values)
{
    if (applied->kind == RULE_SOURCE || applied->kind == RULE_FLUX)
        sample_load(heat->level, applied->value, places, values, &sampled->forcing);
    else
        formula_for_step(applied->value, places, heat->level.step, values);
    if (sampled->times_ambient && applied->ambient)
        times_ambient(heat, applied, places, values, &sampled->forcing);
}

static void sample_item(const hlg_heat *heat, sampled_coefficient *sampled, int64_t item,
                        const place_batch *places, double *values)
{
    if (sampled->choices) {
        sample_rule(heat, sampled, &sampled->rules[sampled->choices[item]], places, values);
        return;
    }
    memset(values, 0, (size_t)places->count * sizeof *values);
    for (int64_t r = 0; r < sampled->rule_count; r++) {
        double term[FORMULA_BATCH];
        sample_rule(heat, sampled, &sampled->rules[r], places, term);
        for (int i = 0; i < places->count; i++)
            values[i] += term[i];
    }
}

void heat_add_coefficient(hlg_heat *heat, sampled_coefficient *sampled, int64_t items, int points)
{
    bool uses_place = false;
    for (int64_t r = 0; r < sampled->rule_count; r++) {
        const formula *parts[] = {sampled->rules[r].value,
                                  sampled->times_ambient ? sampled->rules[r].ambient : NULL};
        for (size_t i = 0; i < COUNT_OF(parts) && parts[i]; i++) {
            uses_place |= parts[i]->uses_place;
            sampled->uses_time |= parts[i]->uses_time;
        }
    }
    sampled->items = items;
    sampled->on_device = (coefficient){.factor = 1, .per_item = uses_place ? points : 1};
    if (uses_place || sampled->choices) {
        int64_t count = items * sampled->on_device.per_item;
        sampled->host = TAKE(&heat->memory, double, count);
        sampled->on_device.values = heat->context->device->is_host
                                        ? sampled->host
                                        : TAKE_DEVICE(&heat->memory, double, count);
    }
    sampled->place = uses_place ? sampled->place : NULL;
    sampled_coefficient **slot =
        EXTEND(&heat->memory, &heat->coefficients, sampled_coefficient *, 1);
    if (slot)
        *slot = sampled;
}

/* For rules that do not depend on position: evaluates each once, for its first item. */
static void sample_by_choice(const hlg_heat *heat, sampled_coefficient *sampled)
{
    pool scratch = pool_open(heat->context);
    const double **known = TAKE_ZEROED(&scratch, const double *, sampled->rule_count);
    for (int64_t item = 0; known && item < sampled->items; item++) {
        const double **first = &known[sampled->choices[item]];
        if (*first)
            sampled->host[item] = **first;
        else
            sample_item(heat, sampled, item, &(place_batch){.count = 1}, &sampled->host[item]);
        *first = &sampled->host[item];
    }
    pool_close(&scratch);
}

/* For rules that depend on position. A batch holds the points of consecutive items that have
 * the same rule. */
static void sample_by_place(const hlg_heat *heat, sampled_coefficient *sampled)
{
    int points = (int)sampled->on_device.per_item;
    place_batch places = {0};
    for (int64_t item = 0, first = 0; item < sampled->items && !failed(heat->context); item++) {
        if (item % ITEMS_PER_REPORT == ITEMS_PER_REPORT - 1)
            show_progress(heat->context, "evaluating formulas: %.0f%%",
                          100.0 * (double)item / (double)sampled->items);
        for (int point = 0; point < points; point++)
            add_place(&places, sampled->place(sampled->where, item, point));
        if (item + 1 < sampled->items && places.count + points <= FORMULA_BATCH &&
            (!sampled->choices || sampled->choices[item + 1] == sampled->choices[item]))
            continue;
        sample_item(heat, sampled, item, &places, sampled->host + first * points);
        places.count = 0;
        first = item + 1;
    }
}

static void sample_coefficient(const hlg_heat *heat, sampled_coefficient *sampled)
{
    sampled->forcing = NO_FORCING;
    if (!sampled->host) {
        sample_item(heat, sampled, 0, &(place_batch){.count = 1}, &sampled->on_device.factor);
        return;
    }
    (sampled->place ? sample_by_place : sample_by_choice)(heat, sampled);
    heat->context->device->upload(heat->context, (double *)sampled->on_device.values, sampled->host,
                                  (size_t)(sampled->items * sampled->on_device.per_item) *
                                      sizeof(double));
}

void heat_sample_fixed_values(hlg_heat *heat, time_span step)
{
    const rule *rules = rules_of(&heat->problem, RULE_DIRICHLET);
    int64_t columns = heat->dirichlet_rule ? mesh_columns(heat->mesh) : 0;
    heat->fixed_forcing = NO_FORCING;
    for (local_index vertex = 0; vertex < columns;) {
        place_batch places = {0};
        local_index vertices[FORMULA_BATCH];
        int64_t chosen = 0;
        for (; vertex < columns && places.count < FORMULA_BATCH; vertex++) {
            heat->fixed[vertex] = NAN;
            if (heat->dirichlet_rule[vertex] == 0)
                continue;
            if (chosen != 0 && heat->dirichlet_rule[vertex] != chosen)
                break;
            chosen = heat->dirichlet_rule[vertex];
            vertices[places.count] = vertex;
            add_place(&places, mesh_point(heat->mesh, vertex));
        }
        double values[FORMULA_BATCH];
        if (chosen != 0)
            formula_for_step(rules[chosen - 1].value, &places, step, values);
        for (int i = 0; i < places.count; i++)
            include_temperature(&heat->fixed_forcing, heat->fixed[vertices[i]] = values[i]);
    }
}

void heat_sample_initial(const hlg_heat *heat, double *values)
{
    int64_t owned = heat->mesh->layout.halo.owned;
    for (int64_t first = 0; first < owned; first += FORMULA_BATCH) {
        place_batch places = {0};
        while (places.count < LESSER(FORMULA_BATCH, owned - first))
            add_place(&places, mesh_point(heat->mesh, (local_index)(first + places.count)));
        formula_at(heat->problem.initial, &places, 0, values + first);
    }
}

/* Collective. Sets heat->forcing from the coefficients and fixed values of all ranks. */
static hlg_status gather_forcing(hlg_heat *heat)
{
    sampled_coefficient **coefficients = heat->coefficients.items;
    forcing_limits own = heat->fixed_forcing;
    for (int64_t i = 0; i < heat->coefficients.count; i++) {
        const forcing_limits *forcing = &coefficients[i]->forcing;
        own = (forcing_limits){fmin(own.low, forcing->low), fmax(own.high, forcing->high),
                               own.heats || forcing->heats, own.cools || forcing->cools};
    }
    int64_t words[] = {extreme_key(-own.low), extreme_key(own.high), !own.heats, !own.cools};
    TRY(agree_on_minima(heat->context, words, COUNT_OF(words)));
    heat->forcing =
        (forcing_limits){-extreme_of_key(words[0]), extreme_of_key(words[1]), !words[2], !words[3]};
    return HLG_OK;
}

hlg_status heat_sample_coefficients(hlg_heat *heat, time_level level)
{
    hlg_context *context = heat->context;
    sampled_coefficient **coefficients = heat->coefficients.items;
    bool later = level.step.begin != heat->level.step.begin ||
                 level.step.end != heat->level.step.end ||
                 level.second_order != heat->level.second_order;
    bool shifted = heat->reference != heat->sampled_reference;
    bool fixed_changes = !heat->sampled;
    heat->level = level;
    heat->sampled_reference = heat->reference;
    if (heat->sampled && !shifted && !(later && heat->problem.depends_on_time))
        return HLG_OK;
    for (int64_t i = 0; i < heat->coefficients.count; i++)
        if (!heat->sampled || (later && coefficients[i]->uses_time) ||
            (shifted && coefficients[i]->times_ambient))
            sample_coefficient(heat, coefficients[i]);
    for (int64_t r = 0; r < heat->problem.rules[RULE_DIRICHLET].count; r++)
        fixed_changes |= rules_of(&heat->problem, RULE_DIRICHLET)[r].value->uses_time;
    if (fixed_changes)
        heat_sample_fixed_values(heat, level.step);
    if (fixed_changes && heat->dirichlet_rule)
        context->device->upload(context, heat->device_fixed, heat->fixed,
                                (size_t)mesh_columns(heat->mesh) * sizeof(double));
    context->device->wait(context);
    heat->sampled = gather_forcing(heat) == HLG_OK;
    return context->status;
}

coefficient weighted(const sampled_coefficient *sampled, double weight)
{
    coefficient result = sampled->on_device;
    result.factor *= weight;
    return result;
}
