#include "model/plan/sketches.h"

enum { MOST_THREADS = 256 };
/* Less than this part of a thread is only rounding. */
static const double stray_thread = 0.02;
/* A crew with less of the work than this does not hold an iteration up. */
static const double notable_work_share = 0.05;
/* An iteration that waits for devices for less of its time than this may only have been waking up. */
static const double notable_wait_share = 0.1;

static const enum bf_grade grades[BF_END_COUNT] = {
    [BF_END_QUICK] = BF_GRADE_GOOD, [BF_END_LIKELY] = BF_GRADE_TYPICAL, [BF_END_SLOW] = BF_GRADE_CHEAP};

struct bf_performer bf_performer_of(const struct bf_role *role)
{
    const struct bf_estimate *estimate = role->estimate;
    double priced = role->part->schedule->core_seconds;
    double estimated = estimate->user_seconds + estimate->cause_seconds[BF_CAUSE_KERNEL];
    double likely = priced > 0 && estimated > 0 ? estimated / priced : 1;
    return (struct bf_performer){.role = role,
                                 .outline = bf_outline_of(role->part),
                                 .slowness = {likely * estimate->quick_work, likely, likely * estimate->slow_work}};
}

void bf_performer_clear(struct bf_performer *performer)
{
    bf_bursts_free(performer->bursts);
    bf_outline_clear(&performer->outline);
}

struct bf_player bf_performer_player(const struct bf_performer *performer, enum bf_end end)
{
    return (struct bf_player){
        .tenant = {.instances = performer->role->part->machine->instances, .slowness = performer->slowness[end]},
        .placement = performer->role->placement};
}

const struct bf_device_use *bf_performer_devices(const struct bf_performer *performer, enum bf_end end)
{
    return &performer->outline.devices[grades[end]];
}

/* The time in which it gets through its log, or must. */
static double cycle_seconds_of(const struct bf_performer *performer, enum bf_end end)
{
    const struct bf_role *role = performer->role;
    const struct bf_estimate *estimate = role->estimate;
    double own_seconds = end == BF_END_QUICK  ? estimate->seconds_low
                         : end == BF_END_SLOW ? estimate->seconds_high
                                              : estimate->seconds;
    if (bf_known(estimate->rhythm.pacing.period_seconds))
        own_seconds = performer->outline.idle_seconds + performer->outline.busy_seconds;
    return role->kind == BF_ROLE_JOB ? own_seconds : bf_role_cycle_seconds(role, own_seconds);
}

/* In the long run a buffer is no help: all that goes in must come out. */
static struct bf_io_demand unbuffered(struct bf_io_demand demand, double times)
{
    struct bf_io_demand pressing = {.blocked = times * demand.blocked};
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        pressing.prompt[channel] = times * (demand.prompt[channel] + demand.deferred[channel]);
    return pressing;
}

double bf_performer_channel_load(const struct bf_performer *performer, enum bf_end end, enum bf_io_channel channel)
{
    const struct bf_part *part = performer->role->part;
    struct bf_io_demand all = {0};
    bf_io_demand_add(&all, &bf_performer_devices(performer, end)->run, part->machine->instances);
    double seconds = performer->role->kind == BF_ROLE_JOB ? bf_io_busy_seconds(&part->io[grades[end]], &all, channel)
                                                          : unbuffered(all, 1).prompt[channel];
    return seconds > 0 ? seconds / cycle_seconds_of(performer, end) : 0;
}

static unsigned whole_threads(double threads)
{
    return (unsigned)fmin(fmax(ceil(threads - stray_thread), 1), MOST_THREADS);
}

static unsigned most_threads(const struct bf_crew *crew)
{
    unsigned most = 1;
    for (int phase = 0; phase < BF_PHASES; phase++)
        most = MAX(most, whole_threads(crew->shifts[phase].threads));
    return most;
}

static struct bf_stretch stretch_of(const struct bf_crew *crew)
{
    return (struct bf_stretch){.after_thread = BF_NONE, .priority = (uint8_t)crew->priority, .cpus = crew->cpus};
}

/* Of a shift's work, what its Nth thread does. Only the last has less than the others. */
static double own_seconds(struct bf_shift shift, unsigned thread)
{
    unsigned count = whole_threads(shift.threads);
    double threads = fmin(fmax(shift.threads, 1), count);
    return thread < count ? shift.seconds * fmin(threads - thread, 1) / threads : 0;
}

/* Thread 0 only keeps the others in step: a phase begins once each crew's first thread is through the one before. */
static void add_conductor(struct bf_sketch *sketch, const struct bf_outline *outline)
{
    bf_sketch_add_thread(sketch);
    for (unsigned phase = 0; phase < BF_PHASES; phase++)
        for (unsigned i = 0, thread = 1; i < outline->crews->len; thread += most_threads(bf_outline_crew(outline, i++)))
            bf_sketch_add(sketch,
                          (struct bf_stretch){.after_thread = thread,
                                              .after_instructions = phase + 1,
                                              .instructions = i + 1 == outline->crews->len},
                          0);
}

void bf_sketch_run(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end, struct bf_player player)
{
    const struct bf_outline *outline = &performer->outline;
    const struct bf_role *role = performer->role;
    struct bf_sketch *sketch = bf_cast_sketch(cast, &performer->outline, grades[end], player);
    bool ticks = bf_known(role->estimate->rhythm.pacing.period_seconds) && !role->judges_work;
    double idle_seconds = role->judges_work || ticks ? 0 : outline->idle_seconds / BF_PHASES;
    add_conductor(sketch, outline);
    for (unsigned i = 0; i < outline->crews->len; i++) {
        const struct bf_crew *crew = bf_outline_crew(outline, i);
        for (unsigned thread = 0, count = most_threads(crew); thread < count; thread++) {
            bf_sketch_add_thread(sketch);
            for (int phase = 0; phase < BF_PHASES; phase++) {
                struct bf_stretch stretch = stretch_of(crew);
                double seconds = own_seconds(crew->shifts[phase], thread);
                stretch.after_thread = 0;
                stretch.after_instructions = phase;
                stretch.instructions = 1;
                if (seconds > 0 || thread == 0) {
                    stretch.flags = BF_STRETCH_MERGED | BF_STRETCH_ANCHORED;
                    stretch.sleep_seconds = idle_seconds + outline->stalled_seconds[phase] * player.tenant.slowness;
                    stretch.period_seconds = ticks ? (outline->busy_seconds + outline->idle_seconds) / BF_PHASES : 0;
                }
                bf_sketch_add(sketch, stretch, seconds);
                const struct bf_io_demand demand = crew->demands[phase][grades[end]];
                if (thread == 0)
                    bf_sketch_ask(sketch, role->kind == BF_ROLE_JOB ? demand : unbuffered(demand, 1));
            }
        }
    }
}

/* The crew whose place in the queue an iteration has: the lowest of those that it waits for. */
static const struct bf_crew *iteration_crew(const struct bf_outline *outline, bool has_helpers)
{
    const struct bf_crew *lowest = NULL, *busiest = bf_outline_crew(outline, 0);
    for (unsigned i = 0; i < outline->crews->len; i++) {
        const struct bf_crew *crew = bf_outline_crew(outline, i);
        bool awaited =
            crew->ends_iterations || (has_helpers && crew->seconds > notable_work_share * outline->work_seconds);
        if (awaited && (!lowest || crew->priority < lowest->priority))
            lowest = crew;
        if (crew->seconds > busiest->seconds)
            busiest = crew;
    }
    return lowest ? lowest : busiest;
}

static struct bf_io_demand iteration_demand(const struct bf_performer *performer, enum bf_end end, unsigned full)
{
    const struct bf_estimate *estimate = performer->role->estimate;
    const struct bf_device_use *use = bf_performer_devices(performer, end);
    struct bf_io_demand demand = {.blocked = use->iteration.blocked};
    /* Another thread may sync for it. */
    if (estimate->io.worst_iteration_seconds > notable_wait_share * estimate->rhythm.iterations.worst_seconds)
        demand.blocked = fmax(demand.blocked, use->longest_sync_seconds);
    demand.prompt[BF_CHANNEL_STORAGE] = fmax(use->iteration.prompt[BF_CHANNEL_STORAGE], demand.blocked);
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        if (full >> channel & 1)
            demand.prompt[channel] += use->run.deferred[channel] / fmax(estimate->rhythm.iterations.count, 1);
    return demand;
}

bool bf_performer_iteration_uses_storage(const struct bf_performer *performer, enum bf_end end)
{
    return iteration_demand(performer, end, 0).prompt[BF_CHANNEL_STORAGE] > 0;
}

double bf_performer_storage_hold_seconds(const struct bf_performer *performer, enum bf_end end)
{
    const struct bf_device_use *use = bf_performer_devices(performer, end);
    const struct bf_part *part = performer->role->part;
    const struct bf_devices *devices = &part->io[grades[end]].devices;
    double written_out = fmin(use->run.deferred[BF_CHANNEL_STORAGE] * part->machine->instances,
                              devices->dirty_bytes * devices->write_byte_seconds);
    return use->longest_sync_seconds * part->machine->instances + (end == BF_END_SLOW ? written_out : 0);
}

unsigned bf_sketch_iteration(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end,
                             struct bf_player player, unsigned full)
{
    const struct bf_iterations *each = &performer->role->estimate->rhythm.iterations;
    const struct bf_part *part = performer->role->part;
    double busy_seconds =
        (each->busiest_seconds - each->busiest_idle_seconds - performer->role->estimate->io.worst_iteration_seconds) /
        performer->slowness[BF_END_LIKELY];
    double core_seconds = fmax(each->worst_share * part->schedule->core_seconds, each->busiest_cpu_seconds);
    struct bf_shift shift = {core_seconds, busy_seconds > 0 ? core_seconds / busy_seconds : 1};
    struct bf_stretch stretch = stretch_of(iteration_crew(&performer->outline, whole_threads(shift.threads) > 1));
    struct bf_sketch *sketch = bf_cast_sketch(cast, &performer->outline, grades[end], player);
    for (unsigned thread = 0; thread < whole_threads(shift.threads); thread++) {
        bf_sketch_add_thread(sketch);
        bf_sketch_add(sketch, stretch, own_seconds(shift, thread));
        if (thread == 0)
            bf_sketch_ask(sketch, iteration_demand(performer, end, full));
    }
    return bf_placed_priority(player.placement, stretch.priority);
}

static int busiest_phase(const struct bf_outline *outline, double *threads)
{
    int busiest = 0;
    *threads = 0;
    for (int phase = 0; phase < BF_PHASES; phase++) {
        double own = 0;
        for (unsigned i = 0; i < outline->crews->len; i++)
            own += bf_outline_crew(outline, i)->shifts[phase].threads;
        if (own > *threads) {
            *threads = own;
            busiest = phase;
        }
    }
    return busiest;
}

double bf_performer_peak_cores(const struct bf_performer *performer)
{
    const struct bf_outline *outline = &performer->outline;
    double threads;
    busiest_phase(outline, &threads);
    return threads * performer->role->part->machine->instances * outline->busy_seconds /
           fmax(outline->busy_seconds + outline->idle_seconds, G_MINDOUBLE);
}

/* Equal threads are played as instances of one. */
static struct bf_sketch *add_backdrop(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end,
                                      unsigned threads, struct bf_placement placement)
{
    struct bf_player player = bf_performer_player(performer, end);
    player.is_backdrop = true;
    player.tenant.instances *= threads;
    player.placement = placement;
    struct bf_sketch *sketch = bf_cast_sketch(cast, &performer->outline, grades[end], player);
    bf_sketch_add_thread(sketch);
    return sketch;
}

/* A job's busiest phase on the cores need not be that on the devices, so those get its mean load. */
static void add_job_devices(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end,
                            struct bf_stretch stretch)
{
    struct bf_io_demand demand = {0};
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        demand.prompt[channel] = stretch.period_seconds * bf_performer_channel_load(performer, end, channel) /
                                 performer->role->part->machine->instances;
    if (!bf_io_is_any(&demand))
        return;
    struct bf_sketch *sketch = add_backdrop(cast, performer, end, 1, performer->role->placement);
    bf_sketch_add(sketch, stretch, 0);
    bf_sketch_ask(sketch, demand);
}

void bf_sketch_steady(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end, double seconds)
{
    const struct bf_outline *outline = &performer->outline;
    const bool is_job = performer->role->kind == BF_ROLE_JOB;
    double peak, cycle_seconds = cycle_seconds_of(performer, end);
    int phase = busiest_phase(outline, &peak);
    for (unsigned i = 0; i < outline->crews->len && cycle_seconds > 0; i++) {
        const struct bf_crew *crew = bf_outline_crew(outline, i);
        struct bf_stretch stretch = stretch_of(crew);
        stretch.flags = BF_STRETCH_MERGED;
        stretch.period_seconds = seconds;
        struct bf_shift shift = {crew->seconds, most_threads(crew)};
        struct bf_io_demand demand = {0};
        if (is_job)
            shift = (struct bf_shift){crew->shifts[phase].seconds * BF_PHASES, crew->shifts[phase].threads};
        if (is_job && i == 0)
            add_job_devices(cast, performer, end, stretch);
        for (int each = 0; !is_job && each < BF_PHASES; each++)
            bf_io_demand_add(&demand, &crew->demands[each][grades[end]], 1);
        if (!(shift.seconds > 0) && !bf_io_is_any(&demand))
            continue;
        unsigned threads = whole_threads(shift.threads);
        double times = seconds / cycle_seconds / threads;
        struct bf_sketch *sketch = add_backdrop(cast, performer, end, threads, performer->role->placement);
        bf_sketch_add(sketch, stretch, shift.seconds * times);
        bf_sketch_ask(sketch, unbuffered(demand, times));
    }
}

void bf_sketch_burst(struct bf_cast *cast, struct bf_performer *performer, enum bf_end end,
                     struct bf_collision collision)
{
    const struct bf_role *role = performer->role;
    const struct bf_outline *outline = &performer->outline;
    if (!performer->bursts)
        performer->bursts = bf_bursts_new(outline);
    const struct bf_shift *shifts = bf_bursts_within(performer->bursts, collision.exponent);
    /* A window may be longer than the log of a program that goes on, and a stream may be asked for a higher pace. */
    double lone_seconds = role->part->schedule->seconds, times = 1;
    if (role->kind != BF_ROLE_JOB && lone_seconds > 0)
        times = fmax(fmax(ldexp(1, collision.exponent), lone_seconds) / bf_role_cycle_seconds(role, lone_seconds), 1);
    for (unsigned i = 0; i < outline->crews->len; i++) {
        if (!(shifts[i].seconds > 0))
            continue;
        unsigned threads = whole_threads(shifts[i].threads);
        struct bf_stretch rest = stretch_of(bf_outline_crew(outline, i));
        rest.priority = (uint8_t)bf_placed_priority(role->placement, rest.priority);
        struct bf_stretch first = rest;
        first.priority += rest.priority == collision.priority;
        double seconds = shifts[i].seconds * times / threads;
        double ahead = rest.priority ? seconds : fmin(seconds, collision.slice_seconds / performer->slowness[end]);
        struct bf_sketch *sketch =
            add_backdrop(cast, performer, end, threads, (struct bf_placement){.cpus = role->placement.cpus});
        bf_sketch_add(sketch, first, ahead);
        bf_sketch_add(sketch, rest, seconds - ahead);
    }
}
