/* The text of --help, for the program and for each command. */
#include "cli/cli.h"

#include <string.h>

enum { OPTION_COLUMN = 30, LINE_COLUMNS = 90 };

static void print_overview(void)
{
    printf("halograph %s: graph and mesh solvers for many GPUs, or CPUs, over MPI\n\n"
           "Usage: [mpirun -np RANKS] halograph COMMAND INPUT [options]\n\nCommands:\n",
           hlg_version());
    for (const command *const *known = COMMANDS; *known; known++)
        printf("  %-10s%s\n", (*known)->name, (*known)->purpose);
    printf("\nINPUT is an HDF5 file, a text file (also gzipped), or a generator such as\n"
           "kron:scale=20,weights=1-255, grid:1000x1000 or paley:797.\n\n"
           "Examples:\n"
           "  halograph convert roads.gr.gz --output roads.h5\n"
           "  mpirun -np 3 halograph sssp roads.h5 --source 1 --target 200000 --verify\n\n"
           "'halograph COMMAND --help' gives a command's options.\n"
           "Exit codes: 0 done, 1 run-time failure, 2 bad usage or input, 3 does not fit in\n"
           "memory, 4 verification failed, 5 no convergence, 75 stopped early.\n");
}

static void print_option(const hlg_option *option)
{
    int width = printf("  --%s %s", option->name, option->value ? option->value : "");
    width += printf("%*s %s", width < OPTION_COLUMN ? OPTION_COLUMN - width : 0, "", option->help);
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        width += printf("%s", choice == option->choices ? ":" : choice[1] ? "," : " or");
        if (width + (int)strlen(*choice) + (int)strlen("  or") > LINE_COLUMNS)
            width = printf("\n%*s", OPTION_COLUMN, "") - 1;
        width += printf(" %s", *choice);
    }
    putchar('\n');
}

void print_help(const command *about)
{
    if (!about) {
        print_overview();
        return;
    }
    printf("%s\n\nUsage: [mpirun -np RANKS] halograph %s%s [options]\n\nOptions:\n", about->purpose,
           about->name, about->takes_input ? " INPUT" : "");
    for (const option_spec *spec = all_options(); spec->about.name; spec++) {
        if (!(spec->group & about->groups))
            continue;
        print_option(&spec->about);
    }
    if (about->outputs)
        printf("\nOutput formats:%s\n", about->outputs);
    printf("\nExamples:\n%s", about->examples);
}
