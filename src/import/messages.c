#include "import/messages.h"

#include "diag/warnings.h"
#include "import/events.h"

#include <string.h>

static const char *const sentences[BF_NOTE_COUNT] = {
    [BF_NOTE_BINARY] = "the file is binary; unpack it if it is compressed, and print a perf.data of 'perf stat record' "
                       "with 'perf stat report'",
    [BF_NOTE_NO_PERMISSION] = "perf had no permission to count; allow it with "
                              "'sudo sysctl kernel.perf_event_paranoid=2'",
    [BF_NOTE_EVENT_LIST] = "this is the output of 'perf list', which names events without counting them",
    [BF_NOTE_BROKEN_JSON] = "hyperfine's JSON is damaged, cut short or over 16 MB; export it again",
    [BF_NOTE_TOO_SHORT] = "the CPU time is 0, as the run was too short to measure; give the program more work",
    [BF_NOTE_ELAPSED_ONLY] = "an elapsed time alone does not say how much of it was work",
    [BF_NOTE_DEAD_PMU] = "the hardware counters are stuck at zero, as in some virtual machines and phones, so all "
                         "their counts are left out; measure on another machine, or use 'boardfit record'",
    [BF_NOTE_RAW_EVENTS] = "raw event codes are left out, as their meaning depends on the processor; give perf the "
                           "events by name",
    [BF_NOTE_KERNEL_ONLY] = "instructions were counted in the kernel alone (:k) and are left out; count "
                            "instructions:u too",
    [BF_NOTE_USER_ONLY] = "the counts are of user mode (:u) and leave out kernel work; run perf as root to include it",
    [BF_NOTE_MULTIPLEXED] = "the counters were multiplexed, so counts are scaled up from part of the run; ask for "
                            "fewer events to get exact ones",
    [BF_NOTE_CORE_TYPES] = "the counts combine more than one core type (hybrid or big.LITTLE); pin the program to one "
                           "type with taskset for cycles that compare",
    [BF_NOTE_SHARES_OVERLAP] = "the core types' running shares add up to over 100%, so their mean is too low if perf "
                               "ran with -a or --no-scale; measure without those, and keep the percentages",
    [BF_NOTE_SYSTEM_WIDE] = "the counts are system-wide, so they include other processes and give no CPU time; "
                            "measure without -a or -C",
    [BF_NOTE_ATTACHED] = "perf was attached to a running process, so the figures cover only the time that it watched; "
                         "set any deadline for that much work",
    [BF_NOTE_SPECULATIVE] = "the *_spec events include discarded work, so the mix is overstated; count inst_spec and "
                            "inst_retired beside them",
    [BF_NOTE_ARM_WIDTH] = "the events are ARM's, and the program is guessed to be 64-bit; on ARMv7, name the PMU, as "
                          "in armv7_cortex_a7/inst_retired/",
    [BF_NOTE_JMH] = "JMH's counts cover the whole JVM after a start delay, not one operation; set any deadline for the "
                    "whole run, and make that run outlast the delay",
    [BF_NOTE_SIMULATED] = "valgrind simulates its cache misses and mispredictions, and counts only conditional and "
                          "indirect branches; use 'boardfit record' for a closer estimate",
    [BF_NOTE_BUSYBOX_MEMORY] = "BusyBox's time can overstate the peak memory fourfold, so that is left out; use GNU "
                               "time if memory matters",
    [BF_NOTE_CUT_SHORT] = "part of the report seems to be missing; import the whole of it",
    [BF_NOTE_FAILED] = "the command failed, with a non-zero exit status or a signal, so it may not have done all its "
                       "work; measure a run that succeeds",
    [BF_NOTE_TIME_ONLY] = "there is no instruction count, only a CPU time, so estimates are rough; use "
                          "'boardfit record', or 'perf stat -d' on a machine with hardware counters",
};

static void warn_of_events(GPtrArray *warnings, uint64_t events, const char *phrase, const char *advice)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int event = 0; event < bf_import_event_count; event++)
        if (events >> event & 1)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", bf_import_events[event].name);
    if (events)
        bf_warn_sentence(warnings, "perf printed %s for %s: %s", phrase, names->str, advice);
}

static void word_notes(GPtrArray *warnings, const struct bf_reading *reading, unsigned notes)
{
    warn_of_events(warnings, reading->not_supported, "<not supported>",
                   "the processor lacks the event, or a virtual machine hides it; measure on another machine, or use "
                   "'boardfit record'");
    warn_of_events(warnings, reading->not_counted, "<not counted>",
                   "no counter was free, or the run ended first; measure a longer run with fewer events, or free a "
                   "counter with 'sudo sysctl kernel.nmi_watchdog=0'");
    for (int note = 0; note < BF_NOTE_COUNT; note++)
        if (notes >> note & 1)
            bf_warn_sentence(warnings, "%s", sentences[note]);
}

void bf_import_warn(const struct bf_findings *findings)
{
    const struct bf_reading *best = &findings->best;
    if (findings->reports > 1)
        bf_warn_sentence(
            best->profile->warnings,
            "the file has several reports (%u), and only the last with %s is used, from line %u; to use another, "
            "import it alone",
            findings->reports, best->notes & BF_NOTE(TIME_ONLY) ? "a CPU time" : "an instruction count", best->line);
    word_notes(best->profile->warnings, best, best->notes | (findings->notes & BF_NOTE(BROKEN_JSON)));
}

static char *excerpt(const GString *text, unsigned number)
{
    g_autofree char *start = NULL;
    for (struct bf_line line = {.source = text}; bf_line_next(&line);)
        if (line.number == number)
            start = g_strndup(line.text, 100);
    return g_strescape(start ? start : "", "\"");
}

void bf_import_refuse(const struct bf_findings *findings, const GString *text, const char *name, struct bf_error *err)
{
    const struct bf_reading *best = &findings->best;
    if (best->doubtful_line) {
        g_autofree char *line = excerpt(text, best->doubtful_line);
        bf_error_set(err,
                     "line %u of %s has a number that is malformed, ambiguous or at odds with the rest of the report: "
                     "'%s'; import the report as the tool wrote it, apart from the program's output, as with "
                     "'perf stat -o FILE' or '/usr/bin/time -o FILE'",
                     best->doubtful_line, name, line);
        return;
    }
    g_autoptr(GPtrArray) causes = bf_warnings_new();
    word_notes(causes, best, (best->notes | findings->notes) & ~(BF_NOTE(USER_ONLY) | BF_NOTE(MULTIPLEXED)));
    if (!causes->len && !findings->reports)
        bf_warn_sentence(causes, "%s, and most tools report on standard error, which '>' and '|' miss",
                         strspn(text->str, "\n") == text->len
                             ? "it is empty"
                             : "it has no report of perf stat, simpleperf, time, hyperfine or "
                               "cachegrind");
    g_autoptr(GString) message = g_string_new(NULL);
    for (unsigned i = 0; i < causes->len; i++)
        g_string_append_printf(message, "%s%s", i ? "; also, " : ": ", bf_warning_at(causes, i)->text);
    bf_error_set(err,
                 "%s has neither an instruction count nor a CPU time%s. To make a report, run "
                 "'perf stat -d -o FILE -- COMMAND' or '/usr/bin/time -v -o FILE COMMAND'",
                 name, message->str);
}
