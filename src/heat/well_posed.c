/* Refusing problems that have no unique solution, or that cannot be what the user meant. */
#include "heat/private.h"

#include "comm/collective.h"
#include "mesh/joints.h"
#include "mesh/pieces.h"

/* Collective. Whether every vertex of a named side is fixed. */
static bool is_all_fixed(const hlg_heat *heat, const mesh_group *side)
{
    bool fixed = true;
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const mesh_block *block = &heat->mesh->blocks[kind];
        int width = block->cells.width;
        for (int64_t i = 0; block->tags && ELEMENT_TYPES[kind].dimension == side->dimension &&
                            i < block->listed * width;
             i++)
            fixed &= block->tags[i / width] != side->tag ||
                     heat->dirichlet_rule[block->cells.nodes[i]] != 0;
    }
    return min_over_ranks(heat->context, fixed);
}

/* Collective. Refuses a flux, convection or radiation on a side whose temperature is fixed. */
static hlg_status check_side_is_open(const hlg_heat *heat, const rule *flow)
{
    for (int64_t r = 0; r < heat->problem.rules[RULE_DIRICHLET].count; r++) {
        const rule *dirichlet_rule = &rules_of(&heat->problem, RULE_DIRICHLET)[r];
        if (dirichlet_rule->group == flow->group ||
            (!dirichlet_rule->group && is_all_fixed(heat, flow->group)))
            return fail(heat->context, HLG_BAD_INPUT,
                        "--%s on '%s' would do nothing, because --dirichlet on '%s' fixes the "
                        "temperature there; %s",
                        rule_name(flow->kind), rule_group_name(flow),
                        rule_group_name(dirichlet_rule),
                        dirichlet_rule->group == flow->group ? "give one or the other"
                                                             : "name the fixed sides one by one");
    }
    return HLG_OK;
}

static hlg_status check_axes(const hlg_heat *heat)
{
    const place_box *box = &heat->bounds;
    double width = box->high[0] - box->low[0] + box->high[1] - box->low[1];
    for (int64_t r = 0; r < heat->problem.rules[RULE_CONDUCTIVITY].count; r++) {
        const rule *each = &rules_of(&heat->problem, RULE_CONDUCTIVITY)[r];
        if (each->along[0] && each->along[0] == each->along[1] &&
            (heat->mesh->dimension == 3 || box->high[2] - box->low[2] > 1e-9 * width))
            return fail(heat->context, HLG_BAD_INPUT,
                        "--conductivity on '%s': the mesh extends along z, so write diag(KX,KY,KZ)",
                        rule_group_name(each));
    }
    return HLG_OK;
}

hlg_status heat_check_conditions(hlg_heat *heat)
{
    TRY(check_axes(heat));
    for (rule_kind kind = RULE_FLUX; kind < RULE_KINDS; kind++)
        for (int64_t r = 0; r < heat->problem.rules[kind].count; r++)
            TRY(check_side_is_open(heat, &rules_of(&heat->problem, kind)[r]));
    return heat->mesh->is_grid || heat->problem.allows_unjoined ? HLG_OK
                                                                : mesh_check_joined(heat->mesh);
}

static hlg_status check_pieces(const hlg_heat *heat, pool *scratch)
{
    const hlg_mesh *mesh = heat->mesh;
    int64_t *anchored = TAKE(scratch, int64_t, mesh_columns(mesh));
    TRY(agree(heat->context));
    for (int64_t vertex = 0; vertex < mesh_columns(mesh); vertex++)
        anchored[vertex] = heat->dirichlet_rule && heat->dirichlet_rule[vertex] != 0;
    heat->method->mark_convecting(heat, anchored);
    TRY(mesh_spread_marks(mesh, anchored));
    for (local_index vertex = 0; vertex < mesh->layout.halo.owned && !failed(heat->context);
         vertex++)
        if (!anchored[vertex])
            fail(heat->context, HLG_BAD_INPUT,
                 "the piece of the mesh at node %" PRId64
                 " (%g, %g, %g) is not connected to any fixed or convecting side, "
                 "so the steady problem is singular; give it such a side, or in Gmsh join it to "
                 "the rest with Coherence or "
                 "BooleanFragments, or leave it out of the physical groups",
                 mesh->layout.ids[vertex], mesh->points[vertex].x, mesh->points[vertex].y,
                 mesh->points[vertex].z);
    return agree(heat->context);
}

static bool has_any_nonlinear_inflow(const heat_problem *problem)
{
    bool found = false;
    for (rule_kind kind = 0; kind < RULE_KINDS; kind++)
        for (int64_t r = 0; r < problem->rules[kind].count; r++)
            found |= has_nonlinear_inflow(&rules_of(problem, kind)[r]);
    return found;
}

hlg_status heat_check_anchored(const hlg_heat *heat)
{
    if (heat->forcing.low > heat->forcing.high && !has_any_nonlinear_inflow(&heat->problem))
        return fail(
            heat->context, HLG_BAD_INPUT,
            "a steady problem with no fixed or convecting side is singular; give --dirichlet or "
            "--convection, or make it transient");
    if (heat->mesh->is_grid)
        return HLG_OK;
    pool scratch = pool_open(heat->context);
    hlg_status status = check_pieces(heat, &scratch);
    pool_close(&scratch);
    return status;
}
