#include "import/reading.h"

void bf_reading_open(struct bf_reading *reading, unsigned line)
{
    if (reading->profile)
        return;
    *reading = (struct bf_reading){.profile = bf_profile_new(NULL), .line = line};
    reading->profile->methods = 1U << BF_METHOD_IMPORT;
}

void bf_reading_clear(struct bf_reading *reading)
{
    bf_profile_free(reading->profile);
    *reading = (struct bf_reading){0};
}

void bf_reading_doubt(struct bf_reading *reading, unsigned line)
{
    if (!reading->doubtful_line)
        reading->doubtful_line = line;
}

void bf_reading_set_command(struct bf_reading *reading, const char *command)
{
    g_autofree char *valid = g_utf8_make_valid(command, -1);
    g_strfreev(reading->profile->command);
    reading->profile->command = g_strsplit_set(g_strstrip(valid), " ", -1);
}

/* A doubtful report ranks with the best, so that an earlier one is not taken in its place. */
static int rank(const struct bf_reading *reading)
{
    if (!reading->profile)
        return -1;
    if (reading->doubtful_line || bf_known(reading->profile->figures[BF_FIGURE_INSTRUCTIONS]))
        return 2;
    return bf_known(reading->profile->figures[BF_FIGURE_CPU_SECONDS]);
}

bool bf_reading_is_usable(const struct bf_reading *reading)
{
    return rank(reading) > 0 && !reading->doubtful_line;
}

static void settle_times(struct bf_reading *reading)
{
    double *figures = reading->profile->figures;
    double sum = figures[BF_FIGURE_USER_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS];
    double cpu = bf_known_or(figures[BF_FIGURE_CPU_SECONDS], sum);
    bool system_wide = reading->notes & BF_NOTE(SYSTEM_WIDE);
    figures[BF_FIGURE_CPU_SECONDS] = cpu > 0 && !system_wide ? cpu : BF_UNKNOWN;
    if (sum == 0 || system_wide)
        figures[BF_FIGURE_USER_SECONDS] = figures[BF_FIGURE_SYSTEM_SECONDS] = BF_UNKNOWN;
    if (figures[BF_FIGURE_ELAPSED_SECONDS] == 0)
        figures[BF_FIGURE_ELAPSED_SECONDS] = BF_UNKNOWN;
    if (rank(reading) == 0 && cpu == 0)
        reading->notes |= BF_NOTE(TOO_SHORT);
    else if (rank(reading) == 0 && bf_known(figures[BF_FIGURE_ELAPSED_SECONDS]))
        reading->notes |= BF_NOTE(ELAPSED_ONLY);
    else if (rank(reading) == 1)
        reading->notes |= BF_NOTE(TIME_ONLY);
}

static void derive(struct bf_reading *reading)
{
    struct bf_profile *profile = reading->profile;
    const double *figures = profile->figures;
    profile->mix[BF_MIX_BRANCH] = bf_known_or(figures[BF_FIGURE_BRANCHES], profile->mix[BF_MIX_BRANCH]);
    if (figures[BF_FIGURE_EXIT_STATUS] > 0)
        reading->notes |= BF_NOTE(FAILED);
    profile->partial |= (reading->notes & BF_NOTE(CUT_SHORT)) || figures[BF_FIGURE_EXIT_STATUS] > 128;

    double seconds = figures[BF_FIGURE_CPU_SECONDS];
    if (!profile->counts_kernel)
        seconds = bf_known_or(figures[BF_FIGURE_USER_SECONDS], seconds);
    double mhz = seconds > 0 ? figures[BF_FIGURE_CYCLES] / seconds / 1e6 : BF_UNKNOWN;
    if (mhz > 50 && mhz < 10000)
        profile->host.mhz = mhz;
}

void bf_findings_add(struct bf_findings *findings, struct bf_reading *reading)
{
    if (reading->profile->figures[BF_FIGURE_INSTRUCTIONS] == 0)
        reading->profile->figures[BF_FIGURE_INSTRUCTIONS] = BF_UNKNOWN;
    settle_times(reading);
    derive(reading);
    findings->reports++;
    int lead = rank(reading) - rank(&findings->best);
    if (lead > 0 || (lead == 0 && reading->line >= findings->best.line)) {
        struct bf_reading beaten = findings->best;
        findings->best = *reading;
        *reading = beaten;
    }
    bf_reading_clear(reading);
}
