/* apt.h: apt with all its state in a scratch folder, so that it needs no root and takes nothing as installed. */
#pragma once

#include "util/error.h"

/* The lines of sources.list for the distribution itself. Free them with g_free. */
char *bf_apt_sources(struct bf_error *err);
/* Makes `scratch`, and fetches into it the package lists of `given_sources`, or of the distribution if that is NULL. */
int bf_apt_update(const char *scratch, const char *arch, const char *given_sources, struct bf_error *err);
/* The paths of the archives of `packages` and all that they need. */
GPtrArray *bf_apt_download(const char *scratch, const char *arch, char *const *packages, struct bf_error *err);
