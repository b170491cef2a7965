/* core_name.h: from what /proc/cpuinfo says of a CPU to a core that boardfit models. */
#pragma once

struct bf_core_name {
    const char *id;      /* of db/cores.csv, or the name of an architecture that no board has */
    char stands_for[64]; /* empty if it is that very core */
};

struct bf_core_name bf_core_name_of(const char *cpuinfo_entry);
/* 1 or 0, or unknown if the text has no ARM "Features" line. */
double bf_cpu_has_feature(const char *cpuinfo, const char *feature);
