/* Prints the man page halograph(1), in the macros of man(7). */
#include "cli/help.h"

/* Prints text in which roff is to find no requests, and to change no hyphens or quotes. */
static void print_escaped(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        if (*at == '\\')
            fputs("\\e", stdout);
        else if (*at == '-')
            fputs("\\-", stdout);
        else if (*at == '\'')
            fputs("\\(aq", stdout);
        else
            putchar(*at);
    }
}

/* `markup` is roff, and is printed as it is. The text follows it and ends the line. */
static void print_after(const char *markup, const char *text)
{
    fputs(markup, stdout);
    print_escaped(text);
    putchar('\n');
}

static void print_examples(const char *examples)
{
    fputs(".EX\n", stdout);
    print_escaped(examples);
    fputs(".EE\n", stdout);
}

static void print_option(const hlg_option *option)
{
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_escaped(option->name);
    if (option->value) {
        fputs(" \\fI", stdout);
        print_escaped(option->value);
    }
    fputs("\\fR\n", stdout);
    print_escaped(option->help);
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        printf("%s ", choice_separator(option, choice));
        print_escaped(*choice);
    }
    putchar('\n');
}

static void print_options(unsigned groups)
{
    for (const option_spec *spec = all_options(); spec->about.name; spec++)
        if (spec->group & groups)
            print_option(&spec->about);
}

static void print_command(const command *about, unsigned common_groups)
{
    printf(".SS halograph %s%s\n", about->name, about->takes_input ? " INPUT" : "");
    print_after("", about->purpose);
    print_options(about->groups & ~common_groups);
    if (about->outputs)
        print_after(".PP\nOutput formats:", about->outputs);
    fputs(".PP\nExamples:\n", stdout);
    print_examples(about->examples);
}

void print_man_page(void)
{
    unsigned common_groups = ~0U;
    for (const command *const *known = COMMANDS; *known; known++)
        common_groups &= (*known)->groups;

    /* Options must not be hyphenated, and lines of long words read better with a ragged edge. */
    printf(".TH HALOGRAPH 1 \"\" \"halograph %s\" \"User Commands\"\n.nh\n.ad l\n", hlg_version());
    print_after(".SH NAME\nhalograph \\- ", OVERVIEW.purpose);
    print_after(".SH SYNOPSIS\n", OVERVIEW.usage);
    print_after(".SH DESCRIPTION\n", OVERVIEW.inputs);
    fputs(".PP\nThese stand in place of a command:\n", stdout);
    for (const program_query *query = PROGRAM_QUERIES; query->flag; query++) {
        print_after(".TP\n.B ", query->flag);
        print_after("", query->help);
    }
    fputs(".SH OPTIONS\nEvery command takes these.\n", stdout);
    print_options(common_groups);
    fputs(".SH COMMANDS\n", stdout);
    for (const command *const *known = COMMANDS; *known; known++)
        print_command(*known, common_groups);
    print_after(".SH EXIT STATUS\n", OVERVIEW.exit_codes);
    fputs(".SH EXAMPLES\n", stdout);
    print_examples(OVERVIEW.examples);
    fputs(".SH SEE ALSO\n.BR mpirun (1),\n.BR sbatch (1)\n.PP\nThe manual begins at\n"
          ".I share/doc/halograph/README.md\nunder the prefix of the installation.\n",
          stdout);
}
