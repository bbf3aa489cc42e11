#include "graph/generate.h"

#include "core/number.h"

static const struct generator {
    const char *name;
    void (*open)(const generator_spec *given, edge_source *source);
} GENERATORS[] = {
    {"kron", kronecker_open},
    {"uniform", uniform_open},
    {"grid", grid_open},
};

static const struct generator *find_generator(const char *input)
{
    slice name = spec_read(NULL, input).name;
    for (size_t i = 0; i < COUNT_OF(GENERATORS); i++)
        if (*name.end == ':' && slice_is(name, GENERATORS[i].name))
            return &GENERATORS[i];
    return NULL;
}

bool is_generator(const char *input)
{
    return find_generator(input) != NULL;
}

hlg_status generator_open(const char *input, edge_source *source)
{
    hlg_context *context = source->memory.context;
    generator_spec given = spec_read(context, input);
    source->sense = EDGES_UNDIRECTED;
    find_generator(input)->open(&given, source);
    return context->status;
}

uint64_t read_seed(const generator_spec *given)
{
    return mix((uint64_t)spec_integer(given, "seed", INT64_MIN, INT64_MAX, 1));
}

weight_rule read_weight_rule(const generator_spec *given)
{
    weight_rule rule = {.stream = mix(~read_seed(given)), .least = 1, .choices = 1};
    slice text;
    if (!spec_value(given, "weights", &text))
        return rule;
    rule.real = slice_is(text, "real");
    int64_t most = 0;
    slice least = slice_cut(&text, '-');
    if (parse_integer(least, &rule.least) && parse_integer(text, &most) && rule.least <= most &&
        most <= (int64_t)LARGEST_EXACT_INTEGER)
        rule.choices = most - rule.least + 1;
    else if (!rule.real)
        spec_fail(given, "weights= is 'real', or LO-HI with 0 <= LO <= HI <= 2^53, like 1-255");
    return rule;
}

size_t bytes_for_weight(const weight_rule *rule)
{
    weight_profile profile = {.least = (double)rule->least,
                              .most = (double)(rule->least + rule->choices - 1),
                              .count = 1};
    return weight_bytes(rule->real ? WEIGHT_F64 : kind_of_weights(&profile));
}
