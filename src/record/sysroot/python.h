/* python.h: what Python's install scripts do, above all the byte code, without which every run compiles the library. */
#pragma once

#include "record/sysroot/packages.h"

/* A `finish` of bf_packages. */
int bf_python_install(const struct bf_packages *request, const char *root, const char *scratch, struct bf_error *err);
