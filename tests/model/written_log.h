/* written_log.h: logs for tests, written by hand. */
#pragma once

#include "profile/trace.h"

#define FREE .after_thread = BF_NONE
#define AFTER(thread, count) .after_thread = (thread), .after_instructions = (count)
#define MERGED .flags = BF_STRETCH_MERGED
#define ADD_THREAD(trace, ...)                                                                                         \
    add_thread(trace, (struct bf_stretch[]){__VA_ARGS__},                                                              \
               sizeof(struct bf_stretch[]){__VA_ARGS__} / sizeof(struct bf_stretch))
#define WITH_TRACE(test) cmocka_unit_test_setup_teardown(test, new_trace, free_trace)

static struct bf_thread *add_thread(struct bf_trace *trace, const struct bf_stretch *stretches, size_t count)
{
    struct bf_thread *thread = bf_trace_add_thread(trace);
    g_array_append_vals(thread->stretches, stretches, count);
    for (size_t i = 0; i < count; i++)
        thread->instructions += stretches[i].instructions;
    return thread;
}

static inline int new_trace(void **state)
{
    *state = bf_trace_new();
    return 0;
}

static inline int free_trace(void **state)
{
    bf_trace_free(*state);
    return 0;
}
