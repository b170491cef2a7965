/* Any bytes give a message, or a profile whose figures are sound and that gives an estimate. */
#include "answering.h"
#include "import/import.h"

enum { ANSWER_ONE_IN = 16 };

static void check_figures(const double *figures, int count)
{
    for (int i = 0; i < count; i++)
        g_assert(!bf_known(figures[i]) || (isfinite(figures[i]) && figures[i] >= 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    struct bf_error err = {""};
    struct bf_profile *profile = bf_import_bytes((const char *)data, size, "input", &err);
    if (!profile) {
        g_assert(*err.message && g_utf8_validate(err.message, -1, NULL));
        return 0;
    }
    check_figures(profile->figures, BF_FIGURE_COUNT);
    check_figures(profile->mix, BF_MIX_COUNT);
    g_assert(profile->figures[BF_FIGURE_INSTRUCTIONS] > 0 || profile->figures[BF_FIGURE_CPU_SECONDS] > 0);
    for (char **word = profile->command; *word; word++)
        g_assert(g_utf8_validate(*word, -1, NULL));
    g_autoptr(GRand) lots = fuzz_lots(data, size);
    bf_profile_mask_secrets(profile);
    if (fuzz_one_in(lots, ANSWER_ONE_IN))
        fuzz_answer_on_a_board(profile, lots);
    bf_profile_free(profile);
    return 0;
}
