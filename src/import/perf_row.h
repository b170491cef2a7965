/* perf_row.h: one count, as perf stat prints it in text, CSV or JSON, or as simpleperf does. */
#pragma once

#include "import/events.h"

enum bf_perf_row_state { BF_ROW_COUNTED, BF_ROW_NOT_COUNTED, BF_ROW_NOT_SUPPORTED, BF_ROW_UNREADABLE };

/* Any figure may be unknown. */
struct bf_perf_row {
    struct bf_event_name name;
    enum bf_perf_row_state state;
    double value;           /* times are in seconds */
    bool unit_is_ambiguous; /* a clock labelled as milliseconds, but printed like nanoseconds and read so */
    double timestamp;       /* the end of its interval */
    double share;           /* of the time that the counter ran, from 0 to 1 */
    double run_seconds;
    double cpus_utilized;
    double miss_rate; /* of the cache whose loads or misses it counts, from 0 to 1 */
    char place[320];  /* the CPU, core or thread that it is for, if any, and then its cgroup */
    char cgroup[256];
    bool system_wide; /* the place is part of the machine */
    bool surely_perf; /* a program would not print such a line by chance */
    unsigned line;
};

enum bf_perf_row_kind {
    BF_NO_ROW,
    BF_KNOWN_ROW,
    BF_RAW_ROW,
    BF_OTHER_ROW,
    BF_MALFORMED_TEXT_ROW, /* a number and a key event, but not in a row's form */
    BF_MALFORMED_DATA_ROW  /* the same in CSV, or broken JSON */
};

/* The header tells whether the report is `system_wide`, and whether simpleperf has `labelled` each row with its thread
 * or CPU. `row` is of use only for BF_KNOWN_ROW. */
enum bf_perf_row_kind bf_perf_row_read(const char *line, bool labelled, bool system_wide, struct bf_perf_row *row);
/* Takes the running share from the remarks after a row, which may go on over more lines. */
void bf_perf_row_read_remarks(const char *remarks, struct bf_perf_row *row);
