/* The head of a Matrix Market file. */
#ifndef HLG_IO_TEXT_MATRIX_MARKET_H
#define HLG_IO_TEXT_MATRIX_MARKET_H

#include "io/text/signature.h"

#define MARKET_SIGNATURE                                                                           \
    {                                                                                              \
        "mtx|mm", "([%#][^\n]*\n)*%+MatrixMarket"                                                  \
    }

typedef enum market_field { MARKET_REAL, MARKET_PATTERN, MARKET_COMPLEX } market_field;
typedef enum market_symmetry { MARKET_GENERAL, MARKET_SYMMETRIC, MARKET_SKEW } market_symmetry;

typedef struct market_header {
    bool
        dense; /* "array": every value, column by column; of a symmetric one, the lower triangle. */
    market_field field;
    market_symmetry symmetry;
    int64_t rows, columns, entries;
} market_header;

/* Collective. Reads the banner and the line of sizes. */
hlg_status read_market_header(text_file *file, market_header *header);
/* Of a square array: where the value numbered `nth` lies, from 0. */
void market_place(const market_header *header, int64_t nth, int64_t *row, int64_t *column);

#endif
