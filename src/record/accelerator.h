/* accelerator.h: signs that a program's real work is done by a GPU, an NPU or a hardware codec. */
#pragma once

#include "elf/symbols.h"
#include "profile/profile.h"

/* Warns if `path`, which the program opened, is such a device. */
void bf_accelerator_check_device(GPtrArray *warnings, const char *path);
/* Warns if the traced file `module` is such a library, and was called for more than loading it or asking it what there
 * is. `symbols` is NULL if the file could not be read. */
void bf_accelerator_check_calls(struct bf_profile *profile, uint32_t module, const struct bf_symbols *symbols);
/* A native run shows no calls. Warns if the program at `path` links such a library itself, and waited for something. */
void bf_accelerator_check_links(struct bf_profile *profile, const char *path);
