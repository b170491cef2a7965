#include "model/cpu/strata.h"

/* What makes one window cost more than another, each in rough cycles for a recorded instruction. The costs only decide
 * which windows are grouped, and never enter an estimate. */
enum {
    FEATURE_UOPS,
    FEATURE_LOADS,
    FEATURE_VECTOR,
    FEATURE_SLOW,
    FEATURE_TAKEN,
    FEATURE_WEAK_MISPREDICTS,
    FEATURE_STRONG_MISPREDICTS,
    FEATURE_CODE_MISSES,
    FEATURE_PAST_L1,
    FEATURE_PAST_SMALL_CACHE,
    FEATURE_PAST_LARGE_CACHE,
    FEATURE_STREAMED,
    FEATURE_COUNT
};

struct point {
    double features[FEATURE_COUNT];
    double weight, key;
    unsigned window;
};

/* A run of the sorted points. */
struct group {
    unsigned first, count;
    double mean[FEATURE_COUNT];
    double scatter; /* how much error it would add if one window stood for it */
    int widest_feature;
};

static void add_access_features(const GArray *accesses, double *features)
{
    const uint8_t l1 = bf_distance_code((32 << 10) / BF_LINE_BYTES);
    const uint8_t small = bf_distance_code((384 << 10) / BF_LINE_BYTES);
    const uint8_t large = bf_distance_code((2048 << 10) / BF_LINE_BYTES);
    for (unsigned i = 0; i < accesses->len; i++) {
        const struct bf_access *access = &g_array_index(accesses, struct bf_access, i);
        features[FEATURE_PAST_L1] += 8 * (access->line_distance > l1);
        if (access->flags & (BF_ACCESS_STREAM | BF_ACCESS_WRITE)) {
            features[FEATURE_STREAMED] += 20 * (access->line_distance > small);
        } else {
            features[FEATURE_PAST_SMALL_CACHE] += 100 * (access->line_distance > small);
            features[FEATURE_PAST_LARGE_CACHE] += 100 * (access->line_distance > large);
        }
    }
}

static struct point point_of(const struct bf_window *window, const struct bf_decoded_code *code)
{
    const uint8_t l1 = bf_distance_code((32 << 10) / BF_LINE_BYTES);
    struct point point = {.weight = window->weight};
    double *features = point.features, instructions = 0;
    for (unsigned i = 0; i < window->steps->len; i++) {
        const struct bf_step *step = &g_array_index(window->steps, struct bf_step, i);
        const struct bf_block_uops *block = &code->blocks[step->block];
        instructions += block->recorded_instructions;
        features[FEATURE_UOPS] += 0.7 * block->count;
        features[FEATURE_LOADS] += block->load_uops;
        features[FEATURE_VECTOR] += 2 * block->vector_uops;
        features[FEATURE_SLOW] += 15 * block->slow_uops;
        features[FEATURE_TAKEN] += 2 * ((step->outcome & BF_STEP_TAKEN) != 0);
        features[FEATURE_WEAK_MISPREDICTS] += 8 * (step->outcome >> BF_PREDICTOR_SMALL & 1);
        features[FEATURE_STRONG_MISPREDICTS] += 12 * (step->outcome >> BF_PREDICTOR_LARGE & 1);
        features[FEATURE_CODE_MISSES] += step->code_distance == BF_DISTANCE_FAR ? 100 : 15 * (step->code_distance > l1);
    }
    add_access_features(window->accesses, features);
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        features[feature] /= fmax(instructions, 1);
    return point;
}

static struct group group_of(const struct point *points, unsigned first, unsigned count)
{
    struct group group = {.first = first, .count = count};
    double weight = G_MINDOUBLE, widest = -1, variance = 0;
    for (unsigned i = first; i < first + count; i++)
        weight += points[i].weight;
    for (int feature = 0; feature < FEATURE_COUNT; feature++) {
        double spread = 0;
        for (unsigned i = first; i < first + count; i++)
            group.mean[feature] += points[i].weight / weight * points[i].features[feature];
        for (unsigned i = first; i < first + count; i++) {
            double offset = points[i].features[feature] - group.mean[feature];
            spread += points[i].weight / weight * offset * offset;
        }
        variance += spread;
        if (spread > widest) {
            widest = spread;
            group.widest_feature = feature;
        }
    }
    /* Windows with equal features still differ in their dependencies. */
    const double unseen_variance = 0.01;
    group.scatter = count > 1 ? weight * weight * (variance + unseen_variance) : -1;
    return group;
}

static int by_key(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->window < b->window ? -1 : 1;
}

/* Cuts `group` at the mean of its widest feature, keeps the lower part and returns the upper. */
static struct group split(struct point *points, struct group *group)
{
    struct point *own = points + group->first;
    for (unsigned i = 0; i < group->count; i++)
        own[i].key = own[i].features[group->widest_feature];
    qsort(own, group->count, sizeof *own, by_key);
    unsigned cut = 1;
    while (cut < group->count - 1 && own[cut].key < group->mean[group->widest_feature])
        cut++;
    if (own[0].key == own[group->count - 1].key)
        cut = group->count / 2;
    struct group upper = group_of(points, group->first + cut, group->count - cut);
    *group = group_of(points, group->first, cut);
    return upper;
}

/* The window nearest the mean, in each feature and in their sum, which stands for its cost. */
static unsigned most_typical(const struct point *points, const struct group *group)
{
    unsigned best = group->first;
    double nearest = INFINITY;
    for (unsigned i = group->first; i < group->first + group->count; i++) {
        double distance = 0, sum = 0;
        for (int feature = 0; feature < FEATURE_COUNT; feature++) {
            double offset = points[i].features[feature] - group->mean[feature];
            distance += offset * offset;
            sum += offset;
        }
        if (distance + sum * sum < nearest) {
            nearest = distance + sum * sum;
            best = i;
        }
    }
    return points[best].window;
}

struct bf_strata bf_strata_of(const struct bf_trace *trace, const struct bf_decoded_code *code, unsigned most)
{
    unsigned windows = trace->windows->len;
    struct bf_strata strata = {.count = MIN(most, windows)};
    if (strata.count == 0)
        return strata;
    g_autofree struct point *points = g_new(struct point, windows);
    for (unsigned i = 0; i < windows; i++) {
        points[i] = point_of(&g_array_index(trace->windows, struct bf_window, i), code);
        points[i].window = i;
    }
    g_autofree struct group *groups = g_new(struct group, strata.count);
    groups[0] = group_of(points, 0, windows);
    for (unsigned made = 1; made < strata.count; made++) {
        unsigned worst = 0;
        for (unsigned i = 1; i < made; i++)
            if (groups[i].scatter > groups[worst].scatter)
                worst = i;
        groups[made] = split(points, &groups[worst]);
    }
    strata.representative = g_new(unsigned, strata.count);
    strata.of_window = g_new(unsigned, windows);
    for (unsigned i = 0; i < strata.count; i++) {
        strata.representative[i] = most_typical(points, &groups[i]);
        for (unsigned member = 0; member < groups[i].count; member++)
            strata.of_window[points[groups[i].first + member].window] = i;
    }
    return strata;
}

void bf_strata_clear(struct bf_strata *strata)
{
    g_free(strata->representative);
    g_free(strata->of_window);
}
