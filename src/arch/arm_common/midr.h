/* midr.h: the Main ID Register, which names an ARM core. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Of one of Arm's own cores. The revision is assumed to be r1p0, since libraries treat some cores' first one apart. */
static inline uint32_t bf_midr_of_part(unsigned part)
{
    return 0x411f0000 | part << 4;
}

/* The last lines of a core's entry in /proc/cpuinfo. Free them with g_free. */
static inline char *bf_midr_describe(uint32_t midr, unsigned architecture)
{
    return g_strdup_printf("CPU implementer\t: 0x%02x\nCPU architecture: %u\nCPU variant\t: 0x%x\n"
                           "CPU part\t: 0x%03x\nCPU revision\t: %u\n",
                           midr >> 24, architecture, midr >> 20 & 0xf, midr >> 4 & 0xfff, midr & 0xf);
}
