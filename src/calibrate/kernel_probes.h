/* kernel_probes.h: times this machine's kernel, with one probe for each group of its operations. */
#pragma once

#include "profile/operations.h"

/* The least time of one round of that probe in about `budget_seconds` of repeats, or unknown if the system refuses it.
 * The caller keeps to one CPU, and has no other threads. model/kernel/kernel.c says what a round counts. */
double bf_kernel_probe_seconds(enum bf_pace_group group, double budget_seconds);
