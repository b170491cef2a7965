#include "import/line_format.h"

#include "import/events.h"

#include <string.h>

static double read_kibibytes(const char *text)
{
    /* 0 is what a system prints that does not keep the figure. */
    return bf_import_count(text) > 0 ? bf_import_count(text) * 1024 : BF_UNKNOWN;
}

static double read_bytes(const char *text)
{
    return read_kibibytes(text) / 1024;
}

/* Linux counts a file system's traffic in these, whatever its own block size. */
static double read_sectors(const char *text)
{
    return bf_import_count(text) * 512;
}

static double read_size(const char *text)
{
    static const struct bf_unit units[] = {{1, {"B"}},        {1e3, {"kB"}},     {1e6, {"MB"}},     {1e9, {"GB"}},
                                           {1e12, {"TB"}},    {0x1p10, {"KiB"}}, {0x1p20, {"MiB"}}, {0x1p30, {"GiB"}},
                                           {0x1p40, {"TiB"}}, {.size = 0}};
    double bytes = bf_import_with_unit(text, units);
    return bytes > 0 ? round(bytes) : BF_UNKNOWN;
}

/* "596.8 M" or "12.5". B is a billion. */
static double read_rounded_count(const char *text)
{
    static const struct bf_unit units[] = {{1, {""}}, {1e3, {"k"}}, {1e6, {"M"}}, {1e9, {"B"}}, {.size = 0}};
    return round(bf_import_with_unit(text, units));
}

static double read_signal(const char *text)
{
    return 128 + bf_import_count(text);
}

static const struct line_field {
    const char *group;
    double (*read)(const char *text);
    int quantity;
    enum { STARTS, ADDS, RAISES } joins; /* how it goes with an earlier value: the first starts another report */
} fields[] = {
    {"real", bf_number_seconds, BF_FIGURE_ELAPSED_SECONDS, STARTS},
    {"user", bf_number_seconds, BF_FIGURE_USER_SECONDS, STARTS},
    {"sys", bf_number_seconds, BF_FIGURE_SYSTEM_SECONDS, STARTS},
    {"cpu", bf_number_seconds, BF_FIGURE_CPU_SECONDS, STARTS},
    {"resident_bytes", read_bytes, BF_FIGURE_PEAK_RSS_BYTES, STARTS},
    {"resident_size", read_size, BF_FIGURE_PEAK_RSS_BYTES, STARTS},
    {"footprint", read_bytes, BF_FIGURE_PEAK_RSS_BYTES, RAISES},
    {"resident", read_kibibytes, BF_FIGURE_PEAK_RSS_BYTES, STARTS},
    {"major", bf_import_count, BF_FIGURE_PAGE_FAULTS, STARTS},
    {"minor", bf_import_count, BF_FIGURE_PAGE_FAULTS, ADDS},
    {"inputs", read_sectors, BF_FIGURE_LOADED_BYTES, RAISES},
    {"outputs", read_sectors, BF_FIGURE_STORED_BYTES, RAISES},
    {"waits", bf_import_count, BF_FIGURE_WAITS, RAISES},
    /* After a signal, GNU time -v ends with "Exit status: 0". */
    {"status", bf_import_count, BF_FIGURE_EXIT_STATUS, RAISES},
    {"signal", read_signal, BF_FIGURE_EXIT_STATUS, RAISES},
    {"instructions", bf_import_count, BF_FIGURE_INSTRUCTIONS, STARTS},
    {"cycles", bf_import_count, BF_FIGURE_CYCLES, STARTS},
    {"mean_instructions", read_rounded_count, BF_FIGURE_INSTRUCTIONS, STARTS},
    {"mean_cycles", read_rounded_count, BF_FIGURE_CYCLES, STARTS},
    {"mean_mispredicts", read_rounded_count, BF_FIGURE_BRANCH_MISSES, STARTS},
    {"branches", bf_import_count, BF_FIGURE_BRANCHES, STARTS},
    {"mispredicts", bf_import_count, BF_FIGURE_BRANCH_MISSES, STARTS},
    {"l1d", bf_import_count, BF_FIGURE_L1D_MISSES, STARTS},
    {"last_level", bf_import_count, BF_FIGURE_LAST_LEVEL_MISSES, STARTS},
    {"last_level", bf_import_count, BF_FIGURE_MEMORY_FILLS, STARTS}, /* valgrind has no prefetcher */
    {"loads", bf_import_count, BF_QUANTITY_MIX + BF_MIX_LOAD, STARTS},
    {"stores", bf_import_count, BF_QUANTITY_MIX + BF_MIX_STORE, STARTS},
};

static bool has_measurement(const struct bf_candidate *candidate)
{
    const double *figures = candidate->profile ? candidate->profile->figures : NULL;
    return figures && (bf_known(figures[BF_FIGURE_INSTRUCTIONS]) || bf_known(figures[BF_FIGURE_USER_SECONDS]) ||
                       bf_known(figures[BF_FIGURE_CPU_SECONDS]) || bf_known(figures[BF_FIGURE_ELAPSED_SECONDS]) ||
                       candidate->unreadable_line);
}

struct line_reader {
    const struct bf_line_tool *tool;
    struct bf_candidate candidate;
    struct bf_candidates *found;
};

static void close_report(struct line_reader *reader)
{
    if (has_measurement(&reader->candidate)) {
        if (reader->tool->finish)
            reader->tool->finish(&reader->candidate);
        bf_candidates_add(reader->found, &reader->candidate);
    }
    bf_candidate_clear(&reader->candidate);
}

static double *figure_of(struct bf_profile *profile, int quantity)
{
    return quantity < BF_QUANTITY_MIX ? &profile->figures[quantity] : &profile->mix[quantity - BF_QUANTITY_MIX];
}

static void read_field(const struct line_field *field, const char *text, unsigned line, struct line_reader *reader)
{
    struct bf_candidate *candidate = &reader->candidate;
    double value = field->read(text), *figure = figure_of(candidate->profile, field->quantity);
    if (field->joins == RAISES) {
        *figure = fmax(*figure, value);
        return;
    }
    if (bf_known(*figure) && field->joins == STARTS) {
        close_report(reader);
        bf_candidate_open(candidate, line);
        figure = figure_of(candidate->profile, field->quantity);
    }
    candidate->peak_unit_is_unsure |= field->read == read_bytes;
    if (!bf_known(value) && field->quantity != BF_FIGURE_PEAK_RSS_BYTES)
        bf_candidate_reject(candidate, line);
    *figure = value + (field->joins == ADDS ? bf_known_or(*figure, 0) : 0);
}

/* Output that does not end its line runs into the user time, as in "sum=12" and "3.45user". */
static bool contradicts_percentage(const GMatchInfo *match, const double *figures)
{
    g_autofree char *percent = bf_regex_group(match, "percent");
    double most = (bf_number_decimal(percent) + 1) / 100 * (figures[BF_FIGURE_ELAPSED_SECONDS] + 0.01);
    return figures[BF_FIGURE_USER_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS] > 1.05 * most + 0.05;
}

static void read_match(const struct bf_line_format *format, const GMatchInfo *match, unsigned line,
                       struct line_reader *reader)
{
    struct bf_candidate *candidate = &reader->candidate;
    if (format->follows && !candidate->profile)
        return;
    if (format->first && has_measurement(candidate))
        close_report(reader);
    bf_candidate_open(candidate, line);
    for (const struct line_field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        g_autofree char *text = bf_regex_group(match, field->group);
        if (text)
            read_field(field, text, line, reader);
    }
    g_autofree char *command = bf_regex_group(match, "command");
    if (command)
        bf_candidate_set_command(candidate, command);
    if (contradicts_percentage(match, candidate->profile->figures))
        bf_candidate_reject(candidate, line);
    if (format->warning)
        bf_candidate_warn(candidate, format->warning);
}

void bf_find_by_line_formats(const GString *text, const struct bf_line_tool *tool, struct bf_candidates *found)
{
    struct line_reader reader = {.tool = tool, .found = found};
    for (struct bf_line line = {.source = text}; bf_line_next(&line);) {
        g_autoptr(GMatchInfo) match = NULL;
        for (const struct bf_line_format *format = tool->formats; format < tool->formats + tool->count && !match;
             format++)
            if (strcasestr(line.text, format->keyword) && (match = bf_regex_match(format->pattern, line.text)))
                read_match(format, match, line.number, &reader);
    }
    close_report(&reader);
}
