/* Stopping early, at the time limit or on request. As a rule a stop is one more kind of failure,
 * which the next collective step spreads. A solver that has a partial result to give sets
 * `deferred`, and tests stop_is_due() itself where it can stop cleanly. */
#ifndef HLG_CORE_STOP_H
#define HLG_CORE_STOP_H

#include "core/base.h"

struct stop {
    double limit;    /* Seconds of solving. */
    double deadline; /* Clock time; infinite until solving starts. */
    int requested;   /* Set from signal handlers and other threads. */
    bool deferred;
};

/* Starts the time limit unless it is running. */
void stop_start_clock(hlg_context *context);

/* Local. Returns whether a stop was requested on this rank, or its deadline has passed. */
bool stop_is_due(const hlg_context *context);
/* Fails with HLG_STOPPED. */
hlg_status fail_as_stopped(hlg_context *context);
/* Fails with HLG_STOPPED if a stop is due, unless stops are deferred, no phase is running, or a
 * finished result is being given its parents, verified or written. */
void stop_if_due(hlg_context *context);

#endif
