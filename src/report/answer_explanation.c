/* Where the time goes, and what would help. */
#include "report/answer_parts.h"

enum { FUNCTIONS_SHOWN = 8, THREADS_SHOWN = 8, DOCUMENT_ROWS = 15, ALL_ROWS = 200, NAME_COLUMNS = 64 };
/* A function with less of the time than this is not worth a row. */
#define NOTABLE_SHARE 0.001

static unsigned rows_for(const struct bf_page *page, unsigned on_terminal)
{
    return page->style.all ? ALL_ROWS : page->writer->is_document ? DOCUMENT_ROWS : on_terminal;
}

void bf_report_causes(const GPtrArray *fits, struct bf_page *page)
{
    static const char *const headings[BF_CAUSE_COUNT] = {[BF_CAUSE_ISSUE] = "issue",
                                                         [BF_CAUSE_FLOAT] = "float",
                                                         [BF_CAUSE_L1] = "L1",
                                                         [BF_CAUSE_L2] = "L2",
                                                         [BF_CAUSE_L3] = "L3"};
    struct bf_table *table = bf_table_new();
    bf_table_column(table, "CPU time by cause", BF_ALIGN_LEFT);
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        bf_table_column(table, headings[cause] ? headings[cause] : bf_cause_labels[cause], BF_ALIGN_RIGHT);
    bf_table_column(table, "total", BF_ALIGN_RIGHT);
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_fit *fit = fits->pdata[i];
        double cpu_seconds = bf_cpu_seconds(&fit->estimate);
        if (!(cpu_seconds > 0))
            continue;
        bf_table_text(table, fit->spec);
        for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
            bf_table_take(table, bf_text_percent(fit->estimate.cause_seconds[cause] / cpu_seconds));
        bf_table_take(table, bf_text_seconds(cpu_seconds));
    }
    bf_page_table(page, table);
}

static char *function_text(const struct bf_place *place, const struct bf_page *page)
{
    g_autofree char *name = bf_place_name(place);
    const char *where = place->source ? place->source : place->function ? place->file : NULL;
    char *whole = where ? g_strdup_printf("%s (%s)", name, where) : g_steal_pointer(&name);
    return page->writer->is_document ? whole : bf_text_shortened(whole, NAME_COLUMNS);
}

static void write_functions(const struct bf_fit *fit, bool legend, struct bf_page *page)
{
    const GArray *functions = fit->explanation->functions;
    if (!functions || functions->len == 0)
        return;
    const struct bf_function_time *times = (const void *)functions->data;
    double instructions = 0;
    for (unsigned i = 0; i < functions->len; i++)
        instructions += times[i].recorded_instructions;
    bf_page_caption(page, "User time by function on %s", fit->spec);
    struct bf_table *table = bf_table_new();
    bf_table_columns(table, BF_ALIGN_RIGHT, "share", "time", "instructions");
    bf_table_column(table, "function", BF_ALIGN_PROSE);
    for (unsigned i = 0; i < MIN(functions->len, rows_for(page, FUNCTIONS_SHOWN)); i++) {
        double share = times[i].seconds / fit->estimate.user_seconds;
        if (i > 0 && share < NOTABLE_SHARE)
            break;
        bf_table_share(table, share);
        bf_table_take(table, bf_text_seconds(times[i].seconds));
        bf_table_take(table, bf_text_share(times[i].recorded_instructions / instructions));
        bf_table_take(table, function_text(&times[i].place, page));
    }
    bf_page_table(page, table);
    if (legend)
        bf_page_legend(page, "Instructions is the share of those recorded. FILE+OFFSET is a function with no symbol.");
}

static void write_threads(const struct bf_fit *fit, struct bf_page *page)
{
    const GArray *threads = fit->explanation->threads;
    if (!threads || threads->len < 2)
        return;
    unsigned shown = MIN(threads->len, rows_for(page, THREADS_SHOWN));
    g_autofree char *part = g_strdup_printf(", for the busiest %u", shown);
    bf_page_caption(page, "CPU time by thread on %s%s", fit->spec, shown < threads->len ? part : "");
    struct bf_table *table = bf_table_new();
    bf_table_columns(table, BF_ALIGN_RIGHT, "share", "time", "thread", "process");
    for (unsigned i = 0; i < shown; i++) {
        const struct bf_thread_time *time = &g_array_index(threads, struct bf_thread_time, i);
        bf_table_share(table, time->seconds / bf_cpu_seconds(&fit->estimate));
        bf_table_take(table, bf_text_seconds(time->seconds));
        bf_table_figure(table, time->thread);
        bf_table_figure(table, time->process);
    }
    bf_page_table(page, table);
}

void bf_report_hot_spots(const GPtrArray *fits, struct bf_page *page)
{
    for (unsigned i = 0; i < fits->len; i++) {
        write_functions(fits->pdata[i], i == 0, page);
        write_threads(fits->pdata[i], page);
    }
}

void bf_report_gains(const GPtrArray *fits, struct bf_page *page)
{
    static const char *const headings[BF_CHANGE_COUNT] = {[BF_CHANGE_CLOCK] = "clock +25%",
                                                          [BF_CHANGE_CORES] = "twice the cores",
                                                          [BF_CHANGE_64_BIT] = "64-bit system",
                                                          [BF_CHANGE_MEMORY] = "memory twice as fast"};
    struct bf_table *table = bf_table_new();
    bf_table_column(table, "time saved by", BF_ALIGN_LEFT);
    for (int change = 0; change < BF_CHANGE_COUNT; change++)
        bf_table_column(table, headings[change], BF_ALIGN_RIGHT);
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_fit *fit = fits->pdata[i];
        bf_table_text(table, fit->spec);
        for (int change = 0; change < BF_CHANGE_COUNT; change++) {
            double seconds = fit->explanation->changed_seconds[change];
            if (change == BF_CHANGE_64_BIT && !bf_known(seconds))
                bf_table_text(table, fit->explanation->is_64_bit ? "has one" : "impossible");
            else
                bf_table_take(table, bf_text_percent(1 - seconds / fit->span.seconds));
        }
    }
    bf_page_table(page, table);
}
