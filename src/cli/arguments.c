/* Parsing the command line into the session's settings, and reading those settings. */
#include "cli/cli.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long() returns for an argument that is not an option, and for any long option. */
enum { OPERAND = 1, LONG_OPTION = 2 };

const option_spec *find_option(const command *for_command, const char *name)
{
    for (const option_spec *spec = all_options(); spec->about.name; spec++)
        if ((spec->group & for_command->groups) && strcmp(spec->about.name, name) == 0)
            return spec;
    return NULL;
}

void add_setting(json_t *settings, const char *name, const char *value)
{
    if (!json_object_get(settings, name))
        json_object_set_new(settings, name, json_array());
    /* A file name need not be UTF-8. */
    json_array_append_new(json_object_get(settings, name), json_string_nocheck(value));
}

const char *setting_nth(const session *run, const char *name, size_t nth)
{
    return json_string_value(json_array_get(json_object_get(run->settings, name), nth));
}

const char *setting(const session *run, const char *name)
{
    return setting_nth(run, name, json_array_size(json_object_get(run->settings, name)) - 1);
}

bool switched_on(const session *run, const char *name)
{
    const char *value = setting(run, name);
    return value && strcmp(value, "true") == 0;
}

const char *path_within(const char *value)
{
    static const char FILE_SETTING[] = "-file=";
    if (value[strspn(value, "abcdefghijklmnopqrstuvwxyz")] != ':')
        return value;
    const char *found = strstr(value, FILE_SETTING);
    return found ? found + strlen(FILE_SETTING) : NULL;
}

const char *path_of_setting(const option_spec *spec, const char *value)
{
    static const char *const RESULTS[] = {".csv", ".h5", ".hdf5", ".vtkhdf"};
    const char *form = spec->about.value ? spec->about.value : "";
    const char *equals = strchr(value, '=');
    if (strcmp(form, "NAME=FILE") == 0)
        return equals ? equals + 1 + strspn(equals + 1, " \t") : NULL;
    /* Where a formula may stand too, only the name of a result is a path. */
    for (size_t i = 0; strstr(form, "|FILE") && i < sizeof RESULTS / sizeof *RESULTS; i++)
        if (strcasestr(value, RESULTS[i]))
            return value;
    return strcmp(form, "FILE") == 0 ? path_within(value) : NULL;
}

void set_option(hlg_options *options, const char *name, const char *value)
{
    require_memory(hlg_options_set(options, name, value) == HLG_OK);
}

hlg_options *library_options(const session *run, unsigned groups)
{
    hlg_options *options = hlg_options_create();
    require_memory(options != NULL);
    for (const option_spec *spec = all_options(); spec->about.name; spec++) {
        /* The values that came from a config file are passed as "base-NAME", so that the library
         * can let the command line's rules replace them. */
        char base[64];
        snprintf(base, sizeof base, "base-%s", spec->about.name);
        size_t base_count =
            (size_t)json_integer_value(json_object_get(run->base_counts, spec->about.name));
        for (size_t i = 0; (spec->group & groups) && setting_nth(run, spec->about.name, i); i++)
            set_option(options, i < base_count ? base : spec->about.name,
                       setting_nth(run, spec->about.name, i));
    }
    return options;
}

/* Reads an integer and the commas and spaces after it. */
static bool take_integer(const char **text, long long *value)
{
    char *end;
    errno = 0;
    *value = strtoll(*text, &end, 10);
    bool valid = errno == 0 && end != *text && strchr(", ", *end);
    *text = end + strspn(end, ", ");
    return valid;
}

void add_id(id_list *listed, int64_t id)
{
    listed->ids = resize_array(listed->ids, (size_t)listed->count + 1, sizeof id);
    listed->ids[listed->count++] = id;
}

void add_ids(session *run, const char *name, const char *value, id_list *listed)
{
    const char *rest = value;
    do {
        long long id;
        if (take_integer(&rest, &id))
            add_id(listed, id);
        else
            session_fail(run, HLG_BAD_INPUT, "--%s %s: give whole numbers, such as 7 or 7,12", name,
                         value);
    } while (*rest && run->status == HLG_OK);
}

bool lists_integers(const char *value)
{
    for (long long number; take_integer(&value, &number);)
        if (!*value)
            return true;
    return false;
}

int64_t setting_count(session *run, const char *name, int64_t by_default)
{
    const char *rest = setting(run, name);
    long long count = by_default;
    if (rest && !(take_integer(&rest, &count) && !*rest && count >= 1)) {
        session_fail(run, HLG_BAD_INPUT, "--%s %s: give a whole number from 1", name,
                     setting(run, name));
        return by_default;
    }
    return count;
}

static void refuse_option(session *run, const char *word)
{
    session_fail(run, HLG_BAD_INPUT, "unknown option '%s'; 'halograph %s --help' lists the options",
                 word, run->command->name);
}

static void take_operand(session *run, const char *word)
{
    if (run->command->takes_input && !setting(run, "input"))
        add_setting(run->settings, "input", word);
    else
        session_fail(run, HLG_BAD_INPUT, "unexpected argument '%s'; see 'halograph %s --help'",
                     word, run->command->name);
}

/* Keeps parsing after a bad argument, so that a later --json still applies to the error report. */
static void parse_options(session *run, int argc, char **argv)
{
    struct option known[MOST_OPTIONS] = {{0}};
    size_t count = 0;
    for (const option_spec *spec = all_options(); spec->about.name; spec++)
        if (spec->group & run->command->groups)
            known[count++] = (struct option){spec->about.name,
                                             spec->about.value ? required_argument : no_argument,
                                             NULL, LONG_OPTION};
    opterr = 0;
    for (;;) {
        const char *word = optind < argc ? argv[optind] : "--";
        int index = 0;
        int found = getopt_long(argc, argv, "-:h", known, &index);
        if (found == -1)
            break;
        if (found == OPERAND)
            take_operand(run, optarg);
        else if (found == 'h')
            add_setting(run->settings, "help", "true");
        else if (found == ':')
            session_fail(run, HLG_BAD_INPUT, "%s needs a value", word);
        /* Abbreviations are refused, since one would stop working when a similar option is
         * added. */
        else if (found != LONG_OPTION || !known[index].name ||
                 strcspn(word + 2, "=") != strlen(known[index].name))
            refuse_option(run, word);
        else
            add_setting(run->settings, known[index].name, optarg ? optarg : "true");
    }
    while (optind < argc)
        take_operand(run, argv[optind++]);
}

void parse_arguments(session *run, int argc, char **argv)
{
    for (const command *const *known = COMMANDS; *known; known++)
        if (strcmp((*known)->name, argv[1]) == 0)
            run->command = *known;
    if (!run->command) {
        session_fail(run, HLG_BAD_INPUT,
                     "unknown command '%s'; 'halograph --help' lists the commands", argv[1]);
        for (int i = 1; i < argc; i++)
            if (strcmp(argv[i], "--json") == 0)
                add_setting(run->settings, "json", "true");
        return;
    }
    parse_options(run, argc - 1, argv + 1);
}
