/* file.h: a profile on disk: one SQLite file, described in docs/internals/profile-format.md. */
#pragma once

#include "profile/profile.h"
#include "util/error.h"

/* Fails if bf_profile_write could not write to `path`, or would replace what is no profile. Changes nothing, so that it
 * can precede a long run. */
int bf_profile_check_writable(const char *path, struct bf_error *err);
/* Masks the profile's secrets, pools the counts of a trace with very many, and replaces `path` whole or not at all, for
 * its owner alone to read. If the run failed or was cut short, a good profile at `path` is kept as PATH.previous, and
 * `profile` then gains a warning that says so.
 */
int bf_profile_write(struct bf_profile *profile, const char *path, struct bf_error *err);
/* Trusts nothing in the file: in the result, every index is in range and every figure finite or unknown. */
struct bf_profile *bf_profile_read(const char *path, struct bf_error *err);
