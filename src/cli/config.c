/* --config: an INI file whose keys are "input" and the long options. The command line overrides the
 * file. */
#include "cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/ranks.h"

enum {
    LARGEST_CONFIG = 1 << 24,
    LONGEST_CONFIG_LINE = 1 << 16,
    LONGEST_KEY = 64,
    LONGEST_SIDE = 256
};

typedef struct config_file {
    session *run;
    const char *path;
    const char *unread;
    int line;
    json_t *settings;
} config_file;

/* Collective. Returns the file's text, which the caller frees. Rank 0 reads it for all, since a
 * pipe or a node's local disk could give each rank a different text. */
static char *read_and_broadcast(session *run, const char *path)
{
    enum { STEP = 1 << 16 };
    char *text = NULL;
    int length = 0;
    FILE *stream = run->rank == 0 ? fopen(path, "re") : NULL;
    while (stream && !feof(stream) && !ferror(stream) && length <= LARGEST_CONFIG) {
        text = resize_array(text, (size_t)length + STEP, 1);
        length += (int)fread(text + length, 1, STEP, stream);
    }
    if (run->rank == 0 && (!stream || ferror(stream)))
        session_fail(run, HLG_BAD_INPUT, "%s: %s", path, strerror(errno));
    else if (text && memchr(text, '\0', (size_t)length))
        session_fail(run, HLG_BAD_INPUT, "%s: not text; save it as plain UTF-8", path);
    else if (length > LARGEST_CONFIG)
        session_fail(run, HLG_BAD_INPUT, "%s: larger than the limit of 16 MiB", path);
    if (stream)
        fclose(stream);
    ranks_broadcast(&length, sizeof length, 0);
    text = resize_array(text, (size_t)length + 1, 1);
    ranks_broadcast(text, (size_t)length, 0);
    text[length] = '\0';
    return text;
}

__attribute__((format(printf, 3, 4))) static void
report_at_line(const config_file *file, hlg_event event, const char *format, ...)
{
    char text[sizeof file->run->message];
    int place = snprintf(text, sizeof text, "%.1000s:%d: ", file->path, file->line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + place, sizeof text - (size_t)place, format, arguments);
    va_end(arguments);
    if (event == HLG_EVENT_FATAL)
        session_fail(file->run, HLG_BAD_INPUT, "%s", text);
    else if (file->run->rank == 0)
        notify_user(file->run, HLG_EVENT_WARNING, text);
}

/* Finds the option that the first `length` bytes of a key name. Letter case and leading dashes are
 * ignored, and _ counts as -. */
static const option_spec *find_key(const command *for_command, const char *name, size_t length)
{
    static const option_spec INPUT = {.about = {.name = "input", .value = "FILE"}};
    char key[LONGEST_KEY];
    size_t dashes = strspn(name, "-");
    snprintf(key, sizeof key, "%.*s", (int)(length - dashes), name + dashes);
    for (char *at = key; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    if (strcmp(key, "input") == 0 && for_command->takes_input)
        return &INPUT;
    return strcmp(key, "config") == 0 || strcmp(key, "help") == 0 ? NULL
                                                                  : find_option(for_command, key);
}

/* A comment starts at # or ; after a blank, but not within a quoted value. */
static void cut_comment(char *line)
{
    char *at = line + strcspn(line, "=:");
    at += *at ? 1 + strspn(at + 1, " \t") : 0;
    char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    for (at = closing ? closing : line; *at; at++)
        if (isblank((unsigned char)at[0]) && (at[1] == '#' || at[1] == ';'))
            at[1] = '\0';
}

static bool is_title(const config_file *file, const char *line)
{
    return json_object_size(file->settings) == 0 && !strchr("[#;", *line) && !strpbrk(line, "=:") &&
           !find_key(file->run->command, line, strcspn(line, " \t,;"));
}

/* Gives inih its next line, without indentation or comment. Left to read the file itself, inih
 * would take an indented line as a continuation of the last value, and would split a long line. */
static char *next_line(char *line, int room, void *user)
{
    config_file *file = user;
    const char *start = file->unread + strspn(file->unread, " \t");
    size_t length = strcspn(start, "\r\n");
    if (file->run->status != HLG_OK || !*start)
        return NULL;
    file->line++;
    file->unread = start + length + (strncmp(start + length, "\r\n", 2) == 0 ? 2 : !!start[length]);
    if (length + 2 > (size_t)room) {
        report_at_line(file, HLG_EVENT_FATAL, "the line is longer than the limit of %d bytes",
                       room - 2);
        return NULL;
    }
    snprintf(line, (size_t)room, "%.*s", (int)length, start);
    cut_comment(line);
    if (is_title(file, line)) {
        report_at_line(file, HLG_EVENT_WARNING, "took '%.60s' for a title", line);
        *line = '\0';
    }
    return line;
}

static const char *switch_value(const char *text)
{
    static const char *const WORDS[] = {"true", "false", "yes", "no", "on", "off", "1", "0"};
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
        if (strcasecmp(text, WORDS[i]) == 0)
            return WORDS[i % 2];
    return NULL;
}

/* Returns a copy of the value without its quotes, and with the config file's folder in front of a
 * relative path. The caller frees the copy. */
static char *resolve_value(const config_file *file, const char *value, const option_spec *spec)
{
    int length = (int)strlen(value);
    if (length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0]) {
        value++;
        length -= 2;
    } else if (length > 0 && strchr("\"'", value[0]) && !strchr(value + 1, value[0])) {
        report_at_line(file, HLG_EVENT_FATAL, "the value's closing quote is missing");
    }
    const char *slash = strrchr(file->path, '/');
    const char *path = slash ? path_of_setting(spec, value) : NULL;
    int before = path ? (int)(path - value) : 0;
    int folder = path && *path != '/' ? (int)(slash + 1 - file->path) : 0;
    size_t bytes = (size_t)length + (size_t)folder + 1;
    char *text = resize_array(NULL, bytes, 1);
    snprintf(text, bytes, "%.*s%.*s%.*s", before, value, folder, file->path, length - before,
             value + before);
    return text;
}

/* Sets side[LONGEST_SIDE] to the name in lower case, which is its key in side_sections. */
static void spell_side(char *side, const char *name, int length)
{
    snprintf(side, LONGEST_SIDE, "%.*s", length, name);
    for (char *at = side; *at; at++)
        *at = (char)tolower((unsigned char)*at);
}

/* Refuses conditions on the same side in two sections. Sections are only headings, so all of them
 * apply at once, but a user may mean them as separate load cases. */
static void check_section(const config_file *file, const option_spec *spec, const char *rule,
                          const char *section)
{
    if (spec->group != GROUP_RULES || strncmp(spec->about.value, "SIDE", strlen("SIDE")) != 0)
        return;
    char side[LONGEST_SIDE];
    int length = (int)strcspn(rule, "=");
    while (length > 0 && isblank((unsigned char)rule[length - 1]))
        length--;
    spell_side(side, rule, length);
    const char *earlier = json_string_value(json_object_get(file->run->side_sections, side));
    if (earlier && strcmp(earlier, section) != 0)
        report_at_line(
            file, HLG_EVENT_FATAL,
            "the side '%.*s' has conditions in both [%s] and [%s], and all sections apply at "
            "once; give each case a file "
            "of its own, or put conditions that should add up in one section",
            length, rule, earlier, section);
    json_object_set_new_nocheck(file->run->side_sections, side, json_string_nocheck(section));
}

static int store_setting(void *user, const char *section, const char *name, const char *value)
{
    config_file *file = user;
    const option_spec *spec = find_key(file->run->command, name, strlen(name));
    if (!spec && file->run->command == &ASSEMBLE_COMMAND &&
        find_key(&HEAT_COMMAND, name, strlen(name))) {
        file->run->config_is_for_heat = true;
        return 1;
    }
    if (!spec) {
        report_at_line(file, HLG_EVENT_FATAL, "'%.60s' is not a setting of 'halograph %s'", name,
                       file->run->command->name);
        return 1;
    }
    if (!spec->about.repeats && json_object_get(file->settings, spec->about.name))
        report_at_line(file, HLG_EVENT_WARNING, "%s is set again; the last value holds",
                       spec->about.name);
    char *text = resolve_value(file, value, spec);
    check_section(file, spec, text, section);
    if (spec->about.value || switch_value(text))
        add_setting(file->settings, spec->about.name,
                    spec->about.value ? text : switch_value(text));
    else
        report_at_line(file, HLG_EVENT_FATAL, "%s is true or false, not '%.60s'", spec->about.name,
                       value);
    free(text);
    return 1;
}

/* Takes the outputs out of a file that `assemble` reads but that was written for `heat`, since they
 * are for temperatures. Only a Matrix Market file cannot be. */
static void drop_heat_outputs(session *run, json_t *from_file)
{
    const json_t *outputs = run->config_outputs;
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const char *path = json_string_value(json_array_get(outputs, i));
        run->config_is_for_heat |= has_listed_extension(path, HEAT_COMMAND.outputs) &&
                                   !has_listed_extension(path, ASSEMBLE_COMMAND.outputs);
    }
    if (!run->config_is_for_heat)
        return;
    json_object_del(from_file, "output");
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const char *path = json_string_value(json_array_get(outputs, i));
        if (!has_listed_extension(path, HEAT_COMMAND.outputs))
            add_setting(from_file, "output", path);
    }
    json_object_del(from_file, "checkpoint");
    if (run->rank == 0)
        notify_user(run, HLG_EVENT_NOTE,
                    "the config file is for heat; its solver options and results are ignored");
}

/* Adds the file's settings that the command line lacks. For GROUP_RULES both are kept, with the
 * file's first; the library then drops each rule of the file that the command line overrides. */
static void merge_settings(session *run, json_t *from_file)
{
    for (const option_spec *spec = all_options(); spec->about.name; spec++) {
        json_t *rules =
            spec->group == GROUP_RULES ? json_object_get(from_file, spec->about.name) : NULL;
        if (!rules)
            continue;
        json_object_set_new(run->base_counts, spec->about.name,
                            json_integer((json_int_t)json_array_size(rules)));
        json_array_extend(rules, json_object_get(run->settings, spec->about.name));
        json_object_del(run->settings, spec->about.name);
    }
    json_object_update_missing(run->settings, from_file);
}

/* Replaces no-break spaces by ordinary ones. Text that was pasted from a web page or a document
 * often has them, and they cannot be seen. */
static void blank_no_break_spaces(char *text)
{
    char *kept = text;
    for (const char *at = text; *at; at++) {
        bool no_break = strncmp(at, "\xc2\xa0", 2) == 0;
        at += no_break;
        *kept++ = (char)(no_break ? ' ' : *at);
    }
    *kept = '\0';
}

void read_config(session *run, const char *path)
{
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    char *text = read_and_broadcast(run, path);
    blank_no_break_spaces(text);
    config_file file = {run, path, text, 0, json_object()};
    file.unread += strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
#ifdef HAVE_INI_SETTINGS
    ini_max_line = LONGEST_CONFIG_LINE;
    ini_allow_inline_comments = false; /* inih would look for them within quotes too. */
#endif
    session_agree(run);
    int bad_line = ini_parse_stream(next_line, &file, store_setting, &file);
    if (bad_line != 0)
        session_fail(run, HLG_BAD_INPUT,
                     "%s:%d: expected 'KEY = VALUE', or a comment that starts with #", path,
                     bad_line);
    run->config_outputs = json_incref(json_object_get(file.settings, "output"));
    if (run->command == &ASSEMBLE_COMMAND)
        drop_heat_outputs(run, file.settings);
    merge_settings(run, file.settings);
    json_decref(file.settings);
    free(text);
}

hlg_status check_side_numbers(session *run)
{
    for (int64_t i = 0; i < hlg_mesh_get(run->mesh, HLG_MESH_GROUPS); i++) {
        int dimension;
        int64_t number;
        int64_t cells;
        const char *name = hlg_mesh_group(run->mesh, i, &dimension, &number, &cells);
        char key[LONGEST_SIDE];
        spell_side(key, name, (int)strlen(name));
        const char *by_name = json_string_value(json_object_get(run->side_sections, key));
        snprintf(key, sizeof key, "%lld", (long long)number);
        const char *by_number = json_string_value(json_object_get(run->side_sections, key));
        if (dimension == hlg_mesh_get(run->mesh, HLG_MESH_DIMENSION) - 1 && by_name && by_number &&
            strcmp(by_name, by_number) != 0)
            return session_fail(
                run, HLG_BAD_INPUT,
                "%s: the side '%s' has conditions in [%s] and, as %s, in [%s], and all sections "
                "apply at once; put them in one section if they should add up",
                setting(run, "config"), name, by_name, key, by_number);
    }
    return HLG_OK;
}
