#include "plugin/workarounds/workarounds.h"

#include <stdlib.h>

enum { FIRST_WIDE_THUMB = 0xe800, UNCONDITIONAL = 0xf, PAGE_BYTES = 4096, LONGEST_INSTRUCTION = 15 };

static size_t thumb_size(const void *bytes)
{
    return *(const uint16_t *)bytes < FIRST_WIDE_THUMB ? 2 : 4;
}

/* Of an instruction of four bytes, on a four-byte boundary. */
static bool cannot_be_thumb(uint64_t address, const uint16_t *halfwords)
{
    /* QEMU peeks at a page's last halfword, to see whether it starts an instruction that crosses over, and version 7.2
     * counts it as part of the one before. */
    bool may_have_peeked = (address + 4) % PAGE_BYTES == 0 && thumb_size(halfwords + 1) == 4;
    return thumb_size(halfwords) == 2 && !may_have_peeked;
}

/* A block ends with a jump, so it is A32 if QEMU's disassembly, `text`, is of the jump that `word` would be in A32. A
 * block that the end of a page has cut short is taken for Thumb, where such halfwords are far more common. */
static bool reads_as_a32(uint32_t address, uint32_t word, const char *text)
{
    if ((word >> 25 & 7) == 5) {
        uint32_t target = address + 8 + (uint32_t)((int32_t)(word << 8) >> 6);
        const char *number = strchr(text, '#');
        return number && (uint32_t)strtoull(number + 1, NULL, 0) / 4 == target / 4;
    }
    if ((word & 0x0fffffd0) == 0x012fff10)
        return g_str_has_prefix(text, "bx") || g_str_has_prefix(text, "blx");
    return word >> 28 != UNCONDITIONAL && !strstr(text, ".w") && (strstr(text, " pc,") || strstr(text, "pc}"));
}

/* This works from the end, since an instruction near the end of a page may be
 * given a wrong size, which the address of the next one corrects. */
static bool is_thumb(const struct qemu_block *block, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        const struct qemu_instruction *one = qemu_plugin_tb_get_insn(block, i);
        if (qemu_plugin_insn_size(one) == 2 || qemu_plugin_insn_vaddr(one) % 4 != 0)
            return true;
        if (cannot_be_thumb(qemu_plugin_insn_vaddr(one), qemu_plugin_insn_haddr(one)))
            return false;
    }
    const struct qemu_instruction *last = qemu_plugin_tb_get_insn(block, count - 1);
    g_autofree char *text = qemu_plugin_insn_disas(last);
    return !reads_as_a32(qemu_plugin_insn_vaddr(last), bf_code_word(qemu_plugin_insn_haddr(last)), text);
}

/* Version 7.2 lists an instruction of variable length that it began to read, and then left for the next block because
 * it crosses into the next page. */
static bool was_deferred(const struct qemu_instruction *last, enum bf_isa isa)
{
    struct bf_code code = {isa, false, qemu_plugin_insn_size(last), qemu_plugin_insn_haddr(last)};
    bool near_end = PAGE_BYTES - qemu_plugin_insn_vaddr(last) % PAGE_BYTES < LONGEST_INSTRUCTION;
    return code.size == 0 || (near_end && bf_code_summarize(&code).unknown > 0);
}

size_t bf_qemu_block_code(const struct qemu_block *block, enum bf_isa isa, struct bf_code *code)
{
    size_t count = qemu_plugin_tb_n_insns(block);
    if (bf_arch(isa)->instruction_alignment == 1 && count > 1 &&
        was_deferred(qemu_plugin_tb_get_insn(block, count - 1), isa))
        count--;
    const struct qemu_instruction *first = qemu_plugin_tb_get_insn(block, 0);
    const struct qemu_instruction *last = qemu_plugin_tb_get_insn(block, count - 1);
    *code = (struct bf_code){.isa = isa, .bytes = qemu_plugin_insn_haddr(first)};
    /* Every version emulates the kernel's helper pages, and lists blocks for them that hold no code. */
    if (!code->bytes || qemu_plugin_insn_size(first) == 0)
        return 0;
    code->thumb = bf_arch(isa)->has_thumb && is_thumb(block, count);
    code->size = qemu_plugin_insn_vaddr(last) - qemu_plugin_insn_vaddr(first);
    code->size += code->thumb ? thumb_size(code->bytes + code->size) : qemu_plugin_insn_size(last);
    return count;
}
