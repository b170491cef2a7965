#include "plugin/log/region.h"

#include "plugin/log/hub.h"

static void turn(struct bf_hub *hub, enum bf_phase phase, struct bf_instant now)
{
    if (phase == BF_PHASE_AFTER) {
        hub->end_time = MAX(now.time, hub->start_time);
        hub->measured_time += hub->end_time - hub->start_time;
        hub->measured_idle_time += now.idle_time - hub->start_idle_time;
    } else {
        hub->start_time = now.time;
        hub->start_host_time = bf_host_time();
        hub->start_idle_time = now.idle_time;
    }
    hub->phase = phase;
    hub->turns++;
}

void bf_region_begin(struct bf_run_record *run, struct bf_instant now)
{
    struct bf_hub *hub = &run->hub;
    /* An end that came with no beginning has made the start of the run the first region. */
    if (hub->turns > 0)
        return;
    hub->began = true;
    hub->clock_readings = hub->missed_ticks = hub->fetched_lines = hub->common_lines = 0;
    hub->limited_time = hub->vigil = 0;
    /* The windows are spread over the regions alone. */
    run->instructions = 0;
    turn(hub, BF_PHASE_REGION, now);
}

void bf_region_end(struct bf_run_record *run, struct bf_instant now)
{
    struct bf_hub *hub = &run->hub;
    hub->closed = true;
    if (hub->phase != BF_PHASE_AFTER) {
        hub->ended_by_mark = false;
        turn(hub, BF_PHASE_AFTER, now);
    }
}

void bf_region_mark_begin(struct bf_run_record *run, struct bf_instant now)
{
    struct bf_hub *hub = &run->hub;
    hub->open_marks++;
    if (hub->phase == BF_PHASE_AFTER && !hub->closed)
        turn(hub, bf_region_measured(run), now);
    else if (!hub->skips)
        bf_region_begin(run, now);
}

void bf_region_mark_end(struct bf_run_record *run, struct bf_instant now, const struct bf_moment *moment)
{
    struct bf_hub *hub = &run->hub;
    hub->open_marks -= hub->open_marks > 0;
    if (hub->open_marks == 0 && hub->phase != BF_PHASE_AFTER && (hub->began || !hub->skips)) {
        hub->ended_by_mark = true;
        hub->region_end = *moment;
        turn(hub, BF_PHASE_AFTER, now);
    }
}
