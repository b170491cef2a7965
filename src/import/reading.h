/* reading.h: what one report says, and the choice among the reports of a file. */
#pragma once

#include "import/text.h"
#include "profile/profile.h"

/* What there is to say about a report; messages.c has the words. A set is an unsigned with bit N for note N. */
enum bf_note {
    BF_NOTE_BINARY,
    BF_NOTE_NO_PERMISSION,
    BF_NOTE_EVENT_LIST,
    BF_NOTE_BROKEN_JSON,
    BF_NOTE_TOO_SHORT,
    BF_NOTE_ELAPSED_ONLY,
    BF_NOTE_DEAD_PMU,
    BF_NOTE_RAW_EVENTS,
    BF_NOTE_KERNEL_ONLY,
    BF_NOTE_USER_ONLY,
    BF_NOTE_MULTIPLEXED,
    BF_NOTE_CORE_TYPES,
    BF_NOTE_SHARES_OVERLAP,
    BF_NOTE_SYSTEM_WIDE,
    BF_NOTE_ATTACHED,
    BF_NOTE_SPECULATIVE,
    BF_NOTE_ARM_WIDTH,
    BF_NOTE_JMH,
    BF_NOTE_SIMULATED,
    BF_NOTE_BUSYBOX_MEMORY,
    BF_NOTE_CUT_SHORT,
    BF_NOTE_FAILED,
    BF_NOTE_TIME_ONLY,
    BF_NOTE_COUNT
};
#define BF_NOTE(name) (1U << BF_NOTE_##name)

struct bf_reading {
    struct bf_profile *profile; /* NULL until a report starts */
    unsigned line;              /* where it starts */
    unsigned doubtful_line;     /* the first that cannot be read for certain, or 0 */
    unsigned notes;
    uint64_t not_supported, not_counted; /* sets of events */
};

struct bf_findings {
    struct bf_reading best;
    unsigned reports;
    unsigned notes; /* signs of why the file may hold no report */
};

/* Starts a report on this line, unless one is open. */
void bf_reading_open(struct bf_reading *reading, unsigned line);
void bf_reading_clear(struct bf_reading *reading);
void bf_reading_doubt(struct bf_reading *reading, unsigned line);
/* From words joined by spaces, which is all that the tools keep of a command. */
void bf_reading_set_command(struct bf_reading *reading, const char *command);
/* Whether it has an instruction count or a CPU time. */
bool bf_reading_is_usable(const struct bf_reading *reading);

/* Takes an open report and clears `reading`. Keeps the last of those that say most. */
void bf_findings_add(struct bf_findings *findings, struct bf_reading *reading);

/* Each reader adds every report that it finds in the tidy text. */
void bf_find_perf(const GString *text, struct bf_findings *findings);
void bf_find_time(const GString *text, struct bf_findings *findings);
void bf_find_hyperfine(const GString *text, struct bf_findings *findings);
void bf_find_valgrind(const GString *text, struct bf_findings *findings);
