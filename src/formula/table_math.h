/* A function that is given by a table. It is linear between the rows, and holds the end values. */
#ifndef HLG_FORMULA_TABLE_MATH_H
#define HLG_FORMULA_TABLE_MATH_H

#include <math.h>

#include "core/base.h"

/* The arguments never fall. Where two are equal the function jumps, and has the later value. */
typedef struct table_row {
    double argument, value;
} table_row;

typedef struct lookup_table {
    const table_row *rows;
    int64_t count;
    double least, most; /* Of the values. */
} lookup_table;

/* Returns how many rows have an argument of at most `argument`. */
HOST_DEVICE int64_t rows_up_to(const lookup_table *table, double argument)
{
    int64_t low = 0;
    for (int64_t high = table->count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (table->rows[middle].argument <= argument)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

HOST_DEVICE double interpolate(table_row before, table_row after, double argument)
{
    return before.value + (after.value - before.value) *
                              ((argument - before.argument) / (after.argument - before.argument));
}

/* Returns the value at an argument that follows the first `passed` rows. */
HOST_DEVICE double value_after(const lookup_table *table, int64_t passed, double argument)
{
    if (passed == 0 || passed == table->count)
        return argument == argument ? table->rows[passed - (passed > 0)].value : argument;
    return interpolate(table->rows[passed - 1], table->rows[passed], argument);
}

HOST_DEVICE double look_up(const lookup_table *table, double argument)
{
    return value_after(table, rows_up_to(table, argument), argument);
}

#endif
