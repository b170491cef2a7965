/* board_calibration.h: what `calibrate` measured. */
#pragma once

#include "calibrate/machine.h"

/* The main figures, with one column for each cluster. */
void bf_report_calibration(const struct bf_machine *machine, GString *out);

/* For each probe of the kernel: its key in JSON, and what people read. */
extern const struct bf_probe_name {
    const char *key, *label;
} bf_probe_names[BF_GROUP_COUNT];
