#include "model/plan/outline.h"

/* A crew that keeps this share of its CPUs busy may have more threads with work than it has cores. */
static const double saturation = 0.9;

/* Sums over one crew's turns in one phase. */
struct tally {
    double core_seconds;
    double weighted_slices; /* the share of a core that each had while it had work, times its time on one */
};

unsigned bf_outline_crew_of(const struct bf_outline *outline, const struct bf_stretch *stretch)
{
    unsigned index = 0;
    while (index < outline->crews->len && (bf_outline_crew(outline, index)->priority != stretch->priority ||
                                           bf_outline_crew(outline, index)->cpus != stretch->cpus))
        index++;
    return MIN(index, BF_MAX_CREWS - 1);
}

static double phase_at(const struct bf_outline *outline, struct bf_run_clocks moment)
{
    double phase = (moment.seconds - moment.idle_seconds) / outline->busy_seconds * BF_PHASES;
    return phase > 0 ? fmin(phase, BF_PHASES) : 0;
}

static const struct bf_stretch *asked_by(const struct bf_part *part, const struct bf_stretch *stretch,
                                         enum bf_grade grade)
{
    const GArray *first = g_array_index(part->trace->threads, struct bf_thread, 0).stretches;
    return part->device_totals && stretch == (const void *)first->data ? &part->device_totals[grade] : stretch;
}

/* Fills in a demand for each grade. False if there is none. */
static bool price_devices(const struct bf_part *part, const struct bf_stretch *stretch, struct bf_io_demand *demands)
{
    const struct bf_stretch *most = asked_by(part, stretch, BF_GRADE_CHEAP);
    if (!bf_io_uses(most, BF_DEVICE_STORAGE) && !bf_io_uses(most, BF_DEVICE_NETWORK))
        return false;
    for (int grade = 0; grade < BF_GRADE_COUNT; grade++)
        demands[grade] = bf_io_demand_of(&part->io[grade], asked_by(part, stretch, grade));
    return true;
}

/* How many times it blocks on storage. A sync waits for all of its scattered pages at once. */
static double requests_of(const struct bf_part *part, const struct bf_stretch *stretch, enum bf_grade grade)
{
    const struct bf_stretch *asked = asked_by(part, stretch, grade);
    const double writes = (double)(asked->syncs ? asked->syncs : asked->write_seeks);
    return fmax(writes + (double)asked->direct_reads + (double)asked->read_seeks * part->io[grade].missed_share, 1);
}

static void add_device_use(struct bf_outline *outline, const struct bf_thread *thread)
{
    struct bf_io_demand laps[BF_GRADE_COUNT] = {0}, demands[BF_GRADE_COUNT];
    for (unsigned i = 0; i < thread->stretches->len; i++) {
        const struct bf_stretch *stretch = &g_array_index(thread->stretches, struct bf_stretch, i);
        const bool uses = price_devices(outline->part, stretch, demands);
        for (int grade = 0; grade < BF_GRADE_COUNT; grade++) {
            struct bf_device_use *use = &outline->devices[grade];
            if (stretch->flags & BF_STRETCH_BEGINS_ITERATION)
                laps[grade] = (struct bf_io_demand){0};
            if (uses) {
                bf_io_demand_add(&use->run, &demands[grade], 1);
                bf_io_demand_add(&laps[grade], &demands[grade], 1);
                use->longest_sync_seconds = fmax(use->longest_sync_seconds,
                                                 demands[grade].blocked / requests_of(outline->part, stretch, grade));
            }
            if (!stretch->iterations)
                continue;
            if (laps[grade].prompt[BF_CHANNEL_STORAGE] > use->iteration.prompt[BF_CHANNEL_STORAGE])
                use->iteration = laps[grade];
            laps[grade] = (struct bf_io_demand){0};
        }
    }
}

static void add_turn(struct bf_outline *outline, const struct bf_stretch *stretch, const struct bf_turn *turn,
                     struct bf_effort effort, struct tally (*tallies)[BF_PHASES])
{
    unsigned index = bf_outline_crew_of(outline, stretch);
    if (index == outline->crews->len)
        g_array_append_vals(outline->crews, &(struct bf_crew){.priority = stretch->priority, .cpus = stretch->cpus}, 1);
    struct bf_crew *crew = bf_outline_crew(outline, index);
    crew->ends_iterations |= stretch->iterations > 0;
    crew->seconds += effort.seconds;
    outline->work_seconds += effort.seconds;
    outline->dram_bytes += effort.dram_bytes;

    struct bf_io_demand demands[BF_GRADE_COUNT];
    const bool uses_devices = price_devices(outline->part, stretch, demands);
    double from = phase_at(outline, turn->work_began), to = phase_at(outline, turn->work_ended);
    double present_seconds = turn->work_ended.seconds - turn->work_began.seconds - turn->inner_idle_seconds;
    double slice = present_seconds > turn->core_seconds ? turn->core_seconds / present_seconds : 1;
    int first = MIN((int)from, BF_PHASES - 1), last = CLAMP((int)to, first, BF_PHASES - 1);
    for (int phase = first; phase <= last; phase++) {
        double share = first == last ? 1 : (fmin(to, phase + 1) - fmax(from, phase)) / (to - from);
        crew->shifts[phase].seconds += share * effort.seconds;
        for (int grade = 0; uses_devices && grade < BF_GRADE_COUNT; grade++)
            bf_io_demand_add(&crew->demands[phase][grade], &demands[grade], share);
        tallies[index][phase].core_seconds += share * turn->core_seconds;
        tallies[index][phase].weighted_slices += share * turn->core_seconds * slice;
    }
}

/* While cores are free, a thread that has none waits for a lock or for another thread, and competes for nothing.
 * Among others, work takes longer the fewer threads it has, so their mean is a harmonic one. */
static double threads_of(const struct bf_outline *outline, const struct bf_crew *crew, struct tally tally)
{
    const struct bf_topology *machine = outline->part->machine;
    double seconds = outline->busy_seconds / BF_PHASES;
    double cpus = crew->cpus ? fmin(__builtin_popcountll(crew->cpus), machine->cores) : machine->cores;
    bool saturated = tally.core_seconds * machine->instances >= saturation * cpus * seconds;
    double crowding = saturated && tally.weighted_slices > 0 ? tally.core_seconds / tally.weighted_slices : 1;
    return seconds > 0 ? tally.core_seconds / seconds * crowding : 0;
}

/* Tells apart the time in which no thread wants a core. A sync holds up a crew's work only as far as there is such
 * time, and else goes on beside it, since another thread has made it. */
static void explain_stalls(struct bf_outline *outline, int phase)
{
    struct bf_io_demand all = {0};
    double threads = 0, device_seconds = 0;
    for (unsigned i = 0; i < outline->crews->len; i++) {
        threads += bf_outline_crew(outline, i)->shifts[phase].threads;
        bf_io_demand_add(&all, &bf_outline_crew(outline, i)->demands[phase][BF_GRADE_TYPICAL], 1);
    }
    for (int channel = 0; channel < BF_CHANNEL_COUNT; channel++)
        device_seconds = fmax(device_seconds, all.prompt[channel] + all.deferred[channel]);
    const double seconds = fmax(1 - threads, 0) * outline->busy_seconds / BF_PHASES;
    outline->stalled_seconds[phase] = fmax(seconds - device_seconds * outline->part->machine->instances, 0);
    for (unsigned i = 0; all.blocked > seconds && i < outline->crews->len; i++)
        for (int grade = 0; grade < BF_GRADE_COUNT; grade++)
            bf_outline_crew(outline, i)->demands[phase][grade].blocked *= seconds / all.blocked;
}

/* When its last thread ends. Buffers may take longer to empty. */
static struct bf_run_clocks end_of(const struct bf_part *part)
{
    struct bf_run_clocks end = {0};
    for (size_t i = bf_trace_stretch_count(part->trace); i-- > 0;)
        if (part->schedule->turns[i].ended.seconds > end.seconds)
            end = part->schedule->turns[i].ended;
    return end;
}

struct bf_outline bf_outline_of(const struct bf_part *part)
{
    const struct bf_schedule *schedule = part->schedule;
    const struct bf_run_clocks end = end_of(part);
    struct bf_outline outline = {.part = part,
                                 .crews = g_array_new(FALSE, TRUE, sizeof(struct bf_crew)),
                                 .busy_seconds = fmax(end.seconds - end.idle_seconds, 0),
                                 .idle_seconds = end.idle_seconds};
    struct tally tallies[BF_MAX_CREWS][BF_PHASES] = {0};
    for (size_t i = 0, next = 0; i < part->trace->threads->len; i++) {
        const struct bf_thread *thread = &g_array_index(part->trace->threads, struct bf_thread, i);
        const GArray *stretches = thread->stretches;
        add_device_use(&outline, thread);
        for (unsigned own = 0; own < stretches->len; own++, next++)
            add_turn(&outline, &g_array_index(stretches, struct bf_stretch, own), &schedule->turns[next],
                     part->prices->alone[next], tallies);
    }
    g_array_set_size(outline.crews, MAX(outline.crews->len, 1));
    for (unsigned i = 0; i < outline.crews->len; i++) {
        struct bf_crew *crew = bf_outline_crew(&outline, i);
        for (int phase = 0; phase < BF_PHASES; phase++)
            crew->shifts[phase].threads = threads_of(&outline, crew, tallies[i][phase]);
    }
    for (int phase = 0; phase < BF_PHASES; phase++)
        explain_stalls(&outline, phase);
    return outline;
}

void bf_outline_clear(struct bf_outline *outline)
{
    g_clear_pointer(&outline->crews, g_array_unref);
}

struct bf_effort bf_outline_second(struct bf_outline *outline, unsigned cluster)
{
    struct bf_effort *second = &outline->crowded[cluster];
    if (second->seconds > 0 || !(outline->work_seconds > 0))
        return *second;
    const struct bf_prices *prices = outline->part->prices;
    const struct bf_effort *efforts = prices->crowded(prices->context, cluster);
    for (size_t i = bf_trace_stretch_count(outline->part->trace); i-- > 0;) {
        second->seconds += efforts[i].seconds / outline->work_seconds;
        second->dram_bytes += efforts[i].dram_bytes / outline->work_seconds;
    }
    return *second;
}
