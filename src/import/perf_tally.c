#include "import/perf_tally.h"

#include <string.h>

enum { MAX_CORE_TYPES = 8 };

/* The rows of one event, mode and place within an interval: one for each core type. Sets of types are bit masks. */
struct cell {
    int event;
    enum bf_event_mode mode;
    unsigned types, counted, lacking;
    double sum, by_time, time, by_share, shares; /* the sum, and the sums weighted in two ways */
};

/* Whether the counts are system-wide may show only later, so both ways to combine core types are kept. */
struct total {
    bool counted, incomplete;
    double sum, mean;
};

struct bf_perf_tally {
    GHashTable *cells;
    char pmus[MAX_CORE_TYPES][sizeof((struct bf_event_name){0}.pmu)]; /* the first is "", for a plain event */
    int pmu_count;
    unsigned types_that_ran;
    struct total totals[BF_MAX_IMPORT_EVENTS][BF_MODE_COUNT];
    uint64_t not_supported, not_counted;
    unsigned notes;
    enum bf_isa pmu_isa, event_isa;
};

struct bf_perf_tally *bf_tally_new(void)
{
    struct bf_perf_tally *tally = g_new0(struct bf_perf_tally, 1);
    tally->cells = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    tally->pmu_count = 1;
    return tally;
}

void bf_tally_free(struct bf_perf_tally *tally)
{
    if (tally)
        g_hash_table_unref(tally->cells);
    g_free(tally);
}

static char *cell_key(const struct bf_perf_row *row)
{
    return g_strdup_printf("%d %d %s", row->name.event, row->name.mode, row->place);
}

static int core_type(const struct bf_perf_tally *tally, const struct bf_perf_row *row)
{
    int type = 0;
    while (type < tally->pmu_count && !g_str_equal(tally->pmus[type], row->name.pmu))
        type++;
    return type;
}

bool bf_tally_has(const struct bf_perf_tally *tally, const struct bf_perf_row *row)
{
    g_autofree char *key = cell_key(row);
    const struct cell *cell = g_hash_table_lookup(tally->cells, key);
    return cell && cell->types >> core_type(tally, row) & 1;
}

static struct cell *find_cell(struct bf_perf_tally *tally, const struct bf_perf_row *row)
{
    g_autofree char *key = cell_key(row);
    struct cell *cell = g_hash_table_lookup(tally->cells, key);
    if (!cell) {
        cell = g_new(struct cell, 1);
        *cell = (struct cell){.event = row->name.event, .mode = row->name.mode};
        g_hash_table_insert(tally->cells, g_steal_pointer(&key), cell);
    }
    return cell;
}

void bf_tally_add(struct bf_perf_tally *tally, const struct bf_perf_row *row)
{
    int type = core_type(tally, row);
    if (type == MAX_CORE_TYPES)
        return;
    if (type == tally->pmu_count)
        g_strlcpy(tally->pmus[tally->pmu_count++], row->name.pmu, sizeof *tally->pmus);
    if (row->name.isa != BF_ISA_UNKNOWN)
        tally->pmu_isa = row->name.isa;
    if (bf_import_events[row->name.event].isa != BF_ISA_UNKNOWN)
        tally->event_isa = bf_import_events[row->name.event].isa;
    tally->notes |= row->system_wide ? BF_NOTE(SYSTEM_WIDE) : 0;

    struct cell *cell = find_cell(tally, row);
    unsigned bit = 1U << type;
    cell->types |= bit;
    if (row->state == BF_ROW_NOT_SUPPORTED) {
        cell->lacking |= bit;
        tally->not_supported |= UINT64_C(1) << cell->event;
    } else if (row->state == BF_ROW_NOT_COUNTED) {
        tally->not_counted |= UINT64_C(1) << cell->event;
    } else if (!(cell->counted & (type ? bit | 1 : ~0U))) {
        /* A plain event and the same on a named PMU count the same work, so the first stands. */
        double share = fmax(bf_known_or(row->share, 1), 1e-9);
        cell->counted |= bit;
        cell->sum += row->value;
        cell->by_time += row->value * row->run_seconds;
        cell->time += row->run_seconds;
        cell->by_share += row->value * share;
        cell->shares += share;
        tally->types_that_ran |= bit & ~1U;
    }
}

/* perf scales each core type's row as if the whole run had been on that type, so their sum would count it twice. */
static gboolean fold_cell(gpointer key, gpointer value, gpointer data)
{
    (void)key;
    const struct cell *cell = value;
    struct bf_perf_tally *tally = data;
    struct total *total = &tally->totals[cell->event][cell->mode];
    total->incomplete |= (cell->lacking & tally->types_that_ran) && !(cell->counted & 1);
    if (!cell->counted)
        return TRUE;
    bool mixed = cell->counted & (cell->counted - 1);
    if (mixed)
        tally->notes |= BF_NOTE(CORE_TYPES) | (cell->shares > 1.05 ? BF_NOTE(SHARES_OVERLAP) : 0);
    if (cell->shares < (mixed ? 0.975 : 0.999) && bf_import_events[cell->event].kind < BF_EVENT_SOFTWARE)
        tally->notes |= BF_NOTE(MULTIPLEXED);
    total->counted = true;
    total->sum += cell->sum;
    /* The run time is the better weight, since some releases cut the share to a whole percentage. */
    double mean = cell->time > 0 ? cell->by_time / cell->time : cell->by_share / cell->shares;
    total->mean += mixed ? mean : cell->sum;
    return TRUE;
}

void bf_tally_end_interval(struct bf_perf_tally *tally)
{
    g_hash_table_foreach_remove(tally->cells, fold_cell, tally);
}

static double mode_total(const struct bf_perf_tally *tally, int event, enum bf_event_mode mode)
{
    const struct total *total = &tally->totals[event][mode];
    if (!total->counted || total->incomplete)
        return BF_UNKNOWN;
    return tally->notes & BF_NOTE(SYSTEM_WIDE) ? total->sum : total->mean;
}

struct quantity {
    double value;
    enum bf_event_kind kind;
    bool user_only, kernel_only;
};

static void total_quantities(const struct bf_perf_tally *tally, struct quantity *quantities)
{
    for (int i = 0; i < BF_QUANTITY_COUNT; i++)
        quantities[i] = (struct quantity){.value = BF_UNKNOWN};
    for (int event = 0; event < bf_import_event_count; event++) {
        double all = mode_total(tally, event, BF_MODE_ALL), kernel = mode_total(tally, event, BF_MODE_KERNEL);
        double value = bf_known_or(all, mode_total(tally, event, BF_MODE_USER) + bf_known_or(kernel, 0));
        struct quantity *quantity = &quantities[bf_import_events[event].quantity];
        enum bf_event_kind kind = bf_import_events[event].kind;
        if (!bf_known(value))
            quantity->kernel_only |= bf_known(kernel);
        else if (!bf_known(quantity->value))
            *quantity = (struct quantity){value, kind, .user_only = !bf_known(all) && !bf_known(kernel)};
        else if (kind == BF_EVENT_PART && quantity->kind == BF_EVENT_PART)
            quantity->value += value;
    }
}

/* Of the events that perf could not count, those that nothing else stands in for. */
static uint64_t missed(uint64_t events, const struct quantity *quantities)
{
    for (int event = 0; event < bf_import_event_count; event++)
        if (bf_known(quantities[bf_import_events[event].quantity].value))
            events &= ~(UINT64_C(1) << event);
    return events;
}

/* Drops the counts of a dead PMU, and discarded work from speculative counts. Returns notes. */
static unsigned correct(struct quantity *quantities)
{
    double instructions = quantities[BF_FIGURE_INSTRUCTIONS].value;
    double speculated = quantities[BF_QUANTITY_SPECULATED].value;
    bool dead = instructions == 0 || quantities[BF_FIGURE_CYCLES].value == 0;
    unsigned notes = dead ? BF_NOTE(DEAD_PMU) : 0;
    for (struct quantity *quantity = quantities; quantity < quantities + BF_QUANTITY_COUNT; quantity++) {
        if (dead && quantity->kind < BF_EVENT_SOFTWARE)
            quantity->value = BF_UNKNOWN;
        else if (quantity->kind == BF_EVENT_SPECULATIVE && speculated > 0 && instructions > 0)
            quantity->value *= instructions / speculated;
        else if (quantity->kind == BF_EVENT_SPECULATIVE)
            notes |= BF_NOTE(SPECULATIVE);
    }
    return notes;
}

static void fill_profile(const struct quantity *quantities, struct bf_profile *profile)
{
    double *figures = profile->figures;
    for (int figure = 0; figure < BF_FIGURE_COUNT; figure++) {
        double value = quantities[figure].value;
        figures[figure] = bf_known_or(figures[figure], quantities[figure].kind < BF_EVENT_CLOCK ? round(value) : value);
    }
    for (int kind = 0; kind < BF_MIX_COUNT; kind++)
        profile->mix[kind] = round(quantities[BF_QUANTITY_MIX + kind].value);
    figures[BF_FIGURE_CPU_SECONDS] =
        bf_known_or(figures[BF_FIGURE_CPU_SECONDS], quantities[BF_QUANTITY_CPU_CLOCK].value);
    /* On x86, cache-misses is of the last level or the second, by maker. */
    if (profile->isa == BF_ISA_ARM || profile->isa == BF_ISA_AARCH64)
        figures[BF_FIGURE_L1D_MISSES] =
            bf_known_or(figures[BF_FIGURE_L1D_MISSES], round(quantities[BF_QUANTITY_CACHE_MISSES].value));
}

static bool has_quantity(const struct bf_perf_tally *tally, int quantity)
{
    for (int event = 0; event < bf_import_event_count; event++)
        if (bf_import_events[event].quantity == quantity && tally->totals[event][BF_MODE_ALL].counted)
            return true;
    return false;
}

/* Where only one core type ran, and its PMU is named for it, as armv8_cortex_a53 is. */
static void name_core(const struct bf_perf_tally *tally, struct bf_host *host)
{
    unsigned types = tally->types_that_ran;
    const char *core = types && !(types & (types - 1)) ? strstr(tally->pmus[__builtin_ctz(types)], "cortex_") : NULL;
    if (!core)
        return;
    g_strlcpy(host->cpu, core, sizeof host->cpu);
    g_strdelimit(host->cpu, "_", '-');
}

void bf_tally_finish(struct bf_perf_tally *tally, bool per_process, struct bf_reading *reading)
{
    bf_tally_end_interval(tally);
    tally->notes |= reading->notes;
    if (!per_process && has_quantity(tally, BF_QUANTITY_CPU_CLOCK) && !has_quantity(tally, BF_FIGURE_CPU_SECONDS))
        tally->notes |= BF_NOTE(SYSTEM_WIDE);
    struct quantity quantities[BF_QUANTITY_COUNT];
    total_quantities(tally, quantities);
    reading->not_supported = missed(tally->not_supported, quantities);
    reading->not_counted = missed(tally->not_counted, quantities);
    reading->notes = tally->notes | correct(quantities);
    if (reading->notes & BF_NOTE(SYSTEM_WIDE))
        reading->notes &= ~BF_NOTE(SHARES_OVERLAP);

    const struct quantity *instructions = &quantities[BF_FIGURE_INSTRUCTIONS];
    const struct quantity *lead = bf_known(instructions->value) ? instructions : &quantities[BF_FIGURE_CYCLES];
    reading->profile->counts_kernel = bf_known(lead->value) && !lead->user_only;
    reading->notes |= bf_known(lead->value) && lead->user_only ? BF_NOTE(USER_ONLY) : 0;
    reading->notes |= !bf_known(instructions->value) && instructions->kernel_only ? BF_NOTE(KERNEL_ONLY) : 0;
    reading->profile->isa = tally->pmu_isa != BF_ISA_UNKNOWN ? tally->pmu_isa : tally->event_isa;
    if (tally->pmu_isa == BF_ISA_UNKNOWN && tally->event_isa == BF_ISA_AARCH64)
        reading->notes |= BF_NOTE(ARM_WIDTH);
    name_core(tally, &reading->profile->host);
    fill_profile(quantities, reading->profile);
}
