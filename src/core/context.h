/* The state that all layers share on one rank, and how they report failure.
 *
 * A failure is sticky: the first one stays in the context, and allocations and device calls do
 * nothing after it. Local code therefore runs on to the next collective step, where agree() or an
 * exchange spreads the failure and all ranks return together. Nothing may fail between a public
 * call's last agreement and its return, which is why freeing memory reports no fault. */
#ifndef HLG_CORE_CONTEXT_H
#define HLG_CORE_CONTEXT_H

#include "core/backend.h"
#include "core/base.h"
#include "core/measure.h"
#include "core/pool.h"
#include "core/stop.h"
#include "core/tuning.h"

enum { MESSAGE_BYTES = 2048 };

struct hlg_context {
    /* Private to comm/. NULL if the context could not be created. */
    struct communicator *communicator;
    int rank, ranks;
    int node_rank, node_ranks;
    int node_cores; /* The number of cores that the node's ranks may run on. */
    int threads;
    int gpu; /* CUDA's number for this rank's GPU; -1 on the CPU. */

    bool creation_failed; /* It then serves only to carry the message. */
    hlg_status status;
    char message[MESSAGE_BYTES];
    hlg_listener listener;
    void *listener_user;
    double next_progress; /* Clock time before which progress is not worth showing. */

    /* `device` is `gpu_device` on CUDA, except while comm/host_work.h has set the GPU aside. */
    const struct device *device, *gpu_device;
    const struct backend_table *backend;
    struct cuda_state *cuda; /* NULL on the CPU. */
    const struct transport *transport;
    int64_t *reduction_words; /* Device: [REDUCTION_WORDS]. */

    memory_account host_memory, device_memory;
    memory_account spilled_memory; /* The part of the host's that the GPU uses. It has no limit. */
    /* Records the failure that a total of `bytes` exceeds the account's limit, with advice
     * on what would fit. It is a pointer because the advice needs the solvers, which lie
     * in higher layers. */
    hlg_status (*refuse_for_memory)(hlg_context *context, const memory_account *account,
                                    double bytes);
    /* Memory plans; see layout/footprint.h. `plan` is for the input that the running call works on,
     * or NULL. `last_input` is for the input that was last loaded or refused. */
    struct input_plan *plan, *last_input;

    struct measures measures;
    struct tuning tuning;
    struct stop stop;
    pool memory;
    bool self_checks;   /* See comm/self_check.h. */
    void *utf8_decoder; /* An iconv_t, or NULL until core/utf8.c needs one. */
    char *lent_json;    /* The last diagnosis or memory plan, which the caller borrows. */
};

/* Records a failure unless there is one already, and returns the status that stands. */
hlg_status fail(hlg_context *context, hlg_status status, const char *format, ...) PRINTF_LIKE(3);

hlg_status fail_for_host_memory(hlg_context *context);

static inline bool failed(const hlg_context *context)
{
    return context->status != HLG_OK;
}

/* Forgets a failure that all ranks share, for a caller that has another way to go on. */
void clear_failure(hlg_context *context);

/* "Stopped" and "not converged" are outcomes that leave a result to report. They are held in the
 * context as failures are, which would block the work of reporting, so that work goes between these
 * two calls. resume_outcome() restores and returns the outcome, unless that work has failed. */
hlg_status suspend_outcome(hlg_context *context);
hlg_status resume_outcome(hlg_context *context, hlg_status outcome);

/* Passes a note or a warning to rank 0's listener. */
void notify(hlg_context *context, hlg_event event, const char *format, ...) PRINTF_LIKE(3);

/* Passes a progress line to rank 0's listener, a few times a second at most. It is cheap enough to
 * call once a round, because most calls only read the clock. */
void show_progress(hlg_context *context, const char *format, ...) PRINTF_LIKE(2);

#endif
