#include "model/sched/pacing.h"

#include "util/figure.h"

/* A thread that paces itself asks for this share of the time that any thread takes. */
static const double least_paced_share = 0.1;
/* One that lives until the others end, and has less of the work than this, is a runtime's housekeeper. */
static const double housekeeping_share = 0.01;

struct sleeping {
    double sleeps, ticks, sleep_seconds, period_seconds;
};

static struct sleeping sleeping_of(const struct bf_thread *thread)
{
    struct sleeping sleeping = {0};
    for (unsigned i = 0; i < thread->stretches->len; i++) {
        const struct bf_stretch *stretch = &g_array_index(thread->stretches, struct bf_stretch, i);
        sleeping.sleeps += (double)stretch->sleeps;
        sleeping.ticks += (double)stretch->ticks;
        sleeping.sleep_seconds += stretch->sleep_seconds;
        sleeping.period_seconds += stretch->period_seconds;
    }
    return sleeping;
}

/* A loop's first wait has no tick to be reckoned from. It is logged as a sleep, which lacks the work before it. */
static double period_of(struct sleeping sleeping)
{
    if (!(sleeping.period_seconds > sleeping.sleep_seconds))
        return BF_UNKNOWN;
    if (sleeping.sleeps == 1 && sleeping.ticks > 0)
        return sleeping.period_seconds / sleeping.ticks;
    return (sleeping.sleep_seconds + sleeping.period_seconds) / (sleeping.sleeps + sleeping.ticks);
}

struct bf_pacing bf_pacing_unknown(void)
{
    return (struct bf_pacing){BF_NONE, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN, BF_UNKNOWN};
}

struct bf_pacing bf_pacing_of(const struct bf_trace *trace)
{
    const struct bf_thread *threads = (const struct bf_thread *)trace->threads->data;
    double longest_seconds = 0, instructions = 0;
    bool ends_itself = false;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        struct sleeping sleeping = sleeping_of(&threads[i]);
        double work_seconds = (double)threads[i].instructions / BF_NOMINAL_INSTRUCTIONS_PER_SECOND;
        instructions += (double)threads[i].instructions;
        ends_itself |= !threads[i].cut_off;
        longest_seconds = fmax(longest_seconds, fmax(work_seconds + sleeping.sleep_seconds, sleeping.period_seconds));
    }
    struct bf_pacing pacing = bf_pacing_unknown();
    uint64_t most_instructions = 0;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        struct sleeping sleeping = sleeping_of(&threads[i]);
        double asked_seconds = sleeping.sleep_seconds + sleeping.period_seconds,
               cycles = sleeping.sleeps + sleeping.ticks;
        double work_share = (double)threads[i].instructions / fmax(instructions, 1);
        if (ends_itself && threads[i].cut_off && work_share < housekeeping_share)
            continue;
        if (cycles < BF_LEAST_CYCLES || asked_seconds < least_paced_share * longest_seconds ||
            threads[i].instructions < most_instructions)
            continue;
        most_instructions = threads[i].instructions;
        pacing.thread = i;
        pacing.period_seconds = period_of(sleeping);
        pacing.cycles = cycles;
        pacing.ticks = sleeping.ticks;
        pacing.work_share = work_share;
    }
    return pacing;
}

struct bf_pacing bf_pacing_in(struct bf_pacing pacing, const struct bf_trace *trace, const struct bf_schedule *schedule)
{
    if (pacing.thread == BF_NONE)
        return pacing;
    const struct bf_thread *threads = (const struct bf_thread *)trace->threads->data;
    const struct bf_turn *turns = schedule->turns;
    for (unsigned i = 0; i < pacing.thread; i++)
        turns += threads[i].stretches->len;
    pacing.late_ticks = 0;
    for (unsigned i = 0; i < threads[pacing.thread].stretches->len; i++)
        pacing.late_ticks += turns[i].late_ticks;
    pacing.cpu_seconds = schedule->core_seconds / pacing.cycles;
    return pacing;
}
