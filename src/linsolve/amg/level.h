/* A level of multigrid, and the kernels that work on it. Arrays are device memory. */
#ifndef HLG_LINSOLVE_AMG_LEVEL_H
#define HLG_LINSOLVE_AMG_LEVEL_H

#include "layout/halo.h"
#include "sparse/valued_rows.h"

typedef struct amg_level {
    pool memory;
    valued_rows matrix; /* A. On the finest level it is the caller's. */
    int64_t size;       /* The rows of the whole level. */
    bool is_finest;
    bool saves_memory;     /* On the finest level: the matrix must not be taken for skewed. */
    bool may_have_slivers; /* Until a level is found to have none; see sliver_math.h. */
    /* A level is either spread over several ranks, with a halo, or whole on every rank. */
    bool is_spread;
    halo halo;
    halo_link link;
    valued_rows ghost_adder; /* Adds the boundary's words to their rows. */

    bool is_plain;                       /* P is not smoothed. */
    valued_rows prolongator, restrictor; /* P and P^T; no rows on the last level. */
    const double *inverse; /* [rows x rows] on a level that is solved directly, or NULL. */

    double *rhs, *solution, *spare; /* [columns] b, x, and the residual or another x. */
    double *first_solution;         /* [columns] on a level that a cycle visits twice, or NULL. */
    bool is_rough; /* One sweep of the smoother leaves too much, so it takes more steps. */
    int smoothing_steps;
    pool smoother_memory;
    struct smoother *smoother;   /* The back end's own. */
    struct transfers *transfers; /* Likewise. */
} amg_level;

/* Both are collective on a spread level, and do nothing on any other. The first returns the sum of
 * a count over the ranks, and the second copies each row's word into its ghosts. */
int64_t level_sum(const amg_level *level, int64_t own);
void level_update_ghosts(amg_level *level, void *words);

typedef enum smoothing_stage { BEFORE_CORRECTION, AFTER_CORRECTION } smoothing_stage;

/* Kernels never communicate. The ghosts of the vector that one reads are up to date. */
typedef struct amg_kernels {
    /* Step 0 reads level->solution, but takes it for 0 before the correction. Step 1 reads
     * level->spare. The last step leaves x in level->solution, and may swap the two arrays. */
    int smoothing_steps[2]; /* By amg_level.is_rough. */
    /* Makes the smoother for the matrix's present values, in level->smoother_memory. */
    void (*open_smoother)(amg_level *level);
    /* Called once the level is complete. It may free those of its matrices that the other kernels
     * do not need. */
    void (*finish_level)(amg_level *level);
    void (*smooth)(amg_level *level, smoothing_stage stage, int step);
    /* coarse_rhs = P^T (b - A x), straight after the smoothing before the correction. */
    void (*restrict_residual)(const amg_level *level, double *coarse_rhs);
    /* x += P coarse_solution */
    void (*prolongate)(const amg_level *level, const double *coarse_solution);
    /* b -= weight A x, on a coarse level. */
    void (*subtract_product)(const amg_level *level, double weight);
    /* y = A x from the smoother's own copy of A, which is faster and already in the cache. NULL if
     * the smoother has none. */
    void (*multiply)(void *smoother, const double *x, double *y);
} amg_kernels;

extern const amg_kernels CPU_AMG_KERNELS;
extern const amg_kernels CUDA_AMG_KERNELS;

#endif
