/* diagnosis.h: why a traced command did not start, or was not recorded whole. */
#pragma once

#include "plugin/launch.h"
#include "profile/profile.h"
#include "record/child.h"

/* Each fails, with cause and fix, if the program lacks what it needs. The second runs the loader, so it takes time. */
int bf_check_loader(const struct bf_launch *launch, const char *sysroot, struct bf_error *err);
int bf_check_libraries(const struct bf_launch *launch, const char *sysroot, struct bf_error *err);
/* Marks the profile as partial, and warns, for each part of the run that it lacks. */
void bf_note_gaps(struct bf_arena *arena, const struct bf_child_result *result, struct bf_profile *profile);
