/* Ghosts: a rank's copies of the vertices of other ranks that its rows refer to. An array over a
 * halo holds the owned vertices and then the ghosts, which are ordered by global index. A rank's
 * boundary is its own vertices that are ghosts on other ranks. */
#ifndef HLG_LAYOUT_HALO_H
#define HLG_LAYOUT_HALO_H

#include "comm/record_exchange.h"
#include "layout/columns.h"

typedef struct halo {
    int64_t owned, ghosts;
    int64_t *ghost_starts;     /* [ranks + 1] where each owner's ghosts start. */
    local_index *ghost_origin; /* [ghosts] each one's local index at its owner. */
    int64_t *boundary_starts;  /* [ranks + 1] where each rank's part of `boundary` starts. */
    local_index *boundary; /* For each rank, the vertices that it has as ghosts, in its order. */
    /* The arrays above are on the host. A halo that was built on a GPU has these there too. */
    const local_index *device_origin, *device_boundary;
} halo;

/* Collective. starts[ranks + 1] are the ranks' ranges, and ghosts[count] are
 * increasing global indices. */
hlg_status halo_build(pool *owner, const int64_t *starts, const global_index *ghosts, int64_t count,
                      halo *result);

/* Collective. The same for the ghosts of a map in device memory. */
hlg_status halo_build_from_map(pool *owner, const int64_t *starts, const column_map *map,
                               halo *result);

/* These return the halo's arrays in device memory, which they upload if need be. */
const local_index *halo_origin_on_device(pool *owner, const halo *plan);
const local_index *halo_boundary_on_device(pool *owner, const halo *plan);
/* The inverse of halo_build_from_map(). */
column_map halo_to_map(pool *owner, const int64_t *starts, const halo *plan);

/* Collective. Copies each owner's word of the host array into its ghosts. */
hlg_status halo_update_host(hlg_context *context, const halo *plan, int64_t *words);

/* What a halo needs to move device arrays of words through the transport. */
typedef struct halo_link {
    hlg_context *context;
    int64_t owned, boundary_count;
    const local_index *boundary; /* Device. */
    int64_t *boundary_words;     /* Device: [boundary_count]. */
    exchange_plan outward;       /* From owners to ghosts. */
} halo_link;

halo_link halo_link_open(pool *owner, const halo *plan);

/* Collective. Copies each owner's word into its ghosts. */
void halo_update(halo_link *link, void *words);
/* Collective. halo_update() in two halves, which delivers into ghost_words[ghosts]. Between them
 * the device may work on other memory. */
void halo_begin(halo_link *link, const void *words, void *ghost_words);
void halo_end(halo_link *link);
/* Collective. Sends the ghosts' words to their owners, where they arrive in `boundary_words`. */
void halo_collect(halo_link *link, const void *words);
/* Collective. Lowers each owner's word to the least of its ghosts', as integers. */
void halo_reduce_min(halo_link *link, void *words);

typedef struct halo_job {
    int ranks;
    const int64_t *starts;
    int64_t *ghost_starts, ghost_count;
    global_index *ghosts;
    local_index *origin;
} halo_job;

PASS void find_ghost_start(const halo_job *job, pass_item *item)
{
    job->ghost_starts[item->index] =
        values_below(job->ghosts, job->ghost_count, job->starts[item->index]);
}

PASS void find_origin(const halo_job *job, pass_item *item)
{
    global_index ghost = job->ghosts[item->index];
    job->origin[item->index] =
        (local_index)(ghost - job->starts[range_holding(job->starts, job->ranks, ghost)]);
}

PASS void find_ghost_index(const halo_job *job, pass_item *item)
{
    int owner = range_holding(job->ghost_starts, job->ranks, item->index);
    job->ghosts[item->index] = job->starts[owner] + job->origin[item->index];
}

#define HALO_PASSES(X, T)                                                                          \
    X(T, find_ghost_start, halo_job, 0)                                                            \
    X(T, find_origin, halo_job, 0)                                                                 \
    X(T, find_ghost_index, halo_job, 0)
DECLARE_PASSES(halo_passes, HALO_PASSES)

#endif
