/* How much memory an input and its solver take on a rank. Each data structure and each solver
 * states its bytes for each row, ghost and arc beside its own allocations, and api/plan.c adds them
 * up. Loaders report an input's sizes as they learn them, so that a run which cannot fit stops
 * early. tests/test_capacity.py checks the figures against the measured peaks. */
#ifndef HLG_LAYOUT_FOOTPRINT_H
#define HLG_LAYOUT_FOOTPRINT_H

#include <math.h>

#include "core/pool.h"

typedef enum input_kind { INPUT_GRAPH, INPUT_STENCIL, INPUT_MESH, INPUT_MATRIX } input_kind;

/* The size of the whole input. The counts are doubles, as forecasts may be fractional
 * or exceed 2^63. */
typedef struct problem_size {
    input_kind kind;
    double vertices;    /* 0 while nothing is known. */
    double arcs;        /* The stored arcs; for a mesh or a matrix, the nonzeros. */
    double merged_arcs; /* Parallel arcs, which take room until the rows are sorted. */
    double weight_bytes, max_degree;
    double cell_nodes, cell_terms; /* Sums over the cells of n and n^2, for n nodes. */
    double cut_ghosts;    /* The ghosts across one cut; 0 if neighbours may lie anywhere. */
    double lines;         /* Edges, cells' nodes or entries that are held while a file is read. */
    double name_bytes;    /* The text of all names; 0 if there are none, or while it is unknown. */
    bool stores_ids;      /* The ids do not just count up, and must be stored. */
    bool suits_cold_arcs; /* See graph/ghosts.c. */
    double implicit_degree; /* The degree of an implicit graph, which stores no edges; else 0. */
} problem_size;

/* The part of the input that one rank holds. */
typedef struct rank_share {
    double rows, ghosts, arcs, cell_nodes, cell_terms, lines;
} rank_share;

/* Bytes for each item of a rank's share; `weight` counts copies of the arcs' weights. */
typedef struct footprint {
    double row, ghost, arc, weight, cell_node, cell_term, line;
} footprint;

typedef struct input_footprint {
    footprint kept;          /* Host memory that the loaded input keeps. */
    footprint loading;       /* Extra memory while the input is being loaded. */
    footprint numbering;     /* More still while loading, if the ids must be numbered. */
    bool may_stay_on_device; /* With a GPU, the host need not hold what is `kept`. */
} input_footprint;

typedef struct solver_footprint {
    footprint work;        /* On the device, in every run. */
    footprint copies;      /* Device copies of host arrays, on a GPU only. */
    footprint more_work;   /* On the device, for queues, parents and the like. */
    footprint more_on_gpu; /* The same, on a GPU only. */
    footprint more_host;   /* On the host, for --verify and --output. */
    footprint mirrored;    /* Host copies of device arrays, on a GPU only. */
    footprint when_cold;   /* On the device, in place of all ghosts, if the arcs are cold. */
    bool takes_cold_arcs;
    bool can_spill;         /* What it has for each arc may stay on the host. */
    const char *leaves_out; /* What else may be large, but cannot be told from the input's size. */
} solver_footprint;

/* The bytes of results that a solver's footprint leaves out. */
typedef struct result_need {
    double on_each_rank, shared;
} result_need;

/* What is known of one input's needs. Each graph, mesh and matrix keeps its own. */
typedef struct input_plan {
    problem_size size;
    const input_footprint *input;
    const solver_footprint *solver;  /* NULL if the input is only to be stored or described. */
    const footprint *preconditioner; /* NULL unless the solver cannot do without one. */
    int64_t searches;                /* How many the user expects to run. */
    result_need results;             /* 0 until the results are begun; see below. */
    bool undirected;                 /* Each edge of the file will make two arcs. */
} input_plan;

/* Reports the sizes of the input that is being loaded. */
void plan_expect(hlg_context *context, problem_size size);
/* Reports what the results will take. While that is RESULTS_UNKNOWN, a refusal names no number of
 * ranks. */
void plan_expect_results(hlg_context *context, result_need need);
#define RESULTS_UNKNOWN ((result_need){.on_each_rank = INFINITY})

rank_share mean_share(const problem_size *size, double ranks);
double footprint_bytes(footprint each, const problem_size *size, rank_share share);

/* Both fail only if the input certainly cannot fit. `certainty` is the fraction of the reported
 * size that the input is sure to reach. */
hlg_status plan_require_room_to_load(hlg_context *context, double certainty);
hlg_status plan_require_room_to_solve(hlg_context *context);

#endif
