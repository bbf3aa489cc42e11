/* Ghosts: a rank's copies of the vertices of other ranks that its rows refer to. An array over a
 * halo holds the owned vertices and then the ghosts, which are ordered by global index. */
#ifndef HLG_LAYOUT_HALO_H
#define HLG_LAYOUT_HALO_H

#include "comm/record_exchange.h"

typedef struct halo {
    int64_t owned, ghosts;
    int64_t *ghost_starts;     /* [ranks + 1] the ghosts, by owner. */
    local_index *ghost_origin; /* [ghosts] each one's local index at its owner. */
    int64_t *boundary_starts;  /* [ranks + 1] the boundary, by the rank that has it as ghosts. */
    local_index *boundary;     /* Owned vertices, in the order of that rank's ghosts. */
} halo;

/* Collective. `starts` is the partition's; ghosts[count] are increasing global indices. */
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
/* Collective. The same into ghost_words[ghosts], while the device works on in between. */
void halo_begin(halo_link *link, const void *words, void *ghost_words);
void halo_end(halo_link *link);
/* Collective. Lowers each owner's word to the least of its ghosts', as integers. */
void halo_reduce_min(halo_link *link, void *words);

#endif
