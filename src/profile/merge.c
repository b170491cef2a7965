#include "diag/warnings.h"
#include "profile/profile.h"

#include <string.h>

/* A trace counts these exactly. The others are best measured on the real machine. */
static const bool exact_in_trace[BF_FIGURE_COUNT] = {[BF_FIGURE_INSTRUCTIONS] = true,
                                                     [BF_FIGURE_BRANCHES] = true,
                                                     [BF_FIGURE_PROCESSES] = true,
                                                     [BF_FIGURE_THREADS] = true,
                                                     [BF_FIGURE_UNKNOWN_INSTRUCTIONS] = true};

/* Lower is better. */
static unsigned rank(const struct bf_profile *profile, bool exact)
{
    static const enum bf_method order[] = {BF_METHOD_COUNTERS, BF_METHOD_TIME, BF_METHOD_IMPORT};
    if (exact && profile->methods & 1U << BF_METHOD_TRACE)
        return 0;
    unsigned place = 0;
    while (place < G_N_ELEMENTS(order) && !(profile->methods & 1U << order[place]))
        place++;
    return place + 1;
}

static double better(double own, double other, bool prefer_other)
{
    return prefer_other ? bf_known_or(other, own) : bf_known_or(own, other);
}

static void fill_host(struct bf_host *host, const struct bf_host *other)
{
    if (!*host->cpu)
        memcpy(host->cpu, other->cpu, sizeof host->cpu);
    if (!*host->board)
        memcpy(host->board, other->board, sizeof host->board);
    host->mhz = bf_known_or(host->mhz, other->mhz);
    host->last_level_cache_bytes = bf_known_or(host->last_level_cache_bytes, other->last_level_cache_bytes);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        host->work_seconds[work] = bf_known_or(host->work_seconds[work], other->work_seconds[work]);
}

void bf_profile_merge(struct bf_profile *profile, struct bf_profile *other)
{
    bool other_exact = rank(other, true) < rank(profile, true);
    bool other_native = rank(other, false) < rank(profile, false);
    double status = profile->figures[BF_FIGURE_EXIT_STATUS];
    for (int figure = 0; figure < BF_FIGURE_COUNT; figure++)
        profile->figures[figure] = better(profile->figures[figure], other->figures[figure],
                                          exact_in_trace[figure] ? other_exact : other_native);
    /* The first failure stands. */
    profile->figures[BF_FIGURE_EXIT_STATUS] = better(status, other->figures[BF_FIGURE_EXIT_STATUS], status == 0);
    for (int kind = 0; kind < BF_MIX_COUNT; kind++)
        profile->mix[kind] = better(profile->mix[kind], other->mix[kind], other_exact);

    if (profile->isa == BF_ISA_UNKNOWN || (other_exact && other->isa != BF_ISA_UNKNOWN))
        profile->isa = other->isa;
    if (!profile->trace)
        profile->trace = g_steal_pointer(&other->trace);
    profile->methods |= other->methods;
    profile->partial |= other->partial;
    profile->counts_kernel |= other->counts_kernel;
    fill_host(&profile->host, &other->host);
    bf_warnings_extend(profile->warnings, other->warnings);
    bf_profile_free(other);
}
