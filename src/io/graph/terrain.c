/* Terrain from text: Moving AI maps, ESRI ASCII grids and tables of costs. Each rank parses the
 * rows that fall in its pieces of the file, and then sends them to the ranks that own them. */
#include "io/graph/terrain.h"

#include <ctype.h>

#include "comm/collective.h"
#include "core/sort.h"

/* The rows of a text that this rank has parsed. */
typedef struct parsed_rows {
    text_file *file;
    int64_t width, height; /* The height is INT64_MAX unless the file declares it. */
    table_layout layout;
    int64_t labels; /* Leading columns that are not costs. */
    const read_choices *choices;
    double no_data;   /* As the file declares it; else infinite. */
    list row_numbers; /* Of int64_t: the y of each row. */
    list cells;       /* Of double: [width] for each row. */
} parsed_rows;

static double *add_row(parsed_rows *rows, const text_line *line)
{
    if (line->row >= rows->height)
        text_fail(rows->file, line->number, "more rows than the height of %" PRId64, rows->height);
    int64_t *number = failed(rows->file->context)
                          ? NULL
                          : EXTEND(&rows->file->memory, &rows->row_numbers, int64_t, 1);
    if (number)
        *number = line->row;
    return number ? EXTEND(&rows->file->memory, &rows->cells, double, rows->width) : NULL;
}

static void place_cells(void *user, void *records, int64_t count)
{
    const terrain *land = user;
    for (const key_value *cell = records; count-- > 0; cell++)
        land->cells[cell->key - land->first] = double_of(cell->value);
}

/* Collective. Sends each row to its owner, and to the owner of the row above. */
static terrain *gather_rows(const parsed_rows *rows)
{
    hlg_context *context = rows->file->context;
    terrain *land = terrain_create(context, rows->file->path, rows->width, rows->file->rows_read);
    record_exchange exchange;
    if (land &&
        record_exchange_open(context, &exchange, sizeof(key_value), place_cells, land) == HLG_OK) {
        const double *cell = rows->cells.items;
        for (int64_t i = 0; i < rows->row_numbers.count; i++) {
            int64_t y = ((const int64_t *)rows->row_numbers.items)[i];
            int owner = terrain_row_owner(land, y);
            int above = terrain_row_owner(land, GREATER(y - 1, 0));
            for (int64_t id = y * land->width; id < (y + 1) * land->width; id++, cell++) {
                *(key_value *)record_exchange_post(&exchange, owner) =
                    (key_value){id, bits_of(*cell)};
                if (above != owner)
                    *(key_value *)record_exchange_post(&exchange, above) =
                        (key_value){id, bits_of(*cell)};
            }
        }
        if (record_exchange_close(&exchange) == HLG_OK)
            return land;
    }
    terrain_destroy(land);
    return NULL;
}

static bool is_map_row(slice text)
{
    return !slice_is_empty(slice_trim(text));
}

static void read_map_row(void *user, const text_line *line)
{
    parsed_rows *rows = user;
    slice text = slice_trim(line->text);
    if (slice_is_empty(text))
        return;
    if ((int64_t)slice_length(text) != rows->width)
        text_fail(rows->file, line->number,
                  "this row has %zu cells, but the map's width is %" PRId64, slice_length(text),
                  rows->width);
    double *cells = add_row(rows, line);
    for (int64_t x = 0; cells && x < rows->width; x++) {
        int letter = toupper((unsigned char)text.start[x]);
        bool open = letter == '.' || letter == 'G' || letter == 'S';
        bool blocked = letter == '@' || letter == 'O' || letter == 'T';
        cells[x] = blocked ? INFINITY : open ? 1 : -1;
        if (!open && !blocked && letter != 'W')
            text_fail(rows->file, line->number,
                      "the cell at %" PRId64 ",%" PRId64
                      " is '%c'; a map has . G S (free), @ O T (blocked) and W (water)",
                      x, line->row, isprint(letter) ? text.start[x] : '?');
    }
}

static hlg_status parse_map(parsed_rows *rows)
{
    text_line line = {0};
    slice key = slice_of("");
    while (!slice_is(key, "map") && text_next_line(rows->file, &line)) {
        tokenizer row = tokenizer_of(rows->file, &line, SEPARATOR_ANY);
        if (next_token(&row, &key) && slice_is(key, "width"))
            take_integer(&row, "width", 1, INT32_MAX, &rows->width);
        else if (slice_is(key, "height"))
            take_integer(&row, "height", 1, INT32_MAX, &rows->height);
        key = slice_is(key, "map") && !has_content(row.rest) ? slice_of("map") : slice_of("");
    }
    if (slice_is_empty(key) || rows->width == 0 || rows->height == INT64_MAX)
        text_fail(rows->file, line.number,
                  "a map starts with the lines 'height H', 'width W' and 'map'");
    TRY(text_parse_in_parallel(rows->file, is_map_row, read_map_row, rows));
    return check_declared_count(rows->file, "rows", rows->height, rows->file->rows_read);
}

static terrain *read_map(text_file *file, const read_choices *choices)
{
    (void)choices;
    parsed_rows rows = {.file = file, .height = INT64_MAX};
    file->has_long_rows = true;
    return parse_map(&rows) == HLG_OK ? gather_rows(&rows) : NULL;
}

static void read_cost(const parsed_rows *rows, const tokenizer *row, slice token, int64_t x,
                      int64_t y, double *cost)
{
    *cost = NAN; /* An empty token means NaN, as in pandas. */
    bool marked = (slice_is_empty(token) || parse_real(token, cost)) &&
                  (is_no_data(*cost, rows->choices->no_edge) || is_no_data(*cost, rows->no_data));
    if (marked)
        *cost = INFINITY;
    else if (((isnan(*cost) && parse_real(token, cost)) || token_real(row, token, "cost", cost)) &&
             !is_cost(*cost += 0.0))
        text_fail(rows->file, row->line, BAD_COST, x, y, *cost);
}

static void read_table_row(void *user, const text_line *line)
{
    parsed_rows *rows = user;
    tokenizer row = tokenizer_of(rows->file, line, rows->layout.separator);
    double *cells = has_content(line->text) ? add_row(rows, line) : NULL;
    if (!cells || !skip_margin(&rows->layout, &row))
        return;
    for (int64_t x = rows->layout.names ? -rows->labels : 0;
         x < rows->width && !failed(rows->file->context); x++) {
        slice token;
        if (!next_token(&row, &token))
            text_fail(rows->file, line->number,
                      "this row has fewer than the %" PRId64 " cells of the first", rows->width);
        else if (x >= 0)
            read_cost(rows, &row, token, x, line->row, &cells[x]);
    }
    expect_end(&row, "as wide as the first row");
}

/* Reads the lines "KEY VALUE" above an ESRI grid. The grid's position and cell size are ignored. */
static hlg_status read_esri_header(parsed_rows *rows)
{
    text_line line;
    rows->layout.separator = SEPARATOR_BLANKS;
    while (text_next_line(rows->file, &line)) {
        tokenizer row = tokenizer_of(rows->file, &line, SEPARATOR_BLANKS);
        slice key;
        if (!next_token(&row, &key))
            continue;
        if (parse_real(key, &(double){0})) {
            text_unread_line(rows->file, &line);
            break;
        }
        if (slice_is(key, "ncols") || slice_is(key, "nrows"))
            take_integer(&row, "side", 1, INT32_MAX,
                         slice_is(key, "ncols") ? &rows->width : &rows->height);
        else if (slice_is(key, "nodata_value") &&
                 !parse_real(token_in_column(&row, 0), &rows->no_data))
            text_fail(rows->file, line.number, "NODATA_value needs a number");
    }
    if (rows->width == 0 || rows->height == INT64_MAX)
        text_fail(rows->file, rows->file->lines_read,
                  "an ESRI grid starts with the lines 'ncols W' and 'nrows H'");
    return rows->file->context->status;
}

static hlg_status parse_raster(parsed_rows *rows)
{
    text_file *file = rows->file;
    bool is_esri = signature_fits_content(RASTER_FORMAT.signature, file);
    if (is_esri) {
        TRY(read_esri_header(rows));
    } else {
        TRY(table_find_layout(
            file,
            (table_rules){1, TABLE_INPUT, rows->choices->header, isnan(rows->choices->no_edge)},
            &rows->layout));
        rows->labels = label_columns(&rows->layout);
        rows->width = rows->layout.width - rows->labels;
    }
    TRY(text_parse_in_parallel(file, has_content, read_table_row, rows));
    return is_esri ? check_declared_count(file, "rows", rows->height, file->rows_read) : HLG_OK;
}

static terrain *read_text_raster(text_file *file, const read_choices *choices)
{
    parsed_rows rows = {.file = file, .height = INT64_MAX, .choices = choices, .no_data = INFINITY};
    file->has_long_rows = true;
    return finish_raster(parse_raster(&rows) == HLG_OK ? gather_rows(&rows) : NULL, file->context,
                         file->path, choices);
}

terrain *finish_raster(terrain *land, hlg_context *context, const char *path,
                       const read_choices *choices)
{
    enum { NO_ZERO, NO_ONE, NO_OTHER };
    int64_t lacks[] = {true, true, true};
    int64_t count = land && !failed(context) ? terrain_stored_rows(land) * land->width : 0;
    for (int64_t i = 0; i < count && lacks[NO_OTHER]; i++)
        if (land->cells[i] != INFINITY)
            lacks[land->cells[i] == 0 ? NO_ZERO : land->cells[i] == 1 ? NO_ONE : NO_OTHER] = false;
    if (agree_on_minima(context, lacks, COUNT_OF(lacks)) == HLG_OK && lacks[NO_OTHER] &&
        !lacks[NO_ZERO] && !lacks[NO_ONE] && !choices->has_no_edge)
        fail(context, HLG_BAD_INPUT,
             "%s: the raster has only 0 and 1; pass --no-edge 0 or --no-edge 1 for the one that "
             "blocks, "
             "or --no-edge inf if both are costs",
             path);
    for (int64_t i = 0; lacks[NO_OTHER] && choices->no_edge == 1 && i < count; i++)
        land->cells[i] = land->cells[i] == 0 ? 1 : land->cells[i];
    if (!failed(context))
        return land;
    terrain_destroy(land);
    return NULL;
}

const graph_format MAP_FORMAT = {
    .signature = {"map", "type octile"},
    .read_terrain = read_map,
};

const graph_format RASTER_FORMAT = {
    .signature = {"asc", "ncols[ \t]+[0-9]"},
    .takes = TAKES_HEADER | TAKES_NO_EDGE | TAKES_DATASET,
    .read_terrain = read_text_raster,
};
