/* Time per phase, and counters. */
#ifndef HLG_CORE_MEASURE_H
#define HLG_CORE_MEASURE_H

#include "core/base.h"

typedef enum phase {
    PHASE_NONE,
    PHASE_READ,
    PHASE_PARTITION,
    PHASE_PREPARE,
    PHASE_PATTERN,
    PHASE_FILL,
    PHASE_REFILL,
    PHASE_SOLVE,
    PHASE_PARENTS,
    PHASE_REPAIR,
    PHASE_PATHS,
    PHASE_SIMULATE,
    PHASE_VERIFY,
    PHASE_WRITE,
    PHASE_COUNT
} phase;

struct measures {
    phase current;
    bool is_held; /* See hold_phase(). */
    double since; /* Clock time at which the current phase was entered. */
    double seconds[PHASE_COUNT];
    bool entered[PHASE_COUNT];
    double communication;       /* Seconds of solving that were spent waiting for other ranks. */
    bool communication_untimed; /* The transfers run on the GPU and are not timed. */
    int64_t rounds, bytes_sent, kernel_launches, host_syncs;
    int64_t bytes_to_device, bytes_to_host, collectives;
    /* The fraction that has been read of the current text file, or 0 if none is being read. The
     * input's whole size is forecast from it. */
    double fraction_read;

    double created;     /* Clock time at which the context was made. */
    double gpu_seconds; /* Time spent inside CUDA, cuSPARSE or NCCL, or waiting for the GPU. */
    int gpu_calls_open; /* Such calls may nest; only the outermost is timed. */
};

double clock_seconds(void);

/* Charges time to `next` from here on. Returns the previous phase, for the caller to restore. */
phase enter_phase(hlg_context *context, phase next);

/* Between these two, all time is charged to `next`, whatever phases are entered. */
phase hold_phase(hlg_context *context, phase next);
void release_phase(hlg_context *context, phase previous);

void charge_communication(hlg_context *context, double seconds);

/* Returns this rank's figure for a JSON key such as "seconds.solve", or -1 if it has none. */
double local_measure(const hlg_context *context, const char *name);

/* The time between these two does not count as the host's own work. */
void enter_gpu_call(hlg_context *context);
void leave_gpu_call(hlg_context *context);

#endif
