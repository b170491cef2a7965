#include "sizing/extensions.h"

#include "profile/tally.h"
#include "sizing/functions.h"

/* Code in a file that asks about the CPU may have been chosen for a feature, unless the recording hid that feature.
 * Code made at run time is always made for the CPU at hand. */
static bool may_be_dispatched(const struct bf_trace *trace, const struct bf_block *block, enum bf_feature feature)
{
    uint32_t function = bf_trace_function_of(trace, block);
    enum bf_dispatch dispatch = block->module == BF_NONE ? BF_DISPATCH_CHOSEN : BF_DISPATCH_UNSURE;
    if (function != BF_NONE)
        dispatch = g_array_index(trace->functions, struct bf_function, function).dispatch;
    return dispatch == BF_DISPATCH_CHOSEN || (dispatch == BF_DISPATCH_UNSURE && trace->features >> feature & 1);
}

struct bf_extensions bf_extensions_of(const struct bf_profile *profile)
{
    struct bf_extensions extensions = {.profile = profile};
    const struct bf_trace *trace = profile->trace;
    if (!trace || !(bf_isa_targets() & BF_ISA_BIT(profile->isa)))
        return extensions;
    g_autofree double *executions = bf_trace_block_executions(trace);
    for (unsigned i = 0; i < trace->blocks->len; i++) {
        const struct bf_block *block = &g_array_index(trace->blocks, struct bf_block, i);
        unsigned features = block->code.isa == profile->isa ? bf_code_summarize(&block->code).features : 0;
        for (int feature = 0; features >> feature; feature++) {
            if (!(features >> feature & 1))
                continue;
            struct bf_feature_use *use =
                (may_be_dispatched(trace, block, feature) ? extensions.dispatched : extensions.needed) + feature;
            if (!use->block || executions[i] > use->executions)
                *use = (struct bf_feature_use){block, executions[i]};
        }
    }
    return extensions;
}

/* "SVE, used in memcpy (libc.so.6)" for each of `uses` that the board lacks, or NULL. */
static char *list_lacking(const struct bf_trace *trace, const struct bf_feature_use *uses, const struct bf_board *board)
{
    GString *list = g_string_new(NULL);
    for (int feature = 0; feature < BF_FEATURE_COUNT; feature++) {
        if (!uses[feature].block || board->features >> feature & 1)
            continue;
        struct bf_place place = bf_place_of(trace, uses[feature].block);
        g_autofree char *name = bf_place_name(&place);
        g_string_append_printf(list, "%s%s, used in %s", list->len ? ", and " : "", bf_feature_descriptions[feature],
                               name);
        if (place.function && place.file)
            g_string_append_printf(list, " (%s)", place.file);
    }
    return g_string_free(list, list->len == 0);
}

void bf_extensions_check(const struct bf_extensions *extensions, struct bf_estimate *estimate)
{
    const struct bf_profile *profile = extensions->profile;
    const struct bf_board *board = estimate->target.board;
    if (estimate->cannot_run || estimate->userland != profile->isa)
        return;
    g_autofree char *needed = list_lacking(profile->trace, extensions->needed, board);
    g_autofree char *dispatched = list_lacking(profile->trace, extensions->dispatched, board);
    if (needed) {
        bf_estimate_clear(estimate);
        *estimate = bf_estimate_unknown(&estimate->target, estimate->userland);
        estimate->cannot_run = true;
        bf_warn(estimate->warnings, BF_WARNING_MISSING_EXTENSION, needed);
    } else if (dispatched) {
        bf_warn(estimate->warnings, BF_WARNING_RUNTIME_DISPATCH, dispatched, board->id);
    }
}
