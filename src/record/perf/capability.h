/* capability.h: a PMU's version and number of counters, in words. Free each result with g_free. */
#pragma once

#include "record/perf/pmu.h"

struct bf_cpuid {
    uint32_t eax, ebx, ecx, edx;
};

/* Of one of this machine's PMUs. It explains, but only an attempt to count decides. */
char *bf_capability_describe(const struct bf_pmu *pmu);

/* From CPUID leaf 0xA. */
char *bf_capability_of_intel(struct bf_cpuid leaf);
/* From CPUID leaves 0x80000001 and 0x80000022. `listed` is whether the kernel found the counters working. */
char *bf_capability_of_amd(struct bf_cpuid features, struct bf_cpuid monitoring, bool listed);
