/* What cuda/ provides to start a GPU. A build without CUDA links cuda/absent.c instead. */
#ifndef HLG_CORE_GPU_H
#define HLG_CORE_GPU_H

#include "core/base.h"

typedef enum gpu_presence { GPU_ABSENT, GPU_UNUSABLE, GPU_USABLE } gpu_presence;

typedef struct gpu_info {
    char description[320]; /* The model's name, or the reason why no GPU can be used. */
    unsigned char uuid[16];
    int ordinal, multiprocessors, compute_capability;
    int64_t memory_bytes;
} gpu_info;

/* Each version is encoded as its library encodes it, and is 0 if the library is missing. */
typedef struct gpu_versions {
    int driver, runtime, nccl, cusparse;
} gpu_versions;

/* Describes this rank's GPU, whose number is the rank within the node modulo the number
 * of visible devices. */
gpu_presence gpu_find(hlg_context *context, gpu_info *info);

/* Makes the GPU that gpu_find() described the context's device. */
void gpu_open(hlg_context *context, const gpu_info *info);

/* Returns how much of the open GPU's memory no process has taken. */
size_t gpu_free_bytes(hlg_context *context);

/* Collective. Makes NCCL the context's transport, and connects it. No two ranks may share a GPU. */
hlg_status gpu_open_nccl(hlg_context *context);
/* That connects only ranks this close in number, since connections take time and many jobs use no
 * others. They include the ranks of the same node, whose buffers are the large ones. */
enum { FARTHEST_CONNECTED_PEER = 64 };

gpu_versions gpu_library_versions(void);

#endif
