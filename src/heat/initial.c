/* The temperatures that a transient starts from: a formula, an earlier result or the steady state,
 * and over that the formulas of regions. */
#include "heat/private.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/random.h"
#include "io/mesh/earlier_result.h"

/* Sets choices[columns] to the last rule among the regions of each vertex's cells on this rank. */
static void choose_rules(const hlg_mesh *mesh, const list *rules, int64_t *choices)
{
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const mesh_block *block = &mesh->blocks[kind];
        if (!block->tags || ELEMENT_TYPES[kind].dimension != mesh->dimension)
            continue;
        int width = block->cells.width;
        for (int64_t r = 1; r < rules->count; r++)
            for (int64_t i = 0; i < block->listed * width; i++)
                if (block->tags[i / width] == ((const rule *)rules->items)[r].group->tag)
                    choices[block->cells.nodes[i]] = GREATER(choices[block->cells.nodes[i]], r);
    }
}

static hlg_status list_regions(hlg_heat *heat)
{
    const list *rules = &heat->problem.initial.rules;
    int64_t *choices = TAKE_ZEROED(&heat->memory, int64_t, mesh_columns(heat->mesh));
    TRY(agree(heat->context));
    choose_rules(heat->mesh, rules, choices);
    TRY(attribute_combine_ghosts(&heat->mesh->layout, max_into_words, choices));
    heat->initial_by_region = (sampled_coefficient){.items = heat->vertex_sites.rows,
                                                    .sites = heat->vertex_sites,
                                                    .rules = (const rule *)rules->items + 1,
                                                    .rule_count = rules->count - 1};
    heat_list_by_rule(heat, &heat->initial_by_region, choices, 1);
    heat->context->device->wait(heat->context);
    pool_drop(&heat->memory, choices);
    return agree(heat->context);
}

static hlg_status read_result(hlg_heat *heat)
{
    int64_t rows = heat->vertex_sites.rows;
    heat->earlier_result = TAKE(&heat->memory, double, rows);
    TRY(read_earlier_result(heat->mesh, heat->problem.initial.path, heat->earlier_result));
    uint64_t hash = 0;
    for (int64_t row = 0; row < rows; row++)
        hash += mix((uint64_t)bits_of(heat->earlier_result[row]));
    heat->problem.data_fingerprint += hash_over_ranks(heat->context, hash);
    return HLG_OK;
}

hlg_status heat_open_initial(hlg_heat *heat)
{
    const initial_state *initial = &heat->problem.initial;
    if (initial->rules.count > 1)
        TRY(list_regions(heat));
    bool is_needed = heat->problem.steps > 0 || heat->problem.is_nonlinear;
    return initial->path && is_needed ? read_result(heat) : HLG_OK;
}

void heat_sample_initial(const hlg_heat *heat, double *values)
{
    hlg_context *context = heat->context;
    const initial_state *initial = &heat->problem.initial;
    if (initial->path)
        context->device->upload(context, values, heat->earlier_result,
                                (size_t)heat->vertex_sites.rows * sizeof *values);
    else if (!initial->is_steady)
        heat_sample_at_start(heat,
                             (sampled_coefficient){.items = heat->vertex_sites.rows,
                                                   .sites = heat->vertex_sites,
                                                   .rules = initial->rules.items,
                                                   .rule_count = 1},
                             values);
    heat_sample_at_start(heat, heat->initial_by_region, values);
}
