#include "sizing/ram.h"

/* Assumed, for a headless system: the kernel and firmware keep a share of RAM, and services take a fixed amount. */
#define SYSTEM_RAM_SHARE 0.05
#define SYSTEM_RAM_BYTES (100 * BF_MIB)
/* A program that fits in this much gets no warning on a board whose RAM is unknown. */
#define SMALLEST_BOARD_BYTES (256 * BF_MIB)
#define MIB_DETAIL(bytes) BF_DETAIL("%.0f", (bytes) / BF_MIB)

static double room_in(double ram_bytes)
{
    return ram_bytes * (1 - SYSTEM_RAM_SHARE) - SYSTEM_RAM_BYTES;
}

double bf_ram_needed(const struct bf_profile *profile, const struct bf_requirement *requirement)
{
    return fmax(profile->figures[BF_FIGURE_PEAK_RSS_BYTES],
                requirement->peak_bytes > 0 ? requirement->peak_bytes : BF_UNKNOWN);
}

double bf_ram_option(const struct bf_board *board, double needed_bytes, double min_ram_bytes)
{
    for (size_t i = 0; i < board->ram_option_count; i++)
        if (needed_bytes <= room_in(board->ram_options_bytes[i]) && board->ram_options_bytes[i] >= min_ram_bytes)
            return board->ram_options_bytes[i];
    return BF_UNKNOWN;
}

void bf_ram_warn(GPtrArray *warnings, const struct bf_profile *profile, const struct bf_requirement *requirement)
{
    if (requirement->demand != BF_DEMAND_NONE && !bf_known(bf_ram_needed(profile, requirement)))
        bf_warn(warnings, BF_WARNING_PEAK_MEMORY_UNKNOWN);
}

const struct bf_warning *bf_ram_check(struct bf_estimate *estimate, const struct bf_profile *profile,
                                      const struct bf_requirement *requirement, double *ram_bytes)
{
    const struct bf_board *board = estimate->target.board;
    const struct bf_arch *arch = bf_arch(estimate->userland);
    double peak_bytes = bf_ram_needed(profile, requirement), needed_bytes = requirement->instances * peak_bytes;
    if (!bf_known(peak_bytes))
        return NULL;
    if (peak_bytes > arch->address_space_bytes) {
        const struct bf_warning *warning =
            bf_warn(estimate->warnings, BF_WARNING_ADDRESS_SPACE, MIB_DETAIL(peak_bytes),
                    BF_DETAIL("%.0f", 8 * arch->pointer_bytes), MIB_DETAIL(arch->address_space_bytes));
        /* Each process has an address space of its own, so several may still fit. */
        if (!(profile->figures[BF_FIGURE_PROCESSES] > 1))
            return warning;
    }
    g_autofree char *peak = requirement->instances > 1
                                ? g_strdup_printf("%u x %.0f", requirement->instances, peak_bytes / BF_MIB)
                                : g_strdup_printf("%.0f", peak_bytes / BF_MIB);
    if (board->ram_option_count == 0) {
        if (needed_bytes > room_in(SMALLEST_BOARD_BYTES))
            bf_warn(estimate->warnings, BF_WARNING_BOARD_RAM_UNKNOWN, peak);
        return NULL;
    }
    *ram_bytes = bf_ram_option(board, needed_bytes, requirement->min_ram_bytes);
    if (!bf_known(*ram_bytes))
        return bf_warn(estimate->warnings, BF_WARNING_OUT_OF_MEMORY, peak,
                       MIB_DETAIL(board->ram_options_bytes[board->ram_option_count - 1]));
    if (*ram_bytes > bf_ram_option(board, 0, requirement->min_ram_bytes))
        bf_warn(estimate->warnings, BF_WARNING_NEEDS_MORE_RAM, peak, MIB_DETAIL(*ram_bytes));
    return NULL;
}

double bf_ram_instances(const struct bf_board *board, const struct bf_profile *profile,
                        const struct bf_requirement *requirement)
{
    if (board->ram_option_count == 0)
        return BF_UNKNOWN;
    return floor(room_in(board->ram_options_bytes[board->ram_option_count - 1]) / bf_ram_needed(profile, requirement));
}
