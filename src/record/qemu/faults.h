/* faults.h: which of a trace's processes died of an instruction that QEMU lacks, or of an unaligned access. */
#pragma once

#include "profile/shared/records.h"
#include "record/child.h"

void bf_diagnose_faults(struct bf_arena *arena, const struct bf_child_result *result, GPtrArray *warnings);
