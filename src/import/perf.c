/* perf.c: where the reports of perf stat, JMH and simpleperf start and end. */
#include "import/perf_totals.h"

#include <string.h>

static const char footer[] =
    "^(?|(" BF_DECIMAL_PATTERN ")(?: (?:\\+-|±) " BF_DECIMAL_PATTERN ")? seconds (time elapsed|user|sys)\\b"
    "|Total test time[:,] ?(" BF_DECIMAL_PATTERN ")[ ,]seconds)";
/* What perf prints above its report when a signal ended the command. */
static const char signal_message[] = "^[^ ]++ (?:Segmentation fault|Killed|Aborted|Terminated|Interrupt|"
                                     "Bus error|Illegal instruction|Floating point exception)$";

enum perf_header { NO_HEADER, PERF_HEADER, JMH_HEADER, SIMPLEPERF_HEADER };

struct perf_report {
    struct bf_candidate candidate;
    struct bf_perf_totals *totals;
    enum perf_header header;
    enum bf_perf_target target;
    bool labelled;
    bool surely_perf; /* it is not just program output that looks like rows */
    bool has_rows, ended;
    unsigned intervals;
    double first_timestamp, last_timestamp, longest_interval;
    struct bf_perf_row clock; /* the task-clock of the whole run, if its line is not 0 */
};

struct perf_reader {
    struct bf_candidates *found;
    struct perf_report report;
    struct bf_perf_row pending; /* waits for a share on the next line, if its line is not 0 */
    bool after_signal;
    /* Of the report before, if it was one of intervals: --summary repeats it. */
    double interval_instructions, interval_cpu_seconds, interval_elapsed_seconds;
};

static void open_report(struct perf_reader *reader, unsigned line)
{
    bf_candidate_open(&reader->report.candidate, line);
    if (!reader->report.totals)
        reader->report.totals = bf_perf_totals_new();
}

/* Holds task-clock against what the rest of the report implies, which also settles an ambiguous unit. The
 * margin is wide because under -r some releases mix one run's figures with the mean. */
static void check_clock(struct perf_report *report)
{
    const struct bf_perf_row *clock = &report->clock;
    double *figures = report->candidate.profile->figures;
    double implied = clock->run_seconds;
    if (clock->cpus_utilized >= 0.1)
        implied = clock->cpus_utilized * figures[BF_FIGURE_ELAPSED_SECONDS];
    if (!clock->unit_is_ambiguous) {
        if (implied > 1e-3 && fabs(log10(clock->value / implied)) > 1)
            bf_candidate_reject(&report->candidate, clock->line);
        return;
    }
    implied = bf_known_or(implied, figures[BF_FIGURE_USER_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS]);
    /* Nanoseconds, milliseconds with three decimals, or whole milliseconds. */
    for (int power = 0; power <= 6; power += 3) {
        figures[BF_FIGURE_CPU_SECONDS] = clock->value * pow(10, power);
        if (fabs(figures[BF_FIGURE_CPU_SECONDS] - implied) <= implied / 2)
            return;
    }
    bf_candidate_reject(&report->candidate, clock->line);
}

static bool agree(double figure, double other)
{
    return fabs(figure - other) <= 0.02 * other;
}

static void finish_report(struct perf_reader *reader)
{
    struct perf_report *report = &reader->report;
    struct bf_candidate *candidate = &report->candidate;
    double *figures = candidate->profile->figures;
    bf_perf_totals_finish(report->totals, report->target, candidate);
    if (report->clock.line)
        check_clock(report);
    if ((report->header != NO_HEADER && !report->ended) ||
        (report->intervals > 2 && report->first_timestamp > 1.8 * report->longest_interval))
        bf_candidate_warn(candidate, BF_WARNING_IMPORT_TRUNCATED);

    double elapsed = report->intervals ? report->last_timestamp : BF_UNKNOWN;
    if (!report->intervals && (agree(figures[BF_FIGURE_INSTRUCTIONS], reader->interval_instructions) ||
                               agree(figures[BF_FIGURE_CPU_SECONDS], reader->interval_cpu_seconds))) {
        elapsed = reader->interval_elapsed_seconds;
        reader->found->count--;
    }
    figures[BF_FIGURE_ELAPSED_SECONDS] = bf_known_or(figures[BF_FIGURE_ELAPSED_SECONDS], elapsed);
    reader->interval_instructions = report->intervals ? figures[BF_FIGURE_INSTRUCTIONS] : BF_UNKNOWN;
    reader->interval_cpu_seconds = report->intervals ? figures[BF_FIGURE_CPU_SECONDS] : BF_UNKNOWN;
    reader->interval_elapsed_seconds = elapsed;
    bf_candidates_add(reader->found, candidate);
}

static void close_report(struct perf_reader *reader)
{
    struct perf_report *report = &reader->report;
    if (report->surely_perf)
        finish_report(reader);
    bf_candidate_clear(&report->candidate);
    bf_perf_totals_free(report->totals);
    *report = (struct perf_report){0};
}

/* JMH prints one header for all its forks. */
static void start_next_report(struct perf_reader *reader, unsigned line)
{
    bool jmh = bf_candidate_has_warning(&reader->report.candidate, BF_WARNING_JMH_WHOLE_JVM);
    close_report(reader);
    open_report(reader, line);
    if (jmh)
        bf_candidate_warn(&reader->report.candidate, BF_WARNING_JMH_WHOLE_JVM);
}

static bool starts_another_report(const struct perf_report *report, const struct bf_perf_row *row)
{
    if (report->ended || (report->has_rows && bf_known(row->timestamp) != (report->intervals > 0)))
        return true;
    if (report->intervals)
        return row->timestamp < report->last_timestamp;
    /* Under one header, an event may be in several groups. */
    return report->has_rows && report->header == NO_HEADER && bf_perf_totals_has(report->totals, row);
}

static void follow_timestamp(struct perf_report *report, double timestamp)
{
    if (!bf_known(timestamp) || (report->intervals && timestamp == report->last_timestamp))
        return;
    bf_perf_totals_end_interval(report->totals);
    if (report->intervals++)
        report->longest_interval = fmax(report->longest_interval, timestamp - report->last_timestamp);
    else
        report->first_timestamp = timestamp;
    report->last_timestamp = timestamp;
}

static void add_pending_row(struct perf_reader *reader)
{
    struct perf_report *report = &reader->report;
    struct bf_perf_row row = reader->pending;
    reader->pending.line = 0;
    /* A program's own output may come between intervals or before rows of CSV. */
    if (!row.line || (report->intervals && !row.surely_perf))
        return;
    if (starts_another_report(report, &row) || (!report->surely_perf && bf_known(row.run_seconds) && report->has_rows))
        start_next_report(reader, row.line);
    open_report(reader, row.line);
    follow_timestamp(report, row.timestamp);
    report->surely_perf |= row.surely_perf;
    report->has_rows = true;
    /* Unlike perf, simpleperf does not scale. Its rows for single CPUs share the time out among them. */
    if (report->header == SIMPLEPERF_HEADER && row.share > 0 && !*row.place)
        row.value /= row.share;
    /* Every thread's row repeats the duration of the whole run. */
    if (bf_perf_events[row.name.event].kind == BF_EVENT_NANOSECONDS)
        *row.place = '\0';
    bool whole_clock = bf_perf_events[row.name.event].quantity == BF_FIGURE_CPU_SECONDS && !*row.place &&
                       !report->intervals && row.state == BF_ROW_COUNTED;
    if (whole_clock)
        report->clock = row;
    if (row.state == BF_ROW_UNREADABLE || (row.unit_is_ambiguous && !whole_clock))
        bf_candidate_reject(&report->candidate, row.line);
    else
        bf_perf_totals_add(report->totals, &row);
}

static void read_target(struct perf_report *report, const char *target)
{
    const char *end = strrchr(target, '\'');
    if (g_str_has_prefix(target, "'system wide'") || g_str_has_prefix(target, "'CPU(s) ")) {
        report->target = BF_PERF_TARGET_MACHINE;
        if (target[1] == 'C')
            bf_candidate_warn(&report->candidate, BF_WARNING_PERF_SOME_CPUS);
    } else if (g_str_has_prefix(target, "process id") || g_str_has_prefix(target, "thread id")) {
        bf_candidate_warn(&report->candidate, BF_WARNING_PERF_ATTACHED);
        report->target = BF_PERF_TARGET_PROCESS;
    } else if (*target == '\'') {
        g_autofree char *command = g_strndup(target + 1, end > target ? (size_t)(end - target - 1) : strlen(target));
        bf_candidate_set_command(&report->candidate, command);
        report->target = BF_PERF_TARGET_PROCESS;
    }
}

static bool read_header(struct perf_reader *reader, const struct bf_line *line)
{
    static const char *const headers[] = {[PERF_HEADER] = "Performance counter stats for ",
                                          [JMH_HEADER] = "Perf stats:",
                                          [SIMPLEPERF_HEADER] = "Performance counter statistics"};
    struct perf_report *report = &reader->report;
    for (enum perf_header header = PERF_HEADER; header <= SIMPLEPERF_HEADER; header++) {
        const char *found = strstr(line->text, headers[header]);
        if (!found)
            continue;
        if (report->header != JMH_HEADER || report->has_rows)
            close_report(reader);
        open_report(reader, line->number);
        report->header = header;
        report->surely_perf = header != JMH_HEADER;
        report->target = header == PERF_HEADER ? BF_PERF_TARGET_UNKNOWN : BF_PERF_TARGET_PROCESS;
        if (header == JMH_HEADER)
            bf_candidate_warn(&report->candidate, BF_WARNING_JMH_WHOLE_JVM);
        if (reader->after_signal)
            bf_candidate_warn(&report->candidate, BF_WARNING_IMPORT_COMMAND_FAILED);
        report->candidate.profile->partial = reader->after_signal;
        if (header == PERF_HEADER)
            read_target(report, found + strlen(headers[header]));
        return true;
    }
    return false;
}

static bool read_footer(struct perf_reader *reader, const struct bf_line *line)
{
    g_autoptr(GMatchInfo) match = strstr(line->text, "seconds") ? bf_regex_match(footer, line->text) : NULL;
    /* A prefix on this line, such as a line number, is on the rows too, where it reads as part of each count. */
    if (!match && reader->report.has_rows && !reader->report.ended && strstr(line->text, " seconds time elapsed"))
        bf_candidate_reject(&reader->report.candidate, line->number);
    if (!match)
        return false;
    g_autofree char *seconds = g_match_info_fetch(match, 1), *kind = g_match_info_fetch(match, 2);
    enum bf_figure figure = !g_strcmp0(kind, "user")  ? BF_FIGURE_USER_SECONDS
                            : !g_strcmp0(kind, "sys") ? BF_FIGURE_SYSTEM_SECONDS
                                                      : BF_FIGURE_ELAPSED_SECONDS;
    struct perf_report *report = &reader->report;
    open_report(reader, line->number);
    if (bf_known(report->candidate.profile->figures[figure]))
        start_next_report(reader, line->number);
    report->candidate.profile->figures[figure] = bf_number_decimal(seconds);
    report->surely_perf = report->ended = true;
    return true;
}

static void read_row(struct perf_reader *reader, const struct bf_line *line)
{
    struct perf_report *report = &reader->report;
    bool under_header = report->header != NO_HEADER && !report->ended;
    struct bf_perf_row row;
    enum bf_perf_row_kind kind = bf_perf_row_read(line->text, under_header && report->labelled,
                                                  under_header && report->target == BF_PERF_TARGET_MACHINE, &row);
    if (kind == BF_KNOWN_ROW) {
        reader->pending = row;
        reader->pending.line = line->number;
    } else if (kind == BF_RAW_ROW && !report->ended) {
        open_report(reader, line->number);
        bf_candidate_warn(&report->candidate, BF_WARNING_PERF_RAW_EVENTS);
    } else if (kind == BF_MALFORMED_DATA_ROW || (kind == BF_MALFORMED_TEXT_ROW && under_header)) {
        open_report(reader, line->number);
        report->surely_perf = true;
        bf_candidate_reject(&report->candidate, line->number);
    }
}

static void read_line(struct perf_reader *reader, const struct bf_line *line)
{
    const char *text = line->text;
    if (g_str_has_prefix(text, "# started on")) {
        add_pending_row(reader);
        close_report(reader);
        return;
    }
    if (reader->report.header == SIMPLEPERF_HEADER && strstr(text, " count event_name"))
        reader->report.labelled = !g_str_has_prefix(text, "# count");
    if (reader->pending.line && strchr("#([", *text))
        bf_perf_row_read_remarks(text, &reader->pending);
    if (*text != '#')
        add_pending_row(reader);
    if (strstr(text, "perf_event_paranoid") || strstr(text, "No permission to enable"))
        bf_warn(reader->found->hints, BF_WARNING_PERF_NO_PERMISSION, NULL);
    if (strstr(text, "[Hardware event]") || strstr(text, "[Software event]") || strstr(text, "List of pre-defined"))
        bf_warn(reader->found->hints, BF_WARNING_PERF_LIST_OUTPUT, NULL);
    /* A spreadsheet's error, such as #DIV/0!, is no comment. */
    bool comment = *text == '#' && !g_ascii_isupper(text[1]);
    if (!comment && !read_header(reader, line) && !read_footer(reader, line))
        read_row(reader, line);
    reader->after_signal = strstr(text, ": ") && g_regex_match(bf_regex(signal_message), text, 0, NULL);
}

void bf_find_perf(const GString *text, struct bf_candidates *found)
{
    struct perf_reader reader = {
        .found = found, .interval_instructions = BF_UNKNOWN, .interval_cpu_seconds = BF_UNKNOWN};
    for (struct bf_line line = {.source = text}; bf_line_next(&line);)
        read_line(&reader, &line);
    add_pending_row(&reader);
    close_report(&reader);
}
