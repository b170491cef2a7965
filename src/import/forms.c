#include "import/forms.h"

#include "import/events.h"
#include "import/number.h"

#include <string.h>

static double read_kibibytes(const char *text)
{
    /* 0 is what a system prints that does not keep the figure. */
    return bf_read_count(text) > 0 ? bf_read_count(text) * 1024 : BF_UNKNOWN;
}

static double read_signal(const char *text)
{
    return 128 + bf_read_count(text);
}

static const struct field {
    const char *group;
    double (*read)(const char *text);
    int quantity;
    bool adds; /* to the group before it */
} fields[] = {
    {"real", bf_read_duration, BF_FIGURE_ELAPSED_SECONDS, false},
    {"user", bf_read_duration, BF_FIGURE_USER_SECONDS, false},
    {"sys", bf_read_duration, BF_FIGURE_SYSTEM_SECONDS, false},
    {"resident", read_kibibytes, BF_FIGURE_PEAK_RSS_BYTES, false},
    {"major", bf_read_count, BF_FIGURE_PAGE_FAULTS, false},
    {"minor", bf_read_count, BF_FIGURE_PAGE_FAULTS, true},
    {"status", bf_read_count, BF_FIGURE_EXIT_STATUS, false},
    {"signal", read_signal, BF_FIGURE_EXIT_STATUS, false},
    {"instructions", bf_read_count, BF_FIGURE_INSTRUCTIONS, false},
    {"branches", bf_read_count, BF_FIGURE_BRANCHES, false},
    {"mispredicts", bf_read_count, BF_FIGURE_BRANCH_MISSES, false},
    {"l1d", bf_read_count, BF_FIGURE_L1D_MISSES, false},
    {"last_level", bf_read_count, BF_FIGURE_LAST_LEVEL_MISSES, false},
    {"loads", bf_read_count, BF_QUANTITY_MIX + BF_MIX_LOAD, false},
    {"stores", bf_read_count, BF_QUANTITY_MIX + BF_MIX_STORE, false},
};

static bool has_measurement(const struct bf_reading *reading)
{
    const double *figures = reading->profile ? reading->profile->figures : NULL;
    return figures && (bf_known(figures[BF_FIGURE_INSTRUCTIONS]) || bf_known(figures[BF_FIGURE_USER_SECONDS]) ||
                       bf_known(figures[BF_FIGURE_ELAPSED_SECONDS]) || reading->doubtful_line);
}

static void close_report(struct bf_reading *reading, struct bf_findings *findings)
{
    if (reading->notes & BF_NOTE(BUSYBOX_MEMORY))
        reading->profile->figures[BF_FIGURE_PEAK_RSS_BYTES] = BF_UNKNOWN;
    if (has_measurement(reading))
        bf_findings_add(findings, reading);
    bf_reading_clear(reading);
}

static double *slot(struct bf_profile *profile, int quantity)
{
    return quantity < BF_QUANTITY_MIX ? &profile->figures[quantity] : &profile->mix[quantity - BF_QUANTITY_MIX];
}

static void read_field(const struct field *field, const char *text, unsigned line, struct bf_reading *reading,
                       struct bf_findings *findings)
{
    double value = field->read(text), *figure = slot(reading->profile, field->quantity);
    if (field->quantity == BF_FIGURE_EXIT_STATUS) {
        /* After a signal, GNU time -v ends with "Exit status: 0". */
        *figure = fmax(*figure, value);
        return;
    }
    if (bf_known(*figure) && !field->adds) {
        close_report(reading, findings);
        bf_reading_open(reading, line);
        figure = slot(reading->profile, field->quantity);
    }
    if (!bf_known(value) && field->quantity != BF_FIGURE_PEAK_RSS_BYTES)
        bf_reading_doubt(reading, line);
    *figure = value + (field->adds ? bf_known_or(*figure, 0) : 0);
}

/* Output that does not end its line runs into the user time, as in "sum=12" and "3.45user". */
static bool contradicts_percentage(const GMatchInfo *match, const double *figures)
{
    g_autofree char *percent = bf_pattern_group(match, "percent");
    double most = (bf_read_decimal(percent) + 1) / 100 * (figures[BF_FIGURE_ELAPSED_SECONDS] + 0.01);
    return figures[BF_FIGURE_USER_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS] > 1.05 * most + 0.05;
}

static void read_match(const struct bf_form *form, const GMatchInfo *match, unsigned line, struct bf_reading *reading,
                       struct bf_findings *findings)
{
    if (form->first && has_measurement(reading))
        close_report(reading, findings);
    bf_reading_open(reading, line);
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        g_autofree char *text = bf_pattern_group(match, field->group);
        if (text)
            read_field(field, text, line, reading, findings);
    }
    g_autofree char *command = bf_pattern_group(match, "command");
    if (command)
        bf_reading_set_command(reading, command);
    if (contradicts_percentage(match, reading->profile->figures))
        bf_reading_doubt(reading, line);
    reading->notes |= form->notes;
}

void bf_find_forms(const GString *text, const struct bf_form *forms, size_t count, struct bf_findings *findings)
{
    GRegex **patterns = g_new0(GRegex *, count);
    struct bf_reading reading = {0};
    for (struct bf_line line = {.source = text}; bf_line_next(&line);) {
        for (size_t i = 0; i < count; i++) {
            if (!strstr(line.text, forms[i].clue))
                continue;
            if (!patterns[i])
                patterns[i] = bf_pattern_new(forms[i].pattern);
            g_autoptr(GMatchInfo) match = bf_pattern_match(patterns[i], line.text);
            if (match) {
                read_match(&forms[i], match, line.number, &reading, findings);
                break;
            }
        }
    }
    close_report(&reading, findings);
    for (size_t i = 0; i < count; i++)
        g_clear_pointer(&patterns[i], g_regex_unref);
    g_free(patterns);
}
