#include "model/sched/rhythm.h"

#include <stdlib.h>

enum { BINS_PER_STRETCH = 10, BINS = BF_LOAD_STRETCHES * BINS_PER_STRETCH };
/* A thread paces itself if it sleeps this often, and asks for this share of the time that any thread takes. */
enum { LEAST_CYCLES = 3 };
static const double least_paced_share = 0.1;
/* The worst stretch is no longer than this, unless a period or a bin is. */
static const double longest_stretch_seconds = 1;

struct bf_rhythm bf_rhythm_unknown(void)
{
    const struct bf_load_share share = {BF_UNKNOWN, BF_UNKNOWN};
    struct bf_rhythm rhythm = {
        .load = {.mean = share, .worst = share, .worst_stretch_seconds = BF_UNKNOWN},
        .pacing = {BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN},
        .iterations = {BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN}};
    for (int i = 0; i < BF_LOAD_STRETCHES; i++)
        rhythm.load.series[i] = share;
    return rhythm;
}

static const struct bf_thread *thread_at(const struct bf_trace *trace, unsigned index)
{
    return &g_array_index(trace->threads, struct bf_thread, index);
}

/* How often the segment gives way to a clock or to its input. */
static double cycles_of(const struct bf_segment *segment)
{
    return (double)segment->sleeps + (segment->outside_seconds > 0 || segment->arrival_seconds > 0);
}

struct habits {
    double sleeps, cycles, sleep_seconds, period_seconds;
};

static struct habits habits_of(const struct bf_thread *thread)
{
    struct habits habits = {0};
    for (unsigned i = 0; i < thread->segments->len; i++) {
        const struct bf_segment *segment = &g_array_index(thread->segments, struct bf_segment, i);
        habits.sleeps += (double)segment->sleeps;
        habits.cycles += cycles_of(segment);
        habits.sleep_seconds += segment->sleep_seconds;
        habits.period_seconds += segment->period_seconds;
    }
    return habits;
}

struct bf_pacing bf_pacing_of(const struct bf_trace *trace, double core_seconds)
{
    double longest_seconds = 0;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        struct habits habits = habits_of(thread_at(trace, i));
        double work_seconds = (double)thread_at(trace, i)->instructions / BF_NOMINAL_INSTRUCTIONS_PER_SECOND;
        longest_seconds = fmax(longest_seconds, fmax(work_seconds + habits.sleep_seconds, habits.period_seconds));
    }
    struct bf_pacing pacing = {BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN};
    uint64_t most_instructions = 0;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        struct habits habits = habits_of(thread_at(trace, i));
        double asked_seconds = habits.sleep_seconds + habits.period_seconds;
        if (habits.sleeps < LEAST_CYCLES || asked_seconds < least_paced_share * longest_seconds ||
            thread_at(trace, i)->instructions < most_instructions)
            continue;
        most_instructions = thread_at(trace, i)->instructions;
        bool is_periodic = habits.period_seconds > habits.sleep_seconds;
        pacing = (struct bf_pacing){is_periodic ? asked_seconds / habits.sleeps : BF_UNKNOWN, habits.sleeps,
                                    core_seconds / habits.sleeps};
    }
    return pacing;
}

/* Busy time in units of one bin's length. */
struct bins {
    double board[BINS], busiest_thread[BINS];
    double thread[BINS];
    int first, last; /* of those in `thread` that are not 0 */
};

static int bin_at(double place)
{
    return place > 0 ? (int)fmin(place, BINS - 1) : 0;
}

static void spread(struct bins *bins, double from, double to, double amount)
{
    int first = bin_at(from), last = MAX(bin_at(to), first);
    for (int bin = first; bin <= last; bin++)
        bins->thread[bin] += first == last ? amount : amount * (fmin(to, bin + 1) - fmax(from, bin)) / (to - from);
    bins->first = MIN(bins->first, first);
    bins->last = MAX(bins->last, last);
}

/* A cycle's work is spread over the whole cycle, so that load does not depend on where a stretch cuts it. Returns the
 * thread's busy time. */
static double add_thread(struct bins *bins, const struct bf_thread *thread, const struct bf_turn *turns,
                         double bin_seconds)
{
    bool is_cyclic = habits_of(thread).cycles >= LEAST_CYCLES;
    double core_seconds = 0;
    bins->first = BINS;
    bins->last = 0;
    for (unsigned i = 0; i < thread->segments->len; i++) {
        const struct bf_turn *turn = &turns[i];
        double end = is_cyclic ? turn->end_seconds : turn->idle_from_seconds;
        spread(bins, turn->start_seconds / bin_seconds, end / bin_seconds, turn->core_seconds / bin_seconds);
        core_seconds += turn->core_seconds;
    }
    for (int bin = bins->first; bin <= bins->last; bin++) {
        bins->board[bin] += bins->thread[bin];
        bins->busiest_thread[bin] = fmax(bins->busiest_thread[bin], bins->thread[bin]);
        bins->thread[bin] = 0;
    }
    return core_seconds;
}

static struct bf_load_share share_of(double busiest_thread, double all, unsigned cores)
{
    double board = fmin(all / cores, 1);
    return (struct bf_load_share){fmin(fmax(busiest_thread, board), 1), board};
}

static struct bf_load_share share_over(const struct bins *bins, int first, int count, unsigned cores)
{
    double busiest_thread = 0, all = 0;
    for (int bin = first; bin < first + count; bin++) {
        busiest_thread += bins->busiest_thread[bin];
        all += bins->board[bin];
    }
    return share_of(busiest_thread / count, all / count, cores);
}

static struct bf_load load_of(const struct bf_run_times *run, double cycles)
{
    const struct bf_trace *trace = run->trace;
    double seconds = run->schedule.seconds, bin_seconds = seconds / BINS, busiest_seconds = 0;
    unsigned cores = run->pace.cores;
    struct bins bins = {0};
    const struct bf_turn *turns = run->turns;
    for (unsigned i = 0; i < trace->threads->len; turns += thread_at(trace, i++)->segments->len)
        busiest_seconds = fmax(busiest_seconds, add_thread(&bins, thread_at(trace, i), turns, bin_seconds));

    struct bf_load load = {.mean = share_of(busiest_seconds / seconds, run->schedule.core_seconds / seconds, cores)};
    for (int i = 0; i < BF_LOAD_STRETCHES; i++)
        load.series[i] = share_over(&bins, i * BINS_PER_STRETCH, BINS_PER_STRETCH, cores);
    double stretch_seconds = fmin(seconds / BF_LOAD_STRETCHES, longest_stretch_seconds);
    if (bf_known(cycles))
        stretch_seconds = fmax(round(stretch_seconds / seconds * cycles), 1) * seconds / cycles;
    int count = bin_at(round(stretch_seconds / bin_seconds) - 1) + 1;
    load.worst_stretch_seconds = count * bin_seconds;
    load.worst = load.mean;
    for (int first = 0; first + count <= BINS; first++) {
        struct bf_load_share share = share_over(&bins, first, count, cores);
        load.worst.busiest_core = fmax(load.worst.busiest_core, share.busiest_core);
        load.worst.board = fmax(load.worst.board, share.board);
    }
    return load;
}

struct timed {
    double seconds, count;
    double share; /* of all the work, in one of them */
};

static int by_seconds(const void *a, const void *b)
{
    const struct timed *left = a, *right = b;
    return (left->seconds > right->seconds) - (left->seconds < right->seconds);
}

/* The time that this many of the iterations take, or less. */
static double seconds_at_rank(const struct timed *sorted, unsigned length, double rank)
{
    unsigned i = 0;
    while (i + 1 < length && (rank -= sorted[i].count) > 0)
        i++;
    return sorted[i].seconds;
}

/* An iteration takes as long as its longest chain of work, or as all its work shared among the cores. */
static struct bf_iterations iterations_of(const struct bf_run_times *run, double range_factor)
{
    const struct bf_trace *trace = run->trace;
    double all_seconds = 0, all_instructions = 0, count = 0, cpu_seconds = 0;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        all_seconds += run->thread_seconds[i];
        all_instructions += (double)thread_at(trace, i)->instructions;
    }
    unsigned length = trace->iterations->len;
    g_autofree struct timed *times = g_new(struct timed, length);
    for (unsigned i = 0; i < length; i++) {
        const struct bf_iteration_group *group = &g_array_index(trace->iterations, struct bf_iteration_group, i);
        double instructions = (double)thread_at(trace, group->thread)->instructions;
        double seconds = run->thread_seconds[group->thread];
        double own = (double)group->own_instructions * seconds / fmax(instructions, 1);
        double other_instruction_seconds = (all_seconds - seconds) / fmax(all_instructions - instructions, 1);
        double chain = own + (double)group->awaited_instructions * other_instruction_seconds;
        double work = own + (double)group->other_instructions * other_instruction_seconds;
        times[i] = (struct timed){fmax(chain / run->pace.pace[0], work / run->pace.pace[run->pace.cores - 1]),
                                  (double)group->count, work / fmax(all_seconds, G_MINDOUBLE)};
        count += times[i].count;
        cpu_seconds += times[i].count * work;
    }
    qsort(times, length, sizeof *times, by_seconds);
    double worst = times[length - 1].seconds;
    double crowding = run->schedule.core_seconds / fmax(all_seconds, G_MINDOUBLE);
    return (struct bf_iterations){.count = count,
                                  .median_seconds = seconds_at_rank(times, length, ceil(count / 2)),
                                  .p99_seconds = seconds_at_rank(times, length, ceil(count * 99 / 100)),
                                  .worst_seconds = worst,
                                  .worst_seconds_low = worst / range_factor,
                                  .worst_seconds_high = worst * range_factor,
                                  .cpu_seconds = cpu_seconds / count * crowding,
                                  .worst_share = times[length - 1].share};
}

struct bf_rhythm bf_rhythm_of(const struct bf_run_times *run, double range_factor)
{
    struct bf_rhythm rhythm = bf_rhythm_unknown();
    if (!(run->schedule.seconds > 0))
        return rhythm;
    rhythm.pacing = bf_pacing_of(run->trace, run->schedule.core_seconds);
    rhythm.load = load_of(run, rhythm.pacing.cycles);
    if (run->trace->iterations->len > 0)
        rhythm.iterations = iterations_of(run, range_factor);
    return rhythm;
}
