/* The connected pieces of a mesh: union-find on each rank, joined across ranks by rounds of halo
 * exchange. */
#include "mesh/pieces.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"

static local_index root_of(local_index *parents, local_index vertex)
{
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

/* Union-find over this rank's cells. Leaves each vertex's root as its parent. */
static void find_local_pieces(const hlg_mesh *mesh, local_index *parents)
{
    for (local_index vertex = 0; vertex < mesh_columns(mesh); vertex++)
        parents[vertex] = vertex;
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const cell_list *cells = &mesh->blocks[kind].cells;
        for (int64_t cell = 0;
             ELEMENT_TYPES[kind].dimension == mesh->dimension && cell < cells->count; cell++) {
            const local_index *nodes = cells->nodes + cell * cells->width;
            local_index root = root_of(parents, nodes[0]);
            for (int node = 1; node < cells->width; node++) {
                local_index other = root_of(parents, nodes[node]);
                parents[GREATER(root, other)] = LESSER(root, other);
                root = LESSER(root, other);
            }
        }
    }
    for (local_index vertex = 0; vertex < mesh_columns(mesh); vertex++)
        parents[vertex] = parents[parents[vertex]];
}

static hlg_status propagate_marks(const hlg_mesh *mesh, int64_t *marks, pool *scratch)
{
    int64_t columns = mesh_columns(mesh);
    local_index *roots = TAKE(scratch, local_index, columns);
    TRY(agree(mesh->context));
    find_local_pieces(mesh, roots);
    for (uint64_t marked = UINT64_MAX;;) {
        uint64_t before = marked;
        for (int64_t vertex = 0; vertex < columns; vertex++)
            marks[roots[vertex]] = GREATER(marks[roots[vertex]], marks[vertex]);
        for (int64_t vertex = 0; vertex < columns; vertex++)
            marks[vertex] = marks[roots[vertex]];
        TRY(attribute_combine_ghosts(&mesh->layout, max_into_words, marks));
        marked = 0;
        for (int64_t vertex = 0; vertex < columns; vertex++)
            marked += (uint64_t)marks[vertex];
        if (min_over_ranks(mesh->context, marked == before))
            return HLG_OK;
    }
}

hlg_status mesh_spread_marks(const hlg_mesh *mesh, int64_t *marks)
{
    pool scratch = pool_open(mesh->context);
    hlg_status status = propagate_marks(mesh, marks, &scratch);
    pool_close(&scratch);
    return status;
}
