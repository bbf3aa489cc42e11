/* Stands in for the rest of this folder in a build without the CUDA toolkit. */
#include <stdio.h>

#include "core/context.h"
#include "core/gpu.h"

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
