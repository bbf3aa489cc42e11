/* What an hlg_clique is asked, and what it has found. */
#ifndef HLG_CLIQUE_SOLVER_H
#define HLG_CLIQUE_SOLVER_H

#include "clique/kernels.h"
#include "clique/orientation.h"
#include "io/hdf5/checkpoint.h"

/* What is known of the cliques, on this rank until the search ends, and then on all. */
typedef struct clique_answer {
    pool memory;
    bool solved, partial, optimal;
    int64_t size, upper_bound;
    list best;      /* Of ids: the largest clique that this rank has found. */
    int64_t *sizes; /* [owned vertices] in per-vertex mode, unless the graph is implicit. */
    int64_t size_sum, maximal_cliques;
    list counts; /* Of int64_t: the maximal cliques found, by size. */
    int64_t nodes, busiest_rank_nodes, batches;
    int64_t earlier_nodes; /* Of the runs before a checkpoint. */
} clique_answer;

struct hlg_clique {
    hlg_graph *graph;
    hlg_context *context;
    const clique_kernels *kernels;
    clique_mode mode;
    int32_t min_size, at_least; /* 0 if not asked for. */
    checkpoint_choices saving;

    pool memory;
    orientation oriented;       /* Of an explicit graph. */
    global_index *device_steps; /* Of a circulant one: half of its differences. */
    list stream_paths;          /* Of char *: where maximal cliques go. */
    clique_answer answer;
};

/* The vertices of a circulant graph that stores no edges; else 0. */
static inline int64_t modulus_of(const hlg_clique *solver)
{
    return solver->graph->implicit ? solver->graph->implicit->modulus : 0;
}

#endif
