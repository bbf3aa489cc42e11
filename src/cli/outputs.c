/* Checking the output paths before any work is done, so that a mistake in one wastes no time and
 * overwrites no input. */
#include "cli/cli.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct split_path {
    char folder_text[PATH_MAX], name_text[PATH_MAX];
    const char *folder, *name;
} split_path;

static void split(const char *path, split_path *parts)
{
    if (hlg_output_path(path, false, parts->folder_text, PATH_MAX) != HLG_OK)
        parts->folder_text[0] = '\0'; /* The library will report what is wrong with the path. */
    memcpy(parts->name_text, parts->folder_text, strlen(parts->folder_text) + 1);
    parts->folder = dirname(parts->folder_text);
    parts->name = basename(parts->name_text);
}

static bool is_same_existing_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool is_same_file(const char *one, const char *other)
{
    split_path a;
    split_path b;
    if (!one || !other)
        return false;
    split(one, &a);
    split(other, &b);
    return is_same_existing_file(one, other) ||
           (strcmp(a.name, b.name) == 0 && is_same_existing_file(a.folder, b.folder));
}

static bool is_given_to(const session *run, const option_spec *spec, const char *path)
{
    bool is_file = spec->about.value && strcmp(spec->about.value, "FILE") == 0;
    const char *value;
    for (size_t i = 0; (value = setting_nth(run, spec->about.name, i)); i++)
        if (is_same_file(path, is_file ? value : path_of_setting(spec, value)))
            return true;
    return false;
}

static bool is_an_input(const session *run, const char *path)
{
    for (const option_spec *spec = all_options(); spec->about.name; spec++)
        if (!(spec->group &
              (GROUP_OUTPUT | GROUP_RHS_OUTPUT | GROUP_AGENT_OUTPUT | GROUP_CHECKPOINT)) &&
            strcmp(spec->about.name, "history") != 0 && is_given_to(run, spec, path))
            return true;
    const char *input = setting(run, "input");
    const char *in_spec = input ? path_within(input) : NULL;
    char named[PATH_MAX] = "";
    if (in_spec && in_spec != input)
        snprintf(named, sizeof named, "%.*s", (int)strcspn(in_spec, ","), in_spec);
    return is_same_file(path, input) || is_same_existing_file(path, named);
}

static void check_destination(session *run, const char *option, const char *path)
{
    struct stat about;
    split_path parts;
    split(path, &parts);
    if (is_an_input(run, path))
        session_fail(run, HLG_BAD_INPUT, "--%s %s would overwrite an input", option, path);
    else if (access(parts.folder, W_OK) != 0)
        session_fail(run, HLG_BAD_INPUT, "--%s %s: cannot write in its folder: %s", option, path,
                     strerror(errno));
    else if (stat(path, &about) == 0 &&
             (!S_ISREG(about.st_mode) || is_same_existing_file(path, "/dev/stdout")))
        session_fail(run, HLG_BAD_INPUT,
                     "--%s %s: an output must be a regular file, and not standard output", option,
                     path);
}

bool has_listed_extension(const char *path, const char *listed)
{
    const char *extension = strrchr(path, '.');
    const char *found = extension ? strcasestr(listed, extension) : NULL;
    return found && strchr(" ", found[strlen(extension)]);
}

/* `listed` has the extensions that are allowed, as in a command. */
static void check_output(session *run, const char *option, const char *path, const char *listed)
{
    if (listed && !has_listed_extension(path, listed))
        session_fail(run, HLG_BAD_INPUT, "--%s %s: the name must end in one of%s", option, path,
                     listed);
    else if (is_same_file(path, setting(run, "checkpoint")))
        session_fail(run, HLG_BAD_INPUT, "--%s %s would overwrite the checkpoint", option, path);
    check_destination(run, option, path);
    char partial[PATH_MAX];
    if (run->command == &CLIQUE_COMMAND &&
        hlg_output_path(path, true, partial, sizeof partial) == HLG_OK &&
        (is_an_input(run, partial) || is_same_file(partial, setting(run, "checkpoint"))))
        session_fail(run, HLG_BAD_INPUT, "--%s %s would overwrite %s if the search were stopped",
                     option, path, partial);
}

static void check_checkpoint(session *run, const char *path)
{
    char journal[PATH_MAX];
    snprintf(journal, sizeof journal, "%s.journal", path);
    check_destination(run, "checkpoint", path);
    if (is_an_input(run, journal))
        session_fail(run, HLG_BAD_INPUT, "--checkpoint %s would overwrite the input %s", path,
                     journal);
    if (setting_count(run, "repeat", 1) > 1)
        session_fail(run, HLG_BAD_INPUT,
                     "--repeat solves from scratch, so it takes no --checkpoint");
}

void check_outputs(session *run)
{
    const char *rhs = setting(run, "output-rhs");
    const char *agents = setting(run, "output-agents");
    const char *history = run->command == &HEAT_COMMAND ? setting(run, "history") : NULL;
    for (size_t i = 0; setting_nth(run, "output", i); i++) {
        check_output(run, "output", setting_nth(run, "output", i), run->command->outputs);
        if (is_same_file(agents, setting_nth(run, "output", i)))
            session_fail(run, HLG_BAD_INPUT, "--output-agents %s would overwrite the routes",
                         agents);
        if (is_same_file(rhs, setting_nth(run, "output", i)))
            session_fail(run, HLG_BAD_INPUT, "--output-rhs %s would overwrite the matrix", rhs);
        if (is_same_file(history, setting_nth(run, "output", i)))
            session_fail(run, HLG_BAD_INPUT, "--history %s would overwrite the temperatures",
                         history);
    }
    if (rhs)
        check_output(run, "output-rhs", rhs, run->command->outputs);
    if (history)
        check_output(run, "history", history, " .csv");
    if (agents)
        check_output(run, "output-agents", agents, " .csv .h5 .hdf5");
    if (setting(run, "checkpoint"))
        check_checkpoint(run, setting(run, "checkpoint"));
}
