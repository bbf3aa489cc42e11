/* The program's entry point. --help and the queries, such as --version, are answered without
 * starting MPI. */
#include "cli/cli.h"

#include <string.h>

#include "cli/help.h"

int main(int argc, char **argv)
{
    if (argc < 2 || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
        !strcmp(argv[1], "help")) {
        print_help(NULL);
        return argc < 2 ? HLG_BAD_INPUT : HLG_OK;
    }
    for (const program_query *query = PROGRAM_QUERIES; query->flag; query++) {
        if (strcmp(argv[1], query->flag) == 0) {
            query->print();
            return HLG_OK;
        }
    }
    guard_json_memory();
    session run = {.settings = json_object()};
    hlg_status status = HLG_OK;
    parse_arguments(&run, argc, argv);
    if (switched_on(&run, "help"))
        print_help(run.command);
    else
        status = run_in_parallel(&run);
    json_decref(run.settings);
    return (int)status;
}
