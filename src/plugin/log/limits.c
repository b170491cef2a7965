#include "plugin/log/limits.h"

#include <glib.h>
#include <stdlib.h>

enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND };
enum { LONGEST_GAP = 10 * MILLISECOND, FEWEST_READINGS = 32 };
/* So many readings with nothing done between them are a wait. */
enum { QUICK_GAP = 300, QUICK_READINGS = 64 };

int64_t bf_limit_of_watch(struct bf_clock_watch *watch)
{
    const struct bf_clock_watch ended = *watch;
    int64_t length = ended.last - ended.first;
    *watch = (struct bf_clock_watch){0};
    /* Work of a set size ends this near to a round time in one run of fifty, at most. */
    for (int64_t unit = SECOND; unit >= SECOND / 10 && ended.readings >= FEWEST_READINGS; unit /= 10) {
        int64_t error = llabs((length + unit / 2) % unit - unit / 2);
        if (length > unit / 2 && error <= MIN(2 * ended.gap + unit / 500, unit / 100))
            return length;
    }
    return 0;
}

int64_t bf_limit_of_reading(struct bf_clock_watch *watch, int64_t time)
{
    int64_t gap = time - watch->last, limited = 0;
    if (gap > LONGEST_GAP || !watch->readings) {
        limited = bf_limit_of_watch(watch);
        watch->first = time;
    } else {
        watch->gap = MAX(gap, watch->gap - watch->gap / 8);
        watch->quick_readings = gap < QUICK_GAP ? watch->quick_readings + 1 : 0;
        limited = watch->quick_readings > QUICK_READINGS ? gap : 0;
    }
    watch->last = time;
    watch->readings++;
    return limited;
}

int64_t bf_limit_of_timer(int64_t length, int64_t cpu_time)
{
    return 2 * cpu_time > length ? length : 0;
}
