/* The launches of every module's passes. */
#include <math.h>

#include "cuda/pass.cuh"

extern "C" {
#include "clique/batch/fetch_math.h"
#include "clique/core/core_math.h"
#include "clique/peel_math.h"
#include "clique/root_bound_math.h"
#include "clique/verify_math.h"
#include "comm/shuffle.h"
#include "core/row_piece.h"
#include "fem/coefficient_math.h"
#include "fem/reaction_math.h"
#include "formula/sample_math.h"
#include "graph/arc_sender.h"
#include "graph/draw_math.h"
#include "graph/row_math.h"
#include "graph/shrink_math.h"
#include "layout/halo.h"
#include "linsolve/amg/coarsen_math.h"
#include "linsolve/amg/cycle_math.h"
#include "linsolve/gmres/vector_math.h"
#include "partition/locality_math.h"
#include "sparse/check_math.h"
#include "sparse/csr_math.h"
#include "sparse/product_math.h"
#include "sparse/row_exchange_math.h"
#include "sssp/answer_math.h"
#include "sssp/cold_math.h"
#include "sssp/flat_math.h"
#include "sssp/hub_math.h"
#include "sssp/touched_math.h"
#include "sssp/verify_math.h"
}

FOR_EACH_PASS_TABLE(DEFINE_CUDA_PASSES)
