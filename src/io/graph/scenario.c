#include "io/graph/scenario.h"
#include "comm/collective.h"
#include "core/number.h"
#include "io/text/tokens.h"

enum { WIDTH, HEIGHT, START_X, START_Y, GOAL_X, GOAL_Y, OPTIMUM, NUMBERS };

/* Returns whether the words between a line's bucket and its numbers hold the name of the terrain's
 * input, without its extensions. */
static bool names_map(slice words, const terrain *land)
{
    size_t length = strcspn(land->name, ".");
    for (const char *at = words.start; at + length <= words.end; at++)
        if (strncasecmp(at, land->name, length) == 0 && strchr("/\\ \t,;\"", at[-1]) &&
            strchr(". \t,;\"", at[length]))
            return true;
    return false;
}

/* A line is "BUCKET MAP" and then the numbers. A map's name may hold spaces, so the numbers are
 * counted from the end of the line. */
static void read_problem(const text_file *file, const text_line *line, const terrain *land,
                         scenario_problem *problem)
{
    static const char *const NAMES[] = {"width",   "height", "start x",
                                        "start y", "goal x", "goal y"};
    tokenizer row = tokenizer_of(file, line, SEPARATOR_ANY);
    slice last[NUMBERS] = {{0}};
    slice token;
    const char *after_bucket = NULL;
    int64_t count = 0;
    for (; next_token(&row, &token); count++) {
        after_bucket = count == 0 ? row.rest.start : after_bucket;
        memmove(last, last + 1, sizeof last - sizeof *last);
        last[NUMBERS - 1] = token;
    }
    if (count < NUMBERS + 2)
        text_fail(file, line->number,
                  "expected BUCKET MAP WIDTH HEIGHT START_X START_Y GOAL_X GOAL_Y LENGTH");
    int64_t numbers[OPTIMUM] = {0};
    for (int i = 0; i < OPTIMUM && !failed(file->context); i++)
        token_integer(&row, last[i], NAMES[i], &numbers[i]);
    if (numbers[WIDTH] != land->width || numbers[HEIGHT] != land->height)
        text_fail(file, line->number,
                  "this is for a map of %" PRId64 " by %" PRId64 ", and the input is %" PRId64
                  " by %" PRId64,
                  numbers[WIDTH], numbers[HEIGHT], land->width, land->height);
    for (const int64_t *at = numbers + START_X; at <= numbers + GOAL_X; at += 2)
        if (!terrain_covers(land, at[0], at[1]))
            text_fail(file, line->number, "%" PRId64 ",%" PRId64 " is outside the map", at[0],
                      at[1]);
    if (failed(file->context))
        return;
    *problem = (scenario_problem){numbers[START_X] + numbers[START_Y] * land->width,
                                  numbers[GOAL_X] + numbers[GOAL_Y] * land->width, 0, line->number,
                                  !names_map((slice){after_bucket, last[WIDTH].start}, land)};
    token_real(&row, last[OPTIMUM], "length", &problem->optimum);
}

bool touches_blocked_cell(const terrain *land, const scenario_problem *problem)
{
    int64_t ends[] = {problem->start, problem->goal};
    terrain_look_up(land, ends, COUNT_OF(ends));
    return isinf(double_of(ends[0])) || isinf(double_of(ends[1]));
}

hlg_status read_scenario(pool *owner, const char *path, const terrain *land, list *problems)
{
    text_file file;
    text_line line;
    phase outer = enter_phase(owner->context, PHASE_READ);
    text_open(owner->context, path, &file);
    while (text_next_line(&file, &line)) {
        tokenizer row = tokenizer_of(&file, &line, SEPARATOR_ANY);
        slice first;
        double bucket;
        /* Above the problems stand "version 1" and any titles. */
        if (!has_content(line.text) || !next_token(&row, &first) ||
            (problems->count == 0 && !parse_real(first, &bucket)))
            continue;
        scenario_problem *problem = EXTEND(owner, problems, scenario_problem, 1);
        if (problem)
            read_problem(&file, &line, land, problem);
    }
    if (problems->count == 0)
        text_fail(&file, file.lines_read, "the scenario has no problems");
    text_close(&file);
    enter_phase(owner->context, outer);
    return agree(owner->context);
}
