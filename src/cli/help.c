/* The text of --help, for the program and for each command, and that of --version. */
#include "cli/help.h"

#include <string.h>

enum { OPTION_COLUMN = 30, LINE_COLUMNS = 90 };

const program_overview OVERVIEW = {
    .purpose = "graph and mesh solvers for many GPUs, or CPUs, over MPI",
    .usage = "[mpirun -np RANKS] halograph COMMAND INPUT [options]",
    .inputs = "INPUT is an HDF5 file, a text file (also gzipped), or a generator such as\n"
              "kron:scale=20,weights=1-255, grid:1000x1000 or paley:797.",
    .examples = "  halograph convert roads.gr.gz --output roads.h5\n"
                "  mpirun -np 3 halograph sssp roads.h5 --source 1 --target 200000 --verify\n",
    .exit_codes = "0 done, 1 run-time failure, 2 bad usage or input, 3 does not fit in\n"
                  "memory, 4 verification failed, 5 no convergence, 75 stopped early.",
};

/* Scripts read the first line, so it holds the name and the version alone. */
static void print_version(void)
{
    printf("halograph %s\ncommit: %s\nbuilt with: %s\n", hlg_version(), hlg_commit(),
           hlg_features());
}

const program_query PROGRAM_QUERIES[] = {
    {"--version", "print the version, the commit and the back ends", print_version},
    {"--man-page", "print the man page, for 'man -l -'", print_man_page},
    {"--bash-completion", "print the completion script, for bash to source", print_bash_completion},
    {NULL, NULL, NULL},
};

static void print_overview(void)
{
    printf("halograph %s: %s\n\nUsage: %s\n\nCommands:\n", hlg_version(), OVERVIEW.purpose,
           OVERVIEW.usage);
    for (const command *const *known = COMMANDS; *known; known++)
        printf("  %-10s%s\n", (*known)->name, (*known)->purpose);
    printf("\nIn place of a command:\n");
    for (const program_query *query = PROGRAM_QUERIES; query->flag; query++)
        printf("  %-19s%s\n", query->flag, query->help);
    printf("\n%s\n\nExamples:\n%s\n'halograph COMMAND --help' gives a command's options.\n"
           "Exit codes: %s\n",
           OVERVIEW.inputs, OVERVIEW.examples, OVERVIEW.exit_codes);
}

const char *choice_separator(const hlg_option *option, const char *const *choice)
{
    return choice == option->choices ? ":" : choice[1] ? "," : " or";
}

static void print_option(const hlg_option *option)
{
    int width = printf("  --%s %s", option->name, option->value ? option->value : "");
    width += printf("%*s %s", width < OPTION_COLUMN ? OPTION_COLUMN - width : 0, "", option->help);
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        width += printf("%s", choice_separator(option, choice));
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
