#include "io/text/function_table.h"

#include "comm/collective.h"
#include "formula/table_math.h"
#include "io/text/table.h"

static const char FORM[] = "ARGUMENT VALUE";

static void read_row(tokenizer *row, int64_t first_column, pool *owner, list *rows)
{
    table_row read;
    slice skipped;
    for (int64_t column = 0; column < first_column; column++)
        next_token(row, &skipped);
    if (!take_finite(row, "argument", &read.argument) || !take_finite(row, "value", &read.value) ||
        !expect_end(row, FORM))
        return;
    const table_row *earlier = rows->items;
    if (rows->count > 0 && read.argument < earlier[rows->count - 1].argument)
        text_fail(row->file, row->line,
                  "the table is not sorted: %.15g follows %.15g; its first column must rise",
                  read.argument, earlier[rows->count - 1].argument);
    else if (rows->count > 1 && read.argument == earlier[rows->count - 2].argument)
        text_fail(row->file, row->line,
                  "%.15g is in the first column for the third time; twice makes a jump",
                  read.argument);
    list_append(owner, rows, &read, 1, sizeof read);
}

static hlg_status read_rows(text_file *file, pool *owner, list *rows)
{
    table_layout layout;
    TRY(table_find_layout(file, (table_rules){.least_numbers = 2}, &layout));
    if (layout.width == 0)
        return fail(file->context, HLG_BAD_INPUT, "%s: holds no rows of %s", file->path, FORM);
    int64_t first = layout.margin;
    first += has_header(&layout) && layout.width == first + 3 &&
             is_named(layout.names[first], INDEX_NAMES);
    if (layout.width != first + 2)
        return text_fail(file, layout.first_row.number, "expected the two columns %s", FORM);
    text_line line;
    while (text_next_line(file, &line)) {
        tokenizer row = tokenizer_of(file, &line, layout.separator);
        if (is_table_row(&layout, &line, true))
            read_row(&row, first, owner, rows);
    }
    return agree(file->context);
}

hlg_status read_function_table(pool *owner, const char *path, list *rows)
{
    text_file file;
    phase outer = enter_phase(owner->context, PHASE_READ);
    if (text_open(owner->context, path, &file) == HLG_OK)
        read_rows(&file, owner, rows);
    text_close(&file);
    enter_phase(owner->context, outer);
    return owner->context->status;
}
