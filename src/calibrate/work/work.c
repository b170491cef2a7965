#include "calibrate/work/work.h"

const struct bf_workload *const bf_workloads[BF_WORK_COUNT] = {[BF_WORK_INTEGER] = &bf_work_integer,
                                                               [BF_WORK_BRANCHY] = &bf_work_branchy,
                                                               [BF_WORK_FLOAT] = &bf_work_float,
                                                               [BF_WORK_SIMD] = &bf_work_simd,
                                                               [BF_WORK_MEMORY] = &bf_work_memory};

enum { STEPS_IN_A_TURN = 64 };

/* The operand is a register, because some cores add small constants in no time. */
void bf_work_chain(void)
{
    uint32_t value = 1, operand = 3;
    __asm__ volatile("" : "+r"(operand));
    for (int turn = 0; turn < BF_CHAIN_STEPS / STEPS_IN_A_TURN; turn++) {
#pragma GCC unroll 32
        for (int pair = 0; pair < STEPS_IN_A_TURN / 2; pair++) {
            value += operand;
            __asm__ volatile("" : "+r"(value));
            value ^= operand;
            __asm__ volatile("" : "+r"(value));
        }
    }
}
