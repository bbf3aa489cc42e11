/* The figures of sides and regions, the energy balance and their history. */
#ifndef HLG_HEAT_RESULTS_H
#define HLG_HEAT_RESULTS_H

#include "fem/reaction_math.h"
#include "heat/private.h"

enum {
    GROUP_FIGURES = HLG_HEAT_MAXIMUM + 1,
    BALANCE_TERMS = HLG_BALANCE_RELATIVE_ERROR + 1,
    NO_GROUP = -1,
};

/* A side or a region that is reported. */
typedef struct reported_group {
    const mesh_group *group; /* NULL for "all". */
    char name[LONGEST_GROUP_NAME + 32];
    bool is_fixed, is_open; /* It has a Dirichlet rule; it has a flux, convection or radiation. */
    double figures[GROUP_FIGURES];
} reported_group;

/* What outlasts a solve. It is the same on every rank. */
typedef struct heat_report {
    reported_group *groups; /* [count] the sides, and then the regions. */
    int64_t sides, count;
    int64_t *of_mesh_group;         /* [mesh groups] each one's place in `groups`, or NO_GROUP. */
    int64_t all_sides, all_regions; /* The places of the two called "all", or NO_GROUP. */
    double balance[BALANCE_TERMS];
    double allowed_imbalance; /* What the solver's tolerance and rounding can explain. */
    bool is_complete;         /* The figures are those of a finished solve. */

    char **column_names; /* [columns] of the history; NULL if none is kept. */
    int64_t columns;
    list history; /* Of double, row by row. */
} heat_report;

typedef enum patch_kind { PATCH_CELLS, PATCH_CONTROL_VOLUMES, PATCH_FLOWS } patch_kind;
typedef enum patch_role { ROLE_GROUP_ONLY, ROLE_INFLOW, ROLE_SOURCE } patch_role;

/* Some of this rank's cells, facets, stencil rows or shares, which are measured together. */
typedef struct patch {
    patch_kind kind;
    int64_t group;            /* The reported group that it adds to, or NO_GROUP. */
    patch_role role;          /* The term of the balance that it adds to. */
    const local_index *items; /* Device: [count], or NULL for the first `count`. */
    int64_t count;
    const sampled_coefficient *load, *transfer; /* NULL if no heat enters. */
    const element_work *work;                   /* This and the next are for PATCH_CELLS. */
    bool wants_temperatures;
    int side; /* For PATCH_CONTROL_VOLUMES. */
} patch;

/* Fixed faces that are estimated together: one face of some cells, or a side of a stencil. */
typedef struct face_set {
    const element_work *work;
    const sampled_terms *terms;
    int face;
    const reference_element *reference; /* Device: that of the face. */
    const local_index *items, *inward;  /* Device: [count] cells, or rows and their neighbours. */
    int64_t count, first_share;
} face_set;

/* How one solve measures its figures. Arrays are device memory unless they are marked. */
typedef struct heat_gauges {
    list patches;   /* Of patch. */
    list face_sets; /* Of face_set. */
    fixed_rows_copy fixed;
    share_lists by_vertex;
    int64_t shares, face_shares; /* Those of faces come first, and then those of lone vertices. */
    double *flows, *areas;       /* [shares] */

    double *ghosts[2];      /* [ghosts] the temperatures and the unknowns. */
    patch_sums *partial[2]; /* The levels of a tree of sums, in turn. */
    patch_sums *measured;   /* A result for each patch, and a few more. */
    patch_sums *downloaded; /* Host: the same. */
    double *sums, *minima;  /* Host: what is reduced over the ranks. */

    list probe_terms; /* Of probe_term, on the host: those whose vertex this rank owns. */
    const local_index *probe_rows;
    double *probe_values, *probe_values_on_host;
} heat_gauges;

/* The shares of the fixed faces, on the host while they are being listed. */
typedef struct share_plan {
    pool *scratch;
    list vertices;  /* Of int64_t: the vertex of each share. */
    list *of_sides; /* [sides] of local_index: the shares that make up each side's flow. */
} share_plan;

static inline void add_patch(heat_run *run, patch added)
{
    if (added.count > 0)
        list_append(&run->memory, &run->gauges->patches, &added, 1, sizeof added);
}

/* Returns a device copy of a host array, which lasts as long as the run. */
static inline void *keep_on_device(heat_run *run, const void *host, int64_t count,
                                   size_t item_bytes)
{
    hlg_context *context = run->heat->context;
    void *copy = pool_take_device(&run->memory, count, item_bytes);
    if (count > 0)
        context->device->upload(context, copy, host, (size_t)count * item_bytes);
    context->device->wait(context);
    return copy;
}

/* report.c */
/* Sets heat->report, with the names of the sides and regions. */
void heat_open_report(hlg_heat *heat);
/* The reported side of a rule, or NO_GROUP. */
int64_t side_of_rule(const hlg_heat *heat, const rule *applied);
/* The reported group with this dimension and tag, or NO_GROUP. */
int64_t group_of_tag(const hlg_heat *heat, int dimension, int64_t tag);

/* patches.c. Collective. Lists the patches and the fixed faces. */
hlg_status heat_list_patches(heat_run *run, share_plan *shares);
/* overlaps.c. Collective. Lists the facets that a side has in common with the rules on other sides,
 * and the faces of cells that lie on fixed sides. */
hlg_status heat_match_facets(heat_run *run, share_plan *shares);

/* reactions.c */
/* Adds a share at a vertex, and returns its number. */
local_index add_share(share_plan *shares, local_index vertex);
void give_share(share_plan *shares, local_index share, int64_t side);
/* All collective. The first needs the shares of all faces. */
hlg_status heat_open_reactions(heat_run *run, share_plan *shares);
/* Sets gauges->flows for the solution of the last system. `rate` is the mass matrix's factor in
 * it. */
void heat_share_reactions(heat_run *run, vertex_values unknowns, double rate);

/* history.c. All collective. */
hlg_status heat_open_history(heat_run *run);
/* Appends the report's figures, and the probes of the device's temperatures[owned vertices]. */
hlg_status heat_add_to_history(heat_run *run, double time, const double *temperatures);
/* A hash of what the columns stand for. Local. */
uint64_t history_fingerprint(const hlg_heat *heat);

#endif
