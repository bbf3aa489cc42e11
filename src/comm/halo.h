/* Ghosts: a rank's copies of the vertices of other ranks that its rows refer to. An array over a
 * halo holds the owned vertices and then the ghosts, which are ordered by global index. */
#ifndef HLG_COMM_HALO_H
#define HLG_COMM_HALO_H

#include "comm/router.h"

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

/* Between the two kinds of index. A vertex that is neither owned nor a ghost has NO_LOCAL_INDEX. */
global_index halo_global_index(const halo *plan, const hlg_context *context, const int64_t *starts,
                               local_index vertex);
local_index halo_local_index(const halo *plan, const hlg_context *context, const int64_t *starts,
                             global_index vertex);

/* Collective. Copies each owner's word of the host array into its ghosts. */
hlg_status halo_update_host(hlg_context *context, const halo *plan, int64_t *words);

/* Collective. The same, once `combine` has been given the owners' words and a (place, value) record
 * for each ghost that is not 0. */
hlg_status halo_combine_host(hlg_context *context, const halo *plan, record_handler combine,
                             int64_t *words);

/* What a halo needs to move device arrays of words through the transport. */
typedef struct halo_link {
    hlg_context *context;
    int64_t owned, boundary_count;
    const local_index *boundary; /* Device. */
    int64_t *boundary_words;     /* Device: [boundary_count]. */
    exchange outward;            /* From owners to ghosts. */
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
