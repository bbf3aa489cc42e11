#include "io/formats.h"

#include <regex.h>
#include <stdio.h>

const char *const FORMAT_NAMES[] = {"auto",   "edges",         "adjacency", "matrix",
                                    "dimacs", "dimacs-binary", "metis",     "mtx",
                                    "hdf5",   "map",           "raster",    NULL};

/* Patterns are extended regular expressions, in any letter case. */
static const struct known_format {
    graph_format format; /* FORMAT_AUTO if it is not read. */
    const char *name;
    const char *extensions;
    const char *start; /* Of its content; NULL if that tells nothing. */
} FORMATS[] = {
    {FORMAT_MARKET, NULL, "mtx|mm", "([%#][^\n]*\n)*%+MatrixMarket"},
    {FORMAT_BINARY_DIMACS, NULL, "clq.b|col.b", NULL},
    {FORMAT_DIMACS, NULL, "gr|clq|col", "p[ \t]+[a-z]+[ \t]+[0-9]+[ \t]"},
    {FORMAT_METIS, NULL, "graph|metis", NULL},
    {FORMAT_ADJACENCY, NULL, "adj|adjlist", NULL},
    {FORMAT_HDF5, NULL, "h5|hdf5", NULL},
    {FORMAT_MAP, NULL, "map", "type octile"},
    {FORMAT_RASTER, NULL, "asc", "ncols[ \t]+[0-9]"},
    {FORMAT_AUTO, "GraphML", "graphml", "(<[?]xml.*)?<graphml"},
    {FORMAT_AUTO, "GEXF", "gexf", "(<[?]xml.*)?<gexf"},
    {FORMAT_AUTO, "GML", "gml", "(Creator .*)?graph[[:space:]]*[[]"},
    {FORMAT_AUTO, "graph6", "g6|s6|d6|graph6", ">>(graph6|sparse6|digraph6)<<"},
    {FORMAT_AUTO, "Pajek", "net|paj", "[*](vertices|network) "},
    {FORMAT_AUTO, "Graphviz", "dot|gv", "(strict )?(di)?graph[[:alnum:]_\" ]*[{]"},
    {FORMAT_AUTO, "LGL", "lgl", NULL},
    {FORMAT_AUTO, "LEDA", "gw|lgr", "LEDA[.]GRAPH"},
    {FORMAT_AUTO, "JSON", "json", "[{][[:space:]]*\""},
    {FORMAT_AUTO, "Parquet", "parquet|pq", "PAR1[[:cntrl:]]"},
    {FORMAT_AUTO, "Arrow", "arrow|feather", "ARROW1"},
    {FORMAT_AUTO, "NumPy", "npy|npz", ".NUMPY[[:cntrl:]]"},
    {FORMAT_AUTO, "MATLAB", "mat", "MATLAB ... MAT-file"},
    {FORMAT_AUTO, "spreadsheet", "xlsx|xls|ods", NULL},
    {FORMAT_AUTO, "TIFF", "tif|tiff", NULL},
    {FORMAT_AUTO, "classic netCDF", "nc", "CDF[[:cntrl:]]"},
    {FORMAT_AUTO, "ANSYS Fluent", "cas", "[(][0-9] "},
    {FORMAT_AUTO, "ANSYS", "cdb", "/COM,ANSYS"},
    {FORMAT_AUTO, "Abaqus", "inp", "[*](heading|node)"},
    {FORMAT_AUTO, "VTK", "vtk|vtu|vtkhdf", "# vtk DataFile|(<[?]xml.*)?<VTKFile"},
    {FORMAT_AUTO, "STL", "stl", NULL},
};

static bool starts_like(const char *pattern, const char *text)
{
    char anchored[128];
    regex_t compiled;
    snprintf(anchored, sizeof anchored, "^(%s)", pattern);
    if (regcomp(&compiled, anchored, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static const struct known_format *find_by_name(const char *path)
{
    slice name = slice_of(path);
    slice_strip(&name, ".gz");
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        for (slice listed = slice_of(FORMATS[i].extensions); !slice_is_empty(listed);) {
            char extension[16];
            slice next = slice_cut(&listed, '|');
            snprintf(extension, sizeof extension, ".%.*s", (int)slice_length(next), next.start);
            if (slice_strip(&name, extension))
                return &FORMATS[i];
        }
    return NULL;
}

static const char *skip_line(const char *text)
{
    text += strcspn(text, "\r\n");
    return text + strspn(text, " \t\r\n");
}

static const struct known_format *find_by_content(const text_file *file)
{
    const char *start = file->head + strspn(file->head, " \t\r\n");
    while (*start == 'c' && start[1] && strchr(" \t\r\n", start[1])) /* DIMACS's comments. */
        start = skip_line(start);
    for (size_t i = 0; i < COUNT_OF(FORMATS) && (*start < '0' || *start > '9'); i++)
        if (FORMATS[i].start && starts_like(FORMATS[i].start, start))
            return &FORMATS[i];
    return NULL;
}

graph_format format_by_name(const char *path)
{
    const struct known_format *found = find_by_name(path);
    return found ? found->format : FORMAT_AUTO;
}

graph_format format_by_content(const text_file *file)
{
    const struct known_format *found = find_by_content(file);
    return found ? found->format : FORMAT_AUTO;
}

const char *foreign_format_by_name(const char *path)
{
    const struct known_format *found = find_by_name(path);
    return found ? found->name : NULL;
}

hlg_status refuse_foreign_format(const text_file *file, const char *wanted)
{
    const struct known_format *found = find_by_content(file);
    /* Of them all only LGL starts as an edge list may, with "# VERTEX". */
    if (!found && (!starts_like("[[:space:]]*[0-9#%$]", file->head) ||
                   starts_like("# [[:alnum:]_]+\r?\n", file->head)))
        found = find_by_name(file->path);
    return found && found->name
               ? fail(file->context, HLG_BAD_INPUT, "%s: the %s format is not read; save it as %s",
                      file->path, found->name, wanted)
               : HLG_OK;
}

edge_list_claims claims_of_edge_list(const text_file *file)
{
    edge_list_claims claims = {0};
    const char *line = file->head + strspn(file->head, " \t\r\n");
    claims.is_konect = starts_like("% *(sym|asym|bip)[[:space:]]", line);
    claims.bipartite = claims.is_konect && starts_like("% *bip", line);
    claims.undirected = claims.is_konect && starts_like("% *sym", line);
    for (; *line == '#' || *line == '%'; line = skip_line(line))
        claims.undirected |= starts_like("[#%] *undirected( graph|[:\r\n])", line);
    claims.is_networkx = starts_like("([-+0-9]+[ \t,;]+){2}[{]", line);
    return claims;
}
