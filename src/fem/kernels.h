/* The kernel table of finite elements and stencils. Kernels never communicate, and pointers are
 * device memory. */
#ifndef HLG_FEM_KERNELS_H
#define HLG_FEM_KERNELS_H

#include "fem/limiter_math.h"
#include "fem/stencil_math.h"

typedef struct fem_kernels {
    /* Adds the cells' matrices and loads, each row's in the order of the cells. `values` may be
     * NULL. */
    void (*add_elements)(hlg_context *context, const element_work *work, const sparse_rows *pattern,
                         const incidence_lists *incidence, double *values, double *rhs);
    /* Sets each row's length in its offset, or its columns, or its values and right-hand side, or
     * the latter alone. */
    void (*run_stencil)(hlg_context *context, stencil_pass pass, const stencil_work *work,
                        const sparse_rows *pattern, double *values, double *rhs);
    void (*run_limiter)(hlg_context *context, limiter_pass pass, const limiter_work *work);
} fem_kernels;

extern const fem_kernels CPU_FEM_KERNELS;
extern const fem_kernels CUDA_FEM_KERNELS;

#endif
