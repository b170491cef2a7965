/* time.c: the time command of GNU, BusyBox and BSD, and that of the shells. */
#include "import/line_format.h"

/* A bare integer is not a clock, so that a program's "user 1000" is not one. */
#define CLOCK "(?<![\\d.,:])(?!\\d{1,20}+(?: |$))(?:\\d{1,9}+(?::|[hm] ?)){0,2}" BF_DECIMAL_PATTERN "s?"
#define REAL "(?<real>" CLOCK ")"
#define USER "(?<user>" CLOCK ")"
#define SYS "(?<sys>" CLOCK ")"
#define FISH(name) "(?<" name ">" BF_DECIMAL_PATTERN " (?:micros|millis|secs|mins))"
#define LISTED(name, label) "^(?<" name ">" BF_COUNT_PATTERN ") " label END
#define END "(?: ?`{1,3}| ?\\[/code\\])?$"

static const struct bf_line_format formats[] = {
    {"Command exited", .first = true, .pattern = "Command exited with non-zero status (?<status>\\d{1,3})$"},
    {"Command terminated", .first = true, .pattern = "Command terminated by signal (?<signal>\\d{1,2})$"},

    /* GNU */
    {"elapsed", .first = true,
     .pattern = USER "user " SYS "system " REAL "elapsed(?: (?<percent>\\d{1,6})%CPU)?"
                     "(?:.{0,60}?data (?<resident>\\d{1,15})maxresident)?"},
    {"pagefaults", .pattern = "(?:^(?<inputs>\\d{1,15})inputs\\+(?<outputs>\\d{1,15})outputs )?"
                              "\\((?<major>\\d{1,15})major\\+(?<minor>\\d{1,15})minor\\)pagefaults"},

    /* -v, where only the form of the clock tells BusyBox from GNU */
    {"Command being", .first = true, .pattern = "Command being timed: \"(?<command>.*?)\"?$"},
    {"User time", .pattern = "^User time \\(seconds\\): " USER END},
    {"System time", .pattern = "^System time \\(seconds\\): " SYS END},
    {"Elapsed (wall", .warning = BF_WARNING_BUSYBOX_PEAK_MEMORY,
     .pattern = "^Elapsed \\(wall clock\\) time \\(.{1,20}\\): (?=\\d+[hm] )" REAL END},
    {"Elapsed (wall", .pattern = "^Elapsed \\(wall clock\\) time \\(.{1,20}\\): " REAL END},
    {"Maximum resident", .pattern = "^Maximum resident set size \\(kbytes\\): (?<resident>" BF_COUNT_PATTERN ")$"},
    {"Major (", .pattern = "^Major \\(requiring I/O\\) page faults: (?<major>" BF_COUNT_PATTERN ")$"},
    {"Minor (", .pattern = "^Minor \\(reclaiming a frame\\) page faults: (?<minor>" BF_COUNT_PATTERN ")$"},
    {"Voluntary", .follows = true, .pattern = "^Voluntary context switches: (?<waits>" BF_COUNT_PATTERN ")$"},
    {"system inputs", .follows = true, .pattern = "^File system inputs: (?<inputs>" BF_COUNT_PATTERN ")$"},
    {"system outputs", .follows = true, .pattern = "^File system outputs: (?<outputs>" BF_COUNT_PATTERN ")$"},
    {"Exit status", .pattern = "^Exit status: (?<status>\\d{1,3})$"},

    /* bash, ksh, BusyBox and -p, on three lines or run together */
    {"real", .first = true, .pattern = "real:? " REAL "(?: user:? " USER " sys:? " SYS ")?" END},
    {"user", .pattern = "^user:? " USER END},
    {"sys", .pattern = "^sys:? " SYS END},

    /* zsh */
    {"total", .first = true,
     .pattern = "^(?:(?<command>.*) )?" USER " user " SYS " system (?<percent>\\d{1,6})% cpu " REAL " total" END},
    /* BSD, and Android's mksh */
    {"real", .first = true, .pattern = "^" REAL " real " USER " user " SYS " sys(?:tem)?" END},
    /* their -l, with more lines on macOS */
    {"maximum resident", .follows = true, .pattern = LISTED("resident_bytes", "maximum resident set size")},
    {"page reclaims", .follows = true, .pattern = LISTED("minor", "page reclaims")},
    {"page faults", .follows = true, .pattern = LISTED("minor", "page faults")},
    {"instructions retired", .warning = BF_WARNING_MACOS_COUNTS, .follows = true,
     .pattern = LISTED("instructions", "instructions retired")},
    {"cycles elapsed", .follows = true, .pattern = LISTED("cycles", "cycles elapsed")},
    {"peak memory footprint", .warning = BF_WARNING_MACOS_COUNTS, .follows = true,
     .pattern = LISTED("footprint", "peak memory footprint")},
    /* fish */
    {"Executed in", .first = true, .pattern = "^Executed in " FISH("real")},
    {"usr time", .pattern = "^usr time " FISH("user")},
    {"sys time", .pattern = "^sys time " FISH("sys")},
    /* csh */
    {"u ", .first = true, .pattern = "^" USER "u " SYS " " REAL " (?<percent>" BF_DECIMAL_PATTERN ")%"},
};

static void finish(struct bf_candidate *candidate)
{
    double *figures = candidate->profile->figures;
    bool macos = bf_candidate_has_warning(candidate, BF_WARNING_MACOS_COUNTS);
    /* A fault brings in at least 4 KiB, and on average far less than 1 MiB. */
    bool in_bytes = macos || figures[BF_FIGURE_PEAK_RSS_BYTES] > 1024 * figures[BF_FIGURE_PAGE_FAULTS];
    if (bf_candidate_has_warning(candidate, BF_WARNING_BUSYBOX_PEAK_MEMORY) ||
        (candidate->peak_unit_is_unsure && !in_bytes))
        figures[BF_FIGURE_PEAK_RSS_BYTES] = BF_UNKNOWN;
    /* In a virtual machine, macOS prints both as 0. */
    if (figures[BF_FIGURE_CYCLES] == 0)
        figures[BF_FIGURE_CYCLES] = BF_UNKNOWN;
    candidate->profile->counts_kernel = figures[BF_FIGURE_INSTRUCTIONS] > 0;
}

void bf_find_time(const GString *text, struct bf_candidates *found)
{
    bf_find_by_line_formats(text, &(struct bf_line_tool){formats, G_N_ELEMENTS(formats), finish}, found);
}
