/* a64.h: the encoding groups of A64, and the registers that their fields name. */
#pragma once

#include "arch/arm_common/common.h"

bool bf_a64_decode(struct bf_arm_state *decoder, uint32_t word);
bool bf_a64_immediate(struct bf_arm_state *decoder, uint32_t word);
bool bf_a64_register(struct bf_arm_state *decoder, uint32_t word);
bool bf_a64_memory(struct bf_arm_state *decoder, uint32_t word);
bool bf_a64_float(struct bf_arm_state *decoder, uint32_t word);
bool bf_a64_simd(struct bf_arm_state *decoder, uint32_t word);
bool bf_a64_sve(struct bf_arm_state *decoder, uint32_t word);

/* Where each five-bit register field starts. Rt is Rd, Rt2 is Ra, and Rs is Rm. */
enum a64_field { RD = 0, RN = 5, RA = 10, RM = 16 };
enum { LINK_REGISTER = 30, STACK_POINTER = 31 };

static inline unsigned number(uint32_t word, enum a64_field at)
{
    return field(word, at + 4, at);
}

static inline struct bf_registers x_or_sp(uint32_t word, enum a64_field at)
{
    return bf_general(number(word, at));
}

/* Register 31 is the zero register, on which nothing depends. */
static inline struct bf_registers x(uint32_t word, enum a64_field at)
{
    return bf_only_if(number(word, at) != 31, x_or_sp(word, at));
}

static inline struct bf_registers v(uint32_t word, enum a64_field at)
{
    return bf_vector(number(word, at));
}
