/* routine.h: a stand-in for the library routine that a target calls where the recorded code has one instruction. */
#pragma once

#include "arch/uop.h"

#include <glib.h>

/* The routine's own code is not in the trace, and neither are its operands, so these are for typical operands. */
struct bf_routine {
    uint8_t instructions; /* with the call and the return */
    uint8_t branches;
    uint8_t mispredicts;
};

/* A round of AES by tables is 16 each of extracts, loads and xors. Multiplying without carries is of the same order. */
extern const struct bf_routine bf_software_crypto;

/* Appends integer micro-ops that take the reads of `call` and end in its writes. */
void bf_append_routine(GArray *uops, const struct bf_uop *call, struct bf_routine routine);
