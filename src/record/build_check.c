#include "record/build_check.h"

#include "diag/warnings.h"
#include "elf/build.h"
#include "profile/tally.h"
#include "record/run_check.h"

/* A library that only ran its initialisers was linked, but not used. */
static const double least_library_bytes = 200e3;

/* Weighs code by how often it ran, so it finds the slow part in any library or child process. */
static struct bf_reloads inspect_trace(const struct bf_trace *trace, GPtrArray *warnings)
{
    struct bf_reloads reloads = {0};
    g_autofree double *executions = bf_trace_block_executions(trace);
    g_autofree double *module_bytes = g_new0(double, trace->modules->len + 1);
    for (unsigned i = 0; i < trace->blocks->len; i++) {
        const struct bf_block *block = &g_array_index(trace->blocks, struct bf_block, i);
        /* A JIT compiler's output is not the user's to optimise. */
        if (block->module == BF_NONE)
            continue;
        bf_reloads_add(&reloads, &block->code, executions[i]);
        module_bytes[block->module] += executions[i] * block->code.size;
    }
    for (unsigned module = 0; module < trace->modules->len; module++)
        if (module_bytes[module] > least_library_bytes)
            bf_run_check_accelerator(warnings, trace->modules->pdata[module]);
    return reloads;
}

void bf_build_check(struct bf_profile *profile, const char *path)
{
    bool unoptimised = bf_build_inspect(path, profile->warnings, bf_run_check_accelerator);
    if (profile->trace)
        unoptimised = bf_reloads_look_unoptimised(inspect_trace(profile->trace, profile->warnings), profile->isa);
    if (unoptimised)
        bf_warn(profile->warnings, BF_WARNING_UNOPTIMISED_BUILD, NULL);
}
