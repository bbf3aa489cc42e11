/* A back end is one table of kernels for each solver. It is chosen once, when the context is
 * created, and each solver declares its own table's type. */
#ifndef HLG_CORE_BACKEND_H
#define HLG_CORE_BACKEND_H

typedef struct backend_table {
    const struct sssp_kernels *sssp;
    const struct repair_kernels *repair;
    const struct route_kernels *route;
    const struct clique_kernels *clique;
    const struct sparse_kernels *sparse;
    const struct cg_kernels *cg;
    const struct fem_kernels *fem;
} backend_table;

#endif
