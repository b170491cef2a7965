/* packages.h: Debian packages and all that they need, downloaded and unpacked into a folder. */
#pragma once

#include "record/sysroot/request.h"

/* `root` appears whole or not at all. A second process that wants the same one waits for it. */
int bf_packages_unpack(const struct bf_packages *request, const char *root, struct bf_error *err);
