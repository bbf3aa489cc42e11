/* The parts in which finite elements are assembled: one for each kind of cell, and one for each
 * kind of facet under each rule of a flux, convection or radiation. */
#ifndef HLG_HEAT_ELEMENTS_H
#define HLG_HEAT_ELEMENTS_H

#include "heat/private.h"

typedef struct element_part {
    element_kind kind;
    const rule *side_rule; /* NULL for the mesh's own cells. */
    cell_list cells;       /* On the host. */
    sampled_terms terms;
    site_map sites;
    double *lumped; /* Device: [cells] 1 or 0; only once some cells but not all are lumped. */
    element_work work;
} element_part;

typedef struct element_parts {
    list parts;                /* Of element_part *. */
    list outer[ELEMENT_KINDS]; /* Of local_index: the facets of the side "all". */
    /* [2] each, as in element_work. They are large, so the parts of one kind share them. */
    struct shared_references {
        reference_element *on_host, *on_device;
    } references[ELEMENT_KINDS];
} element_parts;

/* Makes them on first use. Returns NULL after a failure. */
const struct shared_references *references_of(hlg_heat *heat, element_kind kind);

#endif
