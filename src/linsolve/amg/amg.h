/* Algebraic multigrid by smoothed aggregation, set up and applied on the device. amg.c explains it.
 */
#ifndef HLG_LINSOLVE_AMG_AMG_H
#define HLG_LINSOLVE_AMG_AMG_H

#include "sparse/matrix.h"

typedef struct amg_hierarchy amg_hierarchy;

/* Collective. The matrix's products must be open. Builds the levels for the matrix's present
 * values, by plain aggregation if `is_plain`. *hierarchy is NULL after a failure. */
hlg_status amg_setup(sparse_matrix *matrix, bool is_plain, amg_hierarchy **hierarchy);
void amg_close(amg_hierarchy *hierarchy);
/* Updates only the finest level's smoother after a change of values. The cycle stays symmetric and
 * positive definite. */
void amg_refresh(amg_hierarchy *hierarchy);
/* Collective. One cycle. Returns an approximate solution z of A z = r, which is valid until the
 * next call. */
const double *amg_apply(amg_hierarchy *hierarchy, const double *r);
/* Returns the faster of the matrix's product and the finest level's. It is valid until the next
 * refresh. */
matrix_product amg_product(const amg_hierarchy *hierarchy, matrix_product of_matrix);
int amg_levels(const amg_hierarchy *hierarchy);

extern const footprint AMG_FOOTPRINT;

#endif
