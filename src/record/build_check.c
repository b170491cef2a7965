#include "record/build_check.h"

#include "diag/warnings.h"
#include "elf/build.h"
#include "profile/tally.h"
#include "record/accelerator.h"

/* Weighs code by how often it ran, so it finds the slow part in any library or child process. */
static struct bf_reloads reloads_of_trace(const struct bf_trace *trace)
{
    struct bf_reloads reloads = {0};
    g_autofree double *executions = bf_trace_block_executions(trace);
    for (unsigned i = 0; i < trace->blocks->len; i++) {
        const struct bf_block *block = &g_array_index(trace->blocks, struct bf_block, i);
        /* A JIT compiler's output is not the user's to optimise, but it is a part of the run. */
        if (block->module == BF_NONE)
            reloads.bytes += executions[i] * block->code.size;
        else
            bf_reloads_add(&reloads, &block->code, executions[i]);
    }
    return reloads;
}

void bf_build_check(struct bf_profile *profile, const char *path)
{
    g_autoptr(Elf) elf = bf_elf_open(path);
    bf_build_warn_of_marks(elf, profile->warnings);
    if (profile->trace ? bf_reloads_look_unoptimised(reloads_of_trace(profile->trace), profile->isa)
                       : bf_build_looks_unoptimised(elf))
        bf_warn(profile->warnings, BF_WARNING_UNOPTIMISED_BUILD, NULL);
    bf_accelerator_check_links(profile, path);
}
