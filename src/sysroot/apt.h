/* apt.h: apt with all its state in a scratch folder, so that it needs no root and takes nothing as installed. */
#pragma once

#include "util/error.h"

/* Makes `scratch`, and fetches into it the package lists of the system's own Debian sources. */
int bf_apt_update(const char *scratch, const char *arch, struct bf_error *err);
/* The paths of the archives of `packages` and all that they need. */
GPtrArray *bf_apt_download(const char *scratch, const char *arch, char *const *packages, struct bf_error *err);
