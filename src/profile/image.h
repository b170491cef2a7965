/* image.h: between a profile and the bytes of its file. SQLite works in memory, and never sees a path. */
#pragma once

#include "profile/profile.h"
#include "util/error.h"

/* In both, `name` is only for messages, and NULL means failure. */
GBytes *bf_profile_encode(const struct bf_profile *profile, const char *name, struct bf_error *err);
struct bf_profile *bf_profile_decode(GBytes *image, const char *name, struct bf_error *err);
/* Whether a profile, sound or not, could start with these bytes. */
bool bf_profile_starts_with(const uint8_t *bytes, size_t size);
