/* From a formula's text to its instructions, by recursive descent. From the loosest binding:
 *
 *     ?:    ||    &&    < <= > >= == !=    + -    * /    signs    ^ **
 *
 * Powers bind to the right. Comparisons chain as in mathematics, so that a < b < c means
 * a < b && b < c. */
#include "formula/formula.h"

#include <ctype.h>
#include <stdio.h>

#include "core/device.h"
#include "core/number.h"
#include "formula/compact.h"
#include "formula/evaluate.h"

enum { DEEPEST_NESTING = 200, LONGEST_TABLE_NAME = 63 };

typedef struct named_table {
    char name[LONGEST_TABLE_NAME + 1];
    const lookup_table *table;
} named_table;

/* Each parsing function returns the index of the instruction that computes what it parsed. After a
 * failure it returns 0, and the rest of the text is skipped. */
typedef struct parser {
    pool *owner;
    formula *result;
    const char *at;
    list instructions;
    int depth;
} parser;

static int refuse(parser *reading, const char *cause)
{
    const formula *given = reading->result;
    fail(given->context, HLG_BAD_INPUT, "--%s: the formula '%.200s' is not valid at byte %d: %s",
         given->option, given->text, (int)(reading->at - given->text) + 1, cause);
    reading->at += strlen(reading->at);
    return 0;
}

static int append(parser *reading, instruction added)
{
    list_append(reading->owner, &reading->instructions, &added, 1, sizeof added);
    return failed(reading->owner->context) ? 0 : (int)reading->instructions.count - 1;
}

static int constant(parser *reading, double value)
{
    return append(reading, (instruction){.operation = OP_CONSTANT, .constant = value});
}

/* Appends an operation, or just its value if all operands are constant. */
static int emit3(parser *reading, opcode operation, int a, int b, int c)
{
    const instruction *all = reading->instructions.items;
    if (failed(reading->owner->context))
        return 0;
    int depends = all[a].depends | all[b].depends | all[c].depends;
    return depends ? append(reading, (instruction){operation, depends, {a, b, c}, 0, 0, NULL})
                   : constant(reading,
                              apply(operation, all[a].constant, all[b].constant, all[c].constant));
}

static int emit(parser *reading, opcode operation, int a, int b)
{
    return emit3(reading, operation, a, b, a);
}

static int negation(parser *reading, int a)
{
    return emit(reading, OP_MULTIPLY, a, constant(reading, -1));
}

static int is_zero(parser *reading, int a)
{
    return emit(reading, OP_EQUAL, a, constant(reading, 0));
}

/* The remainder has the sign of the divisor. */
static int remainder_of(parser *reading, int a, int divisor)
{
    int quotient = emit(reading, OP_DIVIDE, a, divisor);
    int whole = emit(reading, OP_FLOOR, quotient, quotient);
    return emit(reading, OP_SUBTRACT, a, emit(reading, OP_MULTIPLY, whole, divisor));
}

static int table_call(parser *reading, const lookup_table *table, int a)
{
    const instruction *all = reading->instructions.items;
    if (failed(reading->owner->context))
        return 0;
    return all[a].depends
               ? append(reading, (instruction){OP_TABLE, all[a].depends, {a, a, a}, 0, 0, table})
               : constant(reading, look_up(table, all[a].constant));
}

/* Skips blanks, and then `token` if it comes next. */
static bool accept(parser *reading, const char *token)
{
    while (isspace((unsigned char)*reading->at))
        reading->at++;
    bool found = strncmp(reading->at, token, strlen(token)) == 0;
    reading->at += found ? strlen(token) : 0;
    return found;
}

static int parse_conditional(parser *reading);

/* Parses the rest of a call to a function that has several arguments, or that is built from simpler
 * operations. `first` is its first argument. */
static int parse_composite(parser *reading, slice name, int first)
{
    bool averages = slice_is(name, "avg");
    opcode fold = slice_is(name, "min") ? OP_MIN : slice_is(name, "max") ? OP_MAX : OP_ADD;
    if (fold != OP_ADD || averages || slice_is(name, "sum")) {
        int count = 1;
        for (; accept(reading, ","); count++)
            first = emit(reading, fold, first, parse_conditional(reading));
        return averages ? emit(reading, OP_DIVIDE, first, constant(reading, count)) : first;
    }
    if (slice_is(name, "pow") || slice_is(name, "atan2"))
        return accept(reading, ",") ? emit(reading, slice_is(name, "pow") ? OP_POWER : OP_ATAN2,
                                           first, parse_conditional(reading))
                                    : refuse(reading, "the function takes two arguments");
    if (slice_is(name, "mod"))
        return accept(reading, ",") ? remainder_of(reading, first, parse_conditional(reading))
                                    : refuse(reading, "the function takes two arguments");
    if (slice_is(name, "abs"))
        return emit(reading, OP_MAX, first, negation(reading, first));
    if (slice_is(name, "rint")) {
        int raised = emit(reading, OP_ADD, first, constant(reading, 0.5));
        return emit(reading, OP_FLOOR, raised, raised);
    }
    if (slice_is(name, "sign")) {
        int zero = constant(reading, 0);
        int above = emit(reading, OP_LESS, zero, first);
        return emit(reading, OP_SUBTRACT, above, emit(reading, OP_LESS, first, zero));
    }
    reading->at = failed(reading->owner->context) ? reading->at : name.start;
    return refuse(reading, "there is no such function, and no --table of that name");
}

static int parse_call(parser *reading, slice name)
{
#define FUNCTION_ENTRY(operation, function) {#function, OP_##operation},
    static const struct {
        const char *name;
        opcode operation;
    } FUNCTIONS[] = {FOR_EACH_FUNCTION(FUNCTION_ENTRY){"ln", OP_LOG}};
    int argument = parse_conditional(reading);
    const list *tables = reading->result->tables;
    for (int64_t i = tables->count - 1; i >= 0; i--)
        if (slice_is(name, ((const named_table *)tables->items)[i].name))
            return table_call(reading, ((const named_table *)tables->items)[i].table, argument);
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (slice_is(name, FUNCTIONS[i].name))
            return emit(reading, FUNCTIONS[i].operation, argument, argument);
    return parse_composite(reading, name, argument);
}

static int expect_closing(parser *reading, int value)
{
    return accept(reading, ")")
               ? value
               : refuse(reading, *reading->at == ',' ? "a stray comma; write a decimal point"
                                                     : "expected ')'");
}

static int parse_name(parser *reading)
{
    static const char VARIABLES[] = "xyzTt"; /* In the order of their opcodes and instructions. */
    slice name = {reading->at, reading->at};
    while (isalnum((unsigned char)*name.end) || *name.end == '_')
        name.end++;
    reading->at = name.end;
    if (accept(reading, "("))
        return expect_closing(reading, parse_call(reading, name));
    if (slice_length(name) == 1 && strchr(VARIABLES, *name.start))
        return (int)(strchr(VARIABLES, *name.start) - VARIABLES);
    if (slice_is(name, "pi") || slice_is(name, "_pi") || slice_is(name, "_e"))
        return constant(reading, slice_is(name, "_e") ? M_E : M_PI);
    reading->at = name.start;
    return refuse(reading, "an unknown name; it may use x, y, z, t, T and pi");
}

static int parse_operand(parser *reading)
{
    static const char DIGITS[] = "0123456789";
    if (accept(reading, "("))
        return expect_closing(reading, parse_conditional(reading));
    if (isalpha((unsigned char)*reading->at) || *reading->at == '_')
        return parse_name(reading);
    const char *end = reading->at + strspn(reading->at, "0123456789.");
    if (*end == 'e' || *end == 'E') {
        end += 1 + (end[1] == '+' || end[1] == '-');
        end += strspn(end, DIGITS);
    }
    double value;
    if (!parse_real((slice){reading->at, end}, &value))
        return refuse(reading, "expected a number, a name or '('");
    reading->at = end;
    return constant(reading, value);
}

/* Enters one more level of nesting, and returns whether parsing may go on. */
static bool descend(parser *reading)
{
    if (++reading->depth > DEEPEST_NESTING)
        refuse(reading, "it is nested more than 200 deep");
    return !failed(reading->owner->context);
}

static int parse_factor(parser *reading)
{
    if (!descend(reading))
        return 0;
    int value;
    if (accept(reading, "-")) {
        value = negation(reading, parse_factor(reading));
    } else if (accept(reading, "+")) {
        value = parse_factor(reading);
    } else {
        value = parse_operand(reading);
        if (accept(reading, "^") || accept(reading, "**"))
            value = emit(reading, OP_POWER, value, parse_factor(reading));
    }
    reading->depth--;
    return value;
}

static int parse_product(parser *reading)
{
    int value = parse_factor(reading);
    for (bool times; (times = accept(reading, "*")) || accept(reading, "/");)
        value = emit(reading, times ? OP_MULTIPLY : OP_DIVIDE, value, parse_factor(reading));
    return value;
}

static int parse_sum(parser *reading)
{
    int value = parse_product(reading);
    for (bool plus; (plus = accept(reading, "+")) || accept(reading, "-");)
        value = emit(reading, plus ? OP_ADD : OP_SUBTRACT, value, parse_product(reading));
    return value;
}

static int parse_comparison(parser *reading)
{
    static const struct relation {
        const char *token;
        opcode operation;
        bool swapped, negated;
    } RELATIONS[] = {{"<=", OP_AT_MOST, false, false}, {">=", OP_AT_MOST, true, false},
                     {"<", OP_LESS, false, false},     {">", OP_LESS, true, false},
                     {"==", OP_EQUAL, false, false},   {"!=", OP_EQUAL, false, true}};
    int left = parse_sum(reading);
    int value = left;
    for (const struct relation *last = NULL;;) {
        const struct relation *found = NULL;
        for (size_t i = 0; i < COUNT_OF(RELATIONS) && !found; i++)
            found = accept(reading, RELATIONS[i].token) ? &RELATIONS[i] : NULL;
        if (!found)
            return value;
        if (last && (last->operation == OP_EQUAL || found->operation == OP_EQUAL))
            return refuse(
                reading,
                "a chain of comparisons with == or != has two meanings; use parentheses or &&");
        int right = parse_sum(reading);
        int holds = emit(reading, found->operation, found->swapped ? right : left,
                         found->swapped ? left : right);
        holds = found->negated ? is_zero(reading, holds) : holds;
        value = last ? emit3(reading, OP_SELECT, value, holds, value) : holds;
        left = right;
        last = found;
    }
}

static int parse_conjunction(parser *reading)
{
    int value = parse_comparison(reading);
    while (accept(reading, "&&")) {
        int other = is_zero(reading, is_zero(reading, parse_comparison(reading)));
        value = emit3(reading, OP_SELECT, value, other, constant(reading, 0));
    }
    return value;
}

static int parse_disjunction(parser *reading)
{
    int value = parse_conjunction(reading);
    while (accept(reading, "||")) {
        int other = is_zero(reading, is_zero(reading, parse_conjunction(reading)));
        value = emit3(reading, OP_SELECT, value, constant(reading, 1), other);
    }
    return value;
}

/* Parses `a ? b : c`. A table may be written as a long chain of such alternatives, so the part
 * after the colon does not count as nesting. */
static int parse_conditional(parser *reading)
{
    int condition = parse_disjunction(reading);
    if (!accept(reading, "?") || !descend(reading))
        return condition;
    int chosen = parse_conditional(reading);
    reading->depth--;
    return accept(reading, ":")
               ? emit3(reading, OP_SELECT, condition, chosen, parse_conditional(reading))
               : refuse(reading, "expected ':'");
}

static formula *compile(pool *owner, formula given)
{
    parser reading = {.owner = owner, .result = &given, .at = given.text};
    for (opcode variable = OP_X; variable <= OP_TIME; variable++)
        append(&reading,
               (instruction){.operation = variable,
                             .depends = variable == OP_TIME          ? ON_TIME
                                        : variable == OP_TEMPERATURE ? ON_PLACE | ON_TEMPERATURE
                                                                     : ON_PLACE});
    int last = parse_conditional(&reading);
    if (accept(&reading, "") && *reading.at)
        refuse(&reading, *reading.at == ','   ? "a stray comma; write a decimal point"
                         : *reading.at == '=' ? "an '='; to compare, write '=='"
                                              : "expected an operator");
    formula *result = TAKE(owner, formula, 1);
    given.code = TAKE(owner, formula_code, 1);
    if (!given.code)
        return NULL;
    instruction *all = reading.instructions.items;
    int first = all[last].depends ? 0 : last; /* A constant needs no other instruction. */
    *given.code = (formula_code){.instructions = all + first, .count = last + 1 - first};
    for (int i = first; i <= last; i++)
        all[i].result = i - first;
    given.uses_place = all[last].depends & ON_PLACE;
    given.uses_time = all[last].depends & ON_TIME;
    given.uses_temperature = all[last].depends & ON_TEMPERATURE;
    *result = given;
    if (given.uses_place && !owner->context->device->is_host)
        compact_code(owner, given.code);
    if (!all[last].depends) /* A value that is not allowed is refused at once. */
        sample_on_host(result, &(place_array){.count = 1}, (time_span){0, 0}, 1, &(double){0});
    return failed(owner->context) ? NULL : result;
}

const char *find_lone_equals(slice text)
{
    for (const char *at = text.start; at < text.end; at++)
        if (*at == '=' && (at == text.start || !strchr("<>!=", at[-1])) &&
            (at + 1 == text.end || at[1] != '='))
            return at;
    return NULL;
}

static bool is_identifier(slice name)
{
    for (const char *at = name.start; at < name.end; at++)
        if (!isalpha((unsigned char)*at) && *at != '_' &&
            !(at > name.start && isdigit((unsigned char)*at)))
            return false;
    return !slice_is_empty(name) && slice_length(name) <= LONGEST_TABLE_NAME;
}

void formula_add_table(pool *owner, slice name, const table_row *rows, int64_t count, list *tables)
{
    if (!is_identifier(name))
        fail(owner->context, HLG_BAD_INPUT,
             "--table: the name '%.*s' must be up to %d letters, digits and _, and start with no "
             "digit",
             QUOTED(name), LONGEST_TABLE_NAME);
    lookup_table *table = TAKE(owner, lookup_table, 1);
    if (!table)
        return;
    *table = (lookup_table){rows, count, INFINITY, -INFINITY};
    for (int64_t i = 0; i < count; i++) {
        table->least = fmin(table->least, rows[i].value);
        table->most = fmax(table->most, rows[i].value);
    }
    named_table added = {.table = table};
    memcpy(added.name, name.start, slice_length(name));
    list_append(owner, tables, &added, 1, sizeof added);
}

formula *formula_parse(pool *owner, const char *option, slice text, allowed_values allowed,
                       const list *tables)
{
    text = slice_trim(text);
    if (slice_length(text) > LONGEST_FORMULA)
        fail(owner->context, HLG_BAD_INPUT,
             "--%s: the formula '%.*s...' is longer than the limit of %d bytes", option,
             QUOTED(text), LONGEST_FORMULA);
    char *copy = TAKE_ZEROED(owner, char, (int64_t)slice_length(text) + 1);
    if (!copy)
        return NULL;
    memcpy(copy, text.start, slice_length(text));
    return compile(owner, (formula){.context = owner->context,
                                    .option = option,
                                    .text = copy,
                                    .tables = tables,
                                    .allowed = allowed});
}

formula *formula_product(pool *owner, const formula *a, const formula *b)
{
    size_t bytes = strlen(a->text) + strlen(b->text) + sizeof "()*()";
    char *text = TAKE(owner, char, (int64_t)bytes);
    if (!text)
        return NULL;
    snprintf(text, bytes, "(%s)*(%s)", a->text, b->text);
    return compile(owner, (formula){.context = owner->context,
                                    .option = a->option,
                                    .text = text,
                                    .tables = a->tables});
}
