#include "model/cpu/blocks.h"

/* Each block starts with this many executions at the run's mean rate, so that one cache miss in a block seen once does
 * not stand for all its executions. */
static const double prior_executions = 3;

struct sample {
    double cycles, executions;
};

static void sample_window(const struct bf_window *window, const struct bf_stream *stream,
                          const struct bf_pipeline *pipeline, struct sample *samples)
{
    unsigned last = 0;
    for (unsigned step = 0; step < stream->steps; last = stream->step_ends[step++]) {
        if (last + 1 < stream->measured_from)
            continue;
        struct sample *sample = &samples[g_array_index(window->steps, struct bf_step, step).block];
        sample->cycles +=
            bf_pipeline_finished(pipeline, stream->step_ends[step]) - bf_pipeline_finished(pipeline, last);
        sample->executions++;
    }
}

double *bf_block_cycles(const struct bf_trace *trace, const struct bf_decoded_code *code, double resident_pages,
                        const struct bf_core_model *machine, struct bf_pipeline *pipeline)
{
    g_autofree struct sample *samples = g_new0(struct sample, trace->blocks->len);
    for (unsigned i = 0; i < trace->windows->len; i++) {
        const struct bf_window *window = &g_array_index(trace->windows, struct bf_window, i);
        struct bf_stream stream = bf_stream_of(window, code, resident_pages);
        bf_pipeline_run(pipeline, machine, &stream);
        sample_window(window, &stream, pipeline, samples);
        bf_stream_clear(&stream);
    }
    double sampled_cycles = 1, sampled_uops = 1;
    for (unsigned block = 0; block < trace->blocks->len; block++) {
        sampled_cycles += samples[block].cycles;
        sampled_uops += samples[block].executions * code->blocks[block].count;
    }
    double *cycles = g_new0(double, trace->blocks->len);
    for (unsigned thread = 0; thread < trace->threads->len; thread++) {
        const GArray *counts = g_array_index(trace->threads, struct bf_thread, thread).counts;
        for (unsigned i = 0; i < counts->len; i++) {
            const struct bf_block_count *count = &g_array_index(counts, struct bf_block_count, i);
            const struct sample *sample = &samples[count->block];
            double usual = code->blocks[count->block].count * sampled_cycles / sampled_uops;
            cycles[count->block] += (double)count->executions * (sample->cycles + prior_executions * usual) /
                                    (sample->executions + prior_executions);
        }
    }
    return cycles;
}
