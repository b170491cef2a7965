#include "record/qemu/selection.h"

#include <math.h>

static void choose_evenly(GArray *choices, uint32_t thread, uint32_t windows, uint32_t wanted, double instructions)
{
    uint32_t taken = MIN(wanted, windows);
    for (uint32_t i = 0; i < taken; i++) {
        struct bf_window_choice choice = {thread, (uint32_t)((i + 0.5) * windows / taken), instructions / taken};
        g_array_append_val(choices, choice);
    }
}

GArray *bf_select_windows(const struct bf_thread_windows *threads, uint32_t count, uint32_t budget)
{
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += (double)threads[i].instructions;
    /* Threads too short for a window of their own share theirs, with those that happen to have one. */
    double spacing = total / budget, brief = 0, brief_sampled = 0;
    for (uint32_t i = 0; i < count; i++) {
        if ((double)threads[i].instructions < spacing || threads[i].windows == 0) {
            brief += (double)threads[i].instructions;
            brief_sampled += (double)threads[i].instructions < spacing ? threads[i].windows : 0;
        }
    }
    /* Systematic sampling: the threads are laid end to end, and each gets a window for each mark that falls in it. */
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(struct bf_window_choice));
    double along = 0.5, brief_along = 0.5, brief_each = fmin(brief / spacing / brief_sampled, 1), weights = 0;
    for (uint32_t i = 0; i < count; i++) {
        double instructions = (double)threads[i].instructions;
        if (threads[i].windows == 0)
            continue;
        double *line = instructions < spacing ? &brief_along : &along, start = *line;
        *line += instructions < spacing ? threads[i].windows * brief_each : instructions / spacing;
        uint32_t marks = (uint32_t)*line - (uint32_t)start;
        double stands_for = instructions < spacing ? marks * brief / (brief_sampled * brief_each) : instructions;
        choose_evenly(choices, i, threads[i].windows, marks, stands_for);
        weights += stands_for;
    }
    for (guint i = 0; i < choices->len; i++)
        g_array_index(choices, struct bf_window_choice, i).weight *= total / weights;
    return choices;
}
