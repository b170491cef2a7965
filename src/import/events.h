/* events.h: what the names of perf's and simpleperf's events mean. */
#pragma once

#include "profile/profile.h"

/* A quantity is an enum bf_figure, a class of the mix, or one of these, which only help to find those. */
enum {
    BF_QUANTITY_MIX = BF_FIGURE_COUNT, /* plus an enum bf_mix */
    BF_QUANTITY_SPECULATED = BF_QUANTITY_MIX + BF_MIX_COUNT,
    BF_QUANTITY_CPU_CLOCK,
    BF_QUANTITY_LAST_LEVEL_LOADS,
    BF_QUANTITY_COUNT
};

enum bf_event_kind {
    BF_EVENT_HARDWARE,
    BF_EVENT_SPECULATIVE,    /* includes work that the core discarded */
    BF_EVENT_PART,           /* adds up with the other parts of its quantity */
    BF_EVENT_FAMILY_MEANING, /* every family has the name, but only in its own is it this quantity */
    BF_EVENT_SOFTWARE,
    BF_EVENT_CLOCK, /* in milliseconds or nanoseconds */
    BF_EVENT_NANOSECONDS
};

struct bf_perf_event {
    const char *name;
    int quantity;
    enum bf_event_kind kind;
    const char *family; /* of architectures, if only one has the event */
};

/* Of the events for one quantity, the best comes first. */
enum { BF_MAX_PERF_EVENTS = 96 };
extern const struct bf_perf_event bf_perf_events[];
extern const int bf_perf_event_count;

enum bf_event_mode { BF_MODE_ALL, BF_MODE_USER, BF_MODE_KERNEL, BF_MODE_COUNT };

struct bf_event_name {
    int event; /* index into bf_perf_events */
    enum bf_event_mode mode;
    char pmu[48];    /* empty unless it names a type of core */
    enum bf_isa isa; /* that of the PMU */
};

/* Reads "cycles", "cycles:u" or "cpu_core/cycles/u". False for an event of no use, or one counted outside the cores. */
bool bf_event_name_read(const char *text, struct bf_event_name *name);
/* perf prints one event of a pair, and the rate of misses among loads. Gives the event that stands for the other one,
 * or -1. The first event's count times the rate to the power `exponent` is the other's. */
int bf_event_implied_by(int event, int *exponent);
/* Whether the event is given as a number, as in "r08" and "cpu/event=0xc0/". */
bool bf_event_name_is_raw(const char *text);
