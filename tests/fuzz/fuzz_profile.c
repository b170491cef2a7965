/* Any file's bytes give a message, or a profile that keeps the promise of bf_profile_read. */
#include "profile/image.h"

static void check_window(const struct bf_trace *trace, const struct bf_window *window)
{
    g_assert(window->thread < trace->threads->len && isfinite(window->weight));
    size_t accesses = 0;
    for (unsigned i = 0; i < window->steps->len; i++) {
        const struct bf_step *step = &g_array_index(window->steps, struct bf_step, i);
        g_assert(step->block < trace->blocks->len);
        accesses += step->accesses;
    }
    g_assert(accesses <= window->accesses->len);
}

static void check_thread(const struct bf_trace *trace, const struct bf_thread *thread)
{
    for (unsigned i = 0; i < thread->counts->len; i++)
        g_assert(g_array_index(thread->counts, struct bf_block_count, i).block < trace->blocks->len);
    for (unsigned i = 0; i < thread->segments->len; i++) {
        uint32_t after = g_array_index(thread->segments, struct bf_segment, i).after_thread;
        g_assert(after == BF_NONE || after < trace->threads->len);
    }
}

static void check_trace(const struct bf_trace *trace)
{
    for (unsigned i = 0; i < trace->blocks->len; i++) {
        uint32_t module = g_array_index(trace->blocks, struct bf_block, i).module;
        g_assert(module == BF_NONE || module < trace->modules->len);
    }
    for (unsigned i = 0; i < trace->threads->len; i++)
        check_thread(trace, &g_array_index(trace->threads, struct bf_thread, i));
    for (unsigned i = 0; i < trace->windows->len; i++)
        check_window(trace, &g_array_index(trace->windows, struct bf_window, i));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autoptr(GBytes) image = g_bytes_new(data, size);
    struct bf_error err = {""};
    struct bf_profile *profile = bf_profile_decode(image, "input", &err);
    g_assert(profile || *err.message);
    for (int figure = 0; profile && figure < BF_FIGURE_COUNT; figure++)
        g_assert(!isinf(profile->figures[figure]));
    if (profile && profile->trace)
        check_trace(profile->trace);
    bf_profile_free(profile);
    return 0;
}
