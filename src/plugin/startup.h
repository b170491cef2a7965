/* startup.h: what a program finds on its first stack: the CPU's features and its environment. */
#pragma once

#include "plugin/guest.h"

/* Disguises, in place, a variable that would act on QEMU itself, such as LD_PRELOAD. */
void bf_startup_disguise(char *variable);
/* If `address` is near the bottom of the first stack: hides the ARM features that are not among `features`, makes the
 * environment what `environment` (QEMU's own) was before its disguise, and returns the address of the auxiliary vector.
 * Otherwise returns 0. */
uint64_t bf_startup_amend(const struct bf_guest *guest, uint64_t address, unsigned features, char *const *environment);
