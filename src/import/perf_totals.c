#include "import/perf_totals.h"

#include "record/perf/intel_mix.h"

#include <string.h>

enum { MAX_CORE_TYPES = 8 };

/* The rows of one event, mode and place within an interval: one for each core type. Sets of types are bit masks. */
struct event_cell {
    int event;
    enum bf_event_mode mode;
    unsigned types, counted, lacking;
    double sum, by_time, time, by_share, shares; /* the sum, and the sums weighted in two ways */
};

/* Whether the counts are system-wide may show only later, so both ways to combine core types are kept. */
struct event_total {
    bool counted, incomplete, not_supported, not_counted;
    double sum, mean;
};

struct bf_perf_totals {
    GHashTable *cells;
    char pmus[MAX_CORE_TYPES][sizeof((struct bf_event_name){0}.pmu)]; /* the first is "", for a plain event */
    int pmu_count;
    unsigned types_that_ran;
    struct event_total events[BF_MAX_PERF_EVENTS][BF_MODE_COUNT];
    GHashTable *cgroups;  /* a set of names */
    bool outside_cgroups; /* some count is not confined to one */
    bool system_wide, several_core_types, shares_overlap, multiplexed;
    enum bf_isa pmu_isa;
    const char *family; /* of architectures, if an event's name shows it */
};

struct bf_perf_totals *bf_perf_totals_new(void)
{
    struct bf_perf_totals *totals = g_new0(struct bf_perf_totals, 1);
    totals->cells = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    totals->cgroups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    totals->pmu_count = 1;
    return totals;
}

void bf_perf_totals_free(struct bf_perf_totals *totals)
{
    if (!totals)
        return;
    g_hash_table_unref(totals->cells);
    g_hash_table_unref(totals->cgroups);
    g_free(totals);
}

static char *cell_key(const struct bf_perf_row *row)
{
    return g_strdup_printf("%d %d %s", row->name.event, row->name.mode, row->place);
}

static int core_type(const struct bf_perf_totals *totals, const struct bf_perf_row *row)
{
    int type = 0;
    while (type < totals->pmu_count && !g_str_equal(totals->pmus[type], row->name.pmu))
        type++;
    return type;
}

bool bf_perf_totals_has(const struct bf_perf_totals *totals, const struct bf_perf_row *row)
{
    g_autofree char *key = cell_key(row);
    const struct event_cell *cell = g_hash_table_lookup(totals->cells, key);
    return cell && cell->types >> core_type(totals, row) & 1;
}

static struct event_cell *find_cell(struct bf_perf_totals *totals, const struct bf_perf_row *row)
{
    g_autofree char *key = cell_key(row);
    struct event_cell *cell = g_hash_table_lookup(totals->cells, key);
    if (!cell) {
        cell = g_new(struct event_cell, 1);
        *cell = (struct event_cell){.event = row->name.event, .mode = row->name.mode};
        g_hash_table_insert(totals->cells, g_steal_pointer(&key), cell);
    }
    return cell;
}

static void add_row(struct bf_perf_totals *totals, const struct bf_perf_row *row)
{
    int type = core_type(totals, row);
    if (type == MAX_CORE_TYPES)
        return;
    if (type == totals->pmu_count)
        g_strlcpy(totals->pmus[totals->pmu_count++], row->name.pmu, sizeof *totals->pmus);
    if (row->name.isa != BF_ISA_UNKNOWN)
        totals->pmu_isa = row->name.isa;
    const struct bf_perf_event *event = &bf_perf_events[row->name.event];
    if (event->family && event->kind != BF_EVENT_FAMILY_MEANING)
        totals->family = event->family;
    totals->system_wide |= row->system_wide || *row->cgroup;
    /* The root cgroup holds every process. */
    if (row->cgroup[strspn(row->cgroup, "/")])
        g_hash_table_add(totals->cgroups, g_strdup(row->cgroup));
    else
        totals->outside_cgroups |= event->kind != BF_EVENT_NANOSECONDS;

    struct event_cell *cell = find_cell(totals, row);
    unsigned bit = 1U << type;
    cell->types |= bit;
    if (row->state == BF_ROW_NOT_SUPPORTED) {
        cell->lacking |= bit;
        totals->events[cell->event][BF_MODE_ALL].not_supported = true;
    } else if (row->state == BF_ROW_NOT_COUNTED) {
        totals->events[cell->event][BF_MODE_ALL].not_counted = true;
    } else if (!(cell->counted & (type ? bit | 1 : ~0U))) {
        /* A plain event and the same on a named PMU count the same work, so the first stands. */
        double share = fmax(bf_known_or(row->share, 1), 1e-9);
        cell->counted |= bit;
        cell->sum += row->value;
        cell->by_time += row->value * row->run_seconds;
        cell->time += row->run_seconds;
        cell->by_share += row->value * share;
        cell->shares += share;
        totals->types_that_ran |= bit & ~1U;
    }
}

void bf_perf_totals_add(struct bf_perf_totals *totals, const struct bf_perf_row *row)
{
    add_row(totals, row);
    int exponent = 0;
    struct bf_perf_row implied = *row;
    implied.name.event = bf_event_implied_by(row->name.event, &exponent);
    if (implied.name.event < 0 || row->state != BF_ROW_COUNTED)
        return;
    /* A rate that prints as 0 gives no count, and then the other rows give no total. */
    bool usable = row->miss_rate > 0 && row->miss_rate <= 1;
    implied.value = usable ? row->value * pow(row->miss_rate, exponent) : BF_UNKNOWN;
    add_row(totals, &implied);
}

/* perf scales each core type's row as if the whole run had been on that type, so their sum would count it twice. */
static gboolean fold_cell(gpointer key G_GNUC_UNUSED, gpointer value, gpointer data)
{
    const struct event_cell *cell = value;
    struct bf_perf_totals *totals = data;
    struct event_total *total = &totals->events[cell->event][cell->mode];
    total->incomplete |= (cell->lacking & totals->types_that_ran) && !(cell->counted & 1);
    if (!cell->counted)
        return TRUE;
    bool mixed = cell->counted & (cell->counted - 1);
    totals->several_core_types |= mixed;
    totals->shares_overlap |= mixed && cell->shares > 1.05;
    totals->multiplexed |=
        cell->shares < (mixed ? 0.975 : 0.999) && bf_perf_events[cell->event].kind < BF_EVENT_SOFTWARE;
    total->counted = true;
    total->sum += cell->sum;
    /* The run time is the better weight, since some releases cut the share to a whole percentage. */
    double mean = cell->time > 0 ? cell->by_time / cell->time : cell->by_share / cell->shares;
    total->mean += mixed ? mean : cell->sum;
    return TRUE;
}

void bf_perf_totals_end_interval(struct bf_perf_totals *totals)
{
    g_hash_table_foreach_remove(totals->cells, fold_cell, totals);
}

static double mode_total(const struct bf_perf_totals *totals, int event, enum bf_event_mode mode)
{
    const struct event_total *total = &totals->events[event][mode];
    if (!total->counted || total->incomplete)
        return BF_UNKNOWN;
    return totals->system_wide ? total->sum : total->mean;
}

struct perf_quantity {
    double value;
    enum bf_event_kind kind;
    bool user_only, kernel_only;
};

static void total_quantities(const struct bf_perf_totals *totals, struct perf_quantity *quantities)
{
    for (int i = 0; i < BF_QUANTITY_COUNT; i++)
        quantities[i] = (struct perf_quantity){.value = BF_UNKNOWN};
    for (int event = 0; event < bf_perf_event_count; event++) {
        double all = mode_total(totals, event, BF_MODE_ALL), kernel = mode_total(totals, event, BF_MODE_KERNEL);
        double value = bf_known_or(all, mode_total(totals, event, BF_MODE_USER) + bf_known_or(kernel, 0));
        struct perf_quantity *quantity = &quantities[bf_perf_events[event].quantity];
        enum bf_event_kind kind = bf_perf_events[event].kind;
        if (kind == BF_EVENT_FAMILY_MEANING && g_strcmp0(totals->family, bf_perf_events[event].family) != 0)
            continue;
        if (!bf_known(value))
            quantity->kernel_only |= bf_known(kernel);
        else if (!bf_known(quantity->value))
            *quantity = (struct perf_quantity){value, kind, .user_only = !bf_known(all) && !bf_known(kernel)};
        else if (kind == BF_EVENT_PART && quantity->kind == BF_EVENT_PART)
            quantity->value += value;
    }
}

/* Names the events that perf could not count, and that nothing else stands in for. */
static void warn_of_missing(const struct bf_perf_totals *totals, const struct perf_quantity *quantities,
                            enum bf_warning_id id, GPtrArray *warnings)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int event = 0; event < bf_perf_event_count; event++) {
        const struct event_total *total = &totals->events[event][BF_MODE_ALL];
        if ((id == BF_WARNING_PERF_NOT_COUNTED ? total->not_counted : total->not_supported) &&
            !bf_known(quantities[bf_perf_events[event].quantity].value))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", bf_perf_events[event].name);
    }
    if (names->len)
        bf_warn(warnings, id, names->str);
}

/* Drops the counts of a PMU that is stuck at zero, and discarded work from speculative counts. */
static void correct(struct perf_quantity *quantities, struct bf_candidate *candidate)
{
    double instructions = quantities[BF_FIGURE_INSTRUCTIONS].value;
    double speculated = quantities[BF_QUANTITY_SPECULATED].value;
    bool stuck = instructions == 0 || quantities[BF_FIGURE_CYCLES].value == 0;
    if (stuck)
        bf_candidate_warn(candidate, BF_WARNING_PERF_ZERO_COUNTS);
    for (struct perf_quantity *quantity = quantities; quantity < quantities + BF_QUANTITY_COUNT; quantity++) {
        if (stuck && quantity->kind < BF_EVENT_SOFTWARE)
            quantity->value = BF_UNKNOWN;
        else if (quantity->kind == BF_EVENT_SPECULATIVE && speculated > 0 && instructions > 0)
            quantity->value *= instructions / speculated;
        else if (quantity->kind == BF_EVENT_SPECULATIVE)
            bf_candidate_warn(candidate, BF_WARNING_PERF_SPECULATIVE_EVENTS);
    }
}

static void fill_profile(const struct perf_quantity *quantities, struct bf_profile *profile)
{
    double *figures = profile->figures;
    for (int figure = 0; figure < BF_FIGURE_COUNT; figure++) {
        double value = quantities[figure].value;
        figures[figure] = bf_known_or(figures[figure], quantities[figure].kind < BF_EVENT_CLOCK ? round(value) : value);
    }
    for (int kind = 0; kind < BF_MIX_COUNT; kind++)
        profile->mix[kind] = round(quantities[BF_QUANTITY_MIX + kind].value);
    figures[BF_FIGURE_LAST_LEVEL_MISSES] =
        bf_known_or(figures[BF_FIGURE_LAST_LEVEL_MISSES], figures[BF_FIGURE_MEMORY_FILLS]);
    figures[BF_FIGURE_CPU_SECONDS] =
        bf_known_or(figures[BF_FIGURE_CPU_SECONDS], quantities[BF_QUANTITY_CPU_CLOCK].value);
}

static bool has_quantity(const struct bf_perf_totals *totals, int quantity)
{
    for (int event = 0; event < bf_perf_event_count; event++)
        if (bf_perf_events[event].quantity == quantity && totals->events[event][BF_MODE_ALL].counted)
            return true;
    return false;
}

/* A PMU's name gives the architecture, and may give the core, as armv8_cortex_a53 does. An event's gives the family. */
static void identify_processor(struct bf_perf_totals *totals, struct bf_candidate *candidate)
{
    struct bf_profile *profile = candidate->profile;
    unsigned family = 0;
    BF_FOR_EACH_ISA (isa)
        family |= g_strcmp0(bf_arch(isa)->family, totals->family) == 0 ? BF_ISA_BIT(isa) : 0;
    profile->isa = totals->pmu_isa ? totals->pmu_isa : bf_isa_widest(family);
    if (totals->pmu_isa)
        totals->family = bf_arch(totals->pmu_isa)->family;
    else if (__builtin_popcount(family) > 1)
        bf_warn(profile->warnings, BF_WARNING_PERF_64_BIT_ASSUMED, totals->family);
    unsigned types = totals->types_that_ran;
    const char *core = __builtin_popcount(types) == 1 ? strstr(totals->pmus[__builtin_ctz(types)], "cortex_") : NULL;
    g_strlcpy(profile->host.cpu, core ? core : "", sizeof profile->host.cpu);
    g_strdelimit(profile->host.cpu, "_", '-');
}

static void warn_of_target(const struct bf_perf_totals *totals, struct bf_candidate *candidate)
{
    unsigned cgroups = g_hash_table_size(totals->cgroups);
    if (cgroups && !totals->outside_cgroups)
        bf_candidate_warn(candidate, BF_WARNING_PERF_CGROUP);
    else if (totals->system_wide)
        bf_candidate_warn(candidate, BF_WARNING_PERF_SYSTEM_WIDE);
    else if (totals->shares_overlap)
        bf_candidate_warn(candidate, BF_WARNING_PERF_SHARES_OVERLAP);
    if (cgroups > 1)
        bf_warn(candidate->profile->warnings, BF_WARNING_PERF_SEVERAL_CGROUPS, BF_DETAIL("%.0f", cgroups));
}

void bf_perf_totals_finish(struct bf_perf_totals *totals, enum bf_perf_target target, struct bf_candidate *candidate)
{
    bf_perf_totals_end_interval(totals);
    totals->system_wide |= target == BF_PERF_TARGET_MACHINE ||
                           (target == BF_PERF_TARGET_UNKNOWN && has_quantity(totals, BF_QUANTITY_CPU_CLOCK) &&
                            !has_quantity(totals, BF_FIGURE_CPU_SECONDS));
    identify_processor(totals, candidate);
    struct perf_quantity quantities[BF_QUANTITY_COUNT];
    total_quantities(totals, quantities);
    warn_of_missing(totals, quantities, BF_WARNING_PERF_NOT_SUPPORTED, candidate->profile->warnings);
    warn_of_missing(totals, quantities, BF_WARNING_PERF_NOT_COUNTED, candidate->profile->warnings);
    correct(quantities, candidate);
    fill_profile(quantities, candidate->profile);
    if (g_strcmp0(totals->family, "x86") == 0)
        bf_intel_mix_correct(candidate->profile, true);

    const struct perf_quantity *instructions = &quantities[BF_FIGURE_INSTRUCTIONS];
    const struct perf_quantity *lead = bf_known(instructions->value) ? instructions : &quantities[BF_FIGURE_CYCLES];
    candidate->profile->counts_kernel = bf_known(lead->value) && !lead->user_only;
    if (!bf_known(instructions->value) && instructions->kernel_only)
        bf_candidate_warn(candidate, BF_WARNING_PERF_KERNEL_ONLY);
    if (bf_known(lead->value) && lead->user_only)
        bf_candidate_warn(candidate, BF_WARNING_PERF_USER_ONLY);
    if (totals->multiplexed)
        bf_candidate_warn(candidate, BF_WARNING_PERF_MULTIPLEXED);
    if (totals->several_core_types)
        bf_candidate_warn(candidate, BF_WARNING_PERF_HYBRID_CORES);
    warn_of_target(totals, candidate);
}
