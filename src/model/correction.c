#include "model/correction.h"

/* What two targets may have in common, each with the part of the model's error that comes with it. */
enum trait {
    TRAIT_PROGRAM,  /* all have: how much work the recording stands for */
    TRAIT_USERLAND, /* what a rebuild does to the code */
    TRAIT_ORDER,    /* in-order or out-of-order: how the code's parallelism pays */
    TRAIT_CORE,     /* and with it the userland */
    TRAIT_SOC,      /* and the core: caches and memory */
    TRAIT_RUN,      /* and the board, at any clock */
    TRAIT_COUNT
};

/* Assumed shares of the variance. The less a recording says of the program, the more all boards' errors share. */
static const double shares[BF_EVIDENCE_KIND_COUNT][TRAIT_COUNT] = {
    [BF_EVIDENCE_TARGET_TRACE] = {0.10, 0.10, 0.15, 0.35, 0.20, 0.10},
    [BF_EVIDENCE_TRANSLATED_TRACE] = {0.20, 0.25, 0.15, 0.25, 0.10, 0.05},
    [BF_EVIDENCE_COUNTERS] = {0.35, 0.30, 0.15, 0.14, 0.04, 0.02},
    [BF_EVIDENCE_TIME] = {0.45, 0.25, 0.15, 0.10, 0.035, 0.015},
};

/* Standard deviations of log(time): from one run to the next, and between boards that only have a core in common. */
static const double run_spread = 0.025, stand_in_spread = 0.12;
/* The same, assumed, between two clocks of one board that are a factor of e apart. */
static const double clock_spread = 0.1;
/* The stated spread counts as much as this many measurements, when they show that the model is further off. */
static const double spread_confidence = 6;
/* Past this many spreads, an error is not the model's of one board but the program's: the recording stands for less
 * or more work than the job. Boards are assumed to differ in such an error by the second figure's share of it. */
static const double most_model_sigmas = 2, program_error_spread = 0.15;
/* Keeps the equations solvable when a board is measured twice, and then gives the mean. */
static const double jitter = 1e-9;

struct point {
    struct bf_target target;
    enum bf_isa userland;
    double spread;
    double clock_offset; /* log(its clock / that of the board's first measurement), or 0 */
    double error, noise; /* of a measurement: log(measured / estimated), and its spread */
};

struct bf_corrector {
    const double *shares;
    GArray *points;
    double program_variance; /* beyond that of `shares`, as the measurements show it */
};

struct bf_corrector *bf_corrector_new(enum bf_evidence_kind kind)
{
    struct bf_corrector *corrector = g_new(struct bf_corrector, 1);
    *corrector = (struct bf_corrector){shares[kind], g_array_new(FALSE, FALSE, sizeof(struct point)), 0};
    return corrector;
}

void bf_corrector_free(struct bf_corrector *corrector)
{
    g_array_unref(corrector->points);
    g_free(corrector);
}

static bool differ_only_in_clock(const struct point *a, const struct point *b)
{
    return a->userland == b->userland && a->target.cluster->core == b->target.cluster->core &&
           g_str_equal(a->target.board->id, b->target.board->id);
}

/* A board that was measured keeps that spread at any clock. Its error may drift as the clock moves from the measured
 * one. */
static struct point point_of(const struct bf_corrector *corrector, const struct bf_estimate *estimate)
{
    double spread = log(estimate->seconds_high / estimate->seconds) / BF_RANGE_SIGMAS;
    struct point point = {.target = estimate->target, .userland = estimate->userland, .spread = fmax(spread, 0)};
    for (unsigned i = 0; i < corrector->points->len; i++) {
        const struct point *measured = &g_array_index(corrector->points, struct point, i);
        if (differ_only_in_clock(&point, measured)) {
            point.spread = measured->spread;
            point.clock_offset = log(point.target.mhz / measured->target.mhz);
            break;
        }
    }
    return point;
}

static double program_variance(const GArray *points)
{
    double error = 0, spread = 0;
    for (unsigned i = 0; i < points->len; i++) {
        const struct point *point = &g_array_index(points, struct point, i);
        error += point->error / points->len;
        spread += hypot(hypot(point->spread, point->noise), run_spread) / points->len;
    }
    return fmax(error * error - pow(most_model_sigmas * spread, 2), 0);
}

void bf_corrector_add(struct bf_corrector *corrector, const struct bf_estimate *estimate, double seconds, bool exact)
{
    struct point point = point_of(corrector, estimate);
    point.error = log(seconds / estimate->seconds);
    point.noise = exact ? 0 : stand_in_spread;
    if (!isfinite(point.error))
        return;
    g_array_append_val(corrector->points, point);
    corrector->program_variance = program_variance(corrector->points);
}

static double covariance(const struct bf_corrector *corrector, const struct point *a, const struct point *b)
{
    const struct bf_target *one = &a->target, *other = &b->target;
    bool same[TRAIT_COUNT] = {[TRAIT_PROGRAM] = true, [TRAIT_USERLAND] = a->userland == b->userland};
    same[TRAIT_ORDER] = bf_core_is_in_order(one->cluster->core) == bf_core_is_in_order(other->cluster->core);
    same[TRAIT_CORE] = same[TRAIT_USERLAND] && one->cluster->core == other->cluster->core;
    same[TRAIT_SOC] = same[TRAIT_CORE] && g_strcmp0(one->board->soc, other->board->soc) == 0;
    same[TRAIT_RUN] = same[TRAIT_SOC] && differ_only_in_clock(a, b);
    double correlation = 0;
    for (int trait = 0; trait < TRAIT_COUNT; trait++)
        correlation += same[trait] ? corrector->shares[trait] : 0;
    double shared_drift =
        a->clock_offset * b->clock_offset > 0 ? fmin(fabs(a->clock_offset), fabs(b->clock_offset)) : 0;
    double of_board = run_spread * run_spread + shared_drift * clock_spread * clock_spread +
                      corrector->program_variance * program_error_spread * program_error_spread;
    return corrector->program_variance + correlation * a->spread * b->spread + (same[TRAIT_RUN] ? of_board : 0);
}

struct correction {
    double error, spread;
};

/* Conditions on one measurement after another, by Gaussian elimination. The last row is the target's. */
static struct correction correction_for(const struct bf_corrector *corrector, const struct point *target)
{
    const struct point *points = (const void *)corrector->points->data;
    size_t count = corrector->points->len, size = count + 1;
    g_autofree double *matrix = g_new0(double, size *size), *errors = g_new0(double, size);
    double chi_squared = 0, largest = 0;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            matrix[i * size + j] =
                covariance(corrector, i < count ? &points[i] : target, j < count ? &points[j] : target);
    for (size_t i = 0; i < count; i++) {
        matrix[i * size + i] += points[i].noise * points[i].noise + jitter;
        errors[i] = points[i].error;
        chi_squared += errors[i] * errors[i] / matrix[i * size + i];
        largest = fmax(largest, fabs(errors[i]));
    }
    for (size_t known = 0; known < count; known++)
        for (size_t i = known + 1; i < size; i++) {
            double weight = matrix[i * size + known] / matrix[known * size + known];
            errors[i] -= weight * errors[known];
            for (size_t j = known; j < size; j++)
                matrix[i * size + j] -= weight * matrix[known * size + j];
        }
    double inflation = fmax((spread_confidence + chi_squared) / (spread_confidence + (double)count), 1);
    double variance = fmax(matrix[size * size - 1], 0) * inflation;
    return (struct correction){CLAMP(-errors[count], -largest, largest), hypot(sqrt(variance), run_spread)};
}

static void scale_share(struct bf_load_share *share, double factor)
{
    if (bf_known(share->board))
        *share = (struct bf_load_share){fmin(share->busiest_core * factor, 1), fmin(share->board * factor, 1)};
}

static void scale_rhythm(struct bf_rhythm *rhythm, double work_factor, double load_factor, double range_factor)
{
    rhythm->pacing.cpu_seconds *= work_factor;
    bf_iterations_scale(&rhythm->iterations, work_factor, range_factor);
    scale_share(&rhythm->load.mean, load_factor);
    scale_share(&rhythm->load.worst, load_factor);
    for (int stretch = 0; stretch < BF_LOAD_STRETCHES; stretch++)
        scale_share(&rhythm->load.series[stretch], load_factor);
}

void bf_corrector_apply(const struct bf_corrector *corrector, struct bf_estimate *estimate)
{
    if (corrector->points->len == 0 || !(estimate->seconds > 0))
        return;
    struct point target = point_of(corrector, estimate);
    struct correction correction = correction_for(corrector, &target);
    double factor = exp(correction.error), range_factor = exp(BF_RANGE_SIGMAS * correction.spread);
    double idle = bf_idle_seconds(estimate);
    double busy = fmax(estimate->seconds - idle, 0);

    /* The work is what the model may have wrong, so it takes the change as far as its own range allows: the time of a
     * run that mostly sleeps says little of it. The waiting takes the rest. */
    double work_range_factor = busy > 0 ? fmax((estimate->seconds_high - idle) / busy, 1) : 1;
    double most = fmax(factor, 1 / factor) * work_range_factor, seconds = estimate->seconds * factor;
    double work_factor = busy > 0 ? CLAMP((seconds - idle) / busy, 1 / most, most) : 1;
    double idle_factor = idle > 0 ? fmax(seconds - busy * work_factor, 0) / idle : 1;
    estimate->sleep_seconds *= idle_factor;
    estimate->outside_seconds *= idle_factor;
    estimate->user_seconds *= work_factor;
    bf_io_scale_waits(&estimate->io, work_factor);
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        estimate->cause_seconds[cause] *= work_factor;
    estimate->slow_work = fmax(range_factor, idle > busy ? work_range_factor : 1);
    estimate->quick_work = 1 / estimate->slow_work;
    scale_rhythm(&estimate->rhythm, work_factor, work_factor / factor, estimate->slow_work);
    estimate->seconds = seconds;
    estimate->seconds_low = seconds / range_factor;
    estimate->seconds_high = seconds * range_factor;
}
