#include "import/candidate.h"

void bf_candidate_open(struct bf_candidate *candidate, unsigned line)
{
    if (candidate->profile)
        return;
    *candidate = (struct bf_candidate){.profile = bf_profile_new(NULL), .line = line};
    candidate->profile->methods = 1U << BF_METHOD_IMPORT;
}

void bf_candidate_clear(struct bf_candidate *candidate)
{
    bf_profile_free(candidate->profile);
    *candidate = (struct bf_candidate){0};
}

void bf_candidate_reject(struct bf_candidate *candidate, unsigned line)
{
    if (!candidate->unreadable_line)
        candidate->unreadable_line = line;
}

void bf_candidate_set_command(struct bf_candidate *candidate, const char *command)
{
    g_autofree char *valid = g_utf8_make_valid(command, -1);
    g_strfreev(candidate->profile->command);
    candidate->profile->command = g_strsplit_set(g_strstrip(valid), " ", -1);
}

/* An unreadable report ranks with the best, so that an earlier one is not taken in its place. */
static int rank(const struct bf_candidate *candidate)
{
    if (!candidate->profile)
        return -1;
    if (candidate->unreadable_line || bf_known(candidate->profile->figures[BF_FIGURE_INSTRUCTIONS]))
        return 2;
    return bf_known(candidate->profile->figures[BF_FIGURE_CPU_SECONDS]);
}

bool bf_candidate_is_usable(const struct bf_candidate *candidate)
{
    return rank(candidate) > 0 && !candidate->unreadable_line;
}

static void derive_cpu_time(struct bf_candidate *candidate)
{
    double *figures = candidate->profile->figures;
    double sum = figures[BF_FIGURE_USER_SECONDS] + figures[BF_FIGURE_SYSTEM_SECONDS];
    double cpu = bf_known_or(figures[BF_FIGURE_CPU_SECONDS], sum);
    bool system_wide = bf_candidate_has_warning(candidate, BF_WARNING_PERF_SYSTEM_WIDE);
    figures[BF_FIGURE_CPU_SECONDS] = cpu > 0 && !system_wide ? cpu : BF_UNKNOWN;
    if (sum == 0 || system_wide)
        figures[BF_FIGURE_USER_SECONDS] = figures[BF_FIGURE_SYSTEM_SECONDS] = BF_UNKNOWN;
    if (figures[BF_FIGURE_ELAPSED_SECONDS] == 0)
        figures[BF_FIGURE_ELAPSED_SECONDS] = BF_UNKNOWN;
    if (rank(candidate) == 0 && cpu == 0)
        bf_candidate_warn(candidate, BF_WARNING_IMPORT_ZERO_CPU_TIME);
    else if (rank(candidate) == 0 && bf_known(figures[BF_FIGURE_ELAPSED_SECONDS]))
        bf_candidate_warn(candidate, BF_WARNING_IMPORT_ELAPSED_ONLY);
}

static void derive_status_and_clock(struct bf_candidate *candidate)
{
    struct bf_profile *profile = candidate->profile;
    const double *figures = profile->figures;
    profile->mix[BF_MIX_BRANCH] = bf_known_or(figures[BF_FIGURE_BRANCHES], profile->mix[BF_MIX_BRANCH]);
    if (figures[BF_FIGURE_EXIT_STATUS] > 0)
        bf_candidate_warn(candidate, BF_WARNING_IMPORT_COMMAND_FAILED);
    profile->partial |=
        bf_candidate_has_warning(candidate, BF_WARNING_IMPORT_TRUNCATED) || figures[BF_FIGURE_EXIT_STATUS] > 128;

    double seconds = figures[BF_FIGURE_CPU_SECONDS];
    if (!profile->counts_kernel)
        seconds = bf_known_or(figures[BF_FIGURE_USER_SECONDS], seconds);
    double mhz = seconds > 0 ? figures[BF_FIGURE_CYCLES] / seconds / 1e6 : BF_UNKNOWN;
    if (mhz > 50 && mhz < 10000)
        profile->host.mhz = mhz;
}

void bf_candidates_add(struct bf_candidates *found, struct bf_candidate *candidate)
{
    if (candidate->profile->figures[BF_FIGURE_INSTRUCTIONS] == 0)
        candidate->profile->figures[BF_FIGURE_INSTRUCTIONS] = BF_UNKNOWN;
    derive_cpu_time(candidate);
    derive_status_and_clock(candidate);
    found->count++;
    int lead = rank(candidate) - rank(&found->best);
    if (lead > 0 || (lead == 0 && candidate->line >= found->best.line)) {
        struct bf_candidate beaten = found->best;
        found->best = *candidate;
        *candidate = beaten;
    }
    bf_candidate_clear(candidate);
}
