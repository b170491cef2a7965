/* work.h: a board's throughput for each kind of calibration work. */
#pragma once

#include "model/analytic/fitted.h"

/* One unit on this cluster: as the model has it, and scaled to the cluster's calibration if it has one. */
struct bf_cost bf_work_cost(const struct bf_fitted *fitted, enum bf_work work, enum bf_isa userland,
                            const struct bf_cluster *cluster, const struct bf_memory_system *memory);

/* Fills in the seconds that one core takes for a unit of each kind, under the userland of the cluster's calibration,
 * or else the widest that its board runs. */
void bf_work_seconds(const struct bf_cluster *cluster, double mhz, double *seconds);

/* How many times the modelled time the cluster took when it was calibrated, over all kinds; 1 if it was not. */
double bf_work_correction(const struct bf_fitted *fitted, const struct bf_cluster *cluster,
                          const struct bf_memory_system *memory);
