#include "io/text/signature.h"

#include <regex.h>
#include <stdio.h>

static const struct foreign_format {
    const char *name;
    file_signature signature;
} FOREIGN_FORMATS[] = {
    {"GraphML", {"graphml", "(<[?]xml.*)?<graphml"}},
    {"GEXF", {"gexf", "(<[?]xml.*)?<gexf"}},
    {"GML", {"gml", "(Creator .*)?graph[[:space:]]*[[]"}},
    {"graph6", {"g6|s6|d6|graph6", ">>(graph6|sparse6|digraph6)<<"}},
    {"Pajek", {"net|paj", "[*](vertices|network) "}},
    {"Graphviz", {"dot|gv", "(strict )?(di)?graph[[:alnum:]_\" ]*[{]"}},
    {"LGL", {"lgl", NULL}},
    {"LEDA", {"gw|lgr", "LEDA[.]GRAPH"}},
    {"JSON", {"json", "[{][[:space:]]*\""}},
    {"Parquet", {"parquet|pq", "PAR1[[:cntrl:]]"}},
    {"Arrow", {"arrow|feather", "ARROW1"}},
    {"NumPy", {"npy|npz", ".NUMPY[[:cntrl:]]"}},
    {"MATLAB", {"mat", "MATLAB ... MAT-file"}},
    {"spreadsheet", {"xlsx|xls|ods", NULL}},
    {"TIFF", {"tif|tiff", NULL}},
    {"classic netCDF", {"nc", "CDF[[:cntrl:]]"}},
    {"ANSYS Fluent", {"cas", "[(][0-9] "}},
    {"ANSYS", {"cdb", "/COM,ANSYS"}},
    {"Abaqus", {"inp", "[*](heading|node)"}},
    {"VTK", {"vtk|vtu|vtkhdf", "# vtk DataFile|(<[?]xml.*)?<VTKFile"}},
    {"STL", {"stl", NULL}},
};

bool starts_like(const char *pattern, const char *text)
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

const char *skip_line(const char *text)
{
    text += strcspn(text, "\r\n");
    return text + strspn(text, " \t\r\n");
}

bool signature_fits_name(file_signature signature, const char *path)
{
    slice name = slice_of(path);
    slice_strip(&name, ".gz");
    for (slice listed = slice_of(signature.extensions ? signature.extensions : "");
         !slice_is_empty(listed);) {
        char extension[16];
        slice next = slice_cut(&listed, '|');
        snprintf(extension, sizeof extension, ".%.*s", (int)slice_length(next), next.start);
        if (slice_strip(&name, extension))
            return true;
    }
    return false;
}

bool signature_fits_content(file_signature signature, const text_file *file)
{
    const char *start = file->head + strspn(file->head, " \t\r\n");
    while (*start == 'c' && start[1] && strchr(" \t\r\n", start[1])) /* Skip DIMACS comments. */
        start = skip_line(start);
    return signature.start && (*start < '0' || *start > '9') && starts_like(signature.start, start);
}

const char *foreign_format_by_name(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(FOREIGN_FORMATS); i++)
        if (signature_fits_name(FOREIGN_FORMATS[i].signature, path))
            return FOREIGN_FORMATS[i].name;
    return NULL;
}

hlg_status refuse_foreign_format(const text_file *file, const char *wanted)
{
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(FOREIGN_FORMATS) && !name; i++)
        if (signature_fits_content(FOREIGN_FORMATS[i].signature, file))
            name = FOREIGN_FORMATS[i].name;
    /* A file that starts with a number or a comment has none of these formats, whatever its name.
     * The exception is LGL, which starts with "# VERTEX". */
    if (!name && (!starts_like("[[:space:]]*[0-9#%$]", file->head) ||
                  starts_like("# [[:alnum:]_]+\r?\n", file->head)))
        name = foreign_format_by_name(file->path);
    return name ? fail(file->context, HLG_BAD_INPUT, "%s: the %s format is not read; save it as %s",
                       file->path, name, wanted)
                : HLG_OK;
}
