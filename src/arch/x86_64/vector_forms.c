#include "arch/x86_64/vector_forms.h"

#include <fnmatch.h>

enum {
    MOVE = BF_VECTOR_MOVE,
    UNARY = BF_VECTOR_UNARY,
    CLEARS = BF_VECTOR_CLEARS,
    BY_HAND = BF_VECTOR_BY_HAND,
    UNLIKE = BF_VECTOR_UNLIKE | BF_VECTOR_BY_HAND,
    COMPUTES = BF_VECTOR_COMPUTES,
    CRYPTO = BF_VECTOR_CRYPTO | UNLIKE,

    LOGIC = BF_OP_SIMD128_LOGIC,
    ALU = BF_OP_SIMD128_INT_ALU,
    SHIFT = BF_OP_SIMD128_SHIFT,
    PERMUTE = BF_OP_SIMD128_PERMUTE,
    MUL_LONG = BF_OP_SIMD_INT_MUL_LONG,
    FP_ADD = BF_OP_SIMD128_FP_ADD
};

/* The first row that matches counts. */
static const struct bf_vector_form forms[] = {
    {"@(mov@([au]p[sd]|dq[au]*|nt*)|lddqu)", {BF_OP_FP_MOVE}, MOVE, BF_ROLE_COPY},
    {"movs[sd]", {BF_OP_FP_MOVE}, MOVE | UNARY, BF_ROLE_COPY},
    {"mov[dq]", {BF_OP_FP_MOVE}, MOVE, 0},
    {"@(mov[hl]p[sd]|movddup|?(p)broadcast*|pinsr?|pextr?|@(insert|extract)@(ps|?128))", {PERMUTE}, MOVE, 0},

    {"@(add|sub)ss", {BF_OP_FP_ADD_S}, 0, BF_ROLE_FLOAT_ADD},
    {"@(add|sub)sd", {BF_OP_FP_ADD_D}, 0, BF_ROLE_FLOAT_ADD},
    {"mulss", {BF_OP_FP_MUL_S}, 0, BF_ROLE_FLOAT_MULTIPLY},
    {"mulsd", {BF_OP_FP_MUL_D}, 0, BF_ROLE_FLOAT_MULTIPLY},
    {"f?(n)m@(add|sub)*ss", {BF_OP_FP_FMA_S}, 0, 0},
    {"f?(n)m@(add|sub)*sd", {BF_OP_FP_FMA_D}, 0, 0},
    {"divss", {BF_OP_FP_DIV_S}, 0, 0},
    {"divsd", {BF_OP_FP_DIV_D}, 0, 0},
    {"sqrtss", {BF_OP_FP_SQRT_S}, UNARY, 0},
    {"sqrtsd", {BF_OP_FP_SQRT_D}, UNARY, 0},
    {"@(min|max)s[sd]", {BF_OP_FP_COMPARE, BF_OP_FP_MOVE}, 0, 0},
    {"@(?(u)comi|cmp)s[sd]", {BF_OP_FP_COMPARE}, 0, 0},
    {"cvtsi2s[sd]", {BF_OP_FP_CONVERT_FROM_GPR}, UNARY, 0},
    {"cvt?(t)s[sd]2si", {BF_OP_FP_CONVERT_TO_GPR}, UNARY, 0},
    {"@(cvts[sd]2s[sd]|rounds[sd]|rcpss|rsqrtss)", {BF_OP_FP_CONVERT}, UNARY, 0},

    {"@(add|sub|addsub)p[sd]", {FP_ADD}, COMPUTES, BF_ROLE_FLOAT_ADD},
    {"mulp[sd]", {BF_OP_SIMD128_FP_MUL}, COMPUTES, BF_ROLE_FLOAT_MULTIPLY},
    {"f?(n)m@(add|sub)*", {BF_OP_SIMD128_FMA}, COMPUTES, 0},
    {"@(div|sqrt)ps", {BF_OP_SIMD128_FP_DIV_S}, COMPUTES, 0},
    {"@(div|sqrt)pd", {BF_OP_SIMD128_FP_DIV_D}, COMPUTES, 0},
    {"@(min|max|cmp|round|rcp|rsqrt|hadd|hsub)p[sd]", {FP_ADD}, COMPUTES, 0},
    {"cvt*", {FP_ADD}, COMPUTES | UNARY, 0},
    {"dpp[sd]", {BF_OP_SIMD128_FP_MUL, FP_ADD, FP_ADD}, COMPUTES | BY_HAND, 0},

    {"@(xorp[sd]|pxor)", {LOGIC}, CLEARS, 0},
    {"@(@(and|andn|or)p[sd]|pand|pandn|por|?(p)blendv*)", {LOGIC}, 0, 0},
    {"pcmp@(eq|gt)b", {ALU}, COMPUTES | CLEARS | BY_HAND, 0},
    {"@(pcmp@(eq|gt)?|psub[bwdq])", {ALU}, COMPUTES | CLEARS, 0},
    {"p@(add?|min*|max*|abs?)", {ALU}, COMPUTES, 0},
    {"p@(add*|sub*|avg?|hadd*|hsub*)", {ALU}, COMPUTES | BY_HAND, 0},
    {"psign?", {ALU, BF_OP_SIMD128_INT_MUL}, COMPUTES | BY_HAND, 0},
    {"psadbw", {ALU, ALU}, COMPUTES | BY_HAND, 0},
    {"ps[lr]ldq", {PERMUTE}, 0, 0},
    {"ps[lr][la]*", {SHIFT}, COMPUTES, 0},
    {"pmov[sz]x*", {SHIFT}, 0, 0},
    {"pmull?", {BF_OP_SIMD128_INT_MUL}, COMPUTES, 0},
    {"pmul?(u)dq", {MUL_LONG}, COMPUTES, 0},
    {"pmulh*", {BF_OP_SIMD128_INT_MUL}, COMPUTES | BY_HAND, 0},
    {"pmadd*", {MUL_LONG, MUL_LONG}, COMPUTES | BY_HAND, 0},
    {"packss*", {SHIFT, SHIFT}, BY_HAND, 0},
    {"packus*", {PERMUTE}, 0, 0},
    {"pshufb", {BF_OP_SIMD128_TBL}, BY_HAND, 0},
    {"perm@(d|ps)", {BF_OP_SIMD128_TBL}, UNLIKE, 0},
    {"@(?(p)unpck*|?(p)shuf*|palignr|perm*|?(p)blend*|mov@(hl|lh)ps|movs[hl]dup)", {PERMUTE}, 0, 0},

    {"@(pmovmskb|movmskp[sd])", {SHIFT, BF_OP_MOVE_FP_TO_GPR}, UNLIKE, 0},
    {"@(ptest|testp[sd])", {LOGIC, ALU, BF_OP_MOVE_FP_TO_GPR}, UNLIKE, 0},
    {"pcmp[ei]str?", {BF_OP_SIMD128_TBL, ALU, SHIFT, BF_OP_MOVE_FP_TO_GPR}, UNLIKE, 0},
    {"@(phminposuw|mpsadbw)", {ALU, BF_OP_SIMD128_REDUCE}, UNLIKE, 0},

    {"aes@(enc|dec)", {BF_OP_AES_ROUND, BF_OP_AES_MIX}, CRYPTO, 0},
    {"aesimc", {BF_OP_AES_MIX}, CRYPTO, 0},
    {"aes*", {BF_OP_AES_ROUND, LOGIC}, CRYPTO, 0},
    {"pclmulqdq", {BF_OP_PMULL}, CRYPTO, 0},
    {"sha1rnds4", {BF_OP_SHA1}, CRYPTO, 0},
    {"sha256rnds2", {BF_OP_SHA256}, CRYPTO, 0},
    {"sha*", {BF_OP_SHA_SCHEDULE}, CRYPTO, 0},

    {"*", {ALU, PERMUTE}, UNLIKE, 0},
};

const struct bf_vector_form *bf_vector_form_of(ZydisMnemonic mnemonic)
{
    /* Matching is slow, and a program uses few mnemonics many times. */
    static _Atomic(const struct bf_vector_form *) known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    const struct bf_vector_form *form = known[mnemonic];
    if (form)
        return form;
    const char *name = ZydisMnemonicGetString(mnemonic);
    for (form = forms; fnmatch(form->pattern, name + (name[0] == 'v'), FNM_EXTMATCH);)
        form++;
    known[mnemonic] = form;
    return form;
}
