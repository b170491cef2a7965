#include "import/events.h"

#include <string.h>

#define MIX(class) (BF_QUANTITY_MIX + BF_MIX_##class)
/* No row can have these names. */
#define L1_MISSES_FROM_RATE "L1 misses from their rate"
#define LAST_LEVEL_MISSES_FROM_RATE "last-level misses from their rate"
#define LOADS_FROM_RATE "loads from the rate of misses"

const struct bf_perf_event bf_perf_events[] = {
    {"instructions", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, NULL},
    {"inst_retired", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, "ARM"},
    {"inst_retired.any", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, "x86"},
    {"inst_retired.any_p", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, "x86"},
    {"ex_ret_instr", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, "x86"},
    {"inst_spec", BF_QUANTITY_SPECULATED, BF_EVENT_HARDWARE, "ARM"},
    {"cycles", BF_FIGURE_CYCLES, BF_EVENT_HARDWARE, NULL},
    {"cpu-cycles", BF_FIGURE_CYCLES, BF_EVENT_HARDWARE, NULL},
    {"cpu_clk_unhalted.thread", BF_FIGURE_CYCLES, BF_EVENT_HARDWARE, "x86"},
    {"ls_not_halted_cyc", BF_FIGURE_CYCLES, BF_EVENT_HARDWARE, "x86"},
    {"branches", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, NULL},
    {"branch-instructions", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, NULL},
    {"br_retired", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, "ARM"},
    {"br_inst_retired.all_branches", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, "x86"},
    {"ex_ret_brn", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, "x86"},
    {"branch-misses", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, NULL},
    {"br_mis_pred_retired", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, "ARM"},
    {"br_mis_pred", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, "ARM"},
    {"br_misp_retired.all_branches", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, "x86"},
    {"ex_ret_brn_misp", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, "x86"},
    {"L1-dcache-load-misses", BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, NULL},
    {"l1d_cache_refill", BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, "ARM"},
    {"mem_load_retired.l1_miss", BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, "x86"},
    {"l1d.replacement", BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, "x86"},
    {"ls_any_fills_from_sys.all", BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, "x86"},
    {L1_MISSES_FROM_RATE, BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, NULL},
    /* On x86, these leave out the lines that a prefetcher brought in time. */
    {"LLC-load-misses", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, NULL},
    {"ll_cache_miss_rd", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, "ARM"},
    {"l3d_cache_refill", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, "ARM"},
    {"l2d_cache_refill", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, "ARM"},
    {"mem_load_retired.l3_miss", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, "x86"},
    {"ls_any_fills_from_sys.dram_io_all", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, "x86"},
    {LAST_LEVEL_MISSES_FROM_RATE, BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, NULL},
    {"LLC-loads", BF_QUANTITY_LAST_LEVEL_LOADS, BF_EVENT_HARDWARE, NULL},
    {"longest_lat_cache.miss", BF_FIGURE_MEMORY_FILLS, BF_EVENT_HARDWARE, "x86"},
    {"cache-misses", BF_FIGURE_L1D_MISSES, BF_EVENT_FAMILY_MEANING, "ARM"},
    {"ld_retired", MIX(LOAD), BF_EVENT_HARDWARE, "ARM"},
    {"ld_spec", MIX(LOAD), BF_EVENT_SPECULATIVE, "ARM"},
    {"mem_inst_retired.all_loads", MIX(LOAD), BF_EVENT_HARDWARE, "x86"},
    {"ls_dispatch.ld_dispatch", MIX(LOAD), BF_EVENT_HARDWARE, "x86"},
    {"L1-dcache-loads", MIX(LOAD), BF_EVENT_HARDWARE, NULL},
    {LOADS_FROM_RATE, MIX(LOAD), BF_EVENT_HARDWARE, NULL},
    {"st_retired", MIX(STORE), BF_EVENT_HARDWARE, "ARM"},
    {"st_spec", MIX(STORE), BF_EVENT_SPECULATIVE, "ARM"},
    {"mem_inst_retired.all_stores", MIX(STORE), BF_EVENT_HARDWARE, "x86"},
    {"ls_dispatch.store_dispatch", MIX(STORE), BF_EVENT_HARDWARE, "x86"},
    {"L1-dcache-stores", MIX(STORE), BF_EVENT_HARDWARE, NULL},
    {"pc_write_retired", MIX(BRANCH), BF_EVENT_HARDWARE, "ARM"},
    {"pc_write_spec", MIX(BRANCH), BF_EVENT_SPECULATIVE, "ARM"},
    {"dp_spec", MIX(INTEGER), BF_EVENT_SPECULATIVE, "ARM"},
    {"vfp_spec", MIX(FLOAT), BF_EVENT_SPECULATIVE, "ARM"},
    {"fp_arith_inst_retired.scalar", MIX(FLOAT), BF_EVENT_HARDWARE, "x86"},
    {"fp_arith_inst_retired.scalar_single", MIX(FLOAT), BF_EVENT_PART, "x86"},
    {"fp_arith_inst_retired.scalar_double", MIX(FLOAT), BF_EVENT_PART, "x86"},
    {"ase_spec", MIX(SIMD), BF_EVENT_SPECULATIVE, "ARM"},
    {"fp_arith_inst_retired.vector", MIX(SIMD), BF_EVENT_HARDWARE, "x86"},
    {"fp_arith_inst_retired.128b_packed_single", MIX(SIMD), BF_EVENT_PART, "x86"},
    {"fp_arith_inst_retired.128b_packed_double", MIX(SIMD), BF_EVENT_PART, "x86"},
    {"fp_arith_inst_retired.256b_packed_single", MIX(SIMD), BF_EVENT_PART, "x86"},
    {"fp_arith_inst_retired.256b_packed_double", MIX(SIMD), BF_EVENT_PART, "x86"},
    {"fp_arith_inst_retired.512b_packed_single", MIX(SIMD), BF_EVENT_PART, "x86"},
    {"fp_arith_inst_retired.512b_packed_double", MIX(SIMD), BF_EVENT_PART, "x86"},
    {"sse_avx_ops_retired.sse_avx_aes", MIX(CRYPTO), BF_EVENT_PART, "x86"},
    {"sse_avx_ops_retired.sse_avx_sha", MIX(CRYPTO), BF_EVENT_PART, "x86"},
    {"crypto_spec", MIX(CRYPTO), BF_EVENT_SPECULATIVE, "ARM"},
    {"page-faults", BF_FIGURE_PAGE_FAULTS, BF_EVENT_SOFTWARE, NULL},
    {"faults", BF_FIGURE_PAGE_FAULTS, BF_EVENT_SOFTWARE, NULL},
    {"context-switches", BF_FIGURE_WAITS, BF_EVENT_SOFTWARE, NULL},
    {"cs", BF_FIGURE_WAITS, BF_EVENT_SOFTWARE, NULL},
    {"task-clock", BF_FIGURE_CPU_SECONDS, BF_EVENT_CLOCK, NULL},
    {"task-clock-msecs", BF_FIGURE_CPU_SECONDS, BF_EVENT_CLOCK, NULL},
    {"cpu-clock", BF_QUANTITY_CPU_CLOCK, BF_EVENT_CLOCK, NULL},
    {"duration_time", BF_FIGURE_ELAPSED_SECONDS, BF_EVENT_NANOSECONDS, NULL},
    {"user_time", BF_FIGURE_USER_SECONDS, BF_EVENT_NANOSECONDS, NULL},
    {"system_time", BF_FIGURE_SYSTEM_SECONDS, BF_EVENT_NANOSECONDS, NULL},
};
const int bf_perf_event_count = G_N_ELEMENTS(bf_perf_events);
G_STATIC_ASSERT(G_N_ELEMENTS(bf_perf_events) <= BF_MAX_PERF_EVENTS);

/* How the name of a core's PMU starts, and its architecture. Other PMUs, as of memory controllers, have "cycles" too.
 */
static const struct {
    const char *prefix, *architecture;
} core_pmus[] = {
    {"cpu_core", "x86_64"}, {"cpu_atom", "x86_64"}, {"cpu_lowpower", "x86_64"}, {"armv6", "arm"},
    {"armv7", "arm"},       {"armv", "aarch64"},    {"apple_", "aarch64"},      {"cpu", ""},
};

static char folded(char letter)
{
    return letter == '-' ? '_' : g_ascii_tolower(letter);
}

/* simpleperf spells inst_retired as raw-inst-retired. */
static int find_event(const char *text)
{
    text += g_str_has_prefix(text, "raw-") ? strlen("raw-") : 0;
    for (int event = 0; event < bf_perf_event_count; event++) {
        const char *name = bf_perf_events[event].name;
        size_t same = 0;
        while (name[same] && folded(name[same]) == folded(text[same]))
            same++;
        if (!name[same] && (!text[same] || strchr(":/", text[same])))
            return event;
    }
    return -1;
}

int bf_event_implied_by(int event, int *exponent)
{
    static const struct {
        const char *printed, *implied;
        int exponent;
    } pairs[] = {{"LLC-loads", LAST_LEVEL_MISSES_FROM_RATE, 1},
                 {"L1-dcache-loads", L1_MISSES_FROM_RATE, 1},
                 {"L1-dcache-load-misses", LOADS_FROM_RATE, -1}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (g_str_equal(bf_perf_events[event].name, pairs[i].printed)) {
            *exponent = pairs[i].exponent;
            return find_event(pairs[i].implied);
        }
    return -1;
}

static bool read_pmu(const char *text, size_t length, struct bf_event_name *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(core_pmus) && length < sizeof name->pmu; i++) {
        if (!g_ascii_strncasecmp(text, core_pmus[i].prefix, strlen(core_pmus[i].prefix))) {
            name->isa = bf_isa_named(core_pmus[i].architecture);
            memcpy(name->pmu, text, name->isa == BF_ISA_UNKNOWN ? 0 : length);
            return true;
        }
    }
    return false;
}

bool bf_event_name_read(const char *text, struct bf_event_name *name)
{
    *name = (struct bf_event_name){0};
    const char *slash = strchr(text, '/');
    if (slash && read_pmu(text, slash - text, name)) {
        text = slash + 1;
        /* Terms after a comma change what is counted. */
        if (!strchr(text, '/'))
            return false;
    }
    name->event = find_event(text);
    const char *modifiers = text + strcspn(text, ":/");
    if (name->event < 0 || modifiers[strspn(modifiers, ":/ukhpPHISDWebRX")])
        return false;
    bool user = strchr(modifiers, 'u'), kernel = strchr(modifiers, 'k');
    if (user != kernel && bf_perf_events[name->event].kind < BF_EVENT_CLOCK)
        name->mode = user ? BF_MODE_USER : BF_MODE_KERNEL;
    return user || kernel || !strchr(modifiers, 'h');
}

bool bf_event_name_is_raw(const char *text)
{
    size_t digits = *text == 'r' ? strspn(text + 1, "0123456789abcdefABCDEFx") : 0;
    return strstr(text, "event=") || (digits && (!text[digits + 1] || text[digits + 1] == ':'));
}
