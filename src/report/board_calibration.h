/* board_calibration.h: what `calibrate` measured. */
#pragma once

#include "calibrate/machine.h"

/* The main figures, with one column for each cluster. */
void bf_report_calibration(const struct bf_machine *machine, GString *out);
