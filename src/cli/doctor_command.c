/* halograph doctor: reports the library's diagnosis of the installation and the machine. */
#include "cli/cli.h"

static hlg_status run_doctor(session *run)
{
    const char *diagnosis = NULL;
    hlg_status status = hlg_context_diagnose(run->context, &diagnosis);
    if (diagnosis)
        json_object_update_new(run->result, json_loads(diagnosis, 0, NULL));
    return status;
}

const command DOCTOR_COMMAND = {
    .name = "doctor",
    .purpose = "Show libraries, devices and rank placement, and test the transport",
    .uses_device = true,
    .groups = GROUPS_OF_ALL,
    .examples = "  halograph doctor\n"
                "  mpirun -np 4 halograph doctor --backend cuda --transport nccl\n",
    .run = run_doctor,
};
