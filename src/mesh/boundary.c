/* Finding the outer boundary. Each face of each cell is sent to the owner of its lowest corner,
 * where the two copies of an inner face meet. A face that arrives only once is on the boundary, and
 * is sent back to the rank that has its cell. */
#include "mesh/boundary.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/sort.h"

typedef struct face_record {
    global_index corners[4]; /* Increasing, and then INT64_MAX. */
    int64_t cell;
    int32_t rank;
    int16_t kind, face;
} face_record;

typedef struct face_search {
    const hlg_mesh *mesh;
    pool scratch;
    list received; /* Of face_record. */
    pool *owner;
    list *outer;
} face_search;

static face_record record_of(const hlg_mesh *mesh, int kind, int64_t cell, int face)
{
    const element_face *shape = &ELEMENT_TYPES[kind].faces[face];
    const local_index *nodes = mesh->blocks[kind].cells.nodes + cell * ELEMENT_TYPES[kind].nodes;
    face_record record = {{INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX},
                          cell,
                          mesh->context->rank,
                          (int16_t)kind,
                          (int16_t)face};
    for (int corner = 0; corner < ELEMENT_TYPES[shape->kind].corners; corner++) {
        global_index vertex = mesh_global_index(mesh, nodes[shape->nodes[corner]]);
        int at = corner;
        for (; at > 0 && record.corners[at - 1] > vertex; at--)
            record.corners[at] = record.corners[at - 1];
        record.corners[at] = vertex;
    }
    return record;
}

static void receive_faces(void *user, void *records, int64_t count)
{
    face_search *search = user;
    list_append(&search->scratch, &search->received, records, count, sizeof(face_record));
}

static void keep_outer_faces(void *user, void *records, int64_t count)
{
    face_search *search = user;
    for (const face_record *record = records; count-- > 0; record++) {
        const element_face *shape = &ELEMENT_TYPES[record->kind].faces[record->face];
        const cell_list *cells = &search->mesh->blocks[record->kind].cells;
        int width = ELEMENT_TYPES[shape->kind].nodes;
        local_index *nodes = EXTEND(search->owner, &search->outer[shape->kind], local_index, width);
        for (int node = 0; nodes && node < width; node++)
            nodes[node] = cells->nodes[record->cell * cells->width + shape->nodes[node]];
    }
}

/* Sends back the faces that arrived only once. Copies of a face have the same hash, so after
 * sorting by hash they lie in the same short run. */
static void return_single_faces(face_search *search, record_exchange *exchange)
{
    const face_record *received = search->received.items;
    int64_t count = search->received.count;
    int64_t *hashes = TAKE_ZEROED(&search->scratch, int64_t, count);
    for (int64_t i = 0; hashes && i < count; i++)
        for (int corner = 0; corner < 4; corner++)
            hashes[i] =
                (int64_t)mix((uint64_t)hashes[i] + (uint64_t)received[i].corners[corner] + 1);
    const key_value *sorted = sorted_positions(&search->scratch, hashes, count);
    for (int64_t i = 0, run = 0; sorted && i < count; i++) {
        const face_record *face = &received[sorted[i].value];
        int copies = 0;
        run = sorted[i].key == sorted[run].key ? run : i;
        for (int64_t j = run; j < count && sorted[j].key == sorted[i].key && copies < 2; j++)
            copies +=
                memcmp(face->corners, received[sorted[j].value].corners, sizeof face->corners) == 0;
        if (copies == 1)
            *(face_record *)record_exchange_post(exchange, face->rank) = *face;
    }
}

static hlg_status search_faces(face_search *search)
{
    const hlg_mesh *mesh = search->mesh;
    hlg_context *context = mesh->context;
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, sizeof(face_record), receive_faces, search));
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const element_type *type = &ELEMENT_TYPES[kind];
        for (int64_t cell = 0;
             type->dimension == mesh->dimension && cell < mesh->blocks[kind].cells.count; cell++)
            for (int face = 0; type->faces[face].kind != ELEMENT_POINT; face++) {
                face_record record = record_of(mesh, kind, cell, face);
                *(face_record *)record_exchange_post(
                    &exchange,
                    range_holding(mesh->layout.starts, context->ranks, record.corners[0])) = record;
            }
    }
    TRY(record_exchange_close(&exchange));
    TRY(record_exchange_open(context, &exchange, sizeof(face_record), keep_outer_faces, search));
    return_single_faces(search, &exchange);
    return record_exchange_close(&exchange);
}

hlg_status mesh_find_outer_faces(const hlg_mesh *mesh, pool *owner, list *faces)
{
    face_search search = {
        .mesh = mesh, .scratch = pool_open(mesh->context), .owner = owner, .outer = faces};
    hlg_status status = search_faces(&search);
    pool_close(&search.scratch);
    return status;
}
