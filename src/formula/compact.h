/* Giving a formula few enough registers for a thread of a GPU. */
#ifndef HLG_FORMULA_COMPACT_H
#define HLG_FORMULA_COMPACT_H

#include "core/pool.h"
#include "formula/code.h"

/* Sets code->compact, if it can. */
void compact_code(pool *owner, formula_code *code);

#endif
