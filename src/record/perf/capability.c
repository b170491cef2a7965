#include "record/perf/capability.h"

#include "record/perf/counters.h"

/* "Auth", the start of AMD's name in CPUID leaf 0. */
enum { AMD_SIGNATURE = 0x68747541 };

char *bf_capability_of_intel(struct bf_cpuid leaf)
{
    static const char *const events[] = {
        "cycles",   "instructions", "reference cycles", "last-level references", "last-level misses",
        "branches", "branch misses"};
    unsigned version = leaf.eax & 0xFF, general = leaf.eax >> 8 & 0xFF, described = leaf.eax >> 24;
    if (version == 0)
        return g_strdup("none: CPUID leaf 0xA gives version 0");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Intel version %u, %u general and %u fixed counters", version, general,
                    version > 1 ? leaf.edx & 0x1F : 0);
    const char *joint = ", without ";
    for (unsigned event = 0; event < MIN(described, G_N_ELEMENTS(events)); event++) {
        if (leaf.ebx >> event & 1) { /* a set bit is a missing event */
            g_string_append_printf(text, "%s%s", joint, events[event]);
            joint = " or ";
        }
    }
    return g_string_free(text, FALSE);
}

char *bf_capability_of_amd(struct bf_cpuid features, struct bf_cpuid monitoring, bool listed)
{
    enum { PERF_MON_V2 = 1 << 0, PERF_CTR_EXT_CORE = 1 << 23 };
    if (monitoring.eax & PERF_MON_V2)
        return g_strdup_printf("AMD version 2, %u general counters", monitoring.ebx & 0xF);
    if (features.ecx & PERF_CTR_EXT_CORE)
        return g_strdup("AMD version 1, 6 general counters");
    /* The oldest cores have four counters, which no CPUID bit announces. */
    return g_strdup(listed ? "AMD version 1, 4 general counters" : "none: CPUID shows no AMD core counters");
}

/* ARM's ID registers are closed to programs, but the kernel's driver and its limit on a group tell the same. */
static char *describe_arm(const struct bf_pmu *pmu)
{
    if (!*pmu->name)
        return g_strdup("none: the kernel lists no PMU");
    const char *version = "Arm PMU of unknown version";
    if (g_regex_match_simple("^armv[89]", pmu->name, 0, 0))
        version = "Arm PMUv3";
    else if (g_regex_match_simple("^armv7_cortex_a(7|12|15|17)$", pmu->name, 0, 0))
        version = "Arm PMUv2";
    else if (g_regex_match_simple("^armv7_cortex_a[589]$", pmu->name, 0, 0))
        version = "Arm PMUv1";
    unsigned counters = bf_counters_capacity(pmu);
    return counters ? g_strdup_printf("%s, %u general counters", version, counters)
                    : g_strdup_printf("%s, with counters that this user cannot open", version);
}

static char *describe_hardware(const struct bf_pmu *pmu)
{
    const uint32_t vendor = bf_cpuid_read(0).ebx;
    if (vendor == AMD_SIGNATURE)
        return bf_capability_of_amd(bf_cpuid_read(0x80000001), bf_cpuid_read(0x80000022), *pmu->name);
    return vendor ? bf_capability_of_intel(bf_cpuid_read(0xA)) : describe_arm(pmu);
}

char *bf_capability_describe(const struct bf_pmu *pmu)
{
    g_autofree char *hardware = describe_hardware(pmu);
    if (!*pmu->name)
        return g_steal_pointer(&hardware);
    unsigned events = 0, named = 0;
    for (int role = 0; role < BF_ROLE_COUNT; role++) {
        events += pmu->events[role].present;
        named += pmu->events[role].present && pmu->events[role].named;
    }
    return g_strdup_printf("%s; %s on CPUs %s counts %u events as %s, %u of them named by libpfm4", hardware, pmu->name,
                           *pmu->cpus ? pmu->cpus : "(all)", events, pmu->family->name, named);
}
