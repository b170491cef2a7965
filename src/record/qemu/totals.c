#include "record/qemu/totals.h"

#include "diag/warnings.h"
#include "profile/tally.h"

static void add_blocks(const struct bf_trace *trace, struct bf_tally *by_isa)
{
    g_autofree double *executions = bf_trace_block_executions(trace);
    for (guint i = 0; i < trace->blocks->len; i++) {
        const struct bf_code *code = &g_array_index(trace->blocks, struct bf_block, i).code;
        const struct bf_code_summary summary = bf_code_summarize(code);
        bf_tally_add_block(&by_isa[code->isa], &summary, executions[i]);
    }
}

/* Code of the host's own kind beside a foreign program is only what starts it, such as a shell. */
static enum bf_isa main_isa(const struct bf_tally *by_isa)
{
    enum bf_isa best = BF_ISA_UNKNOWN;
    for (int isa = 0; isa < BF_ISA_COUNT; isa++)
        if (isa != BF_ISA_HOST && by_isa[isa].instructions > by_isa[best].instructions)
            best = isa;
    return best == BF_ISA_UNKNOWN ? BF_ISA_HOST : best;
}

void bf_total_trace(struct bf_profile *profile)
{
    struct bf_tally by_isa[BF_ISA_COUNT] = {0};
    add_blocks(profile->trace, by_isa);
    profile->isa = main_isa(by_isa);
    const struct bf_tally *own = &by_isa[profile->isa];
    profile->figures[BF_FIGURE_INSTRUCTIONS] = own->instructions;
    profile->figures[BF_FIGURE_UNKNOWN_INSTRUCTIONS] = own->unknown;
    profile->figures[BF_FIGURE_BRANCHES] = own->mix[BF_MIX_BRANCH];
    for (int kind = 0; kind < BF_MIX_COUNT; kind++)
        profile->mix[kind] = own->mix[kind];

    profile->figures[BF_FIGURE_IO_BYTES] = 0;
    for (guint i = 0; i < profile->trace->threads->len; i++)
        profile->figures[BF_FIGURE_IO_BYTES] +=
            (double)g_array_index(profile->trace->threads, struct bf_thread, i).kernel_bytes;

    if (own->unknown > 0)
        bf_warn_sentence(
            profile->warnings,
            "boardfit did not recognise %.0f of the %.0f instructions, and times each as an addition; if that is "
            "many, rebuild without extensions that the board lacks",
            own->unknown, own->instructions);

    double all = 0;
    for (int isa = 0; isa < BF_ISA_COUNT; isa++)
        all += by_isa[isa].instructions;
    if (own->instructions < 0.99 * all)
        bf_warn_sentence(
            profile->warnings,
            "%.0f%% of the traced instructions were not %s code, and are left out of the counts and mix; record "
            "the %s program itself instead of a script that starts it",
            100 * (1 - own->instructions / all), bf_arch(profile->isa)->name, bf_arch(profile->isa)->name);
}
