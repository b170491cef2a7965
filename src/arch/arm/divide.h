/* divide.h: what a division of 64-bit registers is on armhf, where it may be of sizes or of true 64-bit data. */
#pragma once

#include "arch/decoder.h"
#include "arch/emit.h"

/* Fills `routines`, which starts zeroed, for each micro-op that is a call for 64-bit data, and clears the width of the
 * divisions that are not. Flags those whose width is a guess. `indexes` says which results end up in an address. */
void bf_arm_read_divisions(struct bf_uop *uops, unsigned count, const bool *indexes, enum bf_code_reading reading,
                           struct bf_routine *routines);
