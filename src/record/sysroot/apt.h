/* apt.h: apt with a state of its own, which downloads from the distribution's archive and no other. */
#pragma once

#include "record/sysroot/request.h"

/* Works in the folder `scratch`. Returns the paths of the packages' files. */
GPtrArray *bf_apt_download(const struct bf_packages *request, const char *scratch, struct bf_error *err);
