/* The header of a Matrix Market file, for the readers of both graphs and matrices. */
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
    /* The "array" format, which lists every value column by column, or only the lower triangle if
     * the matrix is symmetric. */
    bool dense;
    market_field field;
    market_symmetry symmetry;
    int64_t rows, columns, entries;
} market_header;

/* Collective. Reads the banner and the line of sizes. */
hlg_status read_market_header(text_file *file, market_header *header);
/* Finds the row and column of the nth value listed for a square dense matrix. All three count from
 * 0. */
void market_place(const market_header *header, int64_t nth, int64_t *row, int64_t *column);

#endif
