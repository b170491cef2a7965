/* uop.h: the micro-op, the one form in which the timing model sees code of every instruction set. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Timing classes, with their names in db/core_timings.csv. Every core has a timing for each. */
#define BF_OPS(X)                                                                                                      \
    X(NOP, "nop")                 /* hints and IT too */                                                               \
    X(INT_MOVE, "int_move")       /* of a register or constant; a plain extend */                                      \
    X(INT_ALU_IMM, "int_alu_imm") /* one register and a constant */                                                    \
    X(INT_ALU, "int_alu")                                                                                              \
    X(INT_ALU_SHIFT_SMALL, "int_alu_shift_small") /* add or subtract, an operand shifted left by 1 to 4 */             \
    X(INT_ALU_SHIFT, "int_alu_shift")             /* other arithmetic with a shifted or extended operand */            \
    X(INT_LOGIC_SHIFT, "int_logic_shift")         /* and, or, xor with a shifted operand */                            \
    X(INT_SHIFT_IMM, "int_shift_imm")             /* bit-field extract, rotate, reverse and count too */               \
    X(INT_SHIFT_REG, "int_shift_reg")                                                                                  \
    X(INT_BITFIELD_INSERT, "int_bitfield_insert") /* saturating and packed arithmetic too */                           \
    X(COND_SELECT, "cond_select")                                                                                      \
    X(MUL32, "mul32")                                                                                                  \
    X(MUL_LONG, "mul_long")                                                                                            \
    X(MUL64, "mul64")                                                                                                  \
    X(MUL_HIGH, "umulh")                                                                                               \
    X(DIV32, "div32")                                                                                                  \
    X(DIV64, "div64")                                                                                                  \
    X(CRC32, "crc32")                                                                                                  \
    X(LOAD, "load")                 /* into one general register */                                                    \
    X(LOAD_INDEXED, "load_indexed") /* with a scaled register offset */                                                \
    X(LOAD_PAIR, "load_pair")       /* two general registers of 64 bits */                                             \
    X(LOAD_PAIR32, "load_pair32")   /* two of 32 bits; load-multiple is a row of these */                              \
    X(SIMD64_LOAD, "simd64_load")   /* up to 8 bytes into the vector registers */                                      \
    X(SIMD128_LOAD, "simd128_load") /* 16 bytes; longer loads are a row of these */                                    \
    X(PREFETCH, "prefetch")                                                                                            \
    X(ATOMIC, "atomic") /* read-modify-write, or a store-exclusive */                                                  \
    X(STORE, "store")                                                                                                  \
    X(STORE_PAIR, "store_pair")                                                                                        \
    X(STORE_PAIR32, "store_pair32")                                                                                    \
    X(SIMD64_STORE, "simd64_store")                                                                                    \
    X(SIMD128_STORE, "simd128_store")                                                                                  \
    X(ZERO_LINE, "zero_line") /* dc zva */                                                                             \
    X(BARRIER, "barrier")                                                                                              \
    X(BRANCH, "branch")                                                                                                \
    X(FP_MOVE, "fp_move") /* absolute value, negate and select too */                                                  \
    X(FP_ADD_S, "fp_add_s")                                                                                            \
    X(FP_ADD_D, "fp_add_d")                                                                                            \
    X(FP_MUL_S, "fp_mul_s")                                                                                            \
    X(FP_MUL_D, "fp_mul_d")                                                                                            \
    X(FP_FMA_S, "fp_fma_s")                                                                                            \
    X(FP_FMA_D, "fp_fma_d")                                                                                            \
    X(FP_MLA_S, "fp_mla_unfused_s")                                                                                    \
    X(FP_MLA_D, "fp_mla_unfused_d")                                                                                    \
    X(FP_DIV_S, "fp_div_s")                                                                                            \
    X(FP_DIV_D, "fp_div_d")                                                                                            \
    X(FP_SQRT_S, "fp_sqrt_s")                                                                                          \
    X(FP_SQRT_D, "fp_sqrt_d")                                                                                          \
    X(FP_COMPARE, "fp_compare")                                                                                        \
    X(FP_CONVERT, "fp_convert")                                                                                        \
    X(FP_CONVERT_FROM_GPR, "fp_convert_from_gpr")                                                                      \
    X(FP_CONVERT_TO_GPR, "fp_convert_to_gpr")                                                                          \
    X(MOVE_FP_TO_GPR, "move_fp_to_gpr") /* vmrs too */                                                                 \
    X(MOVE_GPR_TO_FP, "move_gpr_to_fp")                                                                                \
    X(SIMD64_LOGIC, "simd64_logic")                                                                                    \
    X(SIMD128_LOGIC, "simd128_logic")                                                                                  \
    X(SIMD64_INT_ALU, "simd64_int_alu")                                                                                \
    X(SIMD128_INT_ALU, "simd128_int_alu")                                                                              \
    X(SIMD64_SHIFT, "simd64_shift")                                                                                    \
    X(SIMD128_SHIFT, "simd128_shift")                                                                                  \
    X(SIMD64_INT_MUL, "simd64_int_mul")                                                                                \
    X(SIMD128_INT_MUL, "simd128_int_mul")                                                                              \
    X(SIMD_INT_MUL_LONG, "simd_int_mul_long")                                                                          \
    X(SIMD64_PERMUTE, "simd64_permute")                                                                                \
    X(SIMD128_PERMUTE, "simd128_permute")                                                                              \
    X(SIMD64_TBL, "simd64_tbl")                                                                                        \
    X(SIMD128_TBL, "simd128_tbl")   /* a table of one register, or two */                                              \
    X(SIMD128_TBL4, "simd128_tbl4") /* of three or four */                                                             \
    X(SIMD128_REDUCE, "simd128_reduce")                                                                                \
    X(SIMD128_DOT, "simd128_dot")                                                                                      \
    X(SIMD64_FP_ADD, "simd64_fp_add") /* compare, convert and estimate too */                                          \
    X(SIMD128_FP_ADD, "simd128_fp_add")                                                                                \
    X(SIMD64_FP_MUL, "simd64_fp_mul")                                                                                  \
    X(SIMD128_FP_MUL, "simd128_fp_mul")                                                                                \
    X(SIMD64_FMA, "simd64_fma")                                                                                        \
    X(SIMD128_FMA, "simd128_fma")                                                                                      \
    X(SIMD128_FP_DIV_S, "simd128_fp_div_s") /* square root too */                                                      \
    X(SIMD128_FP_DIV_D, "simd128_fp_div_d")                                                                            \
    X(AES_ROUND, "aes_round") /* aese, aesd */                                                                         \
    X(AES_MIX, "aes_mix")     /* aesmc, aesimc */                                                                      \
    X(PMULL, "pmull")                                                                                                  \
    X(SHA1, "sha1")                                                                                                    \
    X(SHA256, "sha256")                                                                                                \
    X(SHA_SCHEDULE, "sha256_schedule") /* sha1h and the schedule updates of both hashes */

enum bf_op {
#define BF_OP_ENUM(id, name) BF_OP_##id,
    BF_OPS(BF_OP_ENUM)
#undef BF_OP_ENUM
        BF_OP_COUNT
};
extern const char *const bf_op_names[BF_OP_COUNT];

static inline bool bf_op_loads(enum bf_op op)
{
    return op >= BF_OP_LOAD && op <= BF_OP_ATOMIC;
}

static inline bool bf_op_stores(enum bf_op op)
{
    return op >= BF_OP_ATOMIC && op <= BF_OP_ZERO_LINE;
}

/* Floating point, SIMD or crypto arithmetic. */
static inline bool bf_op_is_vector(enum bf_op op)
{
    return op >= BF_OP_FP_MOVE;
}

/* A set of registers. Bits 0 to 31 of `general` are the general registers, without the zero register and the program
 * counter. Bit N of `vector` is vector register N, except in AArch32, where it is the Nth 32 bits of the register
 * file: sN is one bit, dN two and qN four. Elsewhere its upper half is free for temporaries. */
struct bf_registers {
    uint64_t general, vector;
};
/* Further bits of `general`. Temporaries, from BF_REG_TEMP to 63, link the micro-ops of one instruction. */
enum { BF_REG_FLAGS = 32, BF_REG_FP_FLAGS, BF_REG_TEMP };

enum bf_branch {
    BF_BRANCH_NONE,
    BF_BRANCH_CONDITIONAL, /* of any kind, a conditional return included */
    BF_BRANCH_DIRECT,      /* a jump or call to a fixed address */
    BF_BRANCH_INDIRECT,    /* a jump or call through a register or table */
    BF_BRANCH_RETURN
};

enum bf_uop_flag {
    BF_UOP_FIRST = 1 << 0,       /* starts an ARM instruction; the micro-ops up to the next such are part of it */
    BF_UOP_WRITEBACK = 1 << 1,   /* the INT_ALU_IMM or INT_ALU that updates a load's or store's base register */
    BF_UOP_CONSTANT = 1 << 2,    /* movk, movt, or an add after adrp: finishes the constant begun just before */
    BF_UOP_UNKNOWN = 1 << 3,     /* not decoded: a guess that stands in for it */
    BF_UOP_UNLIKE = 1 << 4,      /* translated from code that has no like-for-like ARM form */
    BF_UOP_SYNTHETIC = 1 << 5,   /* a load or branch that the recorded code does not make: it hits, or is not taken */
    BF_UOP_MISPREDICTED = 1 << 6 /* a synthetic branch that stands for one that no core predicts */
};

/* What translation to and from armhf needs to know beyond the timing classes. */
enum bf_uop_hint {
    BF_HINT_WIDE = 1 << 0,   /* works on 64-bit general registers, which may hold pointers, sizes or true data */
    BF_HINT_DATA64 = 1 << 1, /* and only true 64-bit data is treated so: rotated, xored, a constant past 32 bits... */
    BF_HINT_SAVE = 1 << 2,   /* saves or restores registers on the stack */
    BF_HINT_NEAR = 1 << 3,   /* a branch on a zero register, a short way forward */
    BF_HINT_PREDICATED = 1 << 4, /* of AArch32 code, for the way back: runs only if a condition holds */
    BF_HINT_NARROWED = 1 << 5 /* set by lower.h: accesses pointers or sizes, off the stack, that are now half as big */
};

struct bf_uop {
    struct bf_registers reads;
    struct bf_registers late_reads; /* needed only at the end: an accumulator, or the data of a store */
    struct bf_registers writes;
    uint16_t instruction; /* which recorded instruction of the block it comes from */
    uint8_t op;           /* enum bf_op */
    uint8_t branch;       /* enum bf_branch, for BF_OP_BRANCH */
    uint8_t flags;        /* enum bf_uop_flag */
    uint8_t bytes;        /* loaded or stored; an instruction's loads, and its stores, come in order of address */
    uint8_t hints;        /* enum bf_uop_hint */
    uint8_t lanes;        /* of a vector operation that is scalar on armhf, else 0; two lanes of floats are doubles */
};
