/* host.h: the machine that a report came from. */
#pragma once

#include "profile/profile.h"
#include "util/error.h"

/* `name` is "this", a board's SPEC, or a host that the user imported. If it is NULL, the profile is warned of what the
 * model will assume. `userland` may be unknown. */
int bf_import_set_host(struct bf_profile *profile, const char *name, enum bf_isa userland, struct bf_error *err);
