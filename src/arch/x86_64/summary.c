#include "arch/x86_64/instruction.h"
#include "arch/x86_64/x86.h"

/* Whether it does nothing but move data, if one end is in memory. */
static bool only_moves(const struct bf_x86_instruction *instruction)
{
    switch (instruction->info.meta.category) {
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_BROADCAST:
    case ZYDIS_CATEGORY_PUSH:
    case ZYDIS_CATEGORY_POP:
    case ZYDIS_CATEGORY_PREFETCH:
        return true;
    case ZYDIS_CATEGORY_STRINGOP:
        return !instruction->info.cpu_flags->modified;
    default:
        break;
    }
    switch (instruction->info.mnemonic) {
    case ZYDIS_MNEMONIC_LEAVE:
    case ZYDIS_MNEMONIC_LDDQU:
    case ZYDIS_MNEMONIC_VLDDQU:
    case ZYDIS_MNEMONIC_FLD:
    case ZYDIS_MNEMONIC_FST:
    case ZYDIS_MNEMONIC_FSTP:
        return true;
    default:
        return false;
    }
}

struct bf_code_summary bf_x86_summarize(const struct bf_code *code)
{
    struct bf_code_summary summary = {0};
    struct bf_x86_instruction instruction;
    for (uint32_t offset = 0; bf_x86_next(code, &offset, &instruction);) {
        bool loads = bf_x86_accesses_memory(&instruction, ZYDIS_OPERAND_ACTION_MASK_READ);
        bool stores = bf_x86_accesses_memory(&instruction, ZYDIS_OPERAND_ACTION_MASK_WRITE);
        summary.instructions++;
        summary.unknown += instruction.info.mnemonic == ZYDIS_MNEMONIC_INVALID;
        summary.mix[BF_MIX_LOAD] += loads;
        summary.mix[BF_MIX_STORE] += stores;
        if (!(loads || stores) || !only_moves(&instruction))
            summary.mix[bf_x86_class(&instruction)]++;
        summary.branch = bf_x86_branch(&instruction);
    }
    return summary;
}
