/* The history: the time, the probes and the figures, a row for each step. The rows are few, so
 * every rank keeps them all, a checkpoint stores them, and the file is written after the last step.
 */
#include "heat/results.h"

#include <stdio.h>

#include "comm/collective.h"
#include "core/random.h"
#include "core/sort.h"

static const char *const FIGURE_NAMES[2][GROUP_FIGURES] = {
    {"area", "heat_flow", "minimum", "mean", "maximum"},
    {"volume", "power", "minimum", "mean", "maximum"}};
static const char *const BALANCE_NAMES[BALANCE_TERMS] = {"inflow", "source", "stored",
                                                         "relative_error"};

/* One vertex's part in the reading of a probe. */
typedef struct probe_term {
    global_index vertex; /* In the mesh on which results are probed. */
    int64_t probe;
    double weight;
} probe_term;

/* Joins the parts of a name, of which the second and the third may be empty, with dots. */
static char *join_name(pool *owner, const char *table, const char *group, const char *figure)
{
    size_t bytes = strlen(table) + strlen(group) + strlen(figure) + sizeof "..";
    char *name = TAKE(owner, char, (int64_t)bytes);
    if (name)
        snprintf(name, bytes, "%s%s%s%s%s", table, *group ? "." : "", group, *figure ? "." : "",
                 figure);
    return name;
}

/* The columns are named by the keys of the program's report. Sizes never change, and get none. */
static void name_columns(hlg_heat *heat)
{
    heat_report *report = heat->report;
    pool *owner = &heat->memory;
    int64_t probes = heat->problem.probes.count;
    int64_t columns = 1 + probes + report->count * (GROUP_FIGURES - 1) + BALANCE_TERMS;
    char **names = TAKE(owner, char *, columns);
    char **name = names;
    if (!names)
        return;
    *name++ = join_name(owner, "time", "", "");
    for (int64_t i = 0; i < probes; i++) {
        char number[24];
        snprintf(number, sizeof number, "%" PRId64, i);
        *name++ = join_name(owner, "probes", number, "");
    }
    for (int64_t i = 0; i < report->count; i++)
        for (int figure = HLG_HEAT_FLOW; figure < GROUP_FIGURES; figure++)
            *name++ = join_name(owner, i < report->sides ? "sides" : "regions",
                                report->groups[i].name, FIGURE_NAMES[i >= report->sides][figure]);
    for (int term = 0; term < BALANCE_TERMS; term++)
        *name++ = join_name(owner, "balance", "", BALANCE_NAMES[term]);
    report->column_names = names;
    report->columns = failed(heat->context) ? 0 : columns;
}

/* Collective. Hands each term of the probes to the rank that has its vertex on the device. */
static void deal_probe_terms(heat_run *run, pool *scratch)
{
    const hlg_heat *heat = run->heat;
    const hlg_mesh *mesh = heat->mesh;
    heat_gauges *gauges = run->gauges;
    list found = {0};
    for (int64_t p = 0; p < heat->problem.probes.count; p++)
        for (int node = 0; node < heat->probes[p].count; node++) {
            probe_term term = {heat->probes[p].vertices[node], p, heat->probes[p].weights[node]};
            list_append(scratch, &found, &term, 1, sizeof term);
        }
    int64_t count = 0;
    probe_term *terms = gather_everywhere(scratch, &found, sizeof *terms, &count);
    int64_t *vertices = TAKE(scratch, int64_t, count);
    if (!vertices)
        return;
    sort_by_leading_words(heat->context, terms, count, sizeof *terms, 2);
    for (int64_t i = 0; i < count; i++)
        vertices[i] = terms[i].vertex;
    list rows = {0};
    for (local_index row = 0; count > 0 && row < mesh->layout.halo.owned; row++) {
        global_index vertex = mesh->in_id_order ? mesh->layout.ids[row] : mesh->layout.first + row;
        for (int64_t i = values_below(vertices, count, vertex); i < count && vertices[i] == vertex;
             i++) {
            list_append(scratch, &rows, &row, 1, sizeof row);
            list_append(&run->memory, &gauges->probe_terms, &terms[i], 1, sizeof *terms);
        }
    }
    gauges->probe_rows = keep_on_device(run, rows.items, rows.count, sizeof(local_index));
    gauges->probe_values = TAKE_DEVICE(&run->memory, double, rows.count);
    gauges->probe_values_on_host = TAKE(&run->memory, double, rows.count);
}

hlg_status heat_open_history(heat_run *run)
{
    hlg_heat *heat = run->heat;
    pool scratch = pool_open(heat->context);
    heat->report->history.count = 0;
    if (heat->report->columns == 0)
        name_columns(heat);
    deal_probe_terms(run, &scratch);
    pool_close(&scratch);
    return agree(heat->context);
}

/* Collective. Sets readings[probes]. */
static hlg_status read_probes(const heat_run *run, const double *temperatures, double *readings)
{
    hlg_context *context = run->heat->context;
    const heat_gauges *gauges = run->gauges;
    const probe_term *terms = gauges->probe_terms.items;
    int64_t count = gauges->probe_terms.count;
    int64_t probes = run->heat->problem.probes.count;
    if (count > 0) {
        context->device->gather(context, gauges->probe_values, temperatures, gauges->probe_rows,
                                count);
        context->device->download(context, gauges->probe_values_on_host, gauges->probe_values,
                                  (size_t)count * sizeof(double));
    }
    TRY(agree(context));
    memset(readings, 0, (size_t)probes * sizeof *readings);
    for (int64_t i = 0; i < count; i++)
        readings[terms[i].probe] += terms[i].weight * gauges->probe_values_on_host[i];
    real_sums_over_ranks(context, readings, (int)probes);
    return HLG_OK;
}

hlg_status heat_add_to_history(heat_run *run, double time, const double *temperatures)
{
    hlg_heat *heat = run->heat;
    heat_report *report = heat->report;
    double *row = EXTEND(&heat->memory, &report->history, double, report->columns);
    TRY(agree(heat->context));
    *row++ = time;
    TRY(read_probes(run, temperatures, row));
    row += heat->problem.probes.count;
    for (int64_t i = 0; i < report->count; i++)
        for (int figure = HLG_HEAT_FLOW; figure < GROUP_FIGURES; figure++)
            *row++ = report->groups[i].figures[figure];
    memcpy(row, report->balance, sizeof report->balance);
    return HLG_OK;
}

uint64_t history_fingerprint(const hlg_heat *heat)
{
    uint64_t hash = 0;
    for (int64_t column = 0; column < heat->report->columns; column++)
        for (const char *at = heat->report->column_names[column]; *at; at++)
            hash = hash_with(hash, (unsigned char)*at);
    for (int64_t i = 0; i < heat->problem.probes.count; i++) {
        vector3 at = ((const vector3 *)heat->problem.probes.items)[i];
        hash = hash_with(hash_with(hash_with(hash, bits_of(at.x)), bits_of(at.y)), bits_of(at.z));
    }
    return hash;
}

/* Quotes a name where CSV needs it. */
static void put_name(text_sink *sink, const char *name)
{
    const char *quote = strpbrk(name, ",\"\r\n") ? "\"" : "";
    put_text(sink, quote);
    for (; *name; name++)
        put_text(sink, *name == '"' ? "\"\"" : (char[]){*name, '\0'});
    put_text(sink, quote);
}

static void compose_history(const void *user, text_sink *sink)
{
    const hlg_heat *heat = user;
    const heat_report *report = heat->report;
    if (heat->context->rank > 0)
        return;
    for (int64_t column = 0; column < report->columns; column++) {
        put_name(sink, report->column_names[column]);
        put_text(sink, column + 1 < report->columns ? "," : "\n");
    }
    for (int64_t i = 0; i < report->history.count; i++)
        put_real(sink, ((const double *)report->history.items)[i],
                 (i + 1) % report->columns ? ',' : '\n');
}

hlg_status heat_write_history(const hlg_heat *heat)
{
    if (!heat->problem.history_path)
        return HLG_OK;
    phase outer = enter_phase(heat->context, PHASE_WRITE);
    hlg_status status =
        write_text_file(heat->context, heat->problem.history_path, compose_history, heat);
    enter_phase(heat->context, outer);
    return status;
}
