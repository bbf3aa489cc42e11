/* Evaluating formulas on the host, for the files of this folder alone. */
#ifndef HLG_FORMULA_EVALUATE_H
#define HLG_FORMULA_EVALUATE_H

#include "formula/sample_math.h"

/* As formula_sample(), on host arrays. A span with fewer than `least_pieces` pieces gets the value
 * at its end instead of the mean. */
void sample_on_host(const formula *given, const place_array *places, time_span span,
                    int64_t least_pieces, double *values);

/* Appends the ends of the span's smooth pieces to a list of double, and returns true, unless those
 * may differ between the places of the box. */
bool cut_for_all_places(const formula *given, const place_box *box, time_span span,
                        int64_t least_pieces, pool *owner, list *ends);

#endif
