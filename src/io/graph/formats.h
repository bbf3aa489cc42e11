/* The formats of graphs and terrain. Each has one descriptor, at the end of its own file, and one
 * line in FOR_EACH_GRAPH_FORMAT. The user's --format decides first, then what the file's content
 * declares, and only then its name. */
#ifndef HLG_IO_GRAPH_FORMATS_H
#define HLG_IO_GRAPH_FORMATS_H

#include <float.h>
#include <math.h>

#include "graph/graph.h"
#include "graph/source.h"
#include "graph/vertex_weights.h"
#include "io/text/signature.h"
#include "io/text/table.h"

typedef struct read_choices {
    bool unweighted;           /* Weights are not even checked. */
    bool directed, undirected; /* These override what the file says. */
    bool names;                /* The ids are text, even if they look like numbers. */
    const char *columns;       /* The --columns option, for an edge list; may be NULL. */
    bool has_no_edge;
    /* The value that means "no edge" in a weight table or a raster; infinite unless it was
     * given. */
    double no_edge;
    header_choice header;
    bool format_is_given; /* Then the file is not refused for resembling another format. */
    weight_listing *vertex_weights; /* Takes those that the file has. */
} read_choices;

/* Returns whether the value equals the mark for missing data, within a tolerance. A mark that was
 * once stored in single precision comes back with other last digits, and a huge one, such as
 * -3.40282e38, may have been printed with only six. */
static inline bool is_no_data(double value, double mark)
{
    bool both_whole = value == trunc(value) && mark == trunc(mark) && fabs(mark) < 0x1p63;
    double precision = fabs(mark) > 1e30 ? 1e-5 : FLT_EPSILON;
    return value == mark || (isnan(value) && isnan(mark)) ||
           (!both_whole && fabs(value - mark) <= precision * fabs(mark) && isfinite(mark));
}

/* The options that only some formats take. */
enum {
    TAKES_COLUMNS = 1,
    TAKES_HEADER = 2,
    TAKES_NO_EDGE = 4,
    TAKES_DATASET = 8,
    TAKES_DIRECTED = 16,
    TAKES_NAMES = 32
};

/* A format's descriptor. Its functions are collective, and NULL where the format lacks that
 * operation. */
typedef struct graph_format {
    file_signature signature;
    int takes;
    bool writes_vertex_weights;
    /* A text format has one of these two readers. read_edges sets up an edge source; read_terrain
     * returns the terrain, or NULL after a failure. */
    hlg_status (*read_edges)(text_file *file, const read_choices *choices, edge_source *source);
    struct terrain *(*read_terrain)(text_file *file, const read_choices *choices);
    hlg_status (*write)(const hlg_graph *graph, const char *path, pool *scratch);
} graph_format;

/* X(descriptor, its name for --format) */
#define FOR_EACH_GRAPH_FORMAT(X)                                                                   \
    X(EDGE_LIST_FORMAT, "edges")                                                                   \
    X(ADJACENCY_FORMAT, "adjacency")                                                               \
    X(WEIGHT_TABLE_FORMAT, "matrix")                                                               \
    X(DIMACS_FORMAT, "dimacs")                                                                     \
    X(BINARY_DIMACS_FORMAT, "dimacs-binary")                                                       \
    X(METIS_FORMAT, "metis")                                                                       \
    X(MARKET_GRAPH_FORMAT, "mtx")                                                                  \
    X(HDF5_GRAPH_FORMAT, "hdf5")                                                                   \
    X(MAP_FORMAT, "map")                                                                           \
    X(RASTER_FORMAT, "raster")

#define DECLARE_GRAPH_FORMAT(descriptor, name) extern const graph_format descriptor;
FOR_EACH_GRAPH_FORMAT(DECLARE_GRAPH_FORMAT)

/* The two arrays are parallel. Index 0 holds NULL and "auto", and the formats follow. The names end
 * with NULL. */
extern const graph_format *const GRAPH_FORMATS[];
extern const char *const GRAPH_FORMAT_NAMES[];

/* Each returns NULL if no format's signature fits. */
const graph_format *format_by_name(const char *path);
const graph_format *format_by_content(const text_file *file);

#endif
