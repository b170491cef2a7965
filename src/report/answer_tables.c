/* The tables with a row for each board. Each is a list of columns. */
#include "report/answer_parts.h"

/* `cell` gives NULL where the figure is unknown. A column with no `cell`, or no known figure, is left out. */
struct column {
    const char *title;
    enum bf_align align;
    char *(*cell)(const struct bf_fit *fit);
};

static char *if_known(double figure, char *(*text)(double))
{
    return bf_known(figure) ? text(figure) : NULL;
}

static char *number(double figure)
{
    return bf_text_number(figure, 2);
}

static bool has_slower_cores(const struct bf_target *target)
{
    return target->whole_board && target->board->cluster_count > 1;
}

static char *core(const struct bf_fit *fit)
{
    const struct bf_target *target = &fit->estimate.target;
    const char *name = target->cluster->core->name;
    if (g_str_has_prefix(name, "Cortex-") || g_str_has_prefix(name, "Neoverse"))
        name += strcspn(name, "- ") + (strpbrk(name, "- ") != NULL);
    return g_strdup_printf("%u x %s%s", target->cluster->cores, name, has_slower_cores(target) ? "+" : "");
}

static char *ghz(const struct bf_fit *fit)
{
    return g_strdup_printf("%.1f", fit->estimate.target.mhz / 1000);
}

static char *headroom(const struct bf_fit *fit)
{
    return fit->headroom < -99.99 ? g_strdup("<-9,999%") : if_known(fit->headroom, bf_text_percent);
}

static char *verdict(const struct bf_fit *fit)
{
    return g_strdup(bf_verdict_names[fit->verdict]);
}

static char *limit(const struct bf_fit *fit)
{
    if (fit->estimate.cannot_run)
        return NULL;
    return g_strdup(fit->mostly_idle ? "waiting" : bf_cause_labels[fit->estimate.bottleneck]);
}

static char *needed_clock(const struct bf_fit *fit)
{
    if (bf_known(fit->headroom) && !bf_known(fit->required_mhz))
        return g_strdup("too high");
    return if_known(fit->required_mhz, number);
}

static char *instances_ram(const struct bf_fit *fit)
{
    return fit->max_instances_ram_bytes > fit->ram_bytes ? bf_text_bytes(fit->max_instances_ram_bytes) : NULL;
}

static char *instances(const struct bf_fit *fit)
{
    g_autofree char *more_ram = instances_ram(fit);
    g_autofree char *count = fit->max_instances >= BF_MAX_INSTANCES ? g_strdup_printf("%d+", BF_MAX_INSTANCES)
                                                                    : if_known(fit->max_instances, bf_text_count);
    return more_ram ? g_strdup_printf("%s (%s)", count, more_ram) : g_steal_pointer(&count);
}

static char *watts(const struct bf_fit *fit)
{
    const struct bf_board *board = fit->estimate.target.board;
    if (!bf_known(board->load_watts))
        return NULL;
    g_autofree char *figure = number(board->load_watts);
    return g_strdup_printf("%s%s W", board->origins[BF_BOARD_LOAD_WATTS].basis == BF_BASIS_ASSUMED ? "~" : "", figure);
}

/* CELL(name, member, text) defines the cell of a member of struct bf_fit. */
#define CELL(name, member, text)                                                                                       \
    static char *name(const struct bf_fit *fit)                                                                        \
    {                                                                                                                  \
        return if_known(fit->member, text);                                                                            \
    }
CELL(mips, mips, number)
CELL(needed_mips, required_mips, number)
CELL(needed_dmips, required_dmips, number)
CELL(realtime_factor, realtime_factor, number)
CELL(items_per_second, items_per_second, number)
CELL(ram, ram_bytes, bf_text_bytes)
CELL(median, estimate.rhythm.iterations.median_seconds, bf_text_seconds)
CELL(p99, estimate.rhythm.iterations.p99_seconds, bf_text_seconds)
CELL(worst, estimate.rhythm.iterations.worst_seconds, bf_text_seconds)
CELL(iteration_cpu, estimate.rhythm.iterations.cpu_seconds, bf_text_seconds)
CELL(core_mean, estimate.rhythm.load.mean.busiest_core, bf_text_share)
CELL(core_worst, estimate.rhythm.load.worst.busiest_core, bf_text_share)
CELL(board_mean, estimate.rhythm.load.mean.board, bf_text_share)
CELL(board_worst, estimate.rhythm.load.worst.board, bf_text_share)
CELL(stretch, estimate.rhythm.load.worst_stretch_seconds, bf_text_seconds)
CELL(cycle_cpu, estimate.rhythm.pacing.cpu_seconds, bf_text_seconds)

static unsigned count_known(const GPtrArray *fits, char *(*cell)(const struct bf_fit *))
{
    unsigned count = 0;
    for (unsigned i = 0; cell && i < fits->len; i++) {
        g_autofree char *text = cell(fits->pdata[i]);
        count += text != NULL;
    }
    return count;
}

/* How often the program paces itself or iterates is the same on every board that can run it. */
static const struct bf_rhythm *first_rhythm(const GPtrArray *fits)
{
    unsigned i = 0;
    while (i + 1 < fits->len && ((const struct bf_fit *)fits->pdata[i])->estimate.cannot_run)
        i++;
    return &((const struct bf_fit *)fits->pdata[i])->estimate.rhythm;
}

static void add_cell(struct bf_table *table, const struct column *column, const struct bf_fit *fit)
{
    bool blank = column->cell == verdict && fit->verdict == BF_VERDICT_NONE;
    bf_table_take(table, blank ? g_strdup("") : column->cell(fit));
    if (column->cell == verdict)
        bf_table_colour_last(table, bf_verdict_colours[fit->verdict]);
}

/* `columns` ends with a null title. */
static void write_table(const struct column *columns, const GPtrArray *fits, struct bf_page *page)
{
    struct bf_table *table = bf_table_new();
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (; columns->title; columns++) {
        if (count_known(fits, columns->cell)) {
            g_ptr_array_add(kept, (void *)columns);
            bf_table_column(table, columns->title, columns->align);
        }
    }
    for (unsigned row = 0; row < fits->len; row++)
        for (unsigned column = 0; column < kept->len; column++)
            add_cell(table, kept->pdata[column], fits->pdata[row]);
    bf_page_table(page, table);
}

static const char *time_title(const struct bf_answer *answer)
{
    static const char *const titles[BF_SCOPE_COUNT] = {
        [BF_SCOPE_RUN] = "time (range)", [BF_SCOPE_WORK] = "work (range)", [BF_SCOPE_ITERATION] = "worst (range)"};
    return titles[answer->question.requirement.scope];
}

static char *slower_cores(const struct bf_fit *fit)
{
    return has_slower_cores(&fit->estimate.target) ? g_strdup("+") : NULL;
}

static char *price_of_smaller_model(const struct bf_fit *fit)
{
    return fit->needs_larger_model ? bf_report_price(fit) : NULL;
}

static const char *facts_legend(const GPtrArray *fits)
{
    return count_known(fits, price_of_smaller_model)
               ? "Price is in US dollars, often at launch, and may be that of a model with less RAM. Power is under "
                 "load. ~ is unconfirmed."
               : "Price is in US dollars, often at launch, and power is under load. ~ is unconfirmed.";
}

static void write_times(const struct bf_answer *answer, const GPtrArray *fits, struct bf_page *page)
{
    /* With a demand there is no room for these here, and they stand among the needs. */
    bool facts = answer->question.requirement.demand == BF_DEMAND_NONE && !count_known(fits, verdict);
    const struct column columns[] = {{"board", BF_ALIGN_LEFT, bf_report_spec},
                                     {"core", BF_ALIGN_LEFT, core},
                                     {"GHz", BF_ALIGN_RIGHT, ghz},
                                     {time_title(answer), BF_ALIGN_LEFT, bf_report_span},
                                     {"MIPS", BF_ALIGN_RIGHT, mips},
                                     {"headroom", BF_ALIGN_RIGHT, headroom},
                                     {"verdict", BF_ALIGN_LEFT, verdict},
                                     {"limited by", BF_ALIGN_LEFT, limit},
                                     {facts ? "price" : NULL, BF_ALIGN_RIGHT, bf_report_price},
                                     {"power", BF_ALIGN_RIGHT, watts},
                                     {0}};
    write_table(columns, fits, page);
    if (count_known(fits, slower_cores))
        bf_page_legend(page, "+ and slower cores, which threads may use as well");
    if (facts && (count_known(fits, bf_report_price) || count_known(fits, watts)))
        bf_page_legend(page, "%s", facts_legend(fits));
}

static void write_socs(const struct bf_answer *answer, struct bf_page *page)
{
    bool demand = answer->question.requirement.demand != BF_DEMAND_NONE;
    const struct column columns[] = {{"core", BF_ALIGN_LEFT, core},
                                     {"GHz", BF_ALIGN_RIGHT, ghz},
                                     {time_title(answer), BF_ALIGN_LEFT, bf_report_span},
                                     {demand ? "verdict" : NULL, BF_ALIGN_LEFT, verdict},
                                     {0}};
    struct bf_table *table = bf_table_new();
    bf_table_column(table, "SoC", BF_ALIGN_LEFT);
    for (const struct column *column = columns; column->title; column++)
        bf_table_column(table, column->title, column->align);
    bf_table_column(table, demand ? "fit" : "boards", BF_ALIGN_RIGHT);
    bf_table_column(table, "spread", BF_ALIGN_RIGHT);
    for (unsigned i = 0; i < answer->socs->len; i++) {
        const struct bf_soc_fit *soc = &g_array_index(answer->socs, struct bf_soc_fit, i);
        bf_table_text(table, soc->typical->estimate.target.board->soc);
        for (const struct column *column = columns; column->title; column++)
            add_cell(table, column, soc->typical);
        bf_table_take(table, demand ? g_strdup_printf("%u of %u", soc->boards_that_fit, soc->boards)
                                    : bf_text_count(soc->boards));
        bf_table_take(table, soc->boards > 1 ? bf_text_percent(soc->spread) : g_strdup(""));
    }
    bf_page_table(page, table);
    bf_page_legend(page, "Each row is of the SoC's board of middle speed. Spread is how much longer its slowest board "
                         "takes than its fastest. --soc NAME lists them.");
}

static void write_needs(const struct bf_answer *answer, const GPtrArray *fits, struct bf_page *page)
{
    /* In a long list, only a few boards have their instances counted. */
    bool counted = count_known(fits, instances) == fits->len;
    const struct column columns[] = {{"board", BF_ALIGN_LEFT, bf_report_spec},
                                     {"req. MIPS", BF_ALIGN_RIGHT, needed_mips},
                                     {"req. MHz", BF_ALIGN_RIGHT, needed_clock},
                                     {"as DMIPS", BF_ALIGN_RIGHT, needed_dmips},
                                     {"RAM", BF_ALIGN_RIGHT, ram},
                                     {"RTF", BF_ALIGN_RIGHT, realtime_factor},
                                     {"items/s", BF_ALIGN_RIGHT, items_per_second},
                                     {"instances", BF_ALIGN_RIGHT, counted ? instances : NULL},
                                     {"price", BF_ALIGN_RIGHT, bf_report_price},
                                     {"power", BF_ALIGN_RIGHT, watts},
                                     {0}};
    if (!count_known(fits, headroom))
        return;
    write_table(columns, fits, page);
    g_autoptr(GString) legend = g_string_new(
        "Required MIPS counts this program's instructions, and required MHz is the clock that would leave no "
        "headroom. DMIPS is another unit: a datasheet's rating of one such core at that clock. ");
    if (count_known(fits, ram))
        g_string_append_printf(legend, "RAM is the smallest size on sale that holds %s%s. ",
                               answer->question.requirement.instances > 1 ? "the copies asked for" : "one copy",
                               answer->question.requirement.min_ram_bytes > 0 ? " and meets --min-ram" : "");
    if (answer->question.requirement.demand == BF_DEMAND_REALTIME)
        g_string_append(legend, "RTF is the real-time factor: under 1 keeps up. ");
    if (counted)
        g_string_append_printf(legend, "Instances is how many copies fit at once%s. ",
                               count_known(fits, instances_ram) ? ", with the RAM that they need if that is more" : "");
    if (count_known(fits, bf_report_price) || count_known(fits, watts))
        g_string_append(legend, facts_legend(fits));
    bf_page_legend(page, "%s", g_strchomp(legend->str));
}

static void write_iterations(const GPtrArray *fits, struct bf_page *page)
{
    static const struct column columns[] = {{"board", BF_ALIGN_LEFT, bf_report_spec},
                                            {"median", BF_ALIGN_RIGHT, median},
                                            {"p99", BF_ALIGN_RIGHT, p99},
                                            {"worst", BF_ALIGN_RIGHT, worst},
                                            {"mean CPU time", BF_ALIGN_RIGHT, iteration_cpu},
                                            {0}};
    if (!count_known(fits, median))
        return;
    g_autofree char *count = bf_text_count(first_rhythm(fits)->iterations.count);
    bf_page_caption(page, "Time for each of %s marked iterations", count);
    write_table(columns, fits, page);
}

void bf_report_board_tables(const struct bf_answer *answer, struct bf_page *page)
{
    if (answer->socs) {
        write_socs(answer, page);
        return;
    }
    write_times(answer, answer->shortlist, page);
    write_needs(answer, answer->shortlist, page);
    write_iterations(answer->shortlist, page);
}

void bf_report_load(const GPtrArray *fits, struct bf_page *page)
{
    static const struct column columns[] = {
        {"board", BF_ALIGN_LEFT, bf_report_spec},   {"busiest core", BF_ALIGN_RIGHT, core_mean},
        {"at worst", BF_ALIGN_RIGHT, core_worst},   {"whole board", BF_ALIGN_RIGHT, board_mean},
        {"at worst", BF_ALIGN_RIGHT, board_worst},  {"over", BF_ALIGN_RIGHT, stretch},
        {"CPU a cycle", BF_ALIGN_RIGHT, cycle_cpu}, {0}};
    if (!count_known(fits, core_mean))
        return;
    if (count_known(fits, cycle_cpu)) {
        const struct bf_pacing *pacing = &first_rhythm(fits)->pacing;
        g_autofree char *cycles = bf_text_count(pacing->cycles),
                        *period = if_known(pacing->period_seconds, bf_text_seconds);
        bf_page_caption(page, "CPU load of a program that paces itself, in %s cycles%s%s", cycles, period ? " of " : "",
                        period ? period : "");
    } else {
        bf_page_caption(page, "CPU load, as a mean and in the worst stretch");
    }
    write_table(columns, fits, page);
}
