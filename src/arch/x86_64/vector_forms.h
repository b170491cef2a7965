/* vector_forms.h: what each SSE and AVX instruction is in arm64's floating point and NEON. */
#pragma once

#include "arch/x86_64/node.h"

#include <Zydis/Zydis.h>

enum bf_vector_trait {
    BF_VECTOR_MOVE = 1 << 0,     /* with a memory operand, it is only a load or a store */
    BF_VECTOR_UNARY = 1 << 1,    /* it reads the rest of its destination only to keep it */
    BF_VECTOR_CLEARS = 1 << 2,   /* with one register twice, it makes a constant */
    BF_VECTOR_BY_HAND = 1 << 3,  /* compilers do not choose it for plain loops */
    BF_VECTOR_UNLIKE = 1 << 4,   /* NEON has nothing like it */
    BF_VECTOR_COMPUTES = 1 << 5, /* arithmetic on every lane */
    BF_VECTOR_CRYPTO = 1 << 6
};

struct bf_vector_form {
    const char *pattern; /* for fnmatch, of the mnemonic without AVX's v */
    uint8_t ops[4];      /* enum bf_op, in a chain */
    uint8_t traits;
    uint8_t role;
};

/* Never NULL. */
const struct bf_vector_form *bf_vector_form_of(ZydisMnemonic mnemonic);
