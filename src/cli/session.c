/* One run of the program, from its settings to its report. */
#include "cli/cli.h"

#include <malloc.h>
#include <stdarg.h>
#include <unistd.h>

#include "cli/ranks.h"

hlg_status session_fail(session *run, hlg_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (run->status == HLG_OK) {
        vsnprintf(run->message, sizeof run->message, format, arguments);
        run->status = status;
    }
    va_end(arguments);
    return run->status;
}

hlg_status session_agree(session *run)
{
    int first = -(int)ranks_max(-(run->status == HLG_OK ? run->ranks : run->rank));
    if (first < run->ranks) {
        ranks_broadcast(&run->status, sizeof run->status, first);
        ranks_broadcast(run->message, sizeof run->message, first);
    }
    return run->status;
}

static void complete_settings(session *run)
{
    if (setting(run, "config"))
        read_config(run, setting(run, "config"));
    if (run->command->takes_input && !setting(run, "input"))
        session_fail(run, HLG_BAD_INPUT, "no INPUT was given; see 'halograph %s --help'",
                     run->command->name);
    if (!run->command->uses_device && !setting(run, "backend"))
        add_setting(run->settings, "backend", "cpu");
    setting_count(run, "repeat", 1);
    check_outputs(run);
}

static hlg_status run_command(session *run)
{
    if (run->status == HLG_OK)
        complete_settings(run);
    TRY(session_agree(run));

    hlg_options *options = library_options(run, GROUP_CONTEXT);
    hlg_status status = hlg_context_create(HLG_ALL_RANKS, options, notify_user, run, &run->context);
    hlg_options_destroy(options);
    if (status != HLG_OK)
        return status;
    json_object_update_new(run->resolved, json_pack("{s:s, s:s, s:i}", "backend",
                                                    hlg_context_backend(run->context), "transport",
                                                    hlg_context_transport(run->context), "threads",
                                                    hlg_context_threads(run->context)));
    bool saves = run->command == &CLIQUE_COMMAND || run->command == &HEAT_COMMAND;
    if (setting(run, "checkpoint") && !saves && run->rank == 0)
        notify_user(run, HLG_EVENT_WARNING, "only clique and transient heat have checkpoints");
    /* A command with no checkpoint or partial result leaves SIGTERM uncaught, so that the signal
     * ends the run at once. */
    catch_signals(saves);
    pass_signals_to(run->context);
    if (!(run->command->groups & GROUP_SOLVING))
        hlg_context_start_clock(run->context);
    status = run->command->run(run);
    pass_signals_to(NULL);
    return status;
}

static void warn_of_stop(session *run, const char *cause)
{
    char text[256];
    const char *saved = setting(run, "checkpoint");
    snprintf(text, sizeof text, "%.64s; %s", cause,
             saved && access(saved, F_OK) == 0
                 ? "run the same command again to go on from the checkpoint"
             : json_object_size(run->result) > 0 ? "the result is partial"
                                                 : "there is no result yet");
    notify_user(run, HLG_EVENT_WARNING, text);
}

static hlg_status print_outcome(session *run, hlg_status status)
{
    const char *message = run->status != HLG_OK ? run->message : hlg_context_message(run->context);
    if (run->rank == 0 && status == HLG_STOPPED)
        warn_of_stop(run, *run->stop_cause ? run->stop_cause : message);
    json_t *report = build_report(run, status, message);
    if (run->rank == 0) {
        if (status != HLG_OK && status != HLG_STOPPED)
            notify_user(run, HLG_EVENT_FATAL, message);
        clear_progress(run);
        if (switched_on(run, "json")) {
            json_dumpf(report, stdout, 0);
            putchar('\n');
        } else if (status == HLG_OK || status == HLG_STOPPED) {
            print_summary(report);
        }
        if ((fflush(stdout) != 0 || ferror(stdout)) && status == HLG_OK) {
            perror("halograph: cannot print the result");
            status = HLG_FAILED;
        }
    }
    json_decref(report);
    return status;
}

hlg_status run_in_parallel(session *run)
{
    /* glibc gives blocks above the threshold back to the system when they are freed, so the peak
     * memory of one phase does not add to that of the next. A linear solver keeps more: its set-up
     * takes and frees many blocks, and would spend a quarter of its time on page faults. */
    bool iterates = run->command && (run->command->groups & GROUP_ITERATION);
    mallopt(M_MMAP_THRESHOLD, iterates ? 1 << 25 : 1 << 18);
    mallopt(M_TRIM_THRESHOLD, iterates ? 1 << 27 : 1 << 17);
    catch_signals(false);
    ranks_start(&run->rank, &run->ranks);
    run->started = ranks_clock();
    run->result = json_object();
    run->warnings = json_array();
    run->base_counts = json_object();
    run->side_sections = json_object();
    run->resolved = json_object();
    run->repeat_excess = json_object();

    hlg_status status = print_outcome(run, run_command(run));

    json_decref(run->result);
    json_decref(run->warnings);
    json_decref(run->base_counts);
    json_decref(run->side_sections);
    json_decref(run->config_outputs);
    json_decref(run->resolved);
    json_decref(run->repeat_excess);
    hlg_graph_destroy(run->graph);
    hlg_mesh_destroy(run->mesh);
    hlg_context_destroy(run->context);
    /* mpirun ends the job at the first non-zero exit, so no rank may exit before rank 0 has printed
     * the outcome. */
    ranks_broadcast(&status, sizeof status, 0);
    ranks_finish();
    return status;
}
