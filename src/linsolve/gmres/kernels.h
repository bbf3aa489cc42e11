/* The kernel table of GMRES. Kernels never communicate, and pointers are device memory. */
#ifndef HLG_LINSOLVE_GMRES_KERNELS_H
#define HLG_LINSOLVE_GMRES_KERNELS_H

#include "linsolve/gmres/arnoldi_math.h"

typedef struct gmres_kernels {
    /* Into how many parts a sweep over so many rows splits each of its sums. */
    int64_t (*partial_sum_count)(const hlg_context *context, int64_t rows);
    /* Leaves this rank's sums in sweep_sums(). */
    void (*run_sweep)(hlg_context *context, arnoldi_sweep sweep, const arnoldi_arrays *arrays);
    /* These call the functions of arnoldi_math.h on the device. */
    void (*conclude_step)(hlg_context *context, const arnoldi_arrays *arrays);
    void (*solve_triangle)(hlg_context *context, const arnoldi_arrays *arrays);
} gmres_kernels;

extern const gmres_kernels CPU_GMRES_KERNELS;
extern const gmres_kernels CUDA_GMRES_KERNELS;

#endif
