#include "model/assumed.h"

#include "diag/warnings.h"

/* All assumed. A wrong cache size can slow even a program that, with the size that was guessed, seems to fit; so each
 * has a floor, and a part that grows with the time spent beyond that cache. */
static const struct {
    enum bf_cluster_figure figure;
    enum bf_cause first_missed;
    double floor, of_misses;
} guesses[] = {
    {BF_CLUSTER_L1D, BF_CAUSE_L2, 0.03, 0.15},
    {BF_CLUSTER_L2, BF_CAUSE_L3, 0.04, 0.25},
    {BF_CLUSTER_L3, BF_CAUSE_MEMORY, 0.01, 0.10},
    {BF_CLUSTER_BANDWIDTH, BF_CAUSE_MEMORY, 0.02, 0.10},
};
static const double clock_spread = 0.10, stand_in_spread = 0.30, calibrated_stand_in_spread = 0.15;

double bf_assumed_spread(const struct bf_estimate *estimate)
{
    const struct bf_cluster *cluster = estimate->target.cluster;
    const double cpu_seconds = fmax(estimate->user_seconds + estimate->cause_seconds[BF_CAUSE_KERNEL], G_MINDOUBLE);
    double spread = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++) {
        double missed_seconds = 0;
        for (int cause = guesses[i].first_missed; cause <= BF_CAUSE_MEMORY; cause++)
            missed_seconds += estimate->cause_seconds[cause];
        if (cluster->origins[guesses[i].figure].basis == BF_BASIS_ASSUMED)
            spread = hypot(spread, guesses[i].floor + guesses[i].of_misses * missed_seconds / cpu_seconds);
    }
    if (cluster->origins[BF_CLUSTER_MHZ].basis == BF_BASIS_ASSUMED && estimate->target.mhz == cluster->mhz)
        spread = hypot(spread, clock_spread);
    if (cluster->stands_for)
        spread = hypot(spread, bf_known(cluster->work_seconds[0]) ? calibrated_stand_in_spread : stand_in_spread);
    return spread;
}

void bf_warn_of_assumptions(GPtrArray *warnings, const struct bf_board *board)
{
    g_autofree char *assumptions = bf_board_assumptions(board);
    if (assumptions)
        bf_warn_sentence(warnings,
                         "the range is wider for what is assumed: %s. Import those figures, or calibrate the board",
                         assumptions);
}
