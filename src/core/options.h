/* Describing and reading options. Each module describes its own once, in a table that its
 * readers, the program's help and the bindings all use. Reading a bad value fails the context and
 * returns the default. */
#ifndef HLG_CORE_OPTIONS_H
#define HLG_CORE_OPTIONS_H

#include "core/base.h"

#define OPTION(name, value, help)                                                                  \
    {                                                                                              \
        name, value, help, NULL, false                                                             \
    }
#define REPEATED(name, value, help)                                                                \
    {                                                                                              \
        name, value, help, NULL, true                                                              \
    }
#define SWITCH(name, help)                                                                         \
    {                                                                                              \
        name, NULL, help, NULL, false                                                              \
    }
#define CHOICE(name, help, choices)                                                                \
    {                                                                                              \
        name, "NAME", help, choices, false                                                         \
    }
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OPTION_GROUP(name, options)                                                                \
    {                                                                                              \
        name, COUNT_OF(options), options                                                           \
    }

/* Fails on a name that is in none of the groups, whose list ends with NULL. */
hlg_status check_option_names(hlg_context *context, const hlg_options *options,
                              const hlg_option_group *const *groups);

/* The value that was set last, or NULL. */
const char *option_text(const hlg_options *options, const hlg_option *option);
/* For options that repeat: the value that was set `nth`, from 0, or NULL. */
const char *option_nth(const hlg_options *options, const hlg_option *option, int nth);

bool option_switch(hlg_context *context, const hlg_options *options, const hlg_option *option);
int64_t option_integer(hlg_context *context, const hlg_options *options, const hlg_option *option,
                       int64_t least, int64_t most, int64_t by_default);
/* Returns a size in bytes, or 0 if the option is not set. */
size_t option_size(hlg_context *context, const hlg_options *options, const hlg_option *option);
/* Both return infinity if the option is not set. */
double option_distance(hlg_context *context, const hlg_options *options, const hlg_option *option);
double option_seconds(hlg_context *context, const hlg_options *options, const hlg_option *option);
/* Returns the index of the value among the option's choices, or 0 if the option is not set. */
int option_choice(hlg_context *context, const hlg_options *options, const hlg_option *option);

#endif
