#include "plugin/thread.h"

#include "plugin/sampling/placement.h"

#include <string.h>
#include <unistd.h>

/* A warm-up before each window trains the predictors and the reuse distances of pages and code. Its last, detailed part
 * also trains the prefetch detectors. */
enum { WARM_UP_INSTRUCTIONS = 6000, DETAILED_INSTRUCTIONS = 1500 };
/* Assumed, for the reach of the TLB: what a program has mapped besides the pages that it has faulted in. */
enum { FILE_PAGES = 256 };
enum { LARGE_TABLE_BITS = 20, SMALL_TABLE_BITS = 17, LINES_PER_EPOCH = 64 };

/* Keeps only the windows that the thread would have had at its present level of placement.h. */
static void thin_windows(struct bf_live_thread *thread)
{
    for (guint i = thread->windows->len; i-- > 0;) {
        struct bf_window_record *window = thread->windows->pdata[i];
        if (bf_placement_next(thread->seed, thread->level, window->due) != window->due) {
            window->steps = 0;
            g_ptr_array_add(thread->spare_windows, g_ptr_array_remove_index_fast(thread->windows, i));
        }
    }
}

/* The level follows the length of the whole run, so that many threads or processes share one budget. */
static void plan_window(struct bf_live_thread *thread, uint64_t earliest)
{
    struct bf_run_record *run = bf_arena_root(thread->arena);
    run->instructions += thread->instructions - thread->reported;
    unsigned level = bf_placement_level(run->instructions);
    thread->reported = thread->instructions;
    if (level != thread->level) {
        thread->level = level;
        thin_windows(thread);
    }
    thread->due = bf_placement_next(thread->seed, level, earliest);
    thread->observe_from = thread->due - MIN(thread->due, WARM_UP_INSTRUCTIONS);
}

static void start_record(struct bf_live_thread *thread, struct bf_process_record *process, uint64_t seed)
{
    struct bf_run_record *run = bf_arena_root(thread->arena);
    thread->record = bf_arena_alloc(thread->arena, sizeof *thread->record);
    thread->record->process = bf_arena_ref(thread->arena, process);
    thread->record->tid = gettid();
    bf_arena_push(thread->arena, &run->threads, thread->record);
    thread->instructions = thread->reported = 0;
    thread->counts_used = BF_COUNTS_PER_RECORD;
    thread->seed = seed;
    plan_window(thread, 0);
}

void bf_live_thread_init(struct bf_live_thread *thread, const struct bf_thread_setting *setting,
                         struct bf_process_record *process, uint64_t seed, bool large_table)
{
    *thread = (struct bf_live_thread){.arena = setting->arena,
                                      .costs = setting->costs,
                                      .pages = setting->pages,
                                      .set_aside.observe_from = UINT64_MAX,
                                      .unmeasured_counts = g_ptr_array_new_with_free_func(g_free)};
    bf_reuse_init(&thread->lines, large_table ? LARGE_TABLE_BITS : SMALL_TABLE_BITS, LINES_PER_EPOCH);
    for (int reach = 0; reach < BF_REACHES; reach++)
        thread->lines.far_epochs[reach] = bf_reach_bytes[reach] / BF_LINE_BYTES / LINES_PER_EPOCH;
    thread->observer = bf_observer_new(&thread->lines);
    thread->windows = g_ptr_array_new();
    thread->spare_windows = g_ptr_array_new();
    start_record(thread, process, seed);
}

void bf_live_thread_clear(struct bf_live_thread *thread)
{
    g_ptr_array_unref(thread->windows);
    g_ptr_array_unref(thread->spare_windows);
    bf_observer_free(thread->observer);
    bf_reuse_clear(&thread->lines);
    g_free(thread->block_counts);
    g_free(thread->set_aside.block_counts);
    g_ptr_array_unref(thread->unmeasured_counts);
    *thread = (struct bf_live_thread){0};
}

void bf_live_thread_restart(struct bf_live_thread *thread, struct bf_process_record *process, uint64_t seed)
{
    bf_live_thread_resume(thread);
    g_clear_pointer(&thread->block_counts, g_free);
    thread->block_capacity = 0;
    g_ptr_array_set_size(thread->windows, 0);
    g_ptr_array_set_size(thread->spare_windows, 0);
    bf_observer_close_window(thread->observer, NULL);
    thread->in_window = false;
    start_record(thread, process, seed);
}

static struct bf_window_record *take_window(struct bf_live_thread *thread)
{
    if (thread->spare_windows->len > 0)
        return g_ptr_array_remove_index(thread->spare_windows, thread->spare_windows->len - 1);
    struct bf_window_record *window = bf_arena_alloc(thread->arena, sizeof *window);
    bf_arena_push(thread->arena, &thread->record->windows, window);
    return window;
}

/* Another thread's window may have given the blocks their costs. */
static void update_costs(struct bf_live_thread *thread)
{
    const struct bf_live_window window = bf_observer_window(thread->observer);
    bf_costs_learn(thread->costs, &window, thread->instructions - thread->reported, thread->pages->faults + FILE_PAGES,
                   &thread->pace);
    for (uint32_t i = 0; i < window.step_count; i++) {
        const struct bf_live_block *block = window.blocks[i];
        struct bf_count_record *count = bf_live_thread_count(thread, block->index);
        if (count && block->cost_ps)
            count->cost_ps = block->cost_ps | (count->cost_ps & BF_COST_IS_ORDERED);
        if (block->index < thread->set_aside.block_capacity && block->cost_ps &&
            (count = thread->set_aside.block_counts[block->index]))
            count->cost_ps = block->cost_ps | (count->cost_ps & BF_COST_IS_ORDERED);
    }
}

static void close_window(struct bf_live_thread *thread)
{
    update_costs(thread);
    struct bf_window_record *window = take_window(thread);
    window->due = thread->due;
    window->position = thread->window_position;
    bf_observer_close_window(thread->observer, window);
    g_ptr_array_add(thread->windows, window);
    thread->in_window = false;
    plan_window(thread, thread->due + 1);
}

static void set_paused(struct bf_live_thread *thread, bool paused)
{
    if (thread->paused == paused)
        return;
    struct bf_counting next = thread->set_aside;
    thread->set_aside =
        (struct bf_counting){thread->instructions, thread->observe_from, thread->block_counts, thread->block_capacity};
    thread->instructions = next.instructions;
    thread->observe_from = next.observe_from;
    thread->block_counts = next.block_counts;
    thread->block_capacity = next.block_capacity;
    bf_live_thread_drain(thread);
    thread->observing = thread->detailed = false;
    thread->paused = paused;
}

void bf_live_thread_pause(struct bf_live_thread *thread)
{
    /* An open window goes on in the next region. But there may be none, and the thread needs one window at least. */
    if (!thread->paused && thread->in_window && thread->windows->len == 0)
        close_window(thread);
    set_paused(thread, true);
}

void bf_live_thread_resume(struct bf_live_thread *thread)
{
    set_paused(thread, false);
}

void bf_live_thread_flush(struct bf_live_thread *thread)
{
    bool paused = thread->paused;
    set_paused(thread, false);
    if (thread->in_window)
        close_window(thread);
    else
        plan_window(thread, thread->due);
    set_paused(thread, paused);
}

static struct bf_count_record *new_count(struct bf_live_thread *thread)
{
    if (thread->paused) {
        g_ptr_array_add(thread->unmeasured_counts, g_new0(struct bf_count_record, 1));
        return thread->unmeasured_counts->pdata[thread->unmeasured_counts->len - 1];
    }
    if (thread->counts_used == BF_COUNTS_PER_RECORD) {
        thread->counts = bf_arena_alloc(thread->arena, sizeof *thread->counts);
        thread->counts_used = 0;
        bf_arena_push(thread->arena, &thread->record->counts, thread->counts);
    }
    return &thread->counts->counts[thread->counts_used++];
}

static struct bf_count_record *add_count(struct bf_live_thread *thread, const struct bf_live_block *block)
{
    if (block->index >= thread->block_capacity) {
        uint32_t old = thread->block_capacity;
        thread->block_capacity = 2 * block->index + 64;
        thread->block_counts = g_renew(struct bf_count_record *, thread->block_counts, thread->block_capacity);
        memset(thread->block_counts + old, 0, (thread->block_capacity - old) * sizeof(void *));
    }
    struct bf_count_record *count = new_count(thread);
    count->block = block->record;
    count->cost_ps = bf_costs_of_block(thread->costs, block);
    return thread->block_counts[block->index] = count;
}

uint64_t bf_live_thread_last_line(const struct bf_live_thread *thread)
{
    return thread->batched > 0 ? thread->batch[thread->batched - 1] : thread->last_line;
}

void bf_live_thread_drain(struct bf_live_thread *thread)
{
    thread->last_line = bf_live_thread_last_line(thread);
    uint64_t far_touches = thread->lines.far_touches[0];
    bf_reuse_touch_all(&thread->lines, thread->batch, thread->batched);
    if (thread->lines.far_touches[0] != far_touches)
        thread->page_faults += bf_pages_touch(thread->pages, thread->batch, thread->batched);
    if (thread->observing)
        bf_observer_touch_pages(thread->observer, thread->batch, thread->batched);
    thread->batched = 0;
    memset(thread->filter, 0, sizeof thread->filter);
}

void bf_live_thread_observe(struct bf_live_thread *thread, const struct bf_touch *touch)
{
    thread->last_line = touch->address / BF_LINE_BYTES;
    bf_observer_access(thread->observer, touch);
}

static void sample(struct bf_live_thread *thread, struct bf_live_block *block, bool first)
{
    bf_observer_leave(thread->observer, block);
    if (thread->in_window && bf_observer_window_is_full(thread->observer))
        close_window(thread);
    bool observing = thread->instructions >= thread->observe_from;
    bool detailed = thread->instructions + DETAILED_INSTRUCTIONS >= thread->due;
    if (observing != thread->observing || detailed != thread->detailed)
        bf_live_thread_drain(thread);
    thread->observing = observing;
    thread->detailed = detailed;
    if (!thread->in_window && thread->instructions >= thread->due) {
        thread->in_window = true;
        thread->window_position = thread->instructions;
        bf_observer_open_window(thread->observer);
    }
    if (thread->observing)
        bf_observer_enter(thread->observer, block, first);
}

void bf_live_thread_enter(struct bf_live_thread *thread, struct bf_live_block *block)
{
    struct bf_count_record *count = bf_live_thread_count(thread, block->index);
    bool first = !count;
    if (first)
        count = add_count(thread, block);
    if (!thread->paused)
        sample(thread, block, first);
    count->executions++;
    thread->instructions += block->instructions;
    thread->budget_ps -= count->cost_ps & ~BF_COST_IS_ORDERED;
}

void bf_live_thread_add(struct bf_live_thread *thread, const struct bf_live_block *block, uint64_t executions)
{
    struct bf_count_record *count = bf_live_thread_count(thread, block->index);
    (count ? count : add_count(thread, block))->executions += executions;
    thread->instructions += executions * block->instructions;
}
