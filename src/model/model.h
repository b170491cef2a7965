/* model.h: what a board makes of a profile. */
#pragma once

#include "boards/catalog.h"
#include "model/rhythm.h"
#include "profile/profile.h"

/* Where CPU time goes. */
enum bf_cause {
    BF_CAUSE_ISSUE,
    BF_CAUSE_DEPENDENCIES,
    BF_CAUSE_BRANCHES,
    BF_CAUSE_FLOAT, /* floating point, SIMD and crypto: their latency and their pipes */
    BF_CAUSE_L1,    /* waiting for loads that hit */
    BF_CAUSE_L2,
    BF_CAUSE_L3,
    BF_CAUSE_MEMORY,
    BF_CAUSE_KERNEL,
    BF_CAUSE_COUNT
};
/* The names in JSON, which are also the values of `bottleneck`. */
extern const char *const bf_cause_names[BF_CAUSE_COUNT];

/* With `cannot_run`, every figure is unknown and a warning says why. */
struct bf_estimate {
    struct bf_target target;
    enum bf_isa userland;
    bool cannot_run;
    double instructions;
    double seconds, seconds_low, seconds_high; /* wall clock; the range holds the truth in four cases of five */
    double user_seconds;                       /* summed over threads */
    double cause_seconds[BF_CAUSE_COUNT];      /* they add up to user and kernel time */
    double sleep_seconds, outside_seconds;     /* the parts of `seconds` with no core at work */
    enum bf_cause bottleneck;
    struct bf_rhythm rhythm;
    GPtrArray *warnings;
};

/* A time that the program took on a real board. */
struct bf_measurement {
    struct bf_target target;
    enum bf_isa userland;
    double seconds;
    double estimated_seconds; /* before any measurement corrected it */
};

/* What the estimates of one profile rest on. The model owns all that it points to. */
struct bf_evidence {
    const char *id;          /* arm-trace, translated-trace, counters, time */
    const char *description; /* completes "The estimate rests on ..." */
    const char *next_step;   /* the one command that would narrow it most, or NULL */
    const struct bf_measurement *measurements;
    size_t measurement_count;
};

struct bf_model;

/* Borrows both for its life. Fails if the profile holds nothing to estimate from. */
struct bf_model *bf_model_new(const struct bf_profile *profile, const struct bf_catalog *catalog, struct bf_error *err);
void bf_model_free(struct bf_model *model); /* accepts NULL */

/* Corrects every later estimate by a wall-clock time. A board that lacks the userland is taken to have run its default.
 * If `estimated_seconds` is known, the measurement is from another profile's evidence, and its error is carried over.
 */
void bf_model_measure(struct bf_model *model, const struct bf_measurement *measurement);

/* `userland` is BF_ISA_AARCH64, BF_ISA_ARM, or BF_ISA_UNKNOWN for the default. */
struct bf_estimate bf_model_estimate(struct bf_model *model, const struct bf_target *target, enum bf_isa userland);
/* With no figure known, and no warning. */
struct bf_estimate bf_estimate_unknown(const struct bf_target *target, enum bf_isa userland);
void bf_estimate_clear(struct bf_estimate *estimate);

/* A change to a board or to its use. Zeros change nothing. For another clock, change the target. */
struct bf_variant {
    double memory_speed;  /* DRAM has this many times the bandwidth, and its latency is divided by as much */
    unsigned core_factor; /* each cluster has this many times the cores */
    unsigned instances;   /* copies run in step, and share cores, caches and bandwidth; the figures are those of one */
};
struct bf_estimate bf_model_estimate_variant(struct bf_model *model, const struct bf_target *target,
                                             enum bf_isa userland, struct bf_variant variant);

/* Where an estimate's CPU time goes. Both are NULL unless the profile has a trace. Free each with g_free. */
struct bf_attribution {
    double *block_seconds;  /* for each of the trace's blocks; they add up to user_seconds */
    double *thread_seconds; /* for each of its threads; they add up to user and kernel time */
};
/* Replays every window, so it costs as much as the estimates of some thirty boards. */
struct bf_attribution bf_model_attribute(struct bf_model *model, const struct bf_estimate *estimate);

struct bf_evidence bf_model_evidence(const struct bf_model *model);
/* Those that hold for every board, without the profile's own. Ask after the last estimate. */
const GPtrArray *bf_model_warnings(const struct bf_model *model);
