/* The CPU's build kernel. One thread builds each subproblem: it fills the matrix (fill.c), bounds
 * the clique size by a greedy colouring and, if the subproblem may still beat the best clique,
 * reorders the candidates (order.h). */
#include "clique/cpu/kernels.h"

#include "clique/cpu/bound.h"
#include "clique/cpu/fill.h"
#include "clique/cpu/order.h"
#include "core/context.h"
#include "core/device.h"
#include "core/vectors.h"

/* Returns the number of classes in a greedy colouring of the candidates, in their present order. */
ALWAYS_INLINE int32_t count_colours(build_workspace *workspace, const clique_batch *batch,
                                    const subproblem *part)
{
    bit_word *left =
        reuse_list(workspace, &workspace->bits, 3 * (int64_t)part->words, sizeof *left);
    if (!left)
        return part->candidates;
    colouring state = {.matrix = batch->matrices + part->matrix,
                       .words = part->words,
                       .stride = part->all_words,
                       .spare_sets = left + 2 * part->words};
    for (int w = 0; w < part->words; w++)
        left[w] = word_of_range(w, 0, part->candidates);
    int32_t colours = 0;
    for (; !is_empty(left, part->words); colours++)
        take_class(state, left, left + part->words);
    return colours;
}

/* Puts the candidates in degeneracy order, and then in order of colour class if that is better. */
ALWAYS_INLINE void reorder(build_workspace *workspace, const clique_batch *batch, subproblem *part,
                           int32_t to_beat)
{
    int64_t padded = (int64_t)part->words * WORD_BITS;
    bit_word *matrix = batch->matrices + part->matrix;
    local_index *order = batch->order + part->first_member;
    bit_word *spare =
        reuse_list(workspace, &workspace->bits, (padded + 3) * part->words, sizeof *spare);
    int32_t *degrees = reuse_list(workspace, &workspace->degrees, padded, sizeof *degrees);
    if (!spare || !degrees)
        return;
    int64_t arcs = order_by_degeneracy(matrix, part, degrees, order);
    permute_matrix(matrix, part, order, spare);
    int32_t colours = count_colours(workspace, batch, part);
    part->colours = LESSER(part->colours, colours);
    if (part->chosen + part->colours <= to_beat || !is_worth_colouring(part, arcs, colours))
        return;

    local_index *by_class = (local_index *)degrees;
    int32_t classes = order_by_classes(matrix, part, spare, by_class);
    if (!classes_beat_degeneracy(classes, colours))
        return;
    permute_matrix(matrix, part, by_class, spare);
    for (int32_t position = 0; position < part->candidates; position++)
        by_class[position] = order[by_class[position]];
    memcpy(order, by_class, (size_t)part->candidates * sizeof *order);
    part->colours = LESSER(part->colours, classes);
    part->greedy = 0;
}

ALWAYS_INLINE void build(build_workspace *workspace, const clique_batch *batch,
                         const batch_matrix *whole, subproblem *part, int32_t to_beat)
{
    for (int32_t position = 0; position < part->candidates; position++)
        batch->order[part->first_member + position] = (local_index)position;
    if (!fill_matrix(workspace, batch, whole, part))
        return;
    int32_t colours = count_colours(workspace, batch, part);
    part->colours = LESSER(part->colours, colours);
    if (batch->mode != CLIQUE_MAXIMAL && part->chosen + part->colours > to_beat)
        reorder(workspace, batch, part, to_beat);
}

WITH_VECTORS static void build_with_vectors(build_workspace *workspace, const clique_batch *batch,
                                            const batch_matrix *whole, subproblem *part,
                                            int32_t to_beat)
{
    build(workspace, batch, whole, part, to_beat);
}

void cpu_build_subproblems(hlg_context *context, const clique_batch *batch, int32_t to_beat)
{
    if (failed(context))
        return;
    build_workspace common = {.memory = pool_open(context)};
    const batch_matrix whole = build_batch_matrix(&common, batch);
#pragma omp parallel num_threads(threads_for(context, WORD_BITS * batch->matrix_words))
    {
        build_workspace workspace = {.memory = pool_open(context)};
#pragma omp for schedule(dynamic, 2)
        for (int64_t index = 0; index < batch->subproblem_count; index++) {
            if (HAS_VECTORS())
                build_with_vectors(&workspace, batch, &whole, &batch->subproblems[index], to_beat);
            else
                build(&workspace, batch, &whole, &batch->subproblems[index], to_beat);
        }
        pool_close(&workspace.memory);
    }
    pool_close(&common.memory);
}
