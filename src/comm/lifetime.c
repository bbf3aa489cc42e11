#include "comm/lifetime.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/measure.h"

/* Time for the others to say why they are failing too. */
enum { FAREWELL_SECONDS = 10 };

bool mpi_has_ended(void)
{
    int ended;
    MPI_Finalized(&ended);
    return ended;
}

/* A rank that fails alone would wait in MPI_Finalize for ever, and the others for it. Its death
 * makes the launcher end the job. */
static void finish_mpi(int exit_status, void *unused)
{
    (void)unused;
    if (mpi_has_ended())
        return;
    if (exit_status != 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(FAREWELL_SECONDS);
    }
    MPI_Finalize();
    alarm(0);
}

/* Open MPI 4 processes that no launcher has started all make, and remove, one folder in /tmp. Of
 * two that start together one may lose it, and fail in MPI_Init. */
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

MPI_Comm communicator_for(int handle, const char **fault)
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
