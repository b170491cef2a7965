#include "model/sched/load.h"

#include "model/sched/pacing.h"
#include "util/figure.h"

enum { BINS_PER_STRETCH = 10, BINS = BF_LOAD_STRETCHES * BINS_PER_STRETCH };
/* The worst stretch is no longer than this, unless a period or a bin is. */
static const double longest_stretch_seconds = 1;

struct bf_load bf_load_unknown(void)
{
    const struct bf_load_share share = {BF_UNKNOWN, BF_UNKNOWN};
    struct bf_load load = {.mean = share, .worst = share, .worst_stretch_seconds = BF_UNKNOWN};
    for (int i = 0; i < BF_LOAD_STRETCHES; i++)
        load.series[i] = share;
    return load;
}

static bool goes_in_cycles(const struct bf_thread *thread)
{
    double cycles = 0;
    for (unsigned i = 0; i < thread->stretches->len && cycles < BF_LEAST_CYCLES; i++) {
        const struct bf_stretch *stretch = &g_array_index(thread->stretches, struct bf_stretch, i);
        cycles += (double)stretch->sleeps + (double)stretch->ticks +
                  (stretch->outside_seconds > 0 || stretch->arrival_seconds > 0);
    }
    return cycles >= BF_LEAST_CYCLES;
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
    bool is_cyclic = goes_in_cycles(thread);
    double core_seconds = 0;
    bins->first = BINS;
    bins->last = 0;
    for (unsigned i = 0; i < thread->stretches->len; i++) {
        const struct bf_turn *turn = &turns[i];
        double end = is_cyclic ? turn->ended.seconds : turn->work_ended.seconds;
        spread(bins, turn->work_began.seconds / bin_seconds, end / bin_seconds, turn->core_seconds / bin_seconds);
        core_seconds += turn->core_seconds;
    }
    for (int bin = bins->first; bin <= bins->last; bin++) {
        bins->board[bin] += bins->thread[bin];
        bins->busiest_thread[bin] = fmax(bins->busiest_thread[bin], bins->thread[bin]);
        bins->thread[bin] = 0;
    }
    return core_seconds;
}

static struct bf_load_share share_of(double busiest_thread, double all, double cores)
{
    double board = fmin(all / cores, 1);
    return (struct bf_load_share){fmin(fmax(busiest_thread, board), 1), board};
}

static struct bf_load_share share_over(const struct bins *bins, int first, int count, double cores)
{
    double busiest_thread = 0, all = 0;
    for (int bin = first; bin < first + count; bin++) {
        busiest_thread += bins->busiest_thread[bin];
        all += bins->board[bin];
    }
    return share_of(busiest_thread / count, all / count, cores);
}

struct bf_load bf_load_of(const struct bf_trace *trace, const struct bf_topology *machine,
                          const struct bf_schedule *schedule, double cycles)
{
    double seconds = schedule->seconds, bin_seconds = seconds / BINS, busiest_seconds = 0;
    if (!(bin_seconds > 0))
        return bf_load_unknown();
    double cores = (double)machine->cores / machine->instances;
    struct bins bins = {0};
    const struct bf_turn *turns = schedule->turns;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        const struct bf_thread *thread = &g_array_index(trace->threads, struct bf_thread, i);
        busiest_seconds = fmax(busiest_seconds, add_thread(&bins, thread, turns, bin_seconds));
        turns += thread->stretches->len;
    }

    struct bf_load load = {.mean = share_of(busiest_seconds / seconds, schedule->core_seconds / seconds, cores)};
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
