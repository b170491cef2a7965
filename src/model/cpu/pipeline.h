/* pipeline.h: time one stream on one machine. Each operation gets the earliest cycle that its operands, the front end,
 * the window and a pipe allow; nothing is stepped cycle by cycle. */
#pragma once

#include "model/cpu/machine.h"
#include "model/cpu/stream.h"
#include "model/model.h"

/* For the measured part of a stream. */
struct bf_stream_time {
    double cycles[BF_CAUSE_COUNT];
    double dram_bytes;
};

struct bf_pipeline;

struct bf_pipeline *bf_pipeline_new(void);
void bf_pipeline_free(struct bf_pipeline *pipeline); /* accepts NULL */
struct bf_stream_time bf_pipeline_run(struct bf_pipeline *pipeline, const struct bf_core_model *machine,
                                      const struct bf_stream *stream);
/* The cycle of the latest run by which this operation, and all before it, had finished. */
int32_t bf_pipeline_finished(const struct bf_pipeline *pipeline, unsigned index);
