/* Sums in twice the precision of a double, by error-free transformations (Ogita, Rump and Oishi,
 * "Accurate sum and dot product", 2005). */
#ifndef HLG_SPARSE_TWOFOLD_H
#define HLG_SPARSE_TWOFOLD_H

#include <math.h>

#include "core/base.h"

/* The number high + low, where `low` collects the rounding errors of `high`. */
typedef struct twofold {
    double high, low;
} twofold;

HOST_DEVICE twofold twofold_product(double a, double b)
{
#ifdef __CUDA_ARCH__
    double rounded = __dmul_rn(a, b); /* nvcc would fuse a plain product into the next sum. */
#else
    double rounded = a * b;
#endif
    twofold product = {rounded, fma(a, b, -rounded)};
    return product;
}

HOST_DEVICE twofold twofold_sum(twofold a, twofold b)
{
    double rounded = a.high + b.high;
    double from_b = rounded - a.high;
    double error = (a.high - (rounded - from_b)) + (b.high - from_b);
    twofold sum = {rounded, a.low + b.low + error};
    return sum;
}

#endif
