/* Files that give a function by two columns: its argument and its value. */
#ifndef HLG_IO_TEXT_FUNCTION_TABLE_H
#define HLG_IO_TEXT_FUNCTION_TABLE_H

#include "core/pool.h"

/* Collective. Fills an empty list of table_row on every rank. Fails unless there is a row, and the
 * arguments rise or repeat once. */
hlg_status read_function_table(pool *owner, const char *path, list *rows);

#endif
