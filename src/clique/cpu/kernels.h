/* The CPU's build kernel, declared for the kernel table in cpu/search.c. */
#ifndef HLG_CLIQUE_CPU_KERNELS_H
#define HLG_CLIQUE_CPU_KERNELS_H

#include "clique/kernels.h"

void cpu_build_subproblems(hlg_context *context, const clique_batch *batch, int32_t to_beat);

#endif
