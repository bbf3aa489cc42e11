/* The tables that a problem's formulas may call. */
#include "heat/problem.h"

#include "comm/collective.h"
#include "core/random.h"
#include "io/text/function_table.h"

static hlg_status add_table(pool *owner, const char *given, heat_problem *problem)
{
    const char *equals = strchr(given, '=');
    if (!equals)
        return fail(owner->context, HLG_BAD_INPUT, "--table %s: write NAME=FILE", given);
    list rows = {0};
    TRY(read_function_table(owner, equals + 1 + strspn(equals + 1, " \t"), &rows));
    formula_add_table(owner, slice_trim((slice){given, equals}), rows.items, rows.count,
                      &problem->tables);
    for (const table_row *row = rows.items; row < (table_row *)rows.items + rows.count; row++)
        problem->data_fingerprint = hash_with(
            hash_with(problem->data_fingerprint, bits_of(row->argument)), bits_of(row->value));
    return agree(owner->context);
}

hlg_status heat_read_tables(pool *owner, const hlg_options *options, heat_problem *problem)
{
    TRY(agree(owner->context));
    for (int i = 0; rule_text(options, TABLE_OPTION, i); i++)
        TRY(add_table(owner, rule_text(options, TABLE_OPTION, i), problem));
    return HLG_OK;
}
