/* Describes a context as JSON: its libraries, where its ranks run, and whether they can talk. */
#include <hdf5.h>
#include <jansson.h>
#include <omp.h>
#include <stdlib.h>
#include <zlib.h>

#include "comm/collective.h"
#include "comm/communicator.h"
#include "comm/public_call.h"
#include "comm/self_test.h"
#include "comm/transport.h"
#include "core/device.h"
#include "core/gpu.h"

typedef struct placement {
    char host[COMM_NAME_BYTES];
    int cores, node_cores, threads;
    bool on_gpu;
    gpu_info gpu;
} placement;

/* Decodes MAJOR x 10000 + MINOR x 100 + PATCH. */
static json_t *three_part_version(int code)
{
    return code ? json_sprintf("%d.%d.%d", code / 10000, code / 100 % 100, code % 100)
                : json_null();
}

static json_t *cuda_version(int code)
{
    return code ? json_sprintf("%d.%d", code / 1000, code % 1000 / 10) : json_null();
}

static json_t *describe_libraries(void)
{
    char mpi[COMM_NAME_BYTES];
    unsigned hdf5[3] = {0};
    comm_library_name(mpi);
    H5get_libversion(&hdf5[0], &hdf5[1], &hdf5[2]);
    gpu_versions gpu = gpu_library_versions();
    return json_pack("{s:s, s:o, s:s, s:o, s:o, s:o, s:o}", "mpi", mpi, "hdf5",
                     json_sprintf("%u.%u.%u", hdf5[0], hdf5[1], hdf5[2]), "zlib", zlibVersion(),
                     "cuda_runtime", cuda_version(gpu.runtime), "cuda_driver",
                     cuda_version(gpu.driver), "nccl", three_part_version(gpu.nccl), "cusparse",
                     three_part_version(gpu.cusparse));
}

static json_t *describe_gpu(const gpu_info *gpu)
{
    static const char HEX[] = "0123456789abcdef";
    char uuid[2 * sizeof gpu->uuid + 1] = "";
    for (size_t i = 0; i < sizeof gpu->uuid; i++) {
        uuid[2 * i] = HEX[gpu->uuid[i] / 16];
        uuid[2 * i + 1] = HEX[gpu->uuid[i] % 16];
    }
    return json_pack("{s:i, s:s, s:s, s:i, s:i, s:I}", "index", gpu->ordinal, "name",
                     gpu->description, "uuid", uuid, "compute_capability", gpu->compute_capability,
                     "multiprocessors", gpu->multiprocessors, "memory_bytes",
                     (json_int_t)gpu->memory_bytes);
}

/* Collective. `all` has room for every rank. */
static json_t *describe_placement(hlg_context *context, placement *all)
{
    placement *own = &all[context->rank];
    comm_host_name(own->host);
    own->cores = omp_get_num_procs();
    own->node_cores = context->node_cores;
    own->threads = context->threads;
    own->on_gpu = !context->device->is_host && gpu_find(context, &own->gpu) == GPU_USABLE;
    all_gather(context, all, sizeof *all);

    json_t *ranks = json_array();
    for (int rank = 0; rank < context->ranks; rank++)
        json_array_append_new(
            ranks, json_pack("{s:i, s:s, s:i, s:i, s:i, s:o}", "rank", rank, "host", all[rank].host,
                             "cores", all[rank].cores, "node_cores", all[rank].node_cores,
                             "threads", all[rank].threads, "gpu",
                             all[rank].on_gpu ? describe_gpu(&all[rank].gpu) : json_null()));
    return ranks;
}

hlg_status hlg_context_diagnose(hlg_context *context, const char **json)
{
    CLEAR_RESULT(json);
    BEGIN_CALL(context, context, json != NULL);
    free(context->lent_json);
    context->lent_json = NULL;
    pool scratch = pool_open(context);
    placement *all = TAKE_ZEROED(&scratch, placement, context->ranks);
    if (agree(context) == HLG_OK) {
        json_t *ranks = describe_placement(context, all);
        bool passed = transport_self_test(context) == HLG_OK;
        json_t *report =
            json_pack("{s:o, s:o, s:{s:s, s:b}}", "libraries", describe_libraries(), "placement",
                      ranks, "self_test", "transport", context->transport->name, "passed", passed);
        context->lent_json = json_dumps(report, 0);
        json_decref(report);
        if (!context->lent_json)
            fail(context, HLG_NO_MEMORY, "rank %d ran out of host memory", context->rank);
    }
    pool_close(&scratch);
    *json = context->lent_json;
    return agree(context);
}
