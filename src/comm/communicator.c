#include "comm/communicator.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "comm/mpi_handles.h"

/* How long a failing rank waits in MPI_Finalize, so that the others can report
 * their failures too. */
enum { FINALIZE_TIMEOUT_SECONDS = 10 };

static bool mpi_has_ended(void)
{
    int ended;
    MPI_Finalized(&ended);
    return ended;
}

/* Runs at exit. A rank that fails alone would wait in MPI_Finalize for ever, and the others would
 * wait for it. So an alarm kills it, which makes the launcher end the job. */
static void finish_mpi(int exit_status, void *unused)
{
    (void)unused;
    if (mpi_has_ended())
        return;
    if (exit_status != 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(FINALIZE_TIMEOUT_SECONDS);
    }
    MPI_Finalize();
    alarm(0);
}

/* Under Open MPI 4, all processes that no launcher has started create and remove the same folder in
 * /tmp. If two start together, one may find the folder gone and fail in MPI_Init. */
static void choose_own_session_folder(void)
{
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
    char folder[PATH_MAX];
    if (getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK") ||
        getenv("OMPI_MCA_orte_tmpdir_base"))
        return;
    snprintf(folder, sizeof folder, "%s/halograph.%d.%" PRIx64,
             getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir, (int)getpid(),
             (uint64_t)bits_of(clock_seconds()));
    setenv("OMPI_MCA_orte_top_session_dir", folder, false);
#endif
}

void hlg_start_mpi(void)
{
    int started;
    int provided;
    MPI_Initialized(&started);
    if (started)
        return;
    choose_own_session_folder();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    on_exit(finish_mpi, NULL);
}

/* Returns MPI_COMM_NULL, with the reason in *fault, if using the handle would make MPI abort. */
static MPI_Comm communicator_for(int handle, const char **fault)
{
    *fault = "MPI has been finalised, and cannot start again";
    if (mpi_has_ended())
        return MPI_COMM_NULL;
    hlg_start_mpi();
    MPI_Comm given = handle == HLG_ALL_RANKS   ? MPI_COMM_WORLD
                     : handle == HLG_THIS_RANK ? MPI_COMM_SELF
                                               : MPI_Comm_f2c(handle);
    int joins_two_groups = 0;
    if (given != MPI_COMM_NULL)
        MPI_Comm_test_inter(given, &joins_two_groups);
    *fault = "the communicator is MPI_COMM_NULL or an intercommunicator";
    return joins_two_groups ? MPI_COMM_NULL : given;
}

hlg_status comm_open(hlg_context *context, int handle)
{
    const char *fault;
    MPI_Comm given = communicator_for(handle, &fault);
    if (given == MPI_COMM_NULL)
        return context ? fail(context, HLG_BAD_INPUT, "%s", fault) : HLG_NO_MEMORY;
    int ranks;
    MPI_Comm_size(given, &ranks);
    struct communicator *own =
        context ? malloc(sizeof *own + 3 * (size_t)ranks * sizeof(MPI_Request)) : NULL;
    int allocated = own != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &allocated, 1, MPI_INT, MPI_MIN, given);
    if (!allocated || !own) {
        free(own);
        return HLG_NO_MEMORY;
    }
    context->communicator = own;
    context->ranks = ranks;
    for (int i = 0; i < 3 * ranks; i++)
        own->requests[i] = MPI_REQUEST_NULL;
    MPI_Comm_dup(given, &own->all);
    MPI_Comm_set_errhandler(own->all, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(own->all, &context->rank);
    MPI_Comm_split_type(own->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &own->node);
    MPI_Comm_rank(own->node, &context->node_rank);
    MPI_Comm_size(own->node, &context->node_ranks);
    return HLG_OK;
}

void comm_close(hlg_context *context)
{
    /* A caller's destructor or garbage collector may run after MPI has ended. */
    if (context->communicator && !mpi_has_ended()) {
        MPI_Comm_free(&context->communicator->node);
        MPI_Comm_free(&context->communicator->all);
    }
    free(context->communicator);
}

void comm_abort(hlg_context *context, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (context->listener)
        context->listener(context->listener_user, HLG_EVENT_FATAL, text);
    MPI_Abort(context->communicator->all, HLG_FAILED);
}

void comm_make_progress(const hlg_context *context)
{
    int pending;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, context->communicator->all, &pending,
               MPI_STATUS_IGNORE);
}

void comm_send(const hlg_context *context, const void *data, int64_t bytes, int to)
{
    MPI_Send(data, (int)bytes, MPI_BYTE, to, TAG_BLOCKING, context->communicator->all);
}

void comm_receive(const hlg_context *context, void *data, int64_t bytes, int from)
{
    MPI_Recv(data, (int)bytes, MPI_BYTE, from, TAG_BLOCKING, context->communicator->all,
             MPI_STATUS_IGNORE);
}

void node_broadcast(hlg_context *context, void *data, int bytes, int root)
{
    context->measures.collectives++;
    MPI_Bcast(data, bytes, MPI_BYTE, root, context->communicator->node);
}

void node_unite_bits(hlg_context *context, void *bits, int bytes)
{
    context->measures.collectives++;
    MPI_Allreduce(MPI_IN_PLACE, bits, bytes, MPI_BYTE, MPI_BOR, context->communicator->node);
}

void comm_library_name(char *name)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    snprintf(name, COMM_NAME_BYTES, "%.*s", (int)strcspn(version, ",\n"), version);
}

void comm_host_name(char *name)
{
    char host[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(host, &length);
    snprintf(name, COMM_NAME_BYTES, "%.*s", length, host);
}

double hlg_context_measure(hlg_context *context, const char *name)
{
    double value = local_measure(context, name);
    MPI_Op combine = strcmp(name, "counters.bytes_sent") == 0 ? MPI_SUM : MPI_MAX;
    /* This collective is not counted, because reading a measure must not change one. */
    if (context->communicator)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, combine, context->communicator->all);
    return value < 0 ? NAN : value;
}
