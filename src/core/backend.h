/* A back end is one table of kernels for each solver. It is chosen once, when the context is
 * created, and each solver declares its own table's type. */
#ifndef HLG_CORE_BACKEND_H
#define HLG_CORE_BACKEND_H

/* X(table, the macro that lists its passes) */
#define FOR_EACH_PASS_TABLE(X)                                                                     \
    X(selection_passes, SELECTION_PASSES)                                                          \
    X(piece_passes, PIECE_PASSES)                                                                  \
    X(shuffle_passes, SHUFFLE_PASSES)                                                              \
    X(column_passes, COLUMN_PASSES)                                                                \
    X(halo_passes, HALO_PASSES)                                                                    \
    X(draw_passes, DRAW_PASSES)                                                                    \
    X(build_passes, BUILD_PASSES)                                                                  \
    X(row_passes, ROW_PASSES)                                                                      \
    X(outbox_passes, OUTBOX_PASSES)                                                                \
    X(ball_passes, BALL_PASSES)                                                                    \
    X(cascade_passes, CASCADE_PASSES)                                                              \
    X(shrink_passes, SHRINK_PASSES)                                                                \
    X(core_passes, CORE_PASSES)                                                                    \
    X(peel_passes, PEEL_PASSES)                                                                    \
    X(orient_passes, ORIENT_PASSES)                                                                \
    X(root_bound_passes, ROOT_BOUND_PASSES)                                                        \
    X(fetch_passes, FETCH_PASSES)                                                                  \
    X(clique_check_passes, CLIQUE_CHECK_PASSES)                                                    \
    X(product_passes, PRODUCT_PASSES)                                                              \
    X(row_exchange_passes, ROW_EXCHANGE_PASSES)                                                    \
    X(aggregation_passes, AGGREGATION_PASSES)                                                      \
    X(cycle_passes, CYCLE_PASSES)                                                                  \
    X(matrix_check_passes, MATRIX_CHECK_PASSES)                                                    \
    X(gmres_passes, GMRES_PASSES)                                                                  \
    X(csr_passes, CSR_PASSES)                                                                      \
    X(sampling_passes, SAMPLING_PASSES)                                                            \
    X(coefficient_passes, COEFFICIENT_PASSES)                                                      \
    X(measure_passes, MEASURE_PASSES)                                                              \
    X(flux_passes, FLUX_PASSES)                                                                    \
    X(reaction_passes, REACTION_PASSES)                                                            \
    X(cold_passes, COLD_PASSES)                                                                    \
    X(hub_passes, HUB_PASSES)                                                                      \
    X(flat_passes, FLAT_PASSES)                                                                    \
    X(touched_passes, TOUCHED_PASSES)                                                              \
    X(answer_passes, ANSWER_PASSES)                                                                \
    X(certificate_passes, CERTIFICATE_PASSES)

#define PASS_TABLE_POINTER(table, LIST) const struct table *table;

typedef struct backend_table {
    const struct sssp_kernels *sssp;
    const struct repair_kernels *repair;
    const struct distance_kernels *distances;
    const struct route_kernels *route;
    const struct clique_kernels *clique;
    const struct sparse_kernels *sparse;
    const struct cg_kernels *cg;
    const struct gmres_kernels *gmres;
    const struct amg_kernels *amg;
    const struct fem_kernels *fem;

    /* The launches of the passes (core/pass.h). The CPU needs no tables for them. */
    FOR_EACH_PASS_TABLE(PASS_TABLE_POINTER)
} backend_table;

#endif
