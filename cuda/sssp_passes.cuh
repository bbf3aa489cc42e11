/* The GPU's entries of the sssp_kernels table that pass over the whole graph. */
#ifndef HLG_CUDA_SSSP_PASSES_CUH
#define HLG_CUDA_SSSP_PASSES_CUH

#include "cuda/runtime.cuh"

extern "C" {
#include "sssp/kernels.h"
}

void cuda_mark_beyond(hlg_context *context, const beyond_problem *problem);
void cuda_pull_beyond(hlg_context *context, const beyond_problem *problem);
void cuda_push_beyond(hlg_context *context, const beyond_problem *problem);
void cuda_claim_parents(hlg_context *context, const tree_problem *tree);

#endif
