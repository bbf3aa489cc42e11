/* Progress, notes and warnings on stderr. */
#include "cli/cli.h"

#include <unistd.h>

#include "cli/ranks.h"

/* The least time between progress lines where a line cannot be overwritten, as in a log or under
 * mpirun. */
static const double LOGGED_PROGRESS_SECONDS = 5;

void clear_progress(session *run)
{
    if (run->progress_showing)
        fputs("\r\033[K", stderr);
    run->progress_showing = false;
}

static void show_progress(session *run, const char *text)
{
    double elapsed = ranks_clock() - run->started;
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r\033[K[%4.0f s] %.70s", elapsed, text);
        run->progress_showing = true;
    } else if (run->last_progress == 0 || elapsed >= run->last_progress + LOGGED_PROGRESS_SECONDS) {
        fprintf(stderr, "[%4.0f s] %s\n", elapsed, text);
        run->last_progress = elapsed;
    }
}

/* Adds a warning to the report, and returns whether it is new. With --repeat the same warning comes
 * several times. */
static bool record_warning(session *run, const char *text)
{
    json_t *warning = json_text(text);
    bool known = false;
    for (size_t i = 0; i < json_array_size(run->warnings); i++)
        known |= json_equal(warning, json_array_get(run->warnings, i));
    if (!known)
        json_array_append(run->warnings, warning);
    json_decref(warning);
    return !known;
}

void notify_user(void *run, hlg_event event, const char *text)
{
    if (event == HLG_EVENT_WARNING && !record_warning(run, text))
        return;
    if ((event == HLG_EVENT_PROGRESS || event == HLG_EVENT_NOTE) && switched_on(run, "quiet"))
        return;
    if (event == HLG_EVENT_PROGRESS) {
        show_progress(run, text);
        return;
    }
    clear_progress(run);
    fprintf(stderr, "halograph: %s%s\n", event == HLG_EVENT_WARNING ? "warning: " : "", text);
}
