/* The state of a graph that is being built, for build.c, replay.c and stored_rows.c. */
#ifndef HLG_GRAPH_BUILDER_H
#define HLG_GRAPH_BUILDER_H

#include "graph/rows.h"
#include "graph/source.h"

typedef struct builder {
    hlg_graph *graph;
    edge_source *source;
    build_choices choices;
    bool mirror; /* Each edge makes two arcs. */
    draft_rows draft;

    /* What this rank has seen of the edges. */
    weight_profile profile;
    int64_t loops;
    uint64_t signed_hashes;
} builder;

/* replay.c. Both collective. Each replays the source, with the rows in the ranges
 * starts[ranks + 1]. The first adds to the device's degrees[rows], and notes what it sees. The
 * second stores each arc in the draft at its row's cursor, and advances that. */
hlg_status count_edges(builder *build, const int64_t *starts, int64_t *degrees);
hlg_status place_edges(builder *build, const int64_t *starts, int64_t *cursors);

/* stored_rows.c. Collective. If the source has stored rows that need no change, this reads them
 * into the draft, sets the graph's ranges and sets *adopted. Otherwise it changes nothing. */
hlg_status adopt_stored_rows(builder *build, bool *adopted);

/* cpu_check.c. Does the work of the passes profile_read_weight and check_stored_arc, for the
 * `count` arcs that have just been read. The columns must be narrow, and the weights not
 * WEIGHT_F64. */
tally cpu_check_stored_piece(hlg_context *context, const stored_job *job, int64_t count);

#endif
