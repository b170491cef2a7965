#include "profile/host.h"

#include "util/figure.h"

const char *const bf_work_names[BF_WORK_COUNT] = {[BF_WORK_INTEGER] = "integer",
                                                  [BF_WORK_BRANCHY] = "branchy",
                                                  [BF_WORK_FLOAT] = "float",
                                                  [BF_WORK_SIMD] = "simd",
                                                  [BF_WORK_MEMORY] = "memory"};

struct bf_host bf_host_unknown(void)
{
    struct bf_host host = {.mhz = BF_UNKNOWN, .last_level_cache_bytes = BF_UNKNOWN};
    for (int work = 0; work < BF_WORK_COUNT; work++)
        host.work_seconds[work] = BF_UNKNOWN;
    return host;
}
