#include "model/wording.h"

#include "util/warnings.h"

struct bf_evidence bf_evidence_of(const struct bf_profile *profile)
{
    static const char cross[] = "boardfit help cross", trace[] = "boardfit run --method trace -- COMMAND";
    if (profile->trace && profile->isa != BF_ISA_X86_64)
        return (struct bf_evidence){"arm-trace", "a trace of the ARM build, replayed on a model of each core", NULL};
    if (profile->trace)
        return (struct bf_evidence){"translated-trace", "a trace of the x86-64 build, translated to ARM", cross};
    if (bf_known(profile->figures[BF_FIGURE_INSTRUCTIONS]))
        return (struct bf_evidence){"counters", "counts of instructions and events", trace};
    return (struct bf_evidence){"time", "CPU time alone", trace};
}

void bf_warn_no_such_userland(GPtrArray *warnings, enum bf_isa userland)
{
    bf_warn(warnings, "its cores cannot run %s programs; leave out --userland to estimate the other build",
            bf_userland_names[userland]);
}

void bf_warn_rebuilt(GPtrArray *warnings, enum bf_isa recorded, enum bf_isa userland)
{
    bf_warn(warnings,
            "the recording is of the %s build, so this is an estimate of a rebuild for %s; record that build "
            "for a narrower range",
            bf_userland_names[recorded], bf_userland_names[userland]);
}

void bf_warn_unlike_code(GPtrArray *warnings, enum bf_isa userland)
{
    bf_warn(warnings,
            "much of the run is code with no like-for-like %s form, such as hand-written vector or crypto "
            "code, so the range is wider; record the ARM build (boardfit help cross)",
            bf_userland_names[userland]);
}

void bf_warn_assumed_host(GPtrArray *warnings, double hertz)
{
    bf_warn(warnings,
            "the machine that took this time is unknown, and is assumed to be a desktop at %.0f MHz; record "
            "with boardfit for a narrower range",
            hertz / 1e6);
}

void bf_warn_borrowed_memory(GPtrArray *warnings, const struct bf_cluster *cluster)
{
    bf_warn(warnings, "its memory latency is a guess from %s, a similar design, so the range is wider",
            cluster->memory.measured_on->board->id);
}
