/* The CUDA back end's table of kernels. */
#include "cuda/runtime.cuh"

extern "C" {
#include "clique/kernels.h"
#include "distances/kernels.h"
#include "fem/kernels.h"
#include "linsolve/amg/level.h"
#include "linsolve/gmres/kernels.h"
#include "linsolve/kernels.h"
#include "route/kernels.h"
#include "sparse/kernels.h"
#include "sssp/affected.h"
#include "sssp/kernels.h"
}

#define DECLARE_CUDA_PASSES(table, LIST) extern const struct table CUDA_##LIST;
FOR_EACH_PASS_TABLE(DECLARE_CUDA_PASSES)

#define PASS_TABLE_ENTRY(table, LIST) .table = &CUDA_##LIST,
const backend_table CUDA_BACKEND = {.sssp = &CUDA_SSSP_KERNELS,
                                    .repair = &CUDA_REPAIR_KERNELS,
                                    .distances = &CUDA_DISTANCE_KERNELS,
                                    .route = &CUDA_ROUTE_KERNELS,
                                    .clique = &CUDA_CLIQUE_KERNELS,
                                    .sparse = &CUDA_SPARSE_KERNELS,
                                    .cg = &CUDA_CG_KERNELS,
                                    .gmres = &CUDA_GMRES_KERNELS,
                                    .amg = &CUDA_AMG_KERNELS,
                                    .fem = &CUDA_FEM_KERNELS,
                                    FOR_EACH_PASS_TABLE(PASS_TABLE_ENTRY)};
