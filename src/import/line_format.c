#include "import/line_format.h"

#include "import/events.h"

#include <string.h>

static double read_kibibytes(const char *text)
{
    /* 0 is what a system prints that does not keep the figure. */
    return bf_import_count(text) > 0 ? bf_import_count(text) * 1024 : BF_UNKNOWN;
}

static double read_signal(const char *text)
{
    return 128 + bf_import_count(text);
}

static const struct line_field {
    const char *group;
    double (*read)(const char *text);
    int quantity;
    bool adds; /* to the group before it */
} fields[] = {
    {"real", bf_number_seconds, BF_FIGURE_ELAPSED_SECONDS, false},
    {"user", bf_number_seconds, BF_FIGURE_USER_SECONDS, false},
    {"sys", bf_number_seconds, BF_FIGURE_SYSTEM_SECONDS, false},
    {"resident", read_kibibytes, BF_FIGURE_PEAK_RSS_BYTES, false},
    {"major", bf_import_count, BF_FIGURE_PAGE_FAULTS, false},
    {"minor", bf_import_count, BF_FIGURE_PAGE_FAULTS, true},
    {"status", bf_import_count, BF_FIGURE_EXIT_STATUS, false},
    {"signal", read_signal, BF_FIGURE_EXIT_STATUS, false},
    {"instructions", bf_import_count, BF_FIGURE_INSTRUCTIONS, false},
    {"branches", bf_import_count, BF_FIGURE_BRANCHES, false},
    {"mispredicts", bf_import_count, BF_FIGURE_BRANCH_MISSES, false},
    {"l1d", bf_import_count, BF_FIGURE_L1D_MISSES, false},
    {"last_level", bf_import_count, BF_FIGURE_LAST_LEVEL_MISSES, false},
    {"loads", bf_import_count, BF_QUANTITY_MIX + BF_MIX_LOAD, false},
    {"stores", bf_import_count, BF_QUANTITY_MIX + BF_MIX_STORE, false},
};

static bool has_measurement(const struct bf_candidate *candidate)
{
    const double *figures = candidate->profile ? candidate->profile->figures : NULL;
    return figures && (bf_known(figures[BF_FIGURE_INSTRUCTIONS]) || bf_known(figures[BF_FIGURE_USER_SECONDS]) ||
                       bf_known(figures[BF_FIGURE_ELAPSED_SECONDS]) || candidate->unreadable_line);
}

static void close_report(struct bf_candidate *candidate, struct bf_candidates *found)
{
    if (bf_candidate_has_warning(candidate, BF_WARNING_BUSYBOX_PEAK_MEMORY))
        candidate->profile->figures[BF_FIGURE_PEAK_RSS_BYTES] = BF_UNKNOWN;
    if (has_measurement(candidate))
        bf_candidates_add(found, candidate);
    bf_candidate_clear(candidate);
}

static double *figure_of(struct bf_profile *profile, int quantity)
{
    return quantity < BF_QUANTITY_MIX ? &profile->figures[quantity] : &profile->mix[quantity - BF_QUANTITY_MIX];
}

static void read_field(const struct line_field *field, const char *text, unsigned line, struct bf_candidate *candidate,
                       struct bf_candidates *found)
{
    double value = field->read(text), *figure = figure_of(candidate->profile, field->quantity);
    if (field->quantity == BF_FIGURE_EXIT_STATUS) {
        /* After a signal, GNU time -v ends with "Exit status: 0". */
        *figure = fmax(*figure, value);
        return;
    }
    if (bf_known(*figure) && !field->adds) {
        close_report(candidate, found);
        bf_candidate_open(candidate, line);
        figure = figure_of(candidate->profile, field->quantity);
    }
    if (!bf_known(value) && field->quantity != BF_FIGURE_PEAK_RSS_BYTES)
        bf_candidate_reject(candidate, line);
    *figure = value + (field->adds ? bf_known_or(*figure, 0) : 0);
}

/* Output that does not end its line runs into the user time, as in "sum=12" and "3.45user". */
static bool contradicts_percentage(const GMatchInfo *match, const double *figures)
{
    g_autofree char *percent = bf_regex_group(match, "percent");
    double most = (bf_number_decimal(percent) + 1) / 100 * (figures[BF_FIGURE_ELAPSED_SECONDS] + 0.01);
    return figures[BF_FIGURE_USER_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS] > 1.05 * most + 0.05;
}

static void read_match(const struct bf_line_format *format, const GMatchInfo *match, unsigned line,
                       struct bf_candidate *candidate, struct bf_candidates *found)
{
    if (format->first && has_measurement(candidate))
        close_report(candidate, found);
    bf_candidate_open(candidate, line);
    for (const struct line_field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        g_autofree char *text = bf_regex_group(match, field->group);
        if (text)
            read_field(field, text, line, candidate, found);
    }
    g_autofree char *command = bf_regex_group(match, "command");
    if (command)
        bf_candidate_set_command(candidate, command);
    if (contradicts_percentage(match, candidate->profile->figures))
        bf_candidate_reject(candidate, line);
    if (format->warning)
        bf_candidate_warn(candidate, format->warning);
}

void bf_find_by_line_formats(const GString *text, const struct bf_line_format *formats, size_t count,
                             struct bf_candidates *found)
{
    struct bf_candidate candidate = {0};
    for (struct bf_line line = {.source = text}; bf_line_next(&line);) {
        g_autoptr(GMatchInfo) match = NULL;
        for (const struct bf_line_format *format = formats; format < formats + count && !match; format++)
            if (strstr(line.text, format->keyword) && (match = bf_regex_match(format->pattern, line.text)))
                read_match(format, match, line.number, &candidate, found);
    }
    close_report(&candidate, found);
}
