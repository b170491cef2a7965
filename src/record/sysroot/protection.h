/* protection.h: keeps a recorded program from changing its sysroot, or the host's files through it.
 *
 * QEMU sends a path to the sysroot only if the file is there already, and only for some calls. So a new file, a rename
 * or an unlink that is meant for the sysroot goes to the host's folder of the same name. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct bf_protection;

/* `sysroot` is a real path; if it is NULL, so is the result, which the other functions accept. `link_farm` may be NULL.
 */
struct bf_protection *bf_protection_new(const char *sysroot, const char *link_farm);
void bf_protection_free(struct bf_protection *protection);
/* Binds the calling process, which has one thread, and all that it starts. Sets errno on failure. */
bool bf_protection_enter(const struct bf_protection *protection);
/* After the run: warns of a sysroot that is not as it was installed. */
void bf_protection_check(struct bf_protection *protection, GPtrArray *warnings);
