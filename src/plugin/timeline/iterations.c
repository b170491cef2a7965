/* iterations.c: what a thread's marks do. */
#include "plugin/timeline/hub.h"
#include "plugin/timeline/region.h"
#include "plugin/timeline/state.h"

static uint64_t instructions_of_others(const struct bf_strand *strand)
{
    const struct bf_timeline *timeline = strand->timeline;
    uint64_t sum = timeline->ended_instructions;
    for (int i = 0; i < BF_WATCHED_THREADS; i++)
        if (timeline->watched[i] && timeline->watched[i] != &strand->track)
            sum += *timeline->watched[i]->position;
    return sum;
}

/* What other threads execute meanwhile is part of an iteration only if it has dealings with them. */
static void add_iteration(struct bf_strand *strand, const struct bf_lap *end)
{
    const struct bf_lap *start = &strand->lap;
    uint64_t own = end->position - MIN(start->position, end->position);
    uint64_t awaited = end->waited_path - start->waited_path, others = 0;
    if (end->dealings != start->dealings && end->others > start->others)
        others = end->others - start->others;
    /* Another process's work is seen only by waiting for it. */
    if (others == 0)
        others = awaited;
    awaited = MIN(awaited, others);
    double size = log2(1 + (double)own + (double)awaited + (double)others / 4) * BF_SIZES_PER_DOUBLING;
    struct bf_iteration_record *record = &strand->timeline->hub->iterations[MIN((int)size, BF_ITERATION_SIZES - 1)];
    record->thread = strand->track.thread;
    record->count++;
    record->own_instructions += own;
    record->awaited_instructions += awaited;
    record->other_instructions += others;
}

static void mark_iteration(struct bf_strand *strand, bool begins, unsigned offset)
{
    struct bf_hub *hub = strand->timeline->hub;
    const struct bf_track *track = &strand->track;
    bf_hub_lock(hub);
    struct bf_lap lap = {begins, *track->position + offset, track->waited_path, track->dealings,
                         instructions_of_others(strand)};
    if (strand->lap.open && hub->phase == strand->phase && hub->phase != BF_PHASE_AFTER)
        add_iteration(strand, &lap);
    strand->lap = lap;
    bf_hub_unlock(hub);
}

void bf_strand_mark(struct bf_strand *strand, enum bf_mark mark, unsigned offset)
{
    struct bf_run_record *run = bf_arena_root(strand->timeline->arena);
    if (mark == BF_MARK_BEGIN) {
        bf_region_mark_begin(run);
    } else if (mark == BF_MARK_END) {
        if (run->hub.open_marks <= 1)
            mark_iteration(strand, false, offset);
        strand->track.record->ends_region = true;
        const struct bf_moment now = bf_track_now(&strand->track, bf_host_time());
        bf_region_mark_end(run, &now);
    } else if (mark == BF_MARK_ITERATION_BEGIN || mark == BF_MARK_ITERATION_END) {
        mark_iteration(strand, mark == BF_MARK_ITERATION_BEGIN, offset);
    }
}
