/* Each figure is played twice, with the others and without, and the difference is added to the estimate. So all that an
 * estimate knows beyond its log stays in it, and a program that nothing hinders keeps its own figures. */
#include "model/plan/together.h"

#include "diag/warnings.h"
#include "model/plan/sketches.h"

/* Assumed: one tick of a kernel at 250 Hz, for which a thread may keep a core from an equal that has woken. */
static const double slice_seconds = 4e-3;
/* A backdrop lasts for this many times what a program takes or is allowed. To be delayed that long is to be starved. */
static const double patience = 1000;
/* Bursts are sought in windows of up to this many deadlines. */
static const double longest_window_deadlines = 16;
/* A loop that its ticks should pace, and whose run grows by this share, falls ever further behind. */
static const double lagging_share = 0.05;
/* How far whole logs are played to see how many ticks are late. */
enum { EVENTS_FOR_TICKS = 2000 };

struct company {
    struct bf_performer *performers;
    unsigned count;
    const struct bf_topology *machine;
};

/* What the others add to one program's figures. */
struct delays {
    double run[BF_END_COUNT], iteration[BF_END_COUNT];
    double late_share; /* of its ticks */
    bool starved;
};

static bool is_job(const struct bf_performer *performer)
{
    return performer->role->kind == BF_ROLE_JOB;
}

static double horizon_of(const struct bf_performer *performer)
{
    return patience * fmax(performer->role->estimate->seconds_high, performer->role->deadline_seconds);
}

static struct bf_player unplaced(struct bf_player player)
{
    player.placement = (struct bf_placement){0};
    return player;
}

/* Frees the cast. */
static double seconds_of(struct bf_cast *cast, unsigned player)
{
    double seconds = bf_cast_play(cast, UINT64_MAX)[player].seconds;
    bf_cast_free(cast);
    return seconds;
}

static double lone_run_seconds(const struct company *company, struct bf_performer *performer, enum bf_end end)
{
    struct bf_cast *cast = bf_cast_new(company->machine);
    bf_sketch_run(cast, performer, end, unplaced(bf_performer_player(performer, end)));
    return seconds_of(cast, 0);
}

static void note_run(const struct company *company, struct bf_performer *performer, enum bf_end end, double seconds,
                     struct delays *delays)
{
    double lone_seconds = lone_run_seconds(company, performer, end);
    delays->run[end] = fmax(seconds - lone_seconds, 0);
    /* Work is judged by the estimate's own measure of it, which need not be the time that its log is busy. */
    if ((performer->role->judges_work || performer->role->kind == BF_ROLE_STREAM) && lone_seconds > 0)
        delays->run[end] *= performer->role->judged_seconds[end] / lone_seconds;
    delays->starved |= end == BF_END_LIKELY && seconds > 0 && seconds >= horizon_of(performer);
}

/* Jobs start together, and each runs once. */
static void play_jobs(const struct company *company, enum bf_end end, struct delays *delays)
{
    struct bf_cast *cast = bf_cast_new(company->machine);
    double horizon = 0;
    for (unsigned i = 0; i < company->count; i++)
        horizon = fmax(horizon, is_job(&company->performers[i]) ? horizon_of(&company->performers[i]) : 0);
    for (unsigned i = 0; i < company->count && horizon > 0; i++)
        if (!is_job(&company->performers[i]))
            bf_sketch_steady(cast, &company->performers[i], end, horizon);
    unsigned first = bf_cast_size(cast);
    for (unsigned i = 0; i < company->count; i++)
        if (is_job(&company->performers[i]))
            bf_sketch_run(cast, &company->performers[i], end, bf_performer_player(&company->performers[i], end));
    const struct bf_schedule *schedule = bf_cast_play(cast, UINT64_MAX) + first;
    for (unsigned i = 0; i < company->count; i++)
        if (is_job(&company->performers[i]))
            note_run(company, &company->performers[i], end, schedule++->seconds, &delays[i]);
    bf_cast_free(cast);
}

/* A program that goes on must keep up whenever a job runs. But it may be able to catch up afterwards, so at the quick
 * end each job runs once, and the program has the first choice of cores. */
static void play_ongoing(const struct company *company, struct bf_performer *performer, enum bf_end end,
                         struct delays *delays)
{
    struct bf_cast *cast = bf_cast_new(company->machine);
    if (end == BF_END_QUICK)
        bf_sketch_run(cast, performer, end, bf_performer_player(performer, end));
    for (struct bf_performer *other = company->performers; other < company->performers + company->count; other++) {
        struct bf_player once = bf_performer_player(other, end);
        once.is_backdrop = true;
        if (other != performer && is_job(other) && end == BF_END_QUICK)
            bf_sketch_run(cast, other, end, once);
        else if (other != performer)
            bf_sketch_steady(cast, other, end, horizon_of(performer));
    }
    unsigned own = end == BF_END_QUICK ? 0 : bf_cast_size(cast);
    if (end != BF_END_QUICK)
        bf_sketch_run(cast, performer, end, bf_performer_player(performer, end));
    note_run(company, performer, end, seconds_of(cast, own), delays);
}

/* What an iteration is allowed, or else takes alone. */
static double iteration_scale(const struct bf_performer *performer)
{
    return fmax(performer->role->deadline_seconds, performer->role->estimate->rhythm.iterations.worst_seconds_high);
}

/* The channels that these performers ask more of than they can take, a bit for each. */
static unsigned full_channels(const struct bf_performer *performers, unsigned count, enum bf_end end)
{
    unsigned full = 0;
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++) {
        double load = 0;
        for (unsigned i = 0; i < count; i++)
            load += bf_performer_channel_load(&performers[i], end, channel);
        full |= (unsigned)(load > 1) << channel;
    }
    return full;
}

static double iteration_among_steady(const struct company *company, struct bf_performer *performer, enum bf_end end)
{
    struct bf_cast *cast = bf_cast_new(company->machine);
    bf_sketch_iteration(cast, performer, end, bf_performer_player(performer, end),
                        full_channels(company->performers, company->count, end));
    for (struct bf_performer *other = company->performers; other < company->performers + company->count; other++)
        if (other != performer)
            bf_sketch_steady(cast, other, end, patience * iteration_scale(performer));
    return seconds_of(cast, 0);
}

/* Programs that keep their own clocks drift against each other, so sooner or later the worst iteration meets the
 * others' heaviest bursts. Those are taken from a window that is widened until the iteration ends within it. */
static double iteration_among_bursts(const struct company *company, struct bf_performer *performer, enum bf_end end,
                                     struct bf_collision collision, double seconds)
{
    double longest = longest_window_deadlines * iteration_scale(performer);
    do {
        frexp(seconds, &collision.exponent);
        struct bf_cast *cast = bf_cast_new(company->machine);
        for (struct bf_performer *other = company->performers; other < company->performers + company->count; other++)
            if (other != performer)
                bf_sketch_burst(cast, other, end, collision);
        unsigned own = bf_cast_size(cast);
        bf_sketch_iteration(cast, performer, end, bf_performer_player(performer, end),
                            full_channels(performer, 1, end));
        seconds = fmax(seconds, seconds_of(cast, own));
    } while (seconds > ldexp(1, collision.exponent) && ldexp(1, collision.exponent) < longest);
    return seconds;
}

/* Storage knows no priorities, and finishes what it has begun. */
static double storage_queue_seconds(const struct company *company, const struct bf_performer *performer,
                                    enum bf_end end)
{
    double seconds = 0;
    for (const struct bf_performer *other = company->performers; other < company->performers + company->count; other++)
        seconds += other == performer ? 0 : bf_performer_storage_hold_seconds(other, end);
    return bf_performer_iteration_uses_storage(performer, end) ? seconds : 0;
}

static void play_iteration(const struct company *company, struct bf_performer *performer, enum bf_end end,
                           struct delays *delays)
{
    struct bf_cast *cast = bf_cast_new(company->machine);
    unsigned own_priority = bf_sketch_iteration(cast, performer, end, unplaced(bf_performer_player(performer, end)),
                                                full_channels(performer, 1, end));
    double lone_seconds = seconds_of(cast, 0), seconds = iteration_among_steady(company, performer, end);
    struct bf_collision collision = {.priority = bf_placed_priority(performer->role->placement, own_priority),
                                     .slice_seconds = end == BF_END_SLOW ? slice_seconds : 0};
    delays->starved |= end == BF_END_LIKELY && seconds > 0 && seconds >= patience * iteration_scale(performer);
    if (end != BF_END_QUICK && lone_seconds > 0)
        seconds = fmax(seconds, iteration_among_bursts(company, performer, end, collision, lone_seconds) +
                                    storage_queue_seconds(company, performer, end));
    delays->iteration[end] = fmax(seconds - lone_seconds, 0);
}

static bool keeps_ticks(const struct bf_performer *performer)
{
    return performer->role->estimate->rhythm.pacing.ticks > 0 && performer->role->kind != BF_ROLE_STREAM;
}

static double late_share(const struct bf_performer *performer, const struct bf_turn *turns)
{
    const struct bf_thread *threads = (const struct bf_thread *)performer->role->part->trace->threads->data;
    uint32_t paced = performer->role->estimate->rhythm.pacing.thread;
    for (uint32_t i = 0; i < paced; i++)
        turns += threads[i].stretches->len;
    double ticks = 0, late = 0;
    for (unsigned i = 0; i < threads[paced].stretches->len && (turns[i].ended.seconds > 0 || ticks == 0); i++) {
        ticks += (double)g_array_index(threads[paced].stretches, struct bf_stretch, i).ticks;
        late += turns[i].late_ticks;
    }
    return ticks > 0 ? late / ticks : 0;
}

/* The loops' own logs, side by side and each as often as it takes. */
static void play_ticks(const struct company *company, struct delays *delays)
{
    double horizon = 0;
    for (unsigned i = 0; i < company->count; i++)
        horizon = fmax(horizon, keeps_ticks(&company->performers[i]) ? horizon_of(&company->performers[i]) : 0);
    if (!(horizon > 0))
        return;
    struct bf_cast *cast = bf_cast_new(company->machine);
    g_autofree unsigned *players = g_new0(unsigned, company->count);
    for (unsigned i = 0; i < company->count; i++) {
        struct bf_performer *performer = &company->performers[i];
        if (!keeps_ticks(performer) &&
            (performer->role->kind != BF_ROLE_LOOP || !bf_known(performer->role->estimate->rhythm.pacing.cycles))) {
            bf_sketch_steady(cast, performer, BF_END_LIKELY, horizon);
            continue;
        }
        struct bf_player player = bf_performer_player(performer, BF_END_LIKELY);
        player.trace = performer->role->part->trace;
        player.tenant.prices = performer->role->part->prices;
        player.repeats = EVENTS_FOR_TICKS;
        player.is_backdrop = !keeps_ticks(performer);
        players[i] = bf_cast_add(cast, player);
    }
    const struct bf_schedule *schedules = bf_cast_play(cast, EVENTS_FOR_TICKS);
    for (unsigned i = 0; i < company->count; i++)
        if (keeps_ticks(&company->performers[i]))
            delays[i].late_share = late_share(&company->performers[i], schedules[players[i]].turns);
    bf_cast_free(cast);
}

static void add_delays(const double *delays, double *low, double *likely, double *high)
{
    *likely += delays[BF_END_LIKELY];
    *low = fmin(*low + delays[BF_END_QUICK], *likely);
    *high = fmax(*high + delays[BF_END_SLOW], *likely);
}

static void apply(const struct bf_role *role, const struct delays *delays)
{
    struct bf_estimate *estimate = role->estimate;
    struct bf_iterations *each = &estimate->rhythm.iterations;
    struct bf_pacing *pacing = &estimate->rhythm.pacing;
    add_delays(delays->run, &estimate->seconds_low, &estimate->seconds, &estimate->seconds_high);
    /* Work that takes longer only shortens the sleep until the next tick. */
    if (role->judges_work && bf_known(pacing->period_seconds)) {
        double absorbed = fmin(delays->run[BF_END_LIKELY], estimate->sleep_seconds);
        estimate->sleep_seconds -= absorbed;
        estimate->seconds -= absorbed;
        estimate->seconds_low -= absorbed;
        estimate->seconds_high -= absorbed;
    }
    if (role->judges_iterations)
        add_delays(delays->iteration, &each->worst_seconds_low, &each->worst_seconds, &each->worst_seconds_high);
    /* Buffers hide for a while that a device cannot keep up, so the few ticks that are played may all be on time. */
    bool lags = role->kind == BF_ROLE_LOOP && !role->judges_work && bf_known(pacing->period_seconds) &&
                delays->run[BF_END_LIKELY] > lagging_share * estimate->seconds;
    if (lags || delays->late_share > 0)
        pacing->late_ticks = fmax(pacing->late_ticks, (lags ? 1 : delays->late_share) * pacing->ticks);
    if (delays->starved)
        bf_warn(estimate->warnings, BF_WARNING_STARVED);
}

static struct bf_role_demand demand_of(const struct bf_performer *performer)
{
    const struct bf_role *role = performer->role;
    const struct bf_io_demand *asked = &bf_performer_devices(performer, BF_END_LIKELY)->run;
    double times =
        role->part->machine->instances / fmax(bf_role_cycle_seconds(role, role->estimate->seconds), G_MINDOUBLE);
    double cores = role->part->schedule->core_seconds * performer->slowness[BF_END_LIKELY] * times;
    struct bf_role_demand demand = {
        .cores = cores, .worst_cores = is_job(performer) ? fmax(bf_performer_peak_cores(performer), cores) : cores};
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        demand.channels[channel] = (asked->prompt[channel] + asked->deferred[channel]) * times;
    return demand;
}

static void play_all(const struct company *company, struct delays *delays)
{
    for (int end = 0; end < BF_END_COUNT; end++) {
        play_jobs(company, end, delays);
        for (unsigned i = 0; i < company->count; i++) {
            struct bf_performer *performer = &company->performers[i];
            if (performer->role->judges_iterations)
                play_iteration(company, performer, end, &delays[i]);
            if (!is_job(performer))
                play_ongoing(company, performer, end, &delays[i]);
        }
    }
    play_ticks(company, delays);
}

void bf_play_together(const struct bf_role *roles, unsigned count, struct bf_role_demand *demands)
{
    if (!count)
        return;
    g_autofree struct bf_performer *performers = g_new(struct bf_performer, count);
    g_autofree struct delays *delays = g_new0(struct delays, count);
    for (unsigned i = 0; i < count; i++) {
        performers[i] = bf_performer_of(&roles[i]);
        demands[i] = demand_of(&performers[i]);
    }
    play_all(&(struct company){performers, count, roles->part->machine}, delays);
    for (unsigned i = 0; i < count; i++) {
        apply(&roles[i], &delays[i]);
        bf_performer_clear(&performers[i]);
    }
}
