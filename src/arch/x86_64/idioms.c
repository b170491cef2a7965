/* What a block's choice of instructions says of its source. */
#include "arch/x86_64/instruction.h"

#include <fnmatch.h>

enum sign {
    BY_HAND = 1 << 0, /* no compiler makes it of a plain loop */
    SEARCHES = 1 << 1,
    SUMS_DIFFERENCES = 1 << 2,
    MULTIPLIES_PAIRS = 1 << 3,
    ADDS_WORDS = 1 << 4,
    SCALES = 1 << 5,
    SATURATES = 1 << 6,
    MAKES_MASKS = 1 << 7,
    COMPARES_FLOATS = 1 << 8,
    TAKES_SIGNS = 1 << 9,
    SHUFFLES = 1 << 10,
    MOVES = 1 << 11,
    ONE_LANE = 1 << 12 /* the bits from here on count its lanes */
};

/* The first row that matches the mnemonic, without AVX's v, counts. */
static const struct {
    const char *pattern;
    unsigned signs;
} rows[] = {
    {"@(padd?(u)s[bw]|psubs[bw]|pmaddubsw|pmulhrsw|psign?|ph@(add|sub)*|phminposuw|mpsadbw|dpp[sd]|cvtps2dq)", BY_HAND},
    {"@(pmovmskb|pcmp[ei]str?)", SEARCHES},
    {"psadbw", SUMS_DIFFERENCES},
    {"pmaddwd", MULTIPLIES_PAIRS},
    {"paddd", ADDS_WORDS},
    {"psrad", SCALES},
    {"packss*", SATURATES},
    {"@(pcmp*|psll[wd]|pmin*)", MAKES_MASKS},
    {"cmpp[sd]", MAKES_MASKS | COMPARES_FLOATS},
    {"movmskp[sd]", TAKES_SIGNS},
    {"pshufb", SHUFFLES},
    {"@(mov*|?(p)broadcast*|pxor)", MOVES},
    {"*", 0},
};

/* The end of a mnemonic gives the width of the elements that it reads. The first row that matches counts. */
static const struct {
    const char *pattern;
    unsigned lanes;
} widths[] = {{"@(punpck*|pand*|por|*dq|*pd|p*q)", 2}, {"p*@(b|bw|str?)", 16}, {"p*@(w|wd|wb)", 8}, {"*", 4}};

static unsigned signs_of(ZydisMnemonic mnemonic)
{
    /* Matching is slow, and a program uses few mnemonics many times. */
    static _Atomic unsigned known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    if (!known[mnemonic]) {
        const char *name = ZydisMnemonicGetString(mnemonic);
        name += name[0] == 'v';
        size_t row = 0, width = 0;
        while (fnmatch(rows[row].pattern, name, FNM_EXTMATCH))
            row++;
        while (fnmatch(widths[width].pattern, name, FNM_EXTMATCH))
            width++;
        known[mnemonic] = rows[row].signs | widths[width].lanes * ONE_LANE;
    }
    return known[mnemonic];
}

static bool has(unsigned signs, unsigned all)
{
    return (signs & all) == all;
}

/* Compilers use psadbw and pmaddwd only to add up an int, and packss only on values that already fit. */
static bool is_by_hand(unsigned signs)
{
    return has(signs, BY_HAND) || ((signs & (SUMS_DIFFERENCES | MULTIPLIES_PAIRS)) && !has(signs, ADDS_WORDS)) ||
           has(signs, MULTIPLIES_PAIRS | SCALES | SATURATES) || (has(signs, SATURATES) && !has(signs, MAKES_MASKS)) ||
           has(signs, COMPARES_FLOATS | TAKES_SIGNS);
}

static uint32_t register_bit(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? 1U << (ZydisRegisterGetId(operand->reg.value) & 31) : 0;
}

struct bf_idioms bf_x86_idioms(const struct bf_code *code)
{
    struct bf_idioms idioms = {0};
    struct bf_x86_instruction instruction;
    unsigned all = 0;
    uint32_t computed = 0;
    for (uint32_t offset = 0; bf_x86_next(code, &offset, &instruction);) {
        idioms.long_double |= instruction.info.meta.category == ZYDIS_CATEGORY_X87_ALU;
        if (bf_x86_class(&instruction) != BF_MIX_SIMD || !instruction.info.operand_count_visible)
            continue;
        unsigned signs = signs_of(instruction.info.mnemonic);
        const ZydisDecodedOperand *first = instruction.operands;
        const ZydisDecodedOperand *last = first + instruction.info.operand_count_visible - 1;
        /* A compiler's shuffles are fixed. One that the data steers looks up a table. */
        all |= signs | (has(signs, SHUFFLES) && (computed & register_bit(last)) ? BY_HAND : 0);
        computed = signs & MOVES ? computed & ~register_bit(first) : computed | register_bit(first);
        if (!(signs & MOVES))
            idioms.lanes = MAX(idioms.lanes, signs / ONE_LANE);
    }
    idioms.hand_vectors = is_by_hand(all);
    idioms.searches_bytes = has(all, SEARCHES);
    return idioms;
}
