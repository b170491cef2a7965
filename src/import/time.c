/* time.c: the time command of GNU, BusyBox and BSD, and that of the shells. */
#include "import/line_format.h"

/* A bare integer is not a clock, so that a program's "user 1000" is not one. */
#define CLOCK "(?<![\\d.,:])(?!\\d{1,20}+(?: |$))(?:\\d{1,9}+(?::|[hm] ?)){0,2}" BF_DECIMAL_PATTERN "s?"
#define REAL "(?<real>" CLOCK ")"
#define USER "(?<user>" CLOCK ")"
#define SYS "(?<sys>" CLOCK ")"
#define FISH(name) "(?<" name ">" BF_DECIMAL_PATTERN " (?:micros|millis|secs|mins))"
#define END "(?: ?`{1,3}| ?\\[/code\\])?$"

static const struct bf_line_format formats[] = {
    {"Command exited", .first = true, .pattern = "Command exited with non-zero status (?<status>\\d{1,3})$"},
    {"Command terminated", .first = true, .pattern = "Command terminated by signal (?<signal>\\d{1,2})$"},

    /* GNU */
    {"elapsed", .first = true,
     .pattern = USER "user " SYS "system " REAL "elapsed(?: (?<percent>\\d{1,6})%CPU)?"
                     "(?:.{0,60}?data (?<resident>\\d{1,15})maxresident)?"},
    {"pagefaults", .pattern = "\\((?<major>\\d{1,15})major\\+(?<minor>\\d{1,15})minor\\)pagefaults"},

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
    /* fish */
    {"Executed in", .first = true, .pattern = "^Executed in " FISH("real")},
    {"usr time", .pattern = "^usr time " FISH("user")},
    {"sys time", .pattern = "^sys time " FISH("sys")},
    /* csh */
    {"u ", .first = true, .pattern = "^" USER "u " SYS " " REAL " (?<percent>" BF_DECIMAL_PATTERN ")%"},
};

void bf_find_time(const GString *text, struct bf_candidates *found)
{
    bf_find_by_line_formats(text, formats, G_N_ELEMENTS(formats), found);
}
