/* board_calibration.h: what `calibrate` measured. */
#pragma once

#include "calibrate/machine.h"

/* As the CSV that `boards import` reads. */
void bf_report_calibration_csv(const struct bf_machine *machine, const char *id, GString *out);
/* The main figures, with one column for each cluster. */
void bf_report_calibration(const struct bf_machine *machine, GString *out);
