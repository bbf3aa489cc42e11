/* The kernel table of conjugate gradients. Kernels never communicate, and pointers are device
 * memory. */
#ifndef HLG_LINSOLVE_KERNELS_H
#define HLG_LINSOLVE_KERNELS_H

#include "linsolve/cg_math.h"

typedef struct cg_kernels {
    /* Leaves this rank's sums in scalars->sums. With `conclude` there is no other rank, so the
     * kernel also calls cg_conclude(). */
    void (*run_cg_pass)(hlg_context *context, cg_pass pass, const cg_vectors *vectors,
                        bool conclude);
    /* Calls cg_conclude() on the device, once the sums have been reduced over the ranks. */
    void (*conclude_cg_pass)(hlg_context *context, cg_pass pass, cg_scalars *scalars);
    /* Sets keys[CG_EXTREMES] to the extreme_key() of this rank's maxima. */
    void (*find_extremes)(hlg_context *context, const cg_vectors *vectors, int64_t *keys);
} cg_kernels;

extern const cg_kernels CPU_CG_KERNELS;
extern const cg_kernels CUDA_CG_KERNELS;

#endif
