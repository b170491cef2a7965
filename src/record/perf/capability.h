/* capability.h: a PMU's version and number of counters, in words. Free each result with g_free. */
#pragma once

#include "arch/host.h"
#include "record/perf/pmu.h"

/* Of one of this machine's PMUs. It is only for showing: bf_counters_new finds out whether counting works. */
char *bf_capability_describe(const struct bf_pmu *pmu);

/* From CPUID leaf 0xA. */
char *bf_capability_of_intel(struct bf_cpuid leaf);
/* From CPUID leaves 0x80000001 and 0x80000022. `listed` is whether the kernel found the counters working. */
char *bf_capability_of_amd(struct bf_cpuid features, struct bf_cpuid monitoring, bool listed);
