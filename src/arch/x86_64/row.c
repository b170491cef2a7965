#include "arch/decoder.h"

#include <elf.h>
#include <glib.h>
#include <linux/audit.h>
#include <string.h>

/* A seven-byte NOP, whose displacement holds the number. */
static uint32_t mark_number(const uint8_t *code, size_t size, G_GNUC_UNUSED bool thumb)
{
    return size >= 7 && memcmp(code, "\x0f\x1f\x80", 3) == 0 ? bf_code_word(code + 3) - 0x74666200 : UINT32_MAX;
}

/* MOV, MOVSS or MOVSD, from below rbp to register 0, 1 or 2. */
static unsigned reload_bytes(const uint8_t *code, G_GNUC_UNUSED bool thumb)
{
    return (code[0] == 0x8B || code[0] == 0x10) && (code[1] & 0xE7) == 0x45 && code[2] >= 0x80 ? 4 : 0;
}

/* Other bytes can look like this CALL, but they seldom point at the start of a block. */
static bool call_target(const uint8_t *code, size_t size, G_GNUC_UNUSED bool thumb, uint64_t end, uint64_t *target)
{
    *target = end + (int32_t)bf_code_word(code + size - 4);
    return size >= 5 && code[size - 5] == 0xe8;
}

/* SYSCALL; or UD2, or UD1, whose operands some versions of QEMU read. */
static enum bf_ending ending(const uint8_t *code, size_t size, G_GNUC_UNUSED bool thumb)
{
    if (size < 2)
        return BF_ENDING_OTHER;
    if (memcmp(code + size - 2, "\x0f\x05", 2) == 0)
        return BF_ENDING_SYSTEM_CALL;
    size_t tail = MIN(size, 4);
    bool traps = memcmp(code + size - 2, "\x0f\x0b", 2) == 0 || memmem(code + size - tail, tail, "\x0f\xb9", 2);
    return traps ? BF_ENDING_TRAP : BF_ENDING_OTHER;
}

/* REP or REPNE among the prefixes of MOVS or CMPS, which make two accesses, or of STOS, LODS or SCAS. */
static unsigned repeat_accesses(const uint8_t *code, size_t size)
{
    static const uint8_t prefixes[] = {0xf2, 0xf3, 0x66, 0x67, 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65}; /* besides REX */
    bool repeats = false;
    for (size_t i = 0; i + 1 < size; i++) {
        if (code[i] >> 4 != 4 && !memchr(prefixes, code[i], sizeof prefixes))
            return 0;
        repeats |= code[i] == 0xf2 || code[i] == 0xf3;
    }
    uint8_t opcode = repeats ? code[size - 1] : 0;
    return opcode >= 0xa4 && opcode <= 0xa7 ? 2 : opcode >= 0xaa && opcode <= 0xaf;
}

/* The identity is that of QEMU's "max", and the flags are those that it has had since version 7.2. */
static char *cpuinfo_entry(const struct bf_processor *processor)
{
    unsigned number = processor->number, count = processor->count;
    return g_strdup_printf(
        "processor\t: %u\nvendor_id\t: AuthenticAMD\ncpu family\t: 15\nmodel\t\t: 107\n"
        "model name\t: QEMU TCG CPU version 2.5+\nstepping\t: 1\ncpu MHz\t\t: %.0f.000\ncache size\t: %.0f KB\n"
        "physical id\t: 0\nsiblings\t: %u\ncore id\t\t: %u\ncpu cores\t: %u\napicid\t\t: %u\ninitial apicid\t: %u\n"
        "fpu\t\t: yes\nfpu_exception\t: yes\ncpuid level\t: 13\nwp\t\t: yes\n"
        "flags\t\t: fpu tsc cx8 cmov clflush mmx fxsr sse sse2 syscall nx rdtscp lm pni ssse3 fma cx16 sse4_1 sse4_2 "
        "movbe popcnt xsave avx f16c rdrand lahf_lm abm sse4a fsgsbase bmi1 avx2 bmi2 adx clflushopt clwb xsaveopt%s\n"
        "bugs\t\t:\nbogomips\t: %.0f.00\nclflush size\t: 64\ncache_alignment\t: 64\n"
        "address sizes\t: 40 bits physical, 48 bits virtual\npower management:\n\n",
        number, processor->mhz, processor->cache_bytes / 1024, count, number, count, number, number,
        processor->features & BF_FEATURE(CRYPTO) ? " pclmulqdq aes" : "", 2 * processor->mhz);
}

const struct bf_arch bf_x86_64_row = {
    .name = "x86_64",
    .userland = "amd64",
    .display_name = "x86-64",
    .triplet = "x86_64-linux-gnu",
    .family = "x86",
    .pointer_bytes = 8,
    .address_space_bytes = 0x1p47,

    .loader = "/lib64/ld-linux-x86-64.so.2",
    .elf_machine = EM_X86_64,
    .compat_elf_machine = EM_386,
    .ifunc_relocation = R_X86_64_IRELATIVE,

    .syscall_abi = AUDIT_ARCH_X86_64,
    /* Told of fast string instructions, a C library copies with `rep movsb`, which QEMU runs a byte at a time. */
    .qemu_cpu = "max,erms=off,fsrm=off,aes=off,vaes=off,pclmulqdq=off,vpclmulqdq=off,sha-ni=off",
    .qemu_cpu_lacks = BF_FEATURE(CRYPTO),
    .qemu_full_cpu = "max,erms=off,fsrm=off",
    .reference_board = "raspberry-pi-4b",
    .default_features = BF_FEATURE(CRYPTO),
    .cpuinfo_entry = cpuinfo_entry,

    .instruction_alignment = 1,
    /* Optimised programs stay under 2.5%, and the example programs at -O0 spend 8% to 29%. */
    .unoptimised_reload_share = 0.05,
    .ending = ending,
    .repeat_accesses = repeat_accesses,
    .mark_number = mark_number,
    .reload_bytes = reload_bytes,
    .call_target = call_target,
    .decoder = BF_DECODING(bf_x86_64_decoder),
};
