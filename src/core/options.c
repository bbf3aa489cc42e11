#include "core/options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/number.h"

typedef struct setting {
    char *name, *value;
} setting;

struct hlg_options {
    setting *settings; /* [count], in the order given. */
    size_t count;
};

hlg_options *hlg_options_create(void)
{
    return calloc(1, sizeof(hlg_options));
}

hlg_status hlg_options_set(hlg_options *options, const char *name, const char *value)
{
    if (!options || !name || !value)
        return HLG_BAD_INPUT;
    setting *settings = realloc(options->settings, (options->count + 1) * sizeof *settings);
    if (!settings)
        return HLG_NO_MEMORY;
    options->settings = settings;
    setting added = {strdup(name), strdup(value)};
    if (!added.name || !added.value) {
        free(added.name);
        free(added.value);
        return HLG_NO_MEMORY;
    }
    settings[options->count++] = added;
    return HLG_OK;
}

void hlg_options_destroy(hlg_options *options)
{
    if (!options)
        return;
    for (size_t i = 0; i < options->count; i++) {
        free(options->settings[i].name);
        free(options->settings[i].value);
    }
    free(options->settings);
    free(options);
}

static bool is_in_groups(const char *name, const hlg_option_group *const *groups)
{
    for (; *groups; groups++)
        for (int i = 0; i < (*groups)->count; i++)
            if (strcmp((*groups)->options[i].name, name) == 0)
                return true;
    return false;
}

hlg_status check_option_names(hlg_context *context, const hlg_options *options,
                              const hlg_option_group *const *groups)
{
    for (size_t i = 0; options && i < options->count; i++)
        if (!is_in_groups(options->settings[i].name, groups))
            return fail(context, HLG_BAD_INPUT, "unknown option '%s'", options->settings[i].name);
    return context->status;
}

const char *option_nth(const hlg_options *options, const hlg_option *option, int nth)
{
    for (size_t i = 0; options && i < options->count; i++)
        if (strcmp(options->settings[i].name, option->name) == 0 && nth-- == 0)
            return options->settings[i].value;
    return NULL;
}

const char *option_text(const hlg_options *options, const hlg_option *option)
{
    for (size_t i = options ? options->count : 0; i-- > 0;)
        if (strcmp(options->settings[i].name, option->name) == 0)
            return options->settings[i].value;
    return NULL;
}

bool option_switch(hlg_context *context, const hlg_options *options, const hlg_option *option)
{
    static const char *const VALUES[] = {"false", "true", NULL};
    return option_choice(context, options,
                         &(hlg_option){.name = option->name, .choices = VALUES}) == 1;
}

int64_t option_integer(hlg_context *context, const hlg_options *options, const hlg_option *option,
                       int64_t least, int64_t most, int64_t by_default)
{
    const char *text = option_text(options, option);
    int64_t value;
    if (!text)
        return by_default;
    if (parse_integer(slice_of(text), &value) && value >= least && value <= most)
        return value;
    fail(context, HLG_BAD_INPUT, "--%s %s: give a whole number from %" PRId64 " to %" PRId64,
         option->name, text, least, most);
    return by_default;
}

size_t option_size(hlg_context *context, const hlg_options *options, const hlg_option *option)
{
    const char *text = option_text(options, option);
    size_t bytes = 0;
    if (text && !parse_size(slice_of(text), &bytes))
        fail(context, HLG_BAD_INPUT, "--%s %s: give a size such as 512M or 1.5G", option->name,
             text);
    return bytes;
}

double option_distance(hlg_context *context, const hlg_options *options, const hlg_option *option)
{
    const char *text = option_text(options, option);
    double distance = INFINITY;
    if (text && !(parse_real(slice_of(text), &distance) && distance >= 0))
        fail(context, HLG_BAD_INPUT, "--%s %s: give a distance of 0 or more", option->name, text);
    return distance;
}

double option_seconds(hlg_context *context, const hlg_options *options, const hlg_option *option)
{
    const char *text = option_text(options, option);
    double seconds = INFINITY;
    if (text && !parse_duration(slice_of(text), &seconds))
        fail(context, HLG_BAD_INPUT, "--%s %s: give seconds, or a time such as 90m, 4h or 01:30:00",
             option->name, text);
    return seconds;
}

int option_choice(hlg_context *context, const hlg_options *options, const hlg_option *option)
{
    const char *const *choices = option->choices;
    const char *text = option_text(options, option);
    char listed[MESSAGE_BYTES / 2] = "";
    for (int i = 0; text && choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0)
            return i;
        size_t used = strlen(listed);
        snprintf(listed + used, sizeof listed - used, "%s%s", i > 0 ? ", " : "", choices[i]);
    }
    if (text)
        fail(context, HLG_BAD_INPUT, "--%s %s: choose one of %s", option->name, text, listed);
    return 0;
}
