/* time.c: the time command of GNU, BusyBox and BSD, and that of the shells. */
#include "import/forms.h"
#include "import/number.h"

/* A bare integer is not a clock, so that a program's "user 1000" is not one. */
#define CLOCK "(?<![\\d.,:])(?!\\d{1,20}+(?: |$))(?:\\d{1,9}+(?::|[hm] ?)){0,2}" BF_DECIMAL_PATTERN "s?"
#define REAL "(?<real>" CLOCK ")"
#define USER "(?<user>" CLOCK ")"
#define SYS "(?<sys>" CLOCK ")"
#define FISH(name) "(?<" name ">" BF_DECIMAL_PATTERN " (?:micros|millis|secs|mins))"
#define END "(?: ?`{1,3}| ?\\[/code\\])?$"

static const struct bf_form forms[] = {
    {"Command exited", true, 0, "Command exited with non-zero status (?<status>\\d{1,3})$"},
    {"Command terminated", true, 0, "Command terminated by signal (?<signal>\\d{1,2})$"},

    /* GNU */
    {"elapsed", true, 0,
     USER "user " SYS "system " REAL "elapsed(?: (?<percent>\\d{1,6})%CPU)?"
          "(?:.{0,60}?data (?<resident>\\d{1,15})maxresident)?"},
    {"pagefaults", false, 0, "\\((?<major>\\d{1,15})major\\+(?<minor>\\d{1,15})minor\\)pagefaults"},

    /* -v, where only the form of the clock tells BusyBox from GNU */
    {"Command being", true, 0, "Command being timed: \"(?<command>.*?)\"?$"},
    {"User time", false, 0, "^User time \\(seconds\\): " USER END},
    {"System time", false, 0, "^System time \\(seconds\\): " SYS END},
    {"Elapsed (wall", false, BF_NOTE(BUSYBOX_MEMORY),
     "^Elapsed \\(wall clock\\) time \\(.{1,20}\\): (?=\\d+[hm] )" REAL END},
    {"Elapsed (wall", false, 0, "^Elapsed \\(wall clock\\) time \\(.{1,20}\\): " REAL END},
    {"Maximum resident", false, 0, "^Maximum resident set size \\(kbytes\\): (?<resident>" BF_COUNT_PATTERN ")$"},
    {"Major (", false, 0, "^Major \\(requiring I/O\\) page faults: (?<major>" BF_COUNT_PATTERN ")$"},
    {"Minor (", false, 0, "^Minor \\(reclaiming a frame\\) page faults: (?<minor>" BF_COUNT_PATTERN ")$"},
    {"Exit status", false, 0, "^Exit status: (?<status>\\d{1,3})$"},

    /* bash, ksh, BusyBox and -p, on three lines or run together */
    {"real", true, 0, "real:? " REAL "(?: user:? " USER " sys:? " SYS ")?" END},
    {"user", false, 0, "^user:? " USER END},
    {"sys", false, 0, "^sys:? " SYS END},

    /* zsh */
    {"total", true, 0,
     "^(?:(?<command>.*) )?" USER " user " SYS " system (?<percent>\\d{1,6})% cpu " REAL " total" END},
    /* BSD, and Android's mksh */
    {"real", true, 0, "^" REAL " real " USER " user " SYS " sys(?:tem)?" END},
    /* fish */
    {"Executed in", true, 0, "^Executed in " FISH("real")},
    {"usr time", false, 0, "^usr time " FISH("user")},
    {"sys time", false, 0, "^sys time " FISH("sys")},
    /* csh */
    {"u ", true, 0, "^" USER "u " SYS " " REAL " (?<percent>" BF_DECIMAL_PATTERN ")%"},
};

void bf_find_time(const GString *text, struct bf_findings *findings)
{
    bf_find_forms(text, forms, G_N_ELEMENTS(forms), findings);
}
