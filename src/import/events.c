#include "import/events.h"

#include <string.h>

#define MIX(class) (BF_QUANTITY_MIX + BF_MIX_##class)

const struct bf_import_event bf_import_events[] = {
    {"instructions", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"inst_retired", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"inst_retired.any", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"inst_retired.any_p", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"ex_ret_instr", BF_FIGURE_INSTRUCTIONS, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"inst_spec", BF_QUANTITY_SPECULATED, BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"cycles", BF_FIGURE_CYCLES, BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"cpu-cycles", BF_FIGURE_CYCLES, BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"cpu_clk_unhalted.thread", BF_FIGURE_CYCLES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"ls_not_halted_cyc", BF_FIGURE_CYCLES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"branches", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"branch-instructions", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"br_retired", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"br_inst_retired.all_branches", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"ex_ret_brn", BF_FIGURE_BRANCHES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"branch-misses", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"br_mis_pred_retired", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"br_mis_pred", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"br_misp_retired.all_branches", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"ex_ret_brn_misp", BF_FIGURE_BRANCH_MISSES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"L1-dcache-load-misses", BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"l1d_cache_refill", BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"mem_load_retired.l1_miss", BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"l1d.replacement", BF_FIGURE_L1D_MISSES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"LLC-load-misses", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"ll_cache_miss_rd", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"l3d_cache_refill", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"l2d_cache_refill", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"mem_load_retired.l3_miss", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"longest_lat_cache.miss", BF_FIGURE_LAST_LEVEL_MISSES, BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"cache-misses", BF_QUANTITY_CACHE_MISSES, BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"ld_retired", MIX(LOAD), BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"ld_spec", MIX(LOAD), BF_EVENT_SPECULATIVE, BF_ISA_AARCH64},
    {"mem_inst_retired.all_loads", MIX(LOAD), BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"ls_dispatch.ld_dispatch", MIX(LOAD), BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"L1-dcache-loads", MIX(LOAD), BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"st_retired", MIX(STORE), BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"st_spec", MIX(STORE), BF_EVENT_SPECULATIVE, BF_ISA_AARCH64},
    {"mem_inst_retired.all_stores", MIX(STORE), BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"ls_dispatch.store_dispatch", MIX(STORE), BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"L1-dcache-stores", MIX(STORE), BF_EVENT_HARDWARE, BF_ISA_UNKNOWN},
    {"pc_write_retired", MIX(BRANCH), BF_EVENT_HARDWARE, BF_ISA_AARCH64},
    {"pc_write_spec", MIX(BRANCH), BF_EVENT_SPECULATIVE, BF_ISA_AARCH64},
    {"dp_spec", MIX(INTEGER), BF_EVENT_SPECULATIVE, BF_ISA_AARCH64},
    {"vfp_spec", MIX(FLOAT), BF_EVENT_SPECULATIVE, BF_ISA_AARCH64},
    {"fp_arith_inst_retired.scalar", MIX(FLOAT), BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"fp_arith_inst_retired.scalar_single", MIX(FLOAT), BF_EVENT_PART, BF_ISA_X86_64},
    {"fp_arith_inst_retired.scalar_double", MIX(FLOAT), BF_EVENT_PART, BF_ISA_X86_64},
    {"ase_spec", MIX(SIMD), BF_EVENT_SPECULATIVE, BF_ISA_AARCH64},
    {"fp_arith_inst_retired.vector", MIX(SIMD), BF_EVENT_HARDWARE, BF_ISA_X86_64},
    {"fp_arith_inst_retired.128b_packed_single", MIX(SIMD), BF_EVENT_PART, BF_ISA_X86_64},
    {"fp_arith_inst_retired.128b_packed_double", MIX(SIMD), BF_EVENT_PART, BF_ISA_X86_64},
    {"fp_arith_inst_retired.256b_packed_single", MIX(SIMD), BF_EVENT_PART, BF_ISA_X86_64},
    {"fp_arith_inst_retired.256b_packed_double", MIX(SIMD), BF_EVENT_PART, BF_ISA_X86_64},
    {"crypto_spec", MIX(CRYPTO), BF_EVENT_SPECULATIVE, BF_ISA_AARCH64},
    {"page-faults", BF_FIGURE_PAGE_FAULTS, BF_EVENT_SOFTWARE, BF_ISA_UNKNOWN},
    {"faults", BF_FIGURE_PAGE_FAULTS, BF_EVENT_SOFTWARE, BF_ISA_UNKNOWN},
    {"task-clock", BF_FIGURE_CPU_SECONDS, BF_EVENT_CLOCK, BF_ISA_UNKNOWN},
    {"task-clock-msecs", BF_FIGURE_CPU_SECONDS, BF_EVENT_CLOCK, BF_ISA_UNKNOWN},
    {"cpu-clock", BF_QUANTITY_CPU_CLOCK, BF_EVENT_CLOCK, BF_ISA_UNKNOWN},
    {"duration_time", BF_FIGURE_ELAPSED_SECONDS, BF_EVENT_NANOSECONDS, BF_ISA_UNKNOWN},
    {"user_time", BF_FIGURE_USER_SECONDS, BF_EVENT_NANOSECONDS, BF_ISA_UNKNOWN},
    {"system_time", BF_FIGURE_SYSTEM_SECONDS, BF_EVENT_NANOSECONDS, BF_ISA_UNKNOWN},
};
const int bf_import_event_count = G_N_ELEMENTS(bf_import_events);
G_STATIC_ASSERT(G_N_ELEMENTS(bf_import_events) <= BF_MAX_IMPORT_EVENTS);

/* Other PMUs, such as those of memory controllers and interconnects, have "cycles" too. */
static const struct {
    const char *prefix;
    enum bf_isa isa;
} core_pmus[] = {{"cpu_core", BF_ISA_X86_64}, {"cpu_atom", BF_ISA_X86_64}, {"cpu_lowpower", BF_ISA_X86_64},
                 {"armv6", BF_ISA_ARM},       {"armv7", BF_ISA_ARM},       {"armv", BF_ISA_AARCH64},
                 {"apple_", BF_ISA_AARCH64},  {"cpu", BF_ISA_UNKNOWN}};

static char folded(char letter)
{
    return letter == '-' ? '_' : g_ascii_tolower(letter);
}

/* simpleperf spells inst_retired as raw-inst-retired. */
static int find_event(const char *text)
{
    text += g_str_has_prefix(text, "raw-") ? strlen("raw-") : 0;
    for (int event = 0; event < bf_import_event_count; event++) {
        const char *name = bf_import_events[event].name;
        size_t same = 0;
        while (name[same] && folded(name[same]) == folded(text[same]))
            same++;
        if (!name[same] && (!text[same] || strchr(":/", text[same])))
            return event;
    }
    return -1;
}

static bool read_pmu(const char *text, size_t length, struct bf_event_name *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(core_pmus) && length < sizeof name->pmu; i++) {
        if (!g_ascii_strncasecmp(text, core_pmus[i].prefix, strlen(core_pmus[i].prefix))) {
            name->isa = core_pmus[i].isa;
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
    if (user != kernel && bf_import_events[name->event].kind < BF_EVENT_CLOCK)
        name->mode = user ? BF_MODE_USER : BF_MODE_KERNEL;
    return user || kernel || !strchr(modifiers, 'h');
}

bool bf_event_name_is_raw(const char *text)
{
    size_t digits = *text == 'r' ? strspn(text + 1, "0123456789abcdefABCDEFx") : 0;
    return strstr(text, "event=") || (digits && (!text[digits + 1] || text[digits + 1] == ':'));
}
