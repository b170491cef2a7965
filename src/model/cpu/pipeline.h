/* pipeline.h: time one stream on one core. Each operation gets the earliest cycle that its operands, the front end,
 * the window and a pipe allow; nothing is stepped cycle by cycle. */
#pragma once

#include "model/cpu/core_model.h"
#include "model/cpu/stream.h"

struct bf_pipeline;

/* Scratch space for any number of runs. Free it with g_free. */
struct bf_pipeline *bf_pipeline_new(void);
/* The cycles by cause, and the DRAM traffic, of the stream's measured part. */
struct bf_cost bf_pipeline_run(struct bf_pipeline *pipeline, const struct bf_core_model *model,
                               const struct bf_op_stream *stream);
/* The cycle of the latest run by which this operation, and all before it, had finished. */
int32_t bf_pipeline_finished(const struct bf_pipeline *pipeline, unsigned index);
