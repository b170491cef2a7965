#include "report/answer_formats.h"
#include "report/profile.h"
#include "report/table.h"
#include "report/text.h"

enum { MOST_BOARDS_EXPLAINED = 4 };
/* Idle time below this share of a run is not worth a sentence. */
#define NOTABLE_IDLE_SHARE 0.01

static const struct {
    const char *label, *heading;
} causes[BF_CAUSE_COUNT] = {
    [BF_CAUSE_ISSUE] = {"issue rate", "issue"},
    [BF_CAUSE_DEPENDENCIES] = {"dependencies", "dependencies"},
    [BF_CAUSE_BRANCHES] = {"branches", "branches"},
    [BF_CAUSE_FLOAT] = {"floating point", "float"},
    [BF_CAUSE_L1] = {"L1 cache", "L1"},
    [BF_CAUSE_L2] = {"L2 cache", "L2"},
    [BF_CAUSE_L3] = {"L3 cache", "L3"},
    [BF_CAUSE_MEMORY] = {"memory", "memory"},
    [BF_CAUSE_KERNEL] = {"kernel", "kernel"},
};

static const enum bf_colour verdict_colours[BF_VERDICT_COUNT] = {[BF_VERDICT_FITS] = BF_COLOUR_GREEN,
                                                                 [BF_VERDICT_MARGINAL] = BF_COLOUR_YELLOW,
                                                                 [BF_VERDICT_TOO_SLOW] = BF_COLOUR_RED,
                                                                 [BF_VERDICT_OUT_OF_MEMORY] = BF_COLOUR_RED,
                                                                 [BF_VERDICT_CANNOT_RUN] = BF_COLOUR_RED};

static int fastest_first(const void *a, const void *b)
{
    double first = bf_known_or((*(const struct bf_fit *const *)a)->estimate.seconds, INFINITY);
    double second = bf_known_or((*(const struct bf_fit *const *)b)->estimate.seconds, INFINITY);
    return (first > second) - (first < second);
}

static GPtrArray *fits_to_show(const struct bf_answer *answer, bool all)
{
    GPtrArray *shown = g_ptr_array_new();
    for (struct bf_fit *fit = answer->fits; fit < answer->fits + answer->count; fit++)
        if (all || answer->boards_named || fit->estimate.target.board->featured || fit == answer->slowest_fit)
            g_ptr_array_add(shown, fit);
    if (!answer->boards_named)
        g_ptr_array_sort(shown, fastest_first);
    return shown;
}

static void write_requirement(const struct bf_answer *answer, GString *out)
{
    static const struct {
        enum bf_isa userland;
        const char *words;
    } systems[] = {{BF_ISA_AARCH64, "MIPS on 64-bit ARM"}, {BF_ISA_ARM, "MIPS on 32-bit ARM"}};
    g_autoptr(GString) needs = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
        if (bf_known(answer->required_mips[systems[i].userland]))
            bf_text_list_add(needs, bf_text_number(answer->required_mips[systems[i].userland], 2), systems[i].words);
    if (needs->len == 0)
        return;
    g_autofree char *deadline = bf_text_seconds(answer->requirement.deadline_seconds);
    g_string_append_printf(out, "To finish in %s it needs about %s.\n", deadline, needs->str);
    if (answer->requirement.margin > 0) {
        g_autofree char *allowed =
            bf_text_seconds(answer->requirement.deadline_seconds * (1 - answer->requirement.margin));
        g_string_append_printf(out, "With a margin of %g%%, a board fits if its whole range is within %s.\n",
                               100 * answer->requirement.margin, allowed);
    }
}

static bool has_slower_cores(const struct bf_target *target)
{
    return target->whole_board && target->board->cluster_count > 1;
}

static char *core_text(const struct bf_target *target)
{
    const char *name = target->cluster->core->name;
    if (g_str_has_prefix(name, "Cortex-") || g_str_has_prefix(name, "Neoverse"))
        name += strcspn(name, "- ") + (strpbrk(name, "- ") != NULL);
    return g_strdup_printf("%u x %s%s", target->cluster->cores, name, has_slower_cores(target) ? "+" : "");
}

static const char *limit_text(const struct bf_estimate *estimate)
{
    if (estimate->cannot_run)
        return NULL;
    if (estimate->sleep_seconds + estimate->outside_seconds > estimate->seconds / 2)
        return "waiting";
    return causes[estimate->bottleneck].label;
}

static void write_boards(const struct bf_answer *answer, const GPtrArray *shown, bool colour, GString *out)
{
    bool deadline = bf_known(answer->requirement.deadline_seconds);
    bool verdicts = answer->verdict_counts[BF_VERDICT_NONE] < answer->count;
    struct bf_table *table = bf_table_new();
    bf_table_column(table, "board", BF_ALIGN_LEFT);
    bf_table_column(table, "core", BF_ALIGN_LEFT);
    bf_table_column(table, "GHz", BF_ALIGN_RIGHT);
    bf_table_column(table, "time (range)", BF_ALIGN_LEFT);
    bf_table_column(table, "MIPS", BF_ALIGN_RIGHT);
    if (deadline)
        bf_table_column(table, "headroom", BF_ALIGN_RIGHT);
    if (verdicts)
        bf_table_column(table, "verdict", BF_ALIGN_LEFT);
    bf_table_column(table, "limited by", BF_ALIGN_LEFT);
    for (unsigned i = 0; i < shown->len; i++) {
        const struct bf_fit *fit = shown->pdata[i];
        const struct bf_estimate *estimate = &fit->estimate;
        bf_table_take(table, bf_report_spec(&estimate->target));
        bf_table_take(table, core_text(&estimate->target));
        bf_table_take(table, g_strdup_printf("%.1f", estimate->target.mhz / 1000));
        bf_table_take(table, bf_text_seconds_range(estimate->seconds, estimate->seconds_low, estimate->seconds_high));
        bf_table_take(table, bf_text_number(fit->mips, 2));
        if (deadline)
            bf_table_take(table, fit->headroom < -99.99 ? g_strdup("<-9,999%") : bf_text_percent(fit->headroom));
        if (verdicts) {
            bf_table_text(table, fit->verdict == BF_VERDICT_NONE ? "" : bf_verdict_names[fit->verdict]);
            bf_table_colour_last(table, verdict_colours[fit->verdict]);
        }
        bf_table_text(table, limit_text(estimate));
    }
    bf_table_write_text(table, colour, out);
    bf_table_free(table);
}

static double cpu_seconds(const struct bf_estimate *estimate)
{
    double sum = 0;
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        sum += estimate->cause_seconds[cause];
    return sum;
}

static void write_causes(const GPtrArray *shown, bool colour, GString *out)
{
    g_autoptr(GPtrArray) estimates = g_ptr_array_new();
    for (unsigned i = 0; i < shown->len; i++) {
        struct bf_estimate *estimate = &((struct bf_fit *)shown->pdata[i])->estimate;
        if (cpu_seconds(estimate) > 0)
            g_ptr_array_add(estimates, estimate);
    }
    if (estimates->len == 0)
        return;
    struct bf_table *table = bf_table_new();
    bf_table_column(table, "CPU time by cause", BF_ALIGN_LEFT);
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        bf_table_column(table, causes[cause].heading, BF_ALIGN_RIGHT);
    bf_table_column(table, "total", BF_ALIGN_RIGHT);
    for (unsigned i = 0; i < estimates->len; i++) {
        const struct bf_estimate *estimate = estimates->pdata[i];
        bf_table_take(table, bf_report_spec(&estimate->target));
        for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
            bf_table_take(table, bf_text_percent(estimate->cause_seconds[cause] / cpu_seconds(estimate)));
        bf_table_take(table, bf_text_seconds(cpu_seconds(estimate)));
    }
    g_string_append_c(out, '\n');
    bf_table_write_text(table, colour, out);
    bf_table_free(table);
}

/* One kind of idle time. It can differ by board: a loop that paces itself sleeps less on a slower one. */
struct idle {
    double least_seconds, most_seconds;
    bool notable;
};

static void note_idle(struct idle *idle, double seconds, double run_seconds)
{
    idle->least_seconds = fmin(idle->least_seconds, seconds);
    idle->most_seconds = fmax(idle->most_seconds, seconds);
    idle->notable |= seconds > NOTABLE_IDLE_SHARE * run_seconds;
}

static void list_idle(GString *list, const struct idle *idle, const char *words)
{
    g_autofree char *least = bf_text_seconds(idle->least_seconds);
    g_autofree char *most = bf_text_seconds(idle->most_seconds);
    if (idle->notable)
        bf_text_list_add(list, g_str_equal(least, most) ? g_strdup(most) : g_strjoin(" to ", least, most, NULL), words);
}

static void write_idle(const GPtrArray *shown, GString *out)
{
    struct idle sleep = {BF_UNKNOWN, BF_UNKNOWN, false}, outside = sleep;
    for (unsigned i = 0; i < shown->len; i++) {
        const struct bf_estimate *estimate = &((const struct bf_fit *)shown->pdata[i])->estimate;
        note_idle(&sleep, estimate->sleep_seconds, estimate->seconds);
        note_idle(&outside, estimate->outside_seconds, estimate->seconds);
    }
    g_autoptr(GString) list = g_string_new(NULL);
    list_idle(list, &sleep, "asleep");
    list_idle(list, &outside, "waiting for the outside world");
    g_autofree char *sentence =
        g_strdup_printf("The times include %s, which a faster board does not shorten.", list->str);
    if (list->len)
        bf_text_paragraph(out, "", sentence);
}

static void write_choice(const struct bf_answer *answer, const GPtrArray *shown, GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t marginal = answer->verdict_counts[BF_VERDICT_MARGINAL];
    if (answer->slowest_fit && answer->count > 1) {
        g_autofree char *spec = bf_report_spec(&answer->slowest_fit->estimate.target);
        g_string_printf(text, "Slowest board that fits: %s (%zu of %zu fit). ", spec,
                        answer->verdict_counts[BF_VERDICT_FITS], answer->count);
    } else if (!bf_known(answer->requirement.deadline_seconds)) {
        g_string_assign(text, "Give --deadline TIME for required MIPS, headroom and verdicts. ");
    } else if (answer->count > 1) {
        g_string_assign(text, answer->boards_named ? "None of these boards fits" : "No board fits");
        g_string_append_printf(text, marginal ? " for certain; %zu may. " : ". ", marginal);
    }
    if (text->len)
        bf_text_paragraph(out, "", g_strchomp(text->str));
    if (shown->len < answer->count)
        g_string_append_printf(out, "%u of %zu boards shown; --all lists the rest.\n", shown->len, answer->count);
}

static void write_legend(const GPtrArray *shown, GString *out)
{
    for (unsigned i = 0; i < shown->len; i++) {
        if (has_slower_cores(&((const struct bf_fit *)shown->pdata[i])->estimate.target)) {
            g_string_append(out, "+ and slower cores, which threads may use as well\n");
            return;
        }
    }
}

static void write_evidence(const struct bf_evidence *evidence, GString *out)
{
    g_autofree char *sentence = g_strdup_printf("The estimate rests on %s.", evidence->description);
    bf_text_paragraph(out, "", sentence);
    if (evidence->next_step)
        bf_text_paragraph(out, "For a narrower range: ", evidence->next_step);
}

void bf_report_answer_text(const struct bf_answer *answer, const struct bf_style *style, GString *out)
{
    g_autoptr(GPtrArray) shown = fits_to_show(answer, style->all);
    bf_report_profile_summary(answer->profile, out);
    write_requirement(answer, out);
    g_string_append_c(out, '\n');
    write_boards(answer, shown, style->colour, out);
    write_legend(shown, out);
    if (answer->boards_named && (style->all || shown->len <= MOST_BOARDS_EXPLAINED))
        write_causes(shown, style->colour, out);
    g_string_append_c(out, '\n');
    write_choice(answer, shown, out);
    write_idle(shown, out);
    write_evidence(&answer->evidence, out);
    bf_report_warnings(answer->warnings, out);
    bf_report_board_warnings(shown, answer->boards_named, out);
}
