/* diagnosis.h: why a traced command did not start, or was not recorded whole. */
#pragma once

#include "profile/profile.h"
#include "profile/shared/launch.h"
#include "record/child.h"

/* Each fails, with cause and fix, if the program lacks what it needs. The second runs the loader, so it takes time. */
int bf_diagnose_loader(const struct bf_launch *launch, const char *sysroot, struct bf_error *err);
int bf_diagnose_libraries(const struct bf_launch *launch, const char *sysroot, struct bf_error *err);
bool bf_any_program_was_loaded(struct bf_arena *arena);
/* Warns of what made the run differ from one on a board, or fail. */
void bf_diagnose_causes(struct bf_arena *arena, const struct bf_child_result *result, struct bf_profile *profile);
/* Marks the profile as partial, and warns, for each part of the run that it lacks. */
void bf_diagnose_gaps(struct bf_arena *arena, struct bf_profile *profile);
