/* Stopping early, at the time limit or on request. As a rule that is one more failure, which the
 * next collective step spreads. A solver with a partial result to give defers it, and asks itself.
 */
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

/* Local. */
bool stop_is_due(const hlg_context *context);
/* Fails with HLG_STOPPED. */
hlg_status fail_as_stopped(hlg_context *context);
/* Does so if a stop is due, unless it is deferred or a finished result is being checked or written.
 */
void stop_if_due(hlg_context *context);

#endif
