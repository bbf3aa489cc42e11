/* The human-readable summary, printed from the JSON report. It leaves out the values that are
 * null. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

enum {
    LABEL_WIDTH = 18,
    FIGURE_WIDTH = 12,
    LIST_ENDS = 6, /* A long list shows this many items from each end. */
};

static void print_key(const char *key)
{
    for (; *key; key++)
        putchar(*key == '_' ? ' ' : *key);
}

static void print_label(const char *key)
{
    int padding = LABEL_WIDTH - (int)strlen(key);
    print_key(key);
    printf("%*s ", padding > 0 ? padding : 0, "");
}

static void print_value(json_t *value);

static void print_list(json_t *items)
{
    size_t count = json_array_size(items);
    for (size_t i = 0; i < count; i++) {
        if (i == LIST_ENDS && count > (size_t)4 * LIST_ENDS) {
            printf(" ... (%zu in all) ...", count);
            i = count - LIST_ENDS;
        }
        fputs(i > 0 ? " " : "", stdout);
        print_value(json_array_get(items, i));
    }
}

static void print_pairs(json_t *object)
{
    const char *key;
    json_t *value;
    const char *between = "";
    json_object_foreach (object, key, value) {
        if (json_is_null(value))
            continue;
        fputs(between, stdout);
        print_key(key);
        putchar(' ');
        print_value(value);
        between = ", ";
    }
}

static void print_value(json_t *value)
{
    if (json_is_array(value))
        print_list(value);
    else if (json_is_object(value))
        print_pairs(value);
    else if (json_is_integer(value))
        printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf("%.12g", json_real_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "yes" : "no", stdout);
    else
        fputs(json_is_string(value) ? json_string_value(value) : "none", stdout);
}

/* Counts the characters of UTF-8 text. */
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xC0) != 0x80;
    return width;
}

static json_t *first_member(json_t *object)
{
    return json_object_iter_value(json_object_iter(object));
}

/* Prints an object of objects with a row for each, under their keys. Rows are named by the user, so
 * their names are printed as they are. */
static void print_named_rows(const char *title, json_t *rows)
{
    const char *name;
    const char *key;
    json_t *row;
    json_t *value;
    int width = LABEL_WIDTH;
    json_object_foreach (rows, name, row)
        width = width_of(name) + 2 > width ? width_of(name) + 2 : width;
    printf("%-*s", width, title);
    json_object_foreach (first_member(rows), key, value) {
        printf(" %*s", FIGURE_WIDTH - (int)strlen(key), "");
        print_key(key);
    }
    json_object_foreach (rows, name, row) {
        printf("\n  %s%*s", name, width - 2 - width_of(name), "");
        json_object_foreach (row, key, value)
            printf(" %*.6g", FIGURE_WIDTH, json_number_value(value));
    }
    putchar('\n');
}

static void print_line(const char *key, json_t *value)
{
    if (json_is_object(first_member(value))) {
        print_named_rows(key, value);
        return;
    }
    if (json_is_null(value) || (json_is_array(value) && json_array_size(value) == 0) ||
        (json_is_object(value) && json_object_size(value) == 0))
        return;
    bool is_table = json_is_object(json_array_get(value, 0));
    for (size_t row = 0; row < (is_table ? json_array_size(value) : 1); row++) {
        print_label(row == 0 ? key : "");
        print_value(is_table ? json_array_get(value, row) : value);
        putchar('\n');
    }
}

/* Returns a copy of a vertex, or of a list of them, with the names quoted as JSON quotes them. That
 * shows where each ends, and keeps control characters from the terminal. */
static json_t *with_quoted_names(json_t *value)
{
    if (json_is_string(value)) {
        char *quoted = json_dumps(value, JSON_ENCODE_ANY);
        json_t *text = json_text(quoted);
        free(quoted);
        return text;
    }
    if (!json_is_array(value))
        return json_incref(value);
    json_t *items = json_array();
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(items, with_quoted_names(json_array_get(value, i)));
    return items;
}

static void print_result(const char *key, json_t *value)
{
    static const char *const OF_VERTICES[] = {"target", "path",        "clique",
                                              "roots",  "smallest_id", "largest_id"};
    bool has_vertices = false;
    for (size_t i = 0; i < sizeof OF_VERTICES / sizeof *OF_VERTICES; i++)
        has_vertices |= strcmp(key, OF_VERTICES[i]) == 0;
    json_t *shown = has_vertices ? with_quoted_names(value) : json_incref(value);
    print_line(key, shown);
    json_decref(shown);
}

static long long integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void print_input_and_run(json_t *report)
{
    if (json_is_integer(json_object_get(report, "vertices"))) {
        print_label("input");
        printf("%s: %lld vertices", text_at(json_object_get(report, "options"), "input"),
               integer_at(report, "vertices"));
        if (json_is_integer(json_object_get(report, "edges")))
            printf(", %lld %s edges", integer_at(report, "edges"),
                   json_is_true(json_object_get(report, "directed")) ? "directed" : "undirected");
        putchar('\n');
    }
    if (integer_at(report, "self_loops") + integer_at(report, "parallel_edges") > 0) {
        print_label("");
        printf("%lld self loops dropped, %lld parallel edges merged\n",
               integer_at(report, "self_loops"), integer_at(report, "parallel_edges"));
    }
    print_label("run");
    printf("%lld rank(s) of %lld thread(s), on %s over %s\n", integer_at(report, "ranks"),
           integer_at(report, "threads"), text_at(report, "backend"), text_at(report, "transport"));
}

static void print_costs(json_t *report)
{
    const double mebibyte = 1 << 20;
    const char *key;
    json_t *value;
    const char *between = "";
    print_label("seconds");
    json_object_foreach (json_object_get(report, "seconds"), key, value) {
        if (json_number_value(value) == 0)
            continue;
        printf("%s%s %.3f", between, key, json_number_value(value));
        between = ", ";
    }
    const json_t *memory = json_object_get(report, "memory");
    putchar('\n');
    print_label("peak memory");
    printf("%.1f MiB host", (double)integer_at(memory, "peak_host_bytes") / mebibyte);
    if (integer_at(memory, "peak_device_bytes") > 0)
        printf(", %.1f MiB device", (double)integer_at(memory, "peak_device_bytes") / mebibyte);
    printf(" on the largest rank\n");
    if (integer_at(memory, "spilled_bytes") > 0) {
        print_label("spilled");
        printf("%.1f MiB of arcs that the GPU has no room for, and reads from the host\n",
               (double)integer_at(memory, "spilled_bytes") / mebibyte);
    }
}

void print_summary(json_t *report)
{
    const char *key;
    json_t *value;
    print_input_and_run(report);
    json_object_foreach (json_object_get(report, "result"), key, value)
        print_result(key, value);
    print_line("verified", json_object_get(report, "verified"));
    value = json_object_get(json_object_get(report, "options"), "output");
    if (strcmp(text_at(report, "status"), "ok") == 0) {
        if (value)
            print_line("wrote", value);
        if ((value = json_object_get(json_object_get(report, "options"), "history")))
            print_line("wrote", value);
    }
    print_costs(report);
}
