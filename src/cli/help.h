/* How the program describes itself. --help, the man page and the bash completion are all made from
 * these texts and from the tables of commands and options. */
#ifndef HLG_CLI_HELP_H
#define HLG_CLI_HELP_H

#include "cli/cli.h"

typedef struct program_overview {
    const char *purpose, *usage, *inputs, *examples, *exit_codes;
} program_overview;

extern const program_overview OVERVIEW;

/* A flag that stands in place of a command, and only prints something about the program. */
typedef struct program_query {
    const char *flag, *help;
    void (*print)(void);
} program_query;

/* Ends with a NULL flag. */
extern const program_query PROGRAM_QUERIES[];

/* Returns what precedes one of the option's choices in the list ": auto, cpu or cuda". */
const char *choice_separator(const hlg_option *option, const char *const *choice);

/* man_page.c */
void print_man_page(void);

/* completion.c */
void print_bash_completion(void);

#endif
