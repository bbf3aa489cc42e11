/* What a solver needs to know of a matrix before it starts, found on the device. */
#ifndef HLG_SPARSE_CHECKS_H
#define HLG_SPARSE_CHECKS_H

#include "sparse/matrix.h"

/* Collective. Fails with the status `if_asymmetric` unless the matrix is symmetric to rounding. */
hlg_status matrix_check_symmetry(const sparse_matrix *matrix, hlg_status if_asymmetric);

typedef struct row_survey {
    double balanced; /* The share of the rows that add up to about 0, as in diffusion. */
    /* The mean of a row's sum over its diagonal. That is about the Rayleigh quotient of a constant,
     * so the matrix over its diagonal has an eigenvalue this small. */
    double dominance;
} row_survey;

/* Collective. */
row_survey matrix_survey_rows(const sparse_matrix *matrix);

/* Collective. Sets the range of load_i / sqrt(a_ii) over the rows that are coupled to others. Both
 * ends are NaN if there are none. */
hlg_status matrix_survey_load(const sparse_matrix *matrix, const double *inverse_diagonal,
                              const double *load, double *low, double *high);

#endif
