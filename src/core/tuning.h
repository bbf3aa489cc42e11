/* Sizes that users need not touch. Tests shrink them, with `--knob NAME=VALUE`, so that small
 * inputs take the paths of large ones. Results never depend on them. */
#ifndef HLG_CORE_TUNING_H
#define HLG_CORE_TUNING_H

#include "core/base.h"

struct tuning {
    int64_t message_bytes;   /* Largest single MPI message or HDF5 transfer. */
    int64_t piece_bytes;     /* Text, and records for all ranks together, moved in one step. */
    int64_t narrow_vertices; /* Up to this many vertices, global columns are held in 32 bits. */
    int64_t round_messages;  /* Distances sent to all ranks together in one round. */
    int64_t parallel_work;   /* Less work than this, in arcs, is not shared among threads. */
    int64_t block_frontier;  /* Frontiers up to this size are left to a single CUDA block. */
    int64_t segment_arcs;    /* Longer rows are cut into segments of this size, one per warp. */
    int64_t search_nodes;    /* The most that a clique worker visits between two looks. */
    int64_t hard_nodes; /* After so many, a local search for cliques runs beside the exact one. */
    int64_t shared_matrix_bytes; /* Larger bit matrices stay in a GPU's global memory. */
    int64_t pending_arcs;        /* The most inserted arcs that wait outside the rows. */
    int64_t repair_work;  /* So many arcs a repair may always look at before it starts afresh. */
    int64_t cutoff_width; /* In place of the one that shortest paths choose. */
    int64_t product_nonzeros; /* Handed to cuSPARSE at once. */
    int64_t time_transfers;   /* 1 to time NCCL calls. */
};

struct tuning default_tuning(void);

/* Applies one "NAME=VALUE". */
hlg_status apply_tuning(hlg_context *context, const char *assignment);

#endif
