#include "profile/migrate.h"

#include "profile/format.h"

#include <string.h>

/* Enough of each sentence that version 1 stored to know it by. * is a detail, and ~ any other text. */
static const struct {
    enum bf_warning_id id;
    const char *pattern;
} sentences[] = {
    {BF_WARNING_IMPORT_SEVERAL_REPORTS, "the file has several reports (*)~an instruction count is used, from line *;~"},
    {BF_WARNING_IMPORT_SEVERAL_TIMES, "the file has several reports (*)~a CPU time is used, from line *;~"},
    {BF_WARNING_PERF_NOT_SUPPORTED, "perf printed <not supported> for *: the processor~"},
    {BF_WARNING_PERF_NOT_COUNTED, "perf printed <not counted> for *: no counter~"},
    {BF_WARNING_PERF_ZERO_COUNTS, "the hardware counters are stuck at~"},
    {BF_WARNING_PERF_RAW_EVENTS, "raw event codes are left out, as~"},
    {BF_WARNING_PERF_KERNEL_ONLY, "instructions were counted in the~"},
    {BF_WARNING_PERF_USER_ONLY, "the counts are of user mode (:u)~"},
    {BF_WARNING_PERF_MULTIPLEXED, "the counters were multiplexed, so~"},
    {BF_WARNING_PERF_HYBRID_CORES, "the counts combine more than one~"},
    {BF_WARNING_PERF_SHARES_OVERLAP, "the core types' running shares add~"},
    {BF_WARNING_PERF_SYSTEM_WIDE, "the counts are system-wide, so they~"},
    {BF_WARNING_PERF_ATTACHED, "perf was attached to a running process~"},
    {BF_WARNING_PERF_SPECULATIVE_EVENTS, "the ~_spec events include discarded work~"},
    {BF_WARNING_PERF_64_BIT_ASSUMED, "the events are *'s, and the~"},
    {BF_WARNING_JMH_WHOLE_JVM, "JMH's counts cover the whole JVM~"},
    {BF_WARNING_VALGRIND_SIMULATED, "valgrind simulates its cache misses~"},
    {BF_WARNING_BUSYBOX_PEAK_MEMORY, "BusyBox's time can overstate the~"},
    {BF_WARNING_IMPORT_TRUNCATED, "part of the report seems to be missing~"},
    {BF_WARNING_IMPORT_COMMAND_FAILED, "the command failed, with a non-zero~"},
    {BF_WARNING_IMPORT_TIME_ONLY, "there is no instruction count, only~"},
    {BF_WARNING_HYPERFINE_BROKEN_JSON, "hyperfine's JSON is damaged, cut~"},
    {BF_WARNING_IMPORT_USERLAND_ASSUMED, "the program is assumed to be *-bit; if it is not, import with --userland *"},
    {BF_WARNING_IMPORT_CLOCK_COUNTED,
     "the report's cycles show a clock of * MHz, so that is taken for the run, and not the * MHz of *; to set~"},
    {BF_WARNING_UNKNOWN_HOST_BOARD, "the report is from an unknown * machine~"},
    {BF_WARNING_ASSUMED_HOST, "the machine that took this~ AMD's Zen 3 at * MHz; name~"},
    {BF_WARNING_ASSUMED_HOST_BOARD,
     "the report is from a *, assumed to be at * MHz and with the memory of *; name the~"},
    {BF_WARNING_COMMAND_FAILED, "the command failed with exit status *, so it may~"},
    {BF_WARNING_COMMAND_STOPPED, "the command was stopped when --duration~"},
    {BF_WARNING_BACKGROUND_PROCESSES, "the command left processes running (*), and their~"},
    {BF_WARNING_THREADS_MISSED, "the numbers of processes and threads~"},
    {BF_WARNING_FEATURES_NOT_HIDDEN, "--for hides CPU features only from~"},
    {BF_WARNING_STDIN_PIPE, "standard input is a pipe, so the~"},
    {BF_WARNING_LATER_RUN_SKIPPED, "the recording was interrupted~ for --method *; record~"},
    {BF_WARNING_LATER_RUN_FAILED, "the run for --method * failed: *"},
    {BF_WARNING_SHORT_RUN, "the run is too short to mean much~"},
    {BF_WARNING_MOSTLY_START_UP, "the run seems to be mostly start-up~"},
    {BF_WARNING_MOSTLY_WAITS, "the run mostly waits (* s), for a clock, input, storage or the network, and~"},
    {BF_WARNING_MOSTLY_WAITS_OR_QUEUES, "the run mostly waits (* s), for a clock, input, storage or the network, or~"},
    {BF_WARNING_HEAVY_IO, "the program reads and writes * MB, and~ own, about * s for an SD card at * MB/s"},
    {BF_WARNING_USES_GPU, "the program seems to use a GPU (*), which~"},
    {BF_WARNING_USES_NPU, "the program seems to use an NPU (*), which~"},
    {BF_WARNING_USES_CODEC, "the program seems to use a hardware codec or a camera (*), which~"},
    {BF_WARNING_EVENTS_NOT_COUNTED, "not counted, because the~ lacks it: *; record~"},
    {BF_WARNING_MULTIPLEXED, "events took turns on the counters, and some are scaled up from *% of the run; --method~"},
    {BF_WARNING_MULTIPLEXED_SHORT_RUN,
     "events took turns on the counters, and some are scaled up from *% of the run; that~"},
    {BF_WARNING_SIMD_COUNTED_AS_FLOAT, "this CPU has one count for scalar~"},
    {BF_WARNING_SPECULATIVE_COUNT, "a * counts discarded instructions too~"},
    {BF_WARNING_MIXED_CORES, "the program ran on unlike cores (*% on *), whose~ 'taskset -c * boardfit~"},
    {BF_WARNING_COUNTERS_DETACHED, "the counters saw only *% of the~"},
    {BF_WARNING_NOTHING_COUNTED, "the PMU counted no instructions~"},
    {BF_WARNING_CALIBRATION_NOT_SAVED, "this machine's calibration cannot be kept in * (*), so each~"},
    {BF_WARNING_UNOPTIMISED_BUILD, "the program seems to be an unoptimised~"},
    {BF_WARNING_SANITIZER_BUILD, "the program is built with a sanitizer (*), which~"},
    {BF_WARNING_COVERAGE_BUILD, "the program is built with coverage~"},
    {BF_WARNING_UNTRACED_PROGRAM, "the command started *, which could~"},
    {BF_WARNING_ILLEGAL_INSTRUCTION, "the program met an instruction that~"},
    {BF_WARNING_TRACE_BACKGROUND_PROCESSES, "the command left processes running, so~"},
    {BF_WARNING_TRACE_FULL, "the trace ran out of room, so the~"},
    {BF_WARNING_UNKNOWN_INSTRUCTIONS, "boardfit did not recognise * of the * instructions~"},
    {BF_WARNING_MIXED_ARCHITECTURES, "*% of the traced instructions were not * code~"},
    {BF_WARNING_EMULATION_OVERRUN, "emulation overran the program's pacing in * of * cycles~"},
    {BF_WARNING_CLOCK_POLLING, "the program read the clock about every * instructions~, so go by~"},
    {BF_WARNING_CLOCK_POLLING_UNMARKED, "the program read the clock about every * instructions~, so mark~"},
    {BF_WARNING_SKIP_TOO_LONG, "the command ended before --skip had~"},
    {BF_WARNING_START_SKIPPED, "the start of the run was skipped~"},
    {BF_WARNING_MARKED_REGION, "only the region that the program~"},
    {BF_WARNING_REGION_REPEATED, "the program began its region again~"},
};

/* A wildcard takes the text up to the first place where what follows it in the pattern appears. */
static bool match(const char *pattern, const char *text, GPtrArray *details)
{
    for (char wildcard = 0;; wildcard = *pattern++) {
        size_t length = strcspn(pattern, "*~");
        const char *found = !wildcard ? text : length ? memmem(text, strlen(text), pattern, length) : strchr(text, 0);
        if (!found || strncmp(found, pattern, length) != 0)
            return false;
        if (wildcard == '*')
            g_ptr_array_add(details, g_strndup(text, found - text));
        text = found + length;
        pattern += length;
        if (!*pattern)
            return !*text;
    }
}

static void add_sentence(GPtrArray *warnings, const char *sentence)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++) {
        g_autoptr(GPtrArray) details = g_ptr_array_new_with_free_func(g_free);
        if (match(sentences[i].pattern, sentence, details)) {
            g_ptr_array_set_size(details, BF_MAX_DETAILS);
            bf_warnings_add(warnings, sentences[i].id, (const char *const *)details->pdata);
            return;
        }
    }
    bf_warn(warnings, BF_WARNING_RECORDER_NOTE, sentence);
}

void bf_migrate_warnings(struct bf_reader *reader, GPtrArray *warnings)
{
    bf_reader_select(reader, "sentence", "warnings", NULL, BF_MAX_NAMED_ROWS);
    while (bf_reader_next(reader))
        add_sentence(warnings, bf_reader_text(reader, 0));
}

void bf_migrate_iterations(struct bf_reader *reader, GArray *groups)
{
    bf_reader_select(reader, "thread, count, own_instructions, awaited_instructions, other_instructions", "iterations",
                     NULL, BF_MAX_ITERATION_GROUPS);
    while (bf_reader_next(reader)) {
        struct bf_iteration_group group = {.thread = bf_reader_integer(reader, 0, UINT32_MAX),
                                           .count = bf_reader_integer(reader, 1, INT64_MAX),
                                           .own_instructions = bf_reader_integer(reader, 2, INT64_MAX),
                                           .awaited_instructions = bf_reader_integer(reader, 3, INT64_MAX),
                                           .other_instructions = bf_reader_integer(reader, 4, INT64_MAX)};
        g_array_append_val(groups, group);
    }
}

void bf_migrate_operations(struct bf_thread *thread)
{
    thread->operations[BF_KERNEL_FILE_ACCESS] = thread->system_calls;
    thread->operations[BF_KERNEL_FILE_BYTE] = thread->kernel_bytes;
    thread->operations[BF_KERNEL_EXEC] = thread->spawns / 2;
    thread->operations[BF_KERNEL_FORK] = thread->spawns - thread->spawns / 2;
}

void bf_migrate_segments(const struct bf_segment *segments, size_t count, GArray *stretches)
{
    /* Merging added anchors up, but never to this much. */
    const double shortest_period_seconds = 1e5 * BF_ANCHOR_SECONDS;
    bool anchored = false;
    double since_arrival_seconds = 0;
    for (const struct bf_segment *segment = segments; segment < segments + count; segment++) {
        struct bf_stretch stretch = {.after_thread = segment->after_thread,
                                     .link = BF_LINK_ORDER,
                                     .flags = (segment->handoff_instructions ? BF_STRETCH_MERGED : 0) |
                                              (anchored ? BF_STRETCH_ANCHORED : 0),
                                     .after_instructions = segment->after_instructions,
                                     .instructions = segment->instructions,
                                     .handoff_instructions = segment->handoff_instructions,
                                     .sleep_seconds = segment->sleep_seconds,
                                     .outside_seconds = segment->outside_seconds,
                                     .arrival_seconds = segment->arrival_seconds};
        anchored = segment->period_seconds > 0 && segment->period_seconds < shortest_period_seconds;
        stretch.period_seconds = anchored ? 0 : segment->period_seconds;
        /* It had one count for both kinds of sleep. */
        double share = stretch.period_seconds / (stretch.period_seconds + stretch.sleep_seconds);
        uint64_t sleeps = MIN(segment->sleeps, INT64_MAX);
        stretch.ticks = share > 0 && share <= 1 ? MIN((uint64_t)round(share * (double)sleeps), sleeps) : 0;
        stretch.sleeps = sleeps - stretch.ticks;
        /* It reckoned an arrival from any wait for the world outside. */
        if (segment->arrival_seconds > 0) {
            stretch.arrival_seconds += since_arrival_seconds;
            since_arrival_seconds = 0;
        } else {
            since_arrival_seconds += segment->outside_seconds;
        }
        g_array_append_val(stretches, stretch);
    }
}
