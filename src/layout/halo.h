/* Ghosts: a rank's copies of the vertices of other ranks that its rows refer to. An array over a
 * halo holds the owned vertices and then the ghosts, which are ordered by global index. A rank's
 * boundary is its own vertices that are ghosts on other ranks. */
#ifndef HLG_LAYOUT_HALO_H
#define HLG_LAYOUT_HALO_H

#include "comm/record_exchange.h"

typedef struct halo {
    int64_t owned, ghosts;
    int64_t *ghost_starts;     /* [ranks + 1] where each owner's ghosts start. */
    local_index *ghost_origin; /* [ghosts] each one's local index at its owner. */
    int64_t *boundary_starts;  /* [ranks + 1] where each rank's part of `boundary` starts. */
    local_index *boundary; /* For each rank, the vertices that it has as ghosts, in its order. */
} halo;

/* Collective. starts[ranks + 1] are the ranks' ranges, and ghosts[count] are
 * increasing global indices. */
hlg_status halo_build(pool *owner, const int64_t *starts, const global_index *ghosts, int64_t count,
                      halo *result);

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
/* Collective. Lowers each owner's word to the least of its ghosts', as integers. */
void halo_reduce_min(halo_link *link, void *words);

#endif
