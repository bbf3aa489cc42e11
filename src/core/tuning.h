/* Sizes that users need not touch. Tests shrink them, with `--knob NAME=VALUE`, so that small
 * inputs take the paths of large ones. Results never depend on them. */
#ifndef HLG_CORE_TUNING_H
#define HLG_CORE_TUNING_H

#include "core/base.h"

struct tuning {
    int64_t message_bytes;   /* Largest single MPI message or HDF5 transfer. */
    int64_t piece_bytes;     /* Text, or records for all ranks, that one step moves. */
    int64_t narrow_vertices; /* Up to this many vertices, global columns are held in 32 bits. */
    int64_t cold_arcs;       /* 1 to leave any graph without a halo. */
    int64_t hub_degree;      /* Unless 0, replaces the degree from which a row is split. */
    int64_t round_messages;  /* Distances sent to all ranks together in one round. */
    int64_t parallel_work;   /* Less work than this, in arcs, is not shared among threads. */
    int64_t block_frontier;  /* Frontiers up to this size are left to a single CUDA block. */
    int64_t segment_arcs;    /* Longer rows are cut into segments of this size, one per warp. */
    /* The most nodes that a clique worker visits between two host synchronisations. */
    int64_t search_nodes;
    /* After so many search nodes, a local search for cliques runs beside the exact search. */
    int64_t hard_nodes;
    int64_t vector_bits;         /* The widest vectors that the CPU's clique kernels may use. */
    int64_t shared_matrix_bytes; /* Larger bit matrices stay in a GPU's global memory. */
    int64_t pending_arcs;        /* The most inserted arcs that wait outside the rows. */
    /* A repair may visit so many arcs, plus half of the rank's, before it starts afresh. */
    int64_t repair_work;
    int64_t horizon_width; /* Unless 0, replaces the horizon width that shortest paths choose. */
    /* Unless 0, replaces the number of searches from which they are dealt out to the ranks. */
    int64_t dealt_searches;
    int64_t eliminate;        /* 1 to eliminate vertices before any dealt search. */
    int64_t slice_arcs;       /* A worker that has relaxed so many starts no more in its slice. */
    int64_t product_nonzeros; /* The most nonzeros that one cuSPARSE call is given. */
    int64_t replicated_rows;  /* Every rank has the whole of a multigrid level this small. */
    int64_t time_transfers;   /* 1 to time NCCL calls. */
};

struct tuning default_tuning(void);

/* Applies one "NAME=VALUE". */
hlg_status apply_tuning(hlg_context *context, const char *assignment);

#endif
