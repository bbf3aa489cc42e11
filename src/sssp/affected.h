/* The kernel table for finding the vertices that weight increases affect. affected_math.h explains
 * the method. Kernels never communicate, and all pointers are device memory. */
#ifndef HLG_SSSP_AFFECTED_H
#define HLG_SSSP_AFFECTED_H

#include "sssp/affected_math.h"
#include "sssp/kernels.h"

typedef struct repair_kernels {
    void (*run_pass)(hlg_context *context, repair_pass pass, const affected_problem *problem,
                     repair_items items);
    /* Follows the arcs of listed columns and lists those that they affect, unless the work has
     * passed its limit. One call may leave some columns for the next. */
    void (*propagate)(hlg_context *context, const affected_problem *problem);
} repair_kernels;

extern const repair_kernels CPU_REPAIR_KERNELS;
extern const repair_kernels CUDA_REPAIR_KERNELS;

#endif
