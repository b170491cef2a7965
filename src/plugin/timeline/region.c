#include "plugin/timeline/region.h"

#include "plugin/timeline/hub.h"

#include <string.h>

/* Like the next, needs the hub's lock. */
static void turn(struct bf_hub *hub, enum bf_phase phase)
{
    hub->phase = phase;
    hub->turns++;
}

static void begin_first(struct bf_run_record *run, int64_t now)
{
    struct bf_hub *hub = &run->hub;
    /* An end that came with no beginning has made the start of the run the first region. */
    if (hub->turns > 0)
        return;
    hub->began = true;
    hub->start_time = now;
    memset(hub->iterations, 0, sizeof hub->iterations);
    /* The windows are spread over the regions alone. */
    run->instructions = 0;
    turn(hub, BF_PHASE_REGION);
}

void bf_region_begin(struct bf_run_record *run)
{
    begin_first(run, bf_hub_lock(&run->hub));
    bf_hub_unlock(&run->hub);
}

void bf_region_end(struct bf_run_record *run)
{
    struct bf_hub *hub = &run->hub;
    bf_hub_lock(hub);
    hub->closed = true;
    if (hub->phase != BF_PHASE_AFTER) {
        hub->ended_by_mark = false;
        turn(hub, BF_PHASE_AFTER);
    }
    bf_hub_unlock(hub);
}

void bf_region_mark_begin(struct bf_run_record *run)
{
    struct bf_hub *hub = &run->hub;
    int64_t now = bf_hub_lock(hub);
    hub->open_marks++;
    if (hub->phase == BF_PHASE_AFTER && !hub->closed) {
        hub->start_time = now;
        turn(hub, bf_region_measured(run));
    } else if (!hub->skips) {
        begin_first(run, now);
    }
    bf_hub_unlock(hub);
}

void bf_region_mark_end(struct bf_run_record *run, const struct bf_moment *moment)
{
    struct bf_hub *hub = &run->hub;
    bf_hub_lock(hub);
    hub->open_marks -= hub->open_marks > 0;
    if (hub->open_marks == 0 && hub->phase != BF_PHASE_AFTER && (hub->began || !hub->skips)) {
        hub->ended_by_mark = true;
        hub->region_end = *moment;
        turn(hub, BF_PHASE_AFTER);
    }
    bf_hub_unlock(hub);
}
