/* The heat that enters through fixed sides.
 *
 * The reaction of a fixed vertex i is the residual of its row before elimination,
 *
 *     r_i = (A u - b)_i
 *
 * which is the heat that must enter there to hold its temperature. Reactions close the balance as
 * well as the system was solved, and converge twice as fast as the gradient does.
 *
 * A vertex where two fixed sides meet must share its reaction between them. Sharing by area would
 * be wrong by the first order of the cells' size, since the flux densities of the two may differ
 * entirely. So each fixed face f takes an estimate e_fi from the flux in its own cell, and only the
 * remainder is shared by the areas a_fi:
 *
 *     flow_fi = e_fi + a_fi (r_i - sum_g e_gi) / sum_g a_gi
 *
 * That is exact where the temperature is linear. The pair of a face and a vertex is called a share.
 * A vertex on no fixed face, such as a fixed point, has one share with e = 0. */
#include "heat/results.h"

#include "comm/collective.h"
#include "core/sort.h"
#include "heat/stencil.h"

local_index add_share(share_plan *shares, local_index vertex)
{
    list_append(shares->scratch, &shares->vertices, &(int64_t){vertex}, 1, sizeof(int64_t));
    return (local_index)(shares->vertices.count - 1);
}

void give_share(share_plan *shares, local_index share, int64_t side)
{
    if (side != NO_GROUP)
        list_append(shares->scratch, &shares->of_sides[side], &share, 1, sizeof share);
}

/* Collective. Gives each fixed vertex that is on no fixed face to the side of its rule. */
static hlg_status add_lone_vertices(const hlg_heat *heat, share_plan *shares)
{
    const hlg_mesh *mesh = heat->mesh;
    int64_t *on_face = TAKE_ZEROED(shares->scratch, int64_t, mesh_columns(mesh));
    TRY(agree(heat->context));
    for (int64_t i = 0; i < shares->vertices.count; i++)
        on_face[((const int64_t *)shares->vertices.items)[i]] = 1;
    TRY(attribute_combine_ghosts(&mesh->layout, max_into_words, on_face));
    const rule *rules = rules_of(&heat->problem, RULE_DIRICHLET);
    for (local_index vertex = 0; vertex < mesh->layout.halo.owned; vertex++)
        if (heat->dirichlet_rule[vertex] != 0 && !on_face[vertex])
            give_share(shares, add_share(shares, vertex),
                       side_of_rule(heat, &rules[heat->dirichlet_rule[vertex] - 1]));
    pool_drop(shares->scratch, on_face);
    return HLG_OK;
}

static share_lists list_by_vertex(heat_run *run, const share_plan *shares)
{
    int64_t count = shares->vertices.count;
    const key_value *sorted = sorted_positions(shares->scratch, shares->vertices.items, count);
    local_index *vertices = TAKE(shares->scratch, local_index, count);
    local_index *listed = TAKE(shares->scratch, local_index, count);
    int64_t *starts = TAKE(shares->scratch, int64_t, count + 1);
    share_lists lists = {0};
    if (!starts)
        return lists;
    for (int64_t i = 0; i < count; i++) {
        listed[i] = (local_index)sorted[i].value;
        if (i > 0 && sorted[i].key == sorted[i - 1].key)
            continue;
        vertices[lists.count] = (local_index)sorted[i].key;
        starts[lists.count++] = i;
    }
    starts[lists.count] = count;
    lists.vertices = keep_on_device(run, vertices, lists.count, sizeof *vertices);
    lists.starts = keep_on_device(run, starts, lists.count + 1, sizeof *starts);
    lists.shares = keep_on_device(run, listed, count, sizeof *listed);
    return lists;
}

static reaction_job job_for(const heat_run *run)
{
    return (reaction_job){.fixed = run->gauges->fixed,
                          .pattern = run->heat->system.matrix->pattern};
}

static void open_fixed_rows(heat_run *run, pool *scratch)
{
    const hlg_heat *heat = run->heat;
    fixed_rows_copy *fixed = &run->gauges->fixed;
    list rows = {0};
    for (local_index vertex = 0; vertex < heat->mesh->layout.halo.owned; vertex++)
        if (heat->dirichlet_rule[vertex] != 0)
            list_append(scratch, &rows, &vertex, 1, sizeof vertex);
    fixed->count = rows.count;
    fixed->rows = keep_on_device(run, rows.items, rows.count, sizeof(local_index));
    fixed->sums = TAKE_DEVICE(&run->memory, double, rows.count);
    fixed->rhs = TAKE_DEVICE(&run->memory, double, rows.count);
    fixed->limited = TAKE_DEVICE(&run->memory, double, rows.count);
    fixed->reactions = TAKE_DEVICE(&run->memory, double, rows.count);
    fixed->offsets = TAKE_DEVICE(&run->memory, int64_t, rows.count + 1);
    if (!fixed->offsets)
        return;
    reaction_job job = job_for(run);
    run_count_fixed_row(heat->context, over_items(rows.count), &job);
    int64_t entries = counts_to_offsets(heat->context, fixed->offsets, rows.count);
    fixed->values = TAKE_DEVICE(&run->memory, double, entries);
}

hlg_status heat_open_reactions(heat_run *run, share_plan *shares)
{
    const hlg_heat *heat = run->heat;
    heat_gauges *gauges = run->gauges;
    gauges->face_shares = shares->vertices.count;
    if (!heat->mesh->is_grid)
        TRY(add_lone_vertices(heat, shares));
    gauges->shares = shares->vertices.count;
    if (gauges->shares > NO_LOCAL_INDEX)
        fail(heat->context, HLG_NO_MEMORY,
             "one rank's memory cannot index over 2^32 nodes of fixed faces; use more ranks");
    gauges->by_vertex = list_by_vertex(run, shares);
    gauges->flows = TAKE_DEVICE(&run->memory, double, gauges->shares);
    gauges->areas = TAKE_DEVICE(&run->memory, double, gauges->shares);
    heat->context->device->fill(heat->context, gauges->areas, gauges->shares, bits_of(1));
    open_fixed_rows(run, shares->scratch);

    add_patch(run, (patch){PATCH_FLOWS, NO_GROUP, ROLE_INFLOW, .count = gauges->shares});
    for (int64_t side = 0; side < heat->report->sides; side++) {
        const list *own = &shares->of_sides[side];
        if (own->count > 0)
            add_patch(run, (patch){PATCH_FLOWS, side, ROLE_GROUP_ONLY,
                                   keep_on_device(run, own->items, own->count, sizeof(local_index)),
                                   .count = own->count});
    }
    heat->context->device->wait(heat->context);
    return agree(heat->context);
}

void heat_keep_fixed_rows(const heat_run *run, bool new_values)
{
    reaction_job job = job_for(run);
    job.values = new_values ? run->full_values : NULL;
    job.sums = run->full_sums;
    job.rhs = run->heat->system.matrix->rhs;
    run_copy_fixed_row(run->heat->context, over_items(job.fixed.count), &job);
}

void heat_count_limited_heat(const heat_run *run)
{
    reaction_job job = job_for(run);
    job.values = run->mass;
    job.unknowns.owned = run->now;
    job.fixed_values = run->heat->fixed.on_device.values;
    job.reference = run->heat->reference;
    run_add_limited_heat(run->heat->context, over_items(job.fixed.count), &job);
}

static void estimate_faces(const heat_run *run, const face_set *faces, vertex_values unknowns)
{
    const hlg_heat *heat = run->heat;
    const term_weights conduction = {.conduction = 1};
    double *flows = run->gauges->flows + faces->first_share;
    double *areas = run->gauges->areas + faces->first_share;
    if (heat->mesh->is_stencil) {
        const stencil_parts *parts = heat->parts;
        stencil_face_job job = {parts->work, faces->face, faces->items, faces->inward,
                                unknowns,    flows,       areas};
        weigh_terms(&parts->terms, conduction, &job.work.form);
        run_estimate_stencil_face(heat->context, over_items(faces->count), &job);
        return;
    }
    const element_face *face = &ELEMENT_TYPES[faces->work->kind].faces[faces->face];
    face_job job = {.work = *faces->work,
                    .dimension = heat->mesh->dimension,
                    .cells = faces->items,
                    .face = *face,
                    .face_nodes = ELEMENT_TYPES[face->kind].nodes,
                    .face_reference = faces->reference,
                    .unknowns = unknowns,
                    .flows = flows,
                    .areas = areas};
    weigh_terms(faces->terms, conduction, &job.work.form);
    run_estimate_face(heat->context, over_items(faces->count), &job);
}

/* Collective. Sums a value of each share at the owned vertices, from all ranks. */
static void sum_at_vertices(sparse_matrix *matrix, sharing_job job, const double *summed)
{
    hlg_context *context = matrix->context;
    job.summed = summed;
    context->device->fill(context, job.at_vertices, matrix->pattern.columns, 0);
    run_sum_shares(context, over_items(job.by_vertex.count), &job);
    matrix_sum_rhs(matrix, job.at_vertices);
}

void heat_share_reactions(heat_run *run, vertex_values unknowns, double rate)
{
    hlg_context *context = run->heat->context;
    const heat_gauges *gauges = run->gauges;
    sparse_matrix *matrix = run->heat->system.matrix;
    pass_range fixed_rows = over_items(gauges->fixed.count);
    reaction_job residuals = job_for(run);
    residuals.unknowns = unknowns;
    residuals.rate = rate;
    run_find_reaction(context, fixed_rows, &residuals);
    context->device->fill(context, gauges->flows + gauges->face_shares,
                          gauges->shares - gauges->face_shares, 0);
    for (int64_t i = 0; i < gauges->face_sets.count; i++)
        estimate_faces(run, (const face_set *)gauges->face_sets.items + i, unknowns);

    double *at_vertices = solver_lend_scratch(run->heat->system.solver).input;
    sharing_job job = {.fixed = gauges->fixed,
                       .by_vertex = gauges->by_vertex,
                       .flows = gauges->flows,
                       .areas = gauges->areas,
                       .at_vertices = at_vertices,
                       .densities = {at_vertices, matrix->ghost_values, matrix->pattern.rows}};
    sum_at_vertices(matrix, job, gauges->flows);
    run_subtract_estimates(context, fixed_rows, &job);
    sum_at_vertices(matrix, job, gauges->areas);
    run_divide_remainder(context, fixed_rows, &job);
    matrix_fetch_ghosts(matrix, at_vertices);
    run_share_remainder(context, over_items(job.by_vertex.count), &job);
    /* The solver expects its ghosts' places to hold 0. */
    context->device->fill(context, at_vertices, matrix->pattern.columns, 0);
}
