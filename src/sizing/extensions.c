#include "sizing/extensions.h"

#include "diag/warnings.h"
#include "profile/tally.h"
#include "sizing/functions.h"

static const char *const descriptions[BF_FEATURE_COUNT] = {
    [BF_FEATURE_DIVIDE] = "hardware divide",
    [BF_FEATURE_FMA] = "fused multiply-add (VFPv4)",
    [BF_FEATURE_ARMV8] = "the 32-bit instructions of ARMv8",
    [BF_FEATURE_CRC32] = "the CRC32 extension",
    [BF_FEATURE_CRYPTO] = "the crypto extension (AES, SHA, PMULL)",
    [BF_FEATURE_LSE] = "LSE atomics",
    [BF_FEATURE_RDM] = "the RDM extension",
    [BF_FEATURE_RCPC] = "the RCpc extension",
    [BF_FEATURE_DOTPROD] = "the dot product extension (dotprod)",
    [BF_FEATURE_FP16] = "the FP16 extension",
    [BF_FEATURE_SVE] = "SVE",
    [BF_FEATURE_ARMV9] = "extensions past ARMv8.2",
};

/* The block that used a feature most. */
struct use {
    const struct bf_block *block; /* NULL if none did */
    double executions;
};

struct bf_extensions {
    const struct bf_profile *profile;
    struct use needed[BF_FEATURE_COUNT], chosen[BF_FEATURE_COUNT];
};

/* Code in a file that asks about the CPU was not chosen for a feature which the answer left out. Code made at run time
 * is always made for the CPU at hand. */
static bool may_be_chosen(const struct bf_trace *trace, const struct bf_block *block, enum bf_feature feature)
{
    uint32_t function = bf_trace_function_of(trace, block);
    enum bf_dispatch dispatch = block->module == BF_NONE ? BF_DISPATCH_CHOSEN : BF_DISPATCH_UNSURE;
    if (function != BF_NONE)
        dispatch = g_array_index(trace->functions, struct bf_function, function).dispatch;
    return dispatch == BF_DISPATCH_CHOSEN || (dispatch == BF_DISPATCH_UNSURE && trace->features >> feature & 1);
}

struct bf_extensions *bf_extensions_new(const struct bf_profile *profile)
{
    struct bf_extensions *extensions = g_new0(struct bf_extensions, 1);
    extensions->profile = profile;
    const struct bf_trace *trace = profile->trace;
    if (!trace || profile->isa == BF_ISA_X86_64)
        return extensions;
    g_autofree double *executions = bf_trace_block_executions(trace);
    for (unsigned i = 0; i < trace->blocks->len; i++) {
        const struct bf_block *block = &g_array_index(trace->blocks, struct bf_block, i);
        unsigned features = block->code.isa == profile->isa ? bf_code_summarize(&block->code).features : 0;
        for (int feature = 0; features >> feature; feature++) {
            if (!(features >> feature & 1))
                continue;
            struct use *use =
                (may_be_chosen(trace, block, feature) ? extensions->chosen : extensions->needed) + feature;
            if (!use->block || executions[i] > use->executions)
                *use = (struct use){block, executions[i]};
        }
    }
    return extensions;
}

void bf_extensions_free(struct bf_extensions *extensions)
{
    g_free(extensions);
}

/* "SVE, used in memcpy (libc.so.6)" for each of `uses` that the board lacks, or NULL. */
static char *list_lacking(const struct bf_trace *trace, const struct use *uses, const struct bf_board *board)
{
    GString *list = g_string_new(NULL);
    for (int feature = 0; feature < BF_FEATURE_COUNT; feature++) {
        if (!uses[feature].block || board->features >> feature & 1)
            continue;
        struct bf_place place = bf_place_of(trace, uses[feature].block);
        g_autofree char *name = bf_place_name(&place);
        g_string_append_printf(list, "%s%s, used in %s", list->len ? ", and " : "", descriptions[feature], name);
        if (place.function && place.file)
            g_string_append_printf(list, " (%s)", place.file);
    }
    return g_string_free(list, list->len == 0);
}

char *bf_extensions_check(const struct bf_extensions *extensions, struct bf_estimate *estimate)
{
    const struct bf_profile *profile = extensions->profile;
    if (estimate->cannot_run || estimate->userland != profile->isa)
        return NULL;
    g_autofree char *needed = list_lacking(profile->trace, extensions->needed, estimate->target.board);
    if (needed)
        return g_strdup_printf("it lacks %s; rebuild with a -mcpu or -march that suits it, or test for the feature "
                               "at run time",
                               needed);
    g_autofree char *chosen = list_lacking(profile->trace, extensions->chosen, estimate->target.board);
    if (chosen)
        bf_warn_sentence(
            estimate->warnings,
            "it lacks %s. That code seems to be chosen at run time, so the board would run other, perhaps much "
            "slower code; record with --for %s",
            chosen, estimate->target.board->id);
    return NULL;
}
