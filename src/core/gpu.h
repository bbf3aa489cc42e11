/* What cuda/ provides to start a GPU. A build without CUDA links cuda/absent.c instead. */
#ifndef HLG_CORE_GPU_H
#define HLG_CORE_GPU_H

#include "core/base.h"

typedef enum gpu_presence { GPU_ABSENT, GPU_UNUSABLE, GPU_USABLE } gpu_presence;

typedef struct gpu_info {
    char description[320]; /* The model, or why there is none to use. */
    unsigned char uuid[16];
    int ordinal, multiprocessors, compute_capability;
    int64_t memory_bytes;
} gpu_info;

/* Each 0 where it is missing; the others as their libraries encode them. */
typedef struct gpu_versions {
    int driver, runtime, nccl, cusparse;
} gpu_versions;

/* Looks at the GPU that falls to this rank: its rank in the node, modulo the visible devices. */
gpu_presence gpu_find(hlg_context *context, gpu_info *info);

/* Makes that GPU the context's device. */
void gpu_open(hlg_context *context, const gpu_info *info);

/* What no process has taken of the open GPU's memory. */
size_t gpu_free_bytes(hlg_context *context);

/* Collective. Makes NCCL the context's transport, and connects it. Each rank must have a GPU of its
 * own. */
hlg_status gpu_open_nccl(hlg_context *context);

gpu_versions gpu_library_versions(void);

#endif
