#include "model/analytic/user_cost.h"

#include "model/analytic/work.h"

/* The longest mean latency that is believed of arithmetic. What is left over must be waiting that was not counted. */
static const double longest_chain_cycles = 6;
/* How far programs that never miss differ in cycles for an instruction. */
static const double usual_variation = 0.15;
/* Below this share of a typical program's, fewer branches say no more about the kind of code. */
static const double least_branchiness = 0.25;
/* Code with few branches is either 32-bit arithmetic, which armhf runs as it is, or 64-bit and vector arithmetic, which
 * takes it up to three times the instructions. Counts cannot tell which. The worse error is then least at the low end,
 * so that is assumed, and the range covers the rest. */
static const double straight_growth = 0.3;

static double user_seconds(const struct bf_profile *profile)
{
    return profile->figures[BF_FIGURE_CPU_SECONDS] * bf_profile_user_share(profile);
}

double bf_counted_cycles(const struct bf_profile *profile, const struct bf_source *source)
{
    double seconds = profile->counts_kernel ? profile->figures[BF_FIGURE_CPU_SECONDS] : user_seconds(profile);
    return bf_known_or(profile->figures[BF_FIGURE_CYCLES], seconds * source->hertz);
}

/* Those that the desktop of the fit would take for the counted instructions. */
static double desktop_cycles(const struct bf_fitted *fitted, const struct bf_profile *profile,
                             const struct bf_source *source)
{
    static const enum bf_work core_bound[] = {BF_WORK_INTEGER, BF_WORK_BRANCHY, BF_WORK_FLOAT};
    const size_t kinds = G_N_ELEMENTS(core_bound);
    double cycles = bf_counted_cycles(profile, source), ratios = 1;
    for (size_t i = 0; i < kinds; i++)
        ratios *= fitted->host_work_cycles[core_bound[i]] / (source->work_seconds[core_bound[i]] * source->hertz);
    return source->kind != BF_SOURCE_SOME_ARM && cycles > 0 ? cycles * pow(ratios, 1.0 / kinds) : BF_UNKNOWN;
}

unsigned bf_missing_clues(const struct bf_profile *profile, const struct bf_source *source)
{
    const double clues[BF_CLUE_COUNT] = {[BF_CLUE_CYCLES] = desktop_cycles(&bf_fitted, profile, source),
                                         [BF_CLUE_BRANCHES] = profile->figures[BF_FIGURE_BRANCHES],
                                         [BF_CLUE_MISPREDICTS] = profile->figures[BF_FIGURE_BRANCH_MISSES],
                                         [BF_CLUE_ACCESSES] = profile->mix[BF_MIX_LOAD],
                                         [BF_CLUE_L1] = profile->figures[BF_FIGURE_L1D_MISSES],
                                         [BF_CLUE_FAR] = profile->figures[BF_FIGURE_LAST_LEVEL_MISSES]};
    unsigned missing = 0;
    for (int clue = 0; clue < BF_CLUE_COUNT; clue++)
        missing |= bf_known(clues[clue]) ? 0 : 1U << clue;
    return missing;
}

/* Multiplexing, and events that count more than their names say, can give more than one for each instruction. */
static double rate(double count, double instructions, double otherwise)
{
    return bf_known(count) ? fmin(count / instructions, 1) : otherwise;
}

static bool is_arm(enum bf_isa isa)
{
    return isa == BF_ISA_AARCH64 || isa == BF_ISA_ARM;
}

/* From 0 for code with as many branches as most, to 1 for code with next to none. */
static double straightness(const struct bf_fitted *fitted, double branches)
{
    return CLAMP(log(branches / fitted->typical.branches) / log(least_branchiness), 0, 1);
}

double bf_straightness(const struct bf_profile *profile)
{
    return straightness(&bf_fitted,
                        rate(profile->figures[BF_FIGURE_BRANCHES], fmax(profile->figures[BF_FIGURE_INSTRUCTIONS], 1),
                             bf_fitted.typical.branches));
}

static double expansion_of(const struct bf_fitted *fitted, enum bf_isa isa, double branches)
{
    double straight = isa == BF_ISA_ARM ? 1 + straight_growth * straightness(fitted, branches) : 1;
    return is_arm(isa) ? bf_fitted_userland(fitted, isa)->expansion * straight : 1;
}

static struct bf_character character_of(const struct bf_fitted *fitted, const struct bf_profile *profile,
                                        const struct bf_source *source, enum bf_isa userland)
{
    const struct bf_character *typical = &fitted->typical;
    const double *figures = profile->figures, *mix = profile->mix;
    double count = fmax(figures[BF_FIGURE_INSTRUCTIONS], 1), cycles = desktop_cycles(fitted, profile, source) / count;
    double branches = rate(figures[BF_FIGURE_BRANCHES], count, typical->branches);
    /* A program that runs fast on the host can have had few misses of any kind. */
    double slowness = fmin(bf_known_or(cycles / typical->chain_cycles, 1), 2);
    double mispredicts =
        rate(figures[BF_FIGURE_BRANCH_MISSES], count, typical->mispredicts * slowness * branches / typical->branches);
    double far_misses = rate(figures[BF_FIGURE_LAST_LEVEL_MISSES], count, BF_UNKNOWN);
    double l1_misses = fmax(rate(figures[BF_FIGURE_L1D_MISSES], count, typical->l1_misses * slowness), far_misses);
    far_misses = bf_known_or(far_misses, l1_misses * typical->far_misses / typical->l1_misses);

    /* Stalls overlap with other work, so they never account for all the cycles. */
    double stalls = mispredicts * fitted->host_mispredict_cycles + l1_misses * fitted->host_l1_miss_cycles +
                    far_misses * fitted->host_far_miss_cycles;
    cycles = bf_known_or(cycles, typical->chain_cycles + stalls / 2);
    double unexplained = cycles * exp(-stalls / cycles);

    /* No common event counts misses of L2. They show as cycles beyond the usual, in a program with L1 misses enough. */
    double excess =
        (unexplained - typical->chain_cycles + hypot(unexplained - typical->chain_cycles, usual_variation)) / 2;
    double deep_misses =
        1 / (1 / (fitted->deep_share * (l1_misses - far_misses)) + fitted->host_deep_miss_cycles / excess);
    double chain = CLAMP(unexplained - deep_misses * fitted->host_deep_miss_cycles, 0, longest_chain_cycles);

    /* A rebuild adds plain instructions, and leaves the branches and misses as they are. */
    double growth = expansion_of(fitted, userland, branches) / expansion_of(fitted, profile->isa, branches);
    return (struct bf_character){
        .instructions = count * growth * (profile->counts_kernel ? bf_profile_user_share(profile) : 1),
        .loads = rate(mix[BF_MIX_LOAD], count, typical->loads),
        .stores = rate(mix[BF_MIX_STORE], count, typical->stores),
        .branches = branches / growth,
        .floats = rate(mix[BF_MIX_FLOAT], count, typical->floats),
        .simds = rate(mix[BF_MIX_SIMD] + bf_known_or(mix[BF_MIX_CRYPTO], 0), count, typical->simds),
        .mispredicts = mispredicts / growth,
        .l1_misses = l1_misses / growth,
        .far_misses = far_misses / growth,
        .deep_misses = deep_misses / growth,
        .chain_cycles = chain / growth,
        .far_cache_bytes = source->last_cache_bytes,
        .footprint_bytes = bf_known_or(figures[BF_FIGURE_PEAK_RSS_BYTES], INFINITY)};
}

/* The time is taken to be a blend of the kinds of work, each of which the board does so many times slower. The more
 * memory a program holds, the more of its time is of the kind that waits for it. */
static struct bf_cost cost_from_time(const struct bf_fitted *fitted, const struct bf_profile *profile,
                                     const struct bf_source *source, enum bf_isa userland,
                                     const struct bf_cluster *cluster, const struct bf_memory_system *memory)
{
    double shares[BF_WORK_COUNT], all_shares = 0;
    double footprint = bf_known_or(profile->figures[BF_FIGURE_PEAK_RSS_BYTES], fitted->typical.footprint_bytes);
    memcpy(shares, fitted->work_shares, sizeof shares);
    shares[BF_WORK_MEMORY] *= footprint / (footprint + fitted->half_memory_bytes);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        all_shares += shares[work];

    /* An ARM build has already lost what programs lose in a rebuild. */
    double loss = bf_fitted_userland(fitted, userland)->time_factor /
                  (is_arm(profile->isa) ? bf_fitted_userland(fitted, profile->isa)->time_factor : 1);
    struct bf_cost sum = {0};
    for (int work = 0; work < BF_WORK_COUNT; work++) {
        struct bf_cost unit = bf_work_cost(fitted, work, userland, cluster, memory);
        bf_cost_add(&sum, &unit, loss * user_seconds(profile) * shares[work] / all_shares / source->work_seconds[work]);
    }
    return sum;
}

struct bf_cost bf_user_cost(const struct bf_fitted *fitted, const struct bf_profile *profile,
                            const struct bf_source *source, enum bf_isa userland, const struct bf_cluster *cluster,
                            const struct bf_memory_system *memory)
{
    if (!bf_known(profile->figures[BF_FIGURE_INSTRUCTIONS]))
        return cost_from_time(fitted, profile, source, userland, cluster, memory);
    struct bf_character character = character_of(fitted, profile, source, userland);
    struct bf_cost model = bf_cost_of(fitted, &character, cluster->core, memory), cost = {0};
    bf_cost_add(&cost, &model, bf_work_correction(fitted, cluster));
    cost.instructions = model.instructions;
    return cost;
}
