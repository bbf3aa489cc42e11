/* Prints a completion script for bash, which needs no package beyond bash itself.
 *
 * The script is one `case` on the command and the word before the cursor. A branch either sets the
 * words on offer, or returns with none, which leaves bash to complete a file name. */
#include "cli/help.h"

#include <string.h>

static const char OPENING[] =
    "# Completion for halograph, as printed by `halograph --bash-completion`.\n"
    "_halograph() {\n"
    "    local word=$2 before=$3 command=${COMP_WORDS[1]} words=''\n"
    "    COMPREPLY=()\n"
    "    # Bash splits --name=value into three words.\n"
    "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    ((COMP_CWORD > 1)) || command=''\n"
    "    case \"$command $before\" in\n";

static const char CLOSING[] = "    esac\n"
                              "    compopt +o default 2>/dev/null\n"
                              "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                              "}\n"
                              "complete -o default -F _halograph halograph\n";

static void print_first_words(void)
{
    printf("    ' '*) words='--help");
    for (const program_query *query = PROGRAM_QUERIES; query->flag; query++)
        printf(" %s", query->flag);
    for (const command *const *known = COMMANDS; *known; known++)
        printf(" %s", (*known)->name);
    printf("' ;;\n");
}

static void print_values(const command *about, const hlg_option *option)
{
    printf("    '%s --%s') ", about->name, option->name);
    if (strstr(option->value, "FILE")) {
        printf("return ;;\n");
        return;
    }
    printf("words='");
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        printf("%s%s", *choice, choice[1] ? " " : "");
    printf("' ;;\n");
}

static void print_command(const command *about)
{
    for (const option_spec *spec = all_options(); spec->about.name; spec++)
        if ((spec->group & about->groups) && spec->about.value)
            print_values(about, &spec->about);
    printf("    '%s '*)\n", about->name);
    if (about->takes_input)
        printf("        [[ $word == -* ]] || return 0\n");
    printf("        words='");
    for (const option_spec *spec = all_options(); spec->about.name; spec++)
        if (spec->group & about->groups)
            printf(" --%s", spec->about.name);
    printf("' ;;\n");
}

void print_bash_completion(void)
{
    fputs(OPENING, stdout);
    print_first_words();
    for (const command *const *known = COMMANDS; *known; known++)
        print_command(*known);
    fputs(CLOSING, stdout);
}
