#include "model/wording.h"

#include "diag/warnings.h"

void bf_warn_no_such_userland(GPtrArray *warnings, enum bf_isa userland)
{
    bf_warn_sentence(warnings, "its cores cannot run %s programs; leave out --userland to estimate the other build",
                     bf_arch(userland)->userland);
}

void bf_warn_rebuilt(GPtrArray *warnings, enum bf_isa recorded, enum bf_isa userland)
{
    bf_warn_sentence(warnings,
                     "the recording is of the %s build, so this is an estimate of a rebuild for %s; record that build "
                     "for a narrower range",
                     bf_arch(recorded)->userland, bf_arch(userland)->userland);
}

void bf_warn_unlike_code(GPtrArray *warnings, enum bf_isa userland)
{
    bf_warn_sentence(warnings,
                     "much of the run is code with no like-for-like %s form, such as vector code, crypto code or a JIT "
                     "compiler's output, so the range is wider; record the ARM build (boardfit help cross)",
                     bf_arch(userland)->userland);
}

void bf_warn_borrowed_memory(GPtrArray *warnings, const struct bf_cluster *cluster)
{
    bf_warn_sentence(warnings, "its memory latency is a guess from %s, a similar design, so the range is wider",
                     cluster->memory.measured_on->board->id);
}
