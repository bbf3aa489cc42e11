#include "io/graph/edge_columns.h"

#include <stdio.h>

#include "core/number.h"

/* --columns can choose the first three roles: source, target and weight. */
enum { CHOSEN_ROLES = COLUMN_WEIGHT + 1 };
/* The meanings that a column's name can have besides those three roles. */
enum { NAME_INDEX = CHOSEN_ROLES, NAME_NO_WEIGHT, NAME_UNKNOWN };

static const char *const KNOWN_NAMES[NAME_UNKNOWN] = {
    [COLUMN_SOURCE] = SOURCE_NAMES,
    [COLUMN_TARGET] = TARGET_NAMES,
    [COLUMN_WEIGHT] = WEIGHT_NAMES,
    [NAME_INDEX] = INDEX_NAMES,
    [NAME_NO_WEIGHT] = " timestamp date datetime year type label name key ",
};

static int meaning_of(slice name)
{
    int meaning = 0;
    while (meaning < NAME_UNKNOWN && !is_named(name, KNOWN_NAMES[meaning]))
        meaning++;
    return meaning;
}

static int64_t column_with_exact_name(const table_layout *layout, slice wanted)
{
    for (int64_t column = 0; layout->names && column < layout->width; column++)
        if (slice_length(layout->names[column]) == slice_length(wanted) &&
            strncasecmp(layout->names[column].start, wanted.start, slice_length(wanted)) == 0)
            return column;
    return NO_COLUMN;
}

static int64_t find_column(const table_layout *layout, slice wanted)
{
    int64_t named = column_with_exact_name(layout, wanted);
    int64_t number;
    return named == NO_COLUMN && parse_integer(wanted, &number) && number >= 1 &&
                   number <= layout->width
               ? number - 1
               : named;
}

/* Returns the column that holds the given column's cost in the opposite direction, which is named
 * "reverse_NAME"; or NO_COLUMN. */
static int64_t reverse_of(const table_layout *layout, int64_t column)
{
    char name[80];
    if (!layout->names || column == NO_COLUMN)
        return NO_COLUMN;
    if (slice_is(layout->names[column], "cost"))
        return column_named(layout, " reversecost rcost ");
    snprintf(name, sizeof name, "reverse_%.*s", QUOTED(layout->names[column]));
    return column_with_exact_name(layout, slice_of(name));
}

static hlg_status use_option(const text_file *file, const table_layout *layout, const char *wanted,
                             int64_t *columns)
{
    slice rest = slice_of(wanted);
    for (int role = 0; role < CHOSEN_ROLES && !slice_is_empty(rest); role++) {
        slice name = slice_trim(slice_cut(&rest, ','));
        columns[role] = find_column(layout, name);
        if (columns[role] == NO_COLUMN)
            return text_fail(file, layout->names ? layout->header_line : layout->first_row.number,
                             "--columns: there is no column '%.*s'; give names from the header, or "
                             "numbers from 1 to %" PRId64,
                             QUOTED(name), layout->width);
    }
    if (columns[COLUMN_TARGET] == NO_COLUMN || columns[COLUMN_TARGET] == columns[COLUMN_SOURCE] ||
        !slice_is_empty(rest))
        return fail(file->context, HLG_BAD_INPUT,
                    "--columns %s: give SOURCE,TARGET or SOURCE,TARGET,WEIGHT", wanted);
    return HLG_OK;
}

static hlg_status ask_for_columns(const text_file *file, const table_layout *layout,
                                  const char *role)
{
    return text_fail(file, layout->header_line,
                     "cannot tell from the header which column is the %s; name them with --columns "
                     "SOURCE,TARGET[,WEIGHT]",
                     role);
}

/* How many columns have a name with this meaning; *column is the first. */
static int count_named(const table_layout *layout, int meaning, int64_t *column)
{
    int count = 0;
    for (int64_t c = layout->width - 1; layout->names && c >= 0; c--)
        if (meaning_of(layout->names[c]) == meaning) {
            *column = c;
            count++;
        }
    return count;
}

/* Chooses the weight in a table with names: the column that is named like a weight, or else the
 * only numeric column with an unknown name. */
static hlg_status find_weight(const text_file *file, const table_layout *layout, int64_t *columns)
{
    int64_t *weight = &columns[COLUMN_WEIGHT];
    int candidates = count_named(layout, COLUMN_WEIGHT, weight);
    int64_t cost = column_with_exact_name(layout, slice_of("cost"));
    int64_t preferred = reverse_of(layout, cost) != NO_COLUMN
                            ? cost
                            : column_with_exact_name(layout, slice_of("weight"));
    if (preferred != NO_COLUMN) {
        *weight = preferred;
        return HLG_OK;
    }
    bool guessing = candidates == 0 && layout->names;
    tokenizer row = tokenizer_of(file, &layout->first_row, layout->separator);
    slice token;
    double number;
    for (int64_t c = 0; guessing && c < layout->width && next_token(&row, &token); c++)
        if (c != columns[COLUMN_SOURCE] && c != columns[COLUMN_TARGET] &&
            meaning_of(layout->names[c]) == NAME_UNKNOWN && parse_real(token, &number)) {
            *weight = c;
            candidates++;
        }
    if (candidates > 1)
        return ask_for_columns(file, layout, "weight");
    if (guessing && candidates == 1)
        notify(file->context, HLG_EVENT_NOTE, "%s: taking the column '%.*s' as the weight",
               file->path, QUOTED(layout->names[*weight]));
    return HLG_OK;
}

/* Takes the first two columns after any row index as source and target. Returns false if a name
 * contradicts that order, or if the supposed index has a name such as "id", which could also be an
 * end of the edge. */
static bool take_ends_in_order(const table_layout *layout, int64_t *columns)
{
    bool named = has_header(layout);
    int64_t first = layout->margin;
    bool indexed =
        named && first + 2 < layout->width && meaning_of(layout->names[first]) == NAME_INDEX;
    bool doubtful = indexed && is_named(layout->names[first], " id no nr row ");
    while (indexed && first + 2 < layout->width && meaning_of(layout->names[first]) == NAME_INDEX)
        first++;
    for (int64_t column = 0; named && column < layout->width; column++) {
        int meaning = meaning_of(layout->names[column]);
        bool is_end = column == first || column == first + 1;
        if (meaning <= COLUMN_TARGET)
            doubtful = doubtful || column != first + meaning;
        else if (is_end)
            doubtful |= meaning == COLUMN_WEIGHT ||
                        (layout->width > first + 2 &&
                         is_named(layout->names[column], " time timestamp date year "));
    }
    columns[COLUMN_SOURCE] = first;
    columns[COLUMN_TARGET] = first + 1;
    return !doubtful;
}

static bool take_ends_by_name(const table_layout *layout, int64_t *columns)
{
    bool named = count_named(layout, COLUMN_SOURCE, &columns[COLUMN_SOURCE]) == 1 &&
                 count_named(layout, COLUMN_TARGET, &columns[COLUMN_TARGET]) == 1;
    if (!named) { /* Try the names of a sparse matrix's row and column indices. */
        columns[COLUMN_SOURCE] = column_named(layout, " row rows i ");
        columns[COLUMN_TARGET] = column_named(layout, " col cols column j ");
        named = columns[COLUMN_SOURCE] != NO_COLUMN && columns[COLUMN_TARGET] != NO_COLUMN;
    }
    return named;
}

void find_end_columns(const table_layout *layout, const char *wanted, int64_t *ends)
{
    if (!take_ends_by_name(layout, ends))
        take_ends_in_order(layout, ends);
    slice rest = slice_of(wanted ? wanted : "");
    for (int end = 0; end < 2 && !slice_is_empty(rest); end++) {
        int64_t column = find_column(layout, slice_trim(slice_cut(&rest, ',')));
        ends[end] = column == NO_COLUMN ? ends[end] : column;
    }
}

static hlg_status use_header(const text_file *file, const table_layout *layout, bool unweighted,
                             int64_t *columns)
{
    bool named = take_ends_by_name(layout, columns);
    if (!named && !take_ends_in_order(layout, columns))
        return ask_for_columns(file, layout, "source and which the target");
    if (named || has_header(layout))
        return unweighted ? HLG_OK : find_weight(file, layout, columns);
    if (columns[COLUMN_TARGET] + 1 < layout->width)
        columns[COLUMN_WEIGHT] = columns[COLUMN_TARGET] + 1;
    return HLG_OK;
}

static void warn_of_unused(const text_file *file, const table_layout *layout,
                           const int64_t *columns)
{
    int64_t unused = 0;
    int64_t first = 0;
    for (int64_t c = layout->width - 1; c >= layout->margin; c--) {
        bool used = false;
        for (int role = 0; role < COLUMN_ROLES; role++)
            used |= columns[role] == c;
        unused += !used;
        first = used ? first : c;
    }
    if (unused > 0)
        notify(file->context, HLG_EVENT_WARNING,
               "%s: ignoring column %" PRId64 "%s; --columns chooses which to read", file->path,
               first + 1, unused > 1 ? " and others" : "");
}

hlg_status choose_edge_columns(const text_file *file, const table_layout *layout,
                               const char *wanted, bool unweighted, int64_t *columns)
{
    for (int role = 0; role < COLUMN_ROLES; role++)
        columns[role] = NO_COLUMN;
    TRY(wanted ? use_option(file, layout, wanted, columns)
               : use_header(file, layout, unweighted, columns));
    int64_t forward = reverse_of(layout, columns[COLUMN_WEIGHT]) != NO_COLUMN
                          ? columns[COLUMN_WEIGHT]
                          : column_with_exact_name(layout, slice_of("cost"));
    columns[COLUMN_BACKWARD] = reverse_of(layout, forward);
    columns[COLUMN_FORWARD] = columns[COLUMN_BACKWARD] != NO_COLUMN ? forward : NO_COLUMN;
    columns[COLUMN_TYPE] = column_with_exact_name(layout, slice_of("type"));
    if (!wanted && !(unweighted && layout->names))
        warn_of_unused(file, layout, columns);
    if (unweighted)
        columns[COLUMN_WEIGHT] = NO_COLUMN;
    return HLG_OK;
}
