/* perf.c: where the reports of perf stat, JMH and simpleperf start and end. */
#include "import/number.h"
#include "import/perf_tally.h"

#include <string.h>

enum header { NO_HEADER, PERF_HEADER, JMH_HEADER, SIMPLEPERF_HEADER };

struct report {
    struct bf_reading reading;
    struct bf_perf_tally *tally;
    enum header header;
    bool per_process, labelled;
    bool certain; /* it is not just program output that looks like rows */
    bool has_rows, ended;
    unsigned intervals;
    double first_stamp, last_stamp, longest_interval;
    struct bf_perf_row clock; /* the task-clock of the whole run, if its line is not 0 */
};

struct reader {
    struct bf_findings *findings;
    struct bf_row_reader *rows;
    GRegex *footer, *signal;
    struct report report;
    struct bf_perf_row held; /* waits for a share on the next line, if its line is not 0 */
    bool after_signal;
    /* Of the report before, if it was one of intervals: --summary repeats it. */
    double interval_instructions, interval_cpu_seconds, interval_elapsed_seconds;
};

static void open_report(struct reader *reader, unsigned line)
{
    bf_reading_open(&reader->report.reading, line);
    if (!reader->report.tally)
        reader->report.tally = bf_tally_new();
}

/* Holds task-clock against what the rest of the report implies, which also settles a unit that is in doubt. The
 * margin is wide because under -r some releases mix one run's figures with the mean. */
static void check_clock(struct report *report)
{
    const struct bf_perf_row *clock = &report->clock;
    double *figures = report->reading.profile->figures;
    double implied = clock->run_seconds;
    if (clock->cpus_utilized >= 0.1)
        implied = clock->cpus_utilized * figures[BF_FIGURE_ELAPSED_SECONDS];
    if (!clock->unit_in_doubt) {
        if (implied > 1e-3 && fabs(log10(clock->value / implied)) > 1)
            bf_reading_doubt(&report->reading, clock->line);
        return;
    }
    implied = bf_known_or(implied, figures[BF_FIGURE_USER_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS]);
    /* Nanoseconds, milliseconds with three decimals, or whole milliseconds. */
    for (int power = 0; power <= 6; power += 3) {
        figures[BF_FIGURE_CPU_SECONDS] = clock->value * pow(10, power);
        if (fabs(figures[BF_FIGURE_CPU_SECONDS] - implied) <= implied / 2)
            return;
    }
    bf_reading_doubt(&report->reading, clock->line);
}

static bool agree(double figure, double other)
{
    return fabs(figure - other) <= 0.02 * other;
}

static void finish_report(struct reader *reader)
{
    struct report *report = &reader->report;
    struct bf_reading *reading = &report->reading;
    double *figures = reading->profile->figures;
    bf_tally_finish(report->tally, report->per_process, reading);
    if (report->clock.line)
        check_clock(report);
    if ((report->header != NO_HEADER && !report->ended) ||
        (report->intervals > 2 && report->first_stamp > 1.8 * report->longest_interval))
        reading->notes |= BF_NOTE(CUT_SHORT);

    double elapsed = report->intervals ? report->last_stamp : BF_UNKNOWN;
    if (!report->intervals && (agree(figures[BF_FIGURE_INSTRUCTIONS], reader->interval_instructions) ||
                               agree(figures[BF_FIGURE_CPU_SECONDS], reader->interval_cpu_seconds))) {
        elapsed = reader->interval_elapsed_seconds;
        reader->findings->reports--;
    }
    figures[BF_FIGURE_ELAPSED_SECONDS] = bf_known_or(figures[BF_FIGURE_ELAPSED_SECONDS], elapsed);
    reader->interval_instructions = report->intervals ? figures[BF_FIGURE_INSTRUCTIONS] : BF_UNKNOWN;
    reader->interval_cpu_seconds = report->intervals ? figures[BF_FIGURE_CPU_SECONDS] : BF_UNKNOWN;
    reader->interval_elapsed_seconds = elapsed;
    bf_findings_add(reader->findings, reading);
}

static void close_report(struct reader *reader)
{
    struct report *report = &reader->report;
    if (report->certain)
        finish_report(reader);
    bf_reading_clear(&report->reading);
    bf_tally_free(report->tally);
    *report = (struct report){0};
}

/* JMH prints one header for all its forks. */
static void start_sequel(struct reader *reader, unsigned line)
{
    bool jmh = reader->report.reading.notes & BF_NOTE(JMH);
    close_report(reader);
    open_report(reader, line);
    reader->report.reading.notes = jmh ? BF_NOTE(JMH) : 0;
}

static bool starts_another_report(const struct report *report, const struct bf_perf_row *row)
{
    if (report->ended || (report->has_rows && bf_known(row->stamp) != (report->intervals > 0)))
        return true;
    if (report->intervals)
        return row->stamp < report->last_stamp;
    /* Under one header, an event may be in several groups. */
    return report->has_rows && report->header == NO_HEADER && bf_tally_has(report->tally, row);
}

static void follow_stamp(struct report *report, double stamp)
{
    if (!bf_known(stamp) || (report->intervals && stamp == report->last_stamp))
        return;
    bf_tally_end_interval(report->tally);
    if (report->intervals++)
        report->longest_interval = fmax(report->longest_interval, stamp - report->last_stamp);
    else
        report->first_stamp = stamp;
    report->last_stamp = stamp;
}

static void add_held_row(struct reader *reader)
{
    struct report *report = &reader->report;
    struct bf_perf_row row = reader->held;
    reader->held.line = 0;
    /* A program's own output may come between intervals or before rows of CSV. */
    if (!row.line || (report->intervals && !row.distinctive))
        return;
    if (starts_another_report(report, &row) || (!report->certain && bf_known(row.run_seconds) && report->has_rows))
        start_sequel(reader, row.line);
    open_report(reader, row.line);
    follow_stamp(report, row.stamp);
    report->certain |= row.distinctive;
    report->has_rows = true;
    /* Unlike perf, simpleperf does not scale. Its rows for single CPUs share the time out among them. */
    if (report->header == SIMPLEPERF_HEADER && row.share > 0 && !*row.place)
        row.value /= row.share;
    /* Every thread's row repeats the duration of the whole run. */
    if (bf_import_events[row.name.event].kind == BF_EVENT_NANOSECONDS)
        *row.place = '\0';
    bool whole_clock = bf_import_events[row.name.event].quantity == BF_FIGURE_CPU_SECONDS && !*row.place &&
                       !report->intervals && row.state == BF_ROW_COUNTED;
    if (whole_clock)
        report->clock = row;
    if (row.state == BF_ROW_UNREADABLE || (row.unit_in_doubt && !whole_clock))
        bf_reading_doubt(&report->reading, row.line);
    else
        bf_tally_add(report->tally, &row);
}

static void read_target(struct report *report, const char *target)
{
    const char *end = strrchr(target, '\'');
    if (g_str_has_prefix(target, "'system wide'") || g_str_has_prefix(target, "'CPU(s) ")) {
        report->reading.notes |= BF_NOTE(SYSTEM_WIDE);
    } else if (g_str_has_prefix(target, "process id") || g_str_has_prefix(target, "thread id")) {
        report->reading.notes |= BF_NOTE(ATTACHED);
        report->per_process = true;
    } else if (*target == '\'') {
        g_autofree char *command = g_strndup(target + 1, end > target ? (size_t)(end - target - 1) : strlen(target));
        bf_reading_set_command(&report->reading, command);
        report->per_process = true;
    }
}

static bool read_header(struct reader *reader, const struct bf_line *line)
{
    static const char *const headers[] = {[PERF_HEADER] = "Performance counter stats for ",
                                          [JMH_HEADER] = "Perf stats:",
                                          [SIMPLEPERF_HEADER] = "Performance counter statistics"};
    struct report *report = &reader->report;
    for (enum header header = PERF_HEADER; header <= SIMPLEPERF_HEADER; header++) {
        const char *found = strstr(line->text, headers[header]);
        if (!found)
            continue;
        if (report->header != JMH_HEADER || report->has_rows)
            close_report(reader);
        open_report(reader, line->number);
        report->header = header;
        report->certain = header != JMH_HEADER;
        report->per_process = header != PERF_HEADER;
        report->reading.notes |=
            (header == JMH_HEADER ? BF_NOTE(JMH) : 0) | (reader->after_signal ? BF_NOTE(FAILED) : 0);
        report->reading.profile->partial = reader->after_signal;
        if (header == PERF_HEADER)
            read_target(report, found + strlen(headers[header]));
        return true;
    }
    return false;
}

static bool read_footer(struct reader *reader, const struct bf_line *line)
{
    g_autoptr(GMatchInfo) match = strstr(line->text, "seconds") ? bf_pattern_match(reader->footer, line->text) : NULL;
    /* Whatever stands before this line, such as its number, stood before the counts too and ran into them. */
    if (!match && reader->report.has_rows && !reader->report.ended && strstr(line->text, " seconds time elapsed"))
        bf_reading_doubt(&reader->report.reading, line->number);
    if (!match)
        return false;
    g_autofree char *seconds = g_match_info_fetch(match, 1), *kind = g_match_info_fetch(match, 2);
    enum bf_figure figure = !g_strcmp0(kind, "user")  ? BF_FIGURE_USER_SECONDS
                            : !g_strcmp0(kind, "sys") ? BF_FIGURE_SYSTEM_SECONDS
                                                      : BF_FIGURE_ELAPSED_SECONDS;
    struct report *report = &reader->report;
    open_report(reader, line->number);
    if (bf_known(report->reading.profile->figures[figure]))
        start_sequel(reader, line->number);
    report->reading.profile->figures[figure] = bf_read_decimal(seconds);
    report->certain = report->ended = true;
    return true;
}

static void read_row(struct reader *reader, const struct bf_line *line)
{
    struct report *report = &reader->report;
    bool under_header = report->header != NO_HEADER && !report->ended;
    struct bf_perf_row row;
    enum bf_row_kind kind = bf_row_read(reader->rows, line->text, under_header && report->labelled,
                                        under_header && report->reading.notes & BF_NOTE(SYSTEM_WIDE), &row);
    if (kind == BF_KNOWN_ROW) {
        reader->held = row;
        reader->held.line = line->number;
    } else if (kind == BF_RAW_ROW && !report->ended) {
        open_report(reader, line->number);
        report->reading.notes |= BF_NOTE(RAW_EVENTS);
    } else if (kind == BF_MANGLED_CSV_ROW || (kind == BF_MANGLED_TEXT_ROW && under_header)) {
        open_report(reader, line->number);
        report->certain = true;
        bf_reading_doubt(&report->reading, line->number);
    }
}

static void read_line(struct reader *reader, const struct bf_line *line)
{
    const char *text = line->text;
    if (g_str_has_prefix(text, "# started on")) {
        add_held_row(reader);
        close_report(reader);
        return;
    }
    if (reader->report.header == SIMPLEPERF_HEADER && strstr(text, " count event_name"))
        reader->report.labelled = !g_str_has_prefix(text, "# count");
    if (reader->held.line && strchr("#([", *text))
        bf_row_read_remarks(reader->rows, text, &reader->held);
    if (*text != '#')
        add_held_row(reader);
    if (strstr(text, "perf_event_paranoid") || strstr(text, "No permission to enable"))
        reader->findings->notes |= BF_NOTE(NO_PERMISSION);
    if (strstr(text, "[Hardware event]") || strstr(text, "[Software event]") || strstr(text, "List of pre-defined"))
        reader->findings->notes |= BF_NOTE(EVENT_LIST);
    /* A spreadsheet's error, such as #DIV/0!, is no comment. */
    bool comment = *text == '#' && !g_ascii_isupper(text[1]);
    if (!comment && !read_header(reader, line) && !read_footer(reader, line))
        read_row(reader, line);
    reader->after_signal = strstr(text, ": ") && g_regex_match(reader->signal, text, 0, NULL);
}

void bf_find_perf(const GString *text, struct bf_findings *findings)
{
    g_autoptr(GRegex) footer = bf_pattern_new("^(?|(" BF_DECIMAL_PATTERN ")(?: (?:\\+-|±) " BF_DECIMAL_PATTERN
                                              ")? seconds (time elapsed|user|sys)\\b"
                                              "|Total test time[:,] ?(" BF_DECIMAL_PATTERN ")[ ,]seconds)");
    g_autoptr(GRegex) signal = bf_pattern_new("^[^ ]++ (?:Segmentation fault|Killed|Aborted|Terminated|Interrupt|"
                                              "Bus error|Illegal instruction|Floating point exception)$");
    struct reader reader = {.findings = findings,
                            .rows = bf_row_reader_new(),
                            .footer = footer,
                            .signal = signal,
                            .interval_instructions = BF_UNKNOWN,
                            .interval_cpu_seconds = BF_UNKNOWN};
    for (struct bf_line line = {.source = text}; bf_line_next(&line);)
        read_line(&reader, &line);
    add_held_row(&reader);
    close_report(&reader);
    bf_row_reader_free(reader.rows);
}
