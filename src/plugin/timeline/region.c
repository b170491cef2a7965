#include "plugin/timeline/region.h"

#include "plugin/timeline/hub.h"

#include <string.h>

void bf_region_begin(struct bf_run_record *run)
{
    struct bf_hub *hub = &run->hub;
    int64_t now = bf_hub_lock(hub);
    if (hub->phase == BF_PHASE_START) {
        hub->began = true;
        hub->start_time = now;
        memset(hub->iterations, 0, sizeof hub->iterations);
        /* The windows are spread over the region alone. */
        run->instructions = 0;
        hub->phase = BF_PHASE_REGION;
    }
    bf_hub_unlock(hub);
}

void bf_region_end(struct bf_run_record *run, bool by_mark)
{
    struct bf_hub *hub = &run->hub;
    bf_hub_lock(hub);
    if (hub->phase != BF_PHASE_AFTER) {
        hub->ended_by_mark = by_mark;
        hub->phase = BF_PHASE_AFTER;
    }
    bf_hub_unlock(hub);
}
