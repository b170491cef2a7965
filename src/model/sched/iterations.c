#include "model/sched/iterations.h"

#include "util/figure.h"

/* One iteration, which stands for `count`. */
struct lap {
    double seconds, idle_seconds, cpu_seconds, count;
};

struct bf_iterations bf_iterations_unknown(void)
{
    const double x = BF_UNKNOWN;
    return (struct bf_iterations){x, x, x, x, x, x, x, x, x, x, x, x, x, x};
}

static void add_clocks(struct bf_run_clocks *sum, struct bf_run_clocks from, struct bf_run_clocks to)
{
    sum->seconds += to.seconds - from.seconds;
    sum->core_seconds += to.core_seconds - from.core_seconds;
    sum->idle_seconds += to.idle_seconds - from.idle_seconds;
}

/* An iteration is idle while its own thread sleeps, or while the whole board does. */
static void add_laps(GArray *laps, const struct bf_thread *thread, const struct bf_turn *turns)
{
    struct bf_run_clocks sum = {0};
    double own_idle_seconds = 0;
    for (unsigned i = 0; i < thread->stretches->len; i++) {
        const struct bf_stretch *stretch = &g_array_index(thread->stretches, struct bf_stretch, i);
        const struct bf_turn *turn = &turns[i];
        bool rests = stretch->flags & BF_STRETCH_RESTS;
        if (stretch->flags & BF_STRETCH_BEGINS_ITERATION || i == 0) {
            sum = (struct bf_run_clocks){0};
            own_idle_seconds = 0;
        } else {
            add_clocks(&sum, turn[-1].ended, turn->work_began);
        }
        add_clocks(&sum, turn->work_began, turn->work_ended);
        if (rests) {
            sum.seconds -= turn->inner_idle_seconds;
            sum.idle_seconds = fmax(sum.idle_seconds - turn->inner_idle_seconds, 0);
        } else {
            own_idle_seconds += turn->inner_idle_seconds;
        }
        if (stretch->iterations) {
            double seconds = fmax(sum.seconds, 0), idle_seconds = fmax(sum.idle_seconds, own_idle_seconds);
            struct lap lap = {seconds, fmin(idle_seconds, seconds), sum.core_seconds, (double)stretch->iterations};
            g_array_append_val(laps, lap);
            sum = (struct bf_run_clocks){0};
            own_idle_seconds = 0;
        }
        if (!rests) {
            add_clocks(&sum, turn->work_ended, turn->ended);
            own_idle_seconds += turn->ended.seconds - turn->work_ended.seconds;
        }
    }
}

static const struct bf_effort *same_efforts(void *efforts, unsigned cluster G_GNUC_UNUSED)
{
    return efforts;
}

/* A trace of format 1 has only the size of each group of iterations. Each is played as a lone stretch. */
static void add_groups(GArray *laps, const struct bf_trace *trace, const struct bf_topology *machine,
                       const struct bf_prices *prices)
{
    const struct bf_thread *threads = (const struct bf_thread *)trace->threads->data;
    const struct bf_iteration_group *groups = (const struct bf_iteration_group *)trace->iterations->data;
    g_autofree double *instruction_seconds = g_new0(double, trace->threads->len);
    const struct bf_effort *effort = prices->alone;
    for (unsigned i = 0; i < trace->threads->len; i++)
        for (unsigned own = 0; own < threads[i].stretches->len; own++)
            instruction_seconds[i] += effort++->seconds / fmax((double)threads[i].instructions, 1);

    struct bf_trace *lone = bf_trace_new();
    struct bf_thread *thread = bf_trace_add_thread(lone);
    g_autofree struct bf_effort *efforts = g_new0(struct bf_effort, trace->iterations->len);
    for (unsigned i = 0; i < trace->iterations->len; i++) {
        /* The other threads' work is waited for only as far as the other cores cannot do it meanwhile. */
        double own = (double)groups[i].own_instructions, other_cores = (double)machine->cores / machine->instances - 1;
        double crowd = CLAMP((double)groups[i].other_instructions - own * other_cores, 0, (double)INT64_MAX);
        struct bf_stretch stretch = {.after_thread = BF_NONE,
                                     .flags = BF_STRETCH_MERGED | BF_STRETCH_BEGINS_ITERATION,
                                     .handoff_instructions = groups[i].awaited_instructions,
                                     .crowd_instructions = (uint64_t)crowd,
                                     .iterations = groups[i].count};
        g_array_append_val(thread->stretches, stretch);
        efforts[i].seconds = own * instruction_seconds[groups[i].thread];
    }
    struct bf_prices lone_prices = {.alone = efforts,
                                    .crowded = same_efforts,
                                    .context = efforts,
                                    .instruction_seconds = prices->instruction_seconds};
    struct bf_schedule played = bf_schedule_of(lone, machine, &lone_prices);
    unsigned first = laps->len;
    add_laps(laps, thread, played.turns);
    for (unsigned i = 0; i < trace->iterations->len; i++)
        g_array_index(laps, struct lap, first + i).cpu_seconds +=
            (double)groups[i].other_instructions * prices->instruction_seconds;
    bf_schedule_clear(&played);
    bf_trace_free(lone);
}

static int by_seconds(const void *a, const void *b)
{
    const struct lap *left = a, *right = b;
    return (left->seconds > right->seconds) - (left->seconds < right->seconds);
}

/* This many of the iterations take as long as the result, or less. */
static const struct lap *at_rank(const GArray *sorted, double rank)
{
    const struct lap *lap = (const struct lap *)sorted->data, *last = lap + sorted->len - 1;
    while (lap < last && (rank -= lap->count) > 0)
        lap++;
    return lap;
}

struct bf_iterations bf_iterations_of(const struct bf_trace *trace, const struct bf_topology *machine,
                                      const struct bf_prices *prices, const struct bf_schedule *schedule)
{
    g_autoptr(GArray) laps = g_array_new(FALSE, FALSE, sizeof(struct lap));
    const struct bf_turn *turns = schedule->turns;
    for (unsigned i = 0; i < trace->threads->len; i++) {
        const struct bf_thread *thread = &g_array_index(trace->threads, struct bf_thread, i);
        add_laps(laps, thread, turns);
        turns += thread->stretches->len;
    }
    if (trace->iterations->len)
        add_groups(laps, trace, machine, prices);
    if (!laps->len)
        return bf_iterations_unknown();

    g_array_sort(laps, by_seconds);
    const struct lap *first = (const struct lap *)laps->data, *worst = first + laps->len - 1, *busiest = worst;
    double count = 0, cpu_seconds = 0;
    for (const struct lap *lap = first; lap <= worst; lap++) {
        count += lap->count;
        cpu_seconds += lap->count * lap->cpu_seconds;
        if (lap->seconds - lap->idle_seconds > busiest->seconds - busiest->idle_seconds)
            busiest = lap;
    }
    const struct lap *median = at_rank(laps, ceil(count / 2)), *p99 = at_rank(laps, ceil(count * 99 / 100));
    return (struct bf_iterations){.count = count,
                                  .median_seconds = median->seconds,
                                  .p99_seconds = p99->seconds,
                                  .worst_seconds = worst->seconds,
                                  .median_idle_seconds = median->idle_seconds,
                                  .p99_idle_seconds = p99->idle_seconds,
                                  .worst_idle_seconds = worst->idle_seconds,
                                  .worst_seconds_low = worst->seconds,
                                  .worst_seconds_high = worst->seconds,
                                  .busiest_seconds = busiest->seconds,
                                  .busiest_idle_seconds = busiest->idle_seconds,
                                  .busiest_cpu_seconds = busiest->cpu_seconds,
                                  .cpu_seconds = cpu_seconds / count,
                                  .worst_share = worst->cpu_seconds / fmax(schedule->core_seconds, G_MINDOUBLE)};
}

static double scaled(double seconds, double idle_seconds, double factor)
{
    return idle_seconds + (seconds - idle_seconds) * factor;
}

void bf_iterations_scale(struct bf_iterations *iterations, double factor, double range_factor)
{
    struct bf_iterations *it = iterations;
    it->cpu_seconds *= factor;
    it->median_seconds = scaled(it->median_seconds, it->median_idle_seconds, factor);
    it->p99_seconds = scaled(it->p99_seconds, it->p99_idle_seconds, factor);
    it->worst_seconds = scaled(it->worst_seconds, it->worst_idle_seconds, factor);
    it->busiest_seconds = scaled(it->busiest_seconds, it->busiest_idle_seconds, factor);
    /* Iterations that idle for different parts of their time can change places. */
    if (it->median_seconds > it->p99_seconds) {
        it->p99_seconds = it->median_seconds;
        it->p99_idle_seconds = it->median_idle_seconds;
    }
    if (it->p99_seconds > it->worst_seconds) {
        it->worst_seconds = it->p99_seconds;
        it->worst_idle_seconds = it->p99_idle_seconds;
    }
    if (it->busiest_seconds > it->worst_seconds) {
        it->worst_seconds = it->busiest_seconds;
        it->worst_idle_seconds = it->busiest_idle_seconds;
    }
    it->worst_seconds_low = scaled(it->worst_seconds, it->worst_idle_seconds, 1 / range_factor);
    it->worst_seconds_high = fmax(scaled(it->worst_seconds, it->worst_idle_seconds, range_factor),
                                  scaled(it->busiest_seconds, it->busiest_idle_seconds, range_factor));
}

void bf_iterations_stretch_range(struct bf_iterations *iterations, double quick, double slow)
{
    double idle_seconds = bf_known_or(iterations->worst_idle_seconds, 0);
    iterations->worst_seconds_low = scaled(iterations->worst_seconds_low, idle_seconds, quick);
    iterations->worst_seconds_high =
        scaled(iterations->worst_seconds_high, fmin(idle_seconds, iterations->busiest_idle_seconds), slow);
}
