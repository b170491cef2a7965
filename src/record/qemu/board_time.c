#include "record/qemu/board_time.h"

#include "diag/warnings.h"
#include "plugin/board/turns.h"
#include "plugin/log/hub.h"

#include <stdlib.h>
#include <sys/stat.h>

static const double nanosecond = 1e-9;
/* Work that lasts for a set time matters from this share of the run. */
static const double limited_share = 0.25;
/* Work has ended with a sleep if it goes on for less than this share of that sleep. */
static const double vigil_aftermath = 0.1;

static void list_inherited_files(struct bf_turns *turns)
{
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    int count = 0;
    struct stat status;
    for (const char *name; descriptors && count < BF_INHERITED_FILES && (name = g_dir_read_name(descriptors));)
        if (fstat((int)strtol(name, NULL, 10), &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
            turns->inherited[count++] = (struct bf_inherited_file){status.st_dev, status.st_ino};
    turns->meets_outside = !descriptors || count == BF_INHERITED_FILES;
}

static int64_t time_or_never(bool is_set, double seconds)
{
    return is_set ? (int64_t)fmin(seconds / nanosecond, (double)BF_NEVER / 2) : BF_NEVER;
}

struct bf_live_board bf_board_time_start(struct bf_arena *arena, const struct bf_hardware *hardware,
                                         const struct bf_record_options *options)
{
    struct bf_live_board board = {bf_arena_root(arena), hardware, bf_arena_alloc(arena, sizeof(struct bf_turns))};
    board.run->hardware = bf_arena_ref(arena, hardware);
    board.run->turns = bf_arena_ref(arena, board.turns);
    bf_hub_init(&board.run->hub);
    board.run->hub.skips = options->skip_seconds > 0 || options->load;
    board.turns->has_host_clock = options->host_clock;
    /* A load keeps real time, and the meter then sets the edges. */
    board.turns->skip_time = time_or_never(options->skip_seconds > 0 && !options->load, options->skip_seconds);
    board.turns->stop_time = time_or_never(options->duration_seconds > 0 && !options->load,
                                           options->skip_seconds + options->duration_seconds);
    list_inherited_files(board.turns);
    board.turns->has_load = options->load != NULL;
    board.turns->meets_outside |= board.turns->has_load;
    bf_turns_init(&board);
    return board;
}

bool bf_board_time_is_up(struct bf_live_board *board, double elapsed_seconds)
{
    const struct bf_instant now = {(int64_t)(elapsed_seconds / nanosecond), 0};
    if (board->turns->released) {
        bf_hub_lock(&board->run->hub);
        if (now.time >= board->turns->skip_time)
            bf_region_begin(board->run, now);
        if (now.time >= board->turns->stop_time)
            bf_region_end(board->run, now);
        bf_hub_unlock(&board->run->hub);
    }
    return board->run->hub.closed;
}

static void cross_edge(struct bf_live_board *board, void (*cross)(struct bf_run_record *, struct bf_instant))
{
    bf_hub_lock(&board->run->hub);
    cross(board->run, board->turns->released ? (struct bf_instant){bf_host_time() - board->turns->host_offset, 0}
                                             : bf_turns_now(board));
    bf_hub_unlock(&board->run->hub);
}

static int begin_region(void *board, struct bf_error *err G_GNUC_UNUSED)
{
    cross_edge(board, bf_region_begin);
    return 0;
}

static void end_region(void *board)
{
    cross_edge(board, bf_region_end);
}

/* The threads of a board that waits keep waking to look around, so /proc would take them to be at work. */
static bool sees_work(void *context, bool *at_work)
{
    const struct bf_live_board *board = context;
    *at_work = board->turns->holder >= 0;
    return !board->turns->released;
}

struct bf_meter bf_board_time_meter(struct bf_live_board *board)
{
    return (struct bf_meter){begin_region, end_region, sees_work, board};
}

static void describe_region(const struct bf_hub *hub, GPtrArray *warnings)
{
    if (hub->skips && !hub->began)
        bf_warn(warnings, BF_WARNING_SKIP_TOO_LONG, NULL);
    else if (hub->skips)
        bf_warn(warnings, BF_WARNING_START_SKIPPED, NULL);
    else if (hub->began || hub->ended_by_mark)
        bf_warn(warnings, BF_WARNING_MARKED_REGION, NULL);
}

void bf_board_time_describe(const struct bf_live_board *board, const struct bf_record_options *options,
                            struct bf_profile *profile)
{
    const struct bf_hub *hub = &board->run->hub;
    const struct bf_turns *turns = board->turns;
    struct bf_world *world = &profile->trace->world;
    int64_t time = hub->measured_time, idle_time = hub->measured_idle_time, end = hub->end_time;
    if (hub->phase != BF_PHASE_AFTER) {
        end = turns->latest_time;
        time += MAX(end - hub->start_time, 0);
        idle_time += turns->latest_idle_time - hub->start_idle_time;
    }
    bool ends_with_vigil = (double)(end - hub->vigil_end) < vigil_aftermath * (double)hub->vigil && !hub->closed;
    world->asked = hub->asked & (BF_ASKED_CPUS | BF_ASKED_RAM);
    world->has_board_clock = !turns->has_host_clock && !turns->was_refused;
    /* On the host's clock the rest of the run is drawn out by emulation, so even a small part may be most of the work.
     */
    double least_limited_time = turns->has_host_clock ? 0 : limited_share * (double)time;
    world->has_time_limit = (double)(hub->limited_time + (ends_with_vigil ? hub->vigil : 0)) > least_limited_time;
    world->seconds = (double)MAX(time, 0) * nanosecond;
    world->idle_seconds = (double)CLAMP(idle_time, 0, MAX(time, 0)) * nanosecond;
    world->clock_readings = (double)hub->clock_readings;
    world->missed_ticks = (double)hub->missed_ticks;
    world->common_line_share = bf_hub_common_share(hub, world->cpus);
    world->distinct_loaded_bytes = (double)board->run->ledger.distinct_loaded_bytes[hub->began];
    if (turns->was_refused && (hub->unseen_waits >= BF_READINGS_PER_WAIT || profile->trace->threads->len > 1))
        bf_warn(profile->warnings, BF_WARNING_NO_BOARD_TIME);
    if (!options->load || options->skip_seconds > 0)
        describe_region(hub, profile->warnings);
}
