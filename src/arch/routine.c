#include "arch/routine.h"

const struct bf_routine bf_software_crypto = {48, 0, 0};

void bf_append_routine(GArray *uops, const struct bf_uop *call, struct bf_routine routine)
{
    /* Two chains side by side, as in arithmetic on a pair of words. */
    const uint64_t chains[] = {1ULL << 62, 1ULL << 63};
    unsigned branches = 0;
    for (unsigned i = 0; i < routine.instructions; i++) {
        struct bf_uop uop = {
            .op = BF_OP_INT_ALU,
            .reads = i < 2 ? call->reads : (struct bf_registers){.general = chains[i % 2]},
            .writes = i + 1 == routine.instructions ? call->writes : (struct bf_registers){.general = chains[i % 2]},
            .instruction = call->instruction,
            .flags = BF_UOP_FIRST | BF_UOP_SYNTHETIC | (call->flags & BF_UOP_UNLIKE),
        };
        bool inner = i >= 2 && i + 1 < routine.instructions;
        if (inner && branches * routine.instructions < i * routine.branches) {
            uop.op = BF_OP_BRANCH;
            uop.branch = BF_BRANCH_CONDITIONAL;
            uop.writes.general = 0;
            /* It is the way out of the routine that depends on the operands. */
            if (++branches + routine.mispredicts > routine.branches)
                uop.flags |= BF_UOP_MISPREDICTED;
        }
        g_array_append_val(uops, uop);
    }
}
