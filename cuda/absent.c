/* Stands in for the rest of this folder in a build without the CUDA toolkit. */
#include <stdio.h>

#include "assembly/kernels.h"
#include "clique/kernels.h"
#include "core/context.h"
#include "core/gpu.h"
#include "route/kernels.h"
#include "sssp/damage.h"

gpu_presence gpu_find(hlg_context *context, gpu_info *info)
{
    (void)context;
    snprintf(info->description, sizeof info->description, "this build has no CUDA support");
    return GPU_ABSENT;
}

gpu_versions gpu_library_versions(void)
{
    return (gpu_versions){0};
}

/* With no GPU found, nothing below is called. */

void gpu_open(hlg_context *context, const gpu_info *info)
{
    fail(context, HLG_FAILED, "%s", info->description);
}

size_t gpu_free_bytes(hlg_context *context)
{
    (void)context;
    return 0;
}

hlg_status gpu_open_nccl(hlg_context *context)
{
    return fail(context, HLG_FAILED, "this build has no NCCL support");
}

const sssp_kernels *cuda_sssp_kernels(void)
{
    return NULL;
}

const clique_kernels *cuda_clique_kernels(void)
{
    return NULL;
}

const sparse_kernels *cuda_sparse_kernels(void)
{
    return NULL;
}

const assembly_kernels *cuda_assembly_kernels(void)
{
    return NULL;
}

const damage_kernels *cuda_damage_kernels(void)
{
    return NULL;
}

const route_kernels *cuda_route_kernels(void)
{
    return NULL;
}
