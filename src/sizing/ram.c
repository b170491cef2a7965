#include "sizing/ram.h"

#include "diag/warnings.h"

#define MIB 0x1p20
/* Assumed, for a headless system: the kernel and firmware keep a share of RAM, and services take a fixed amount. */
#define SYSTEM_RAM_SHARE 0.05
#define SYSTEM_RAM_BYTES (100 * MIB)
/* A program that fits in this much gets no warning on a board whose RAM is unknown. */
#define SMALLEST_BOARD_BYTES (256 * MIB)
/* What a 32-bit ARM kernel leaves to a process by default. */
#define ADDRESS_SPACE_BYTES (3072 * MIB)

static double room_in(double ram_bytes)
{
    return ram_bytes * (1 - SYSTEM_RAM_SHARE) - SYSTEM_RAM_BYTES;
}

static char *check_address_space(struct bf_estimate *estimate, const struct bf_profile *profile)
{
    double peak_bytes = profile->figures[BF_FIGURE_PEAK_RSS_BYTES];
    if (estimate->userland != BF_ISA_ARM || peak_bytes <= ADDRESS_SPACE_BYTES)
        return NULL;
    g_autofree char *reason = g_strdup_printf("peak memory of %.0f MiB is more than one 32-bit process can address; "
                                              "choose a 64-bit system, or keep each process under %.0f MiB",
                                              peak_bytes / MIB, ADDRESS_SPACE_BYTES / MIB);
    /* Each process has an address space of its own. */
    if (profile->figures[BF_FIGURE_PROCESSES] > 1) {
        bf_warn_sentence(estimate->warnings, "%s", reason);
        return NULL;
    }
    return g_steal_pointer(&reason);
}

double bf_ram_option(const struct bf_board *board, double needed_bytes, double min_ram_bytes)
{
    for (size_t i = 0; i < board->ram_option_count; i++)
        if (needed_bytes <= room_in(board->ram_options_bytes[i]) && board->ram_options_bytes[i] >= min_ram_bytes)
            return board->ram_options_bytes[i];
    return BF_UNKNOWN;
}

static char *check_options(struct bf_estimate *estimate, double needed_bytes, const char *need, double min_ram_bytes,
                           double *ram_bytes)
{
    const struct bf_board *board = estimate->target.board;
    if (board->ram_option_count == 0) {
        if (needed_bytes > room_in(SMALLEST_BOARD_BYTES))
            bf_warn_sentence(estimate->warnings,
                             "its RAM options are unknown; check that one holds the system and a %s", need);
        return NULL;
    }
    *ram_bytes = bf_ram_option(board, needed_bytes, min_ram_bytes);
    if (*ram_bytes > bf_ram_option(board, 0, min_ram_bytes))
        bf_warn_sentence(estimate->warnings, "%s is too much for the smallest model; choose %.0f MiB of RAM or more",
                         need, *ram_bytes / MIB);
    if (bf_known(*ram_bytes))
        return NULL;
    return g_strdup_printf("%s does not fit beside the system in %.0f MiB of RAM; choose a larger board", need,
                           board->ram_options_bytes[board->ram_option_count - 1] / MIB);
}

char *bf_ram_check(struct bf_estimate *estimate, const struct bf_profile *profile,
                   const struct bf_requirement *requirement, double *ram_bytes)
{
    double peak_bytes = profile->figures[BF_FIGURE_PEAK_RSS_BYTES];
    unsigned instances = requirement->instances;
    *ram_bytes = BF_UNKNOWN;
    if (!bf_known(peak_bytes))
        return NULL;
    g_autofree char *need = instances > 1 ? g_strdup_printf("peak memory of %u x %.0f MiB", instances, peak_bytes / MIB)
                                          : g_strdup_printf("peak memory of %.0f MiB", peak_bytes / MIB);
    char *reason = check_address_space(estimate, profile);
    return reason ? reason
                  : check_options(estimate, instances * peak_bytes, need, requirement->min_ram_bytes, ram_bytes);
}

double bf_ram_instances(const struct bf_board *board, const struct bf_profile *profile)
{
    if (board->ram_option_count == 0)
        return BF_UNKNOWN;
    return floor(room_in(board->ram_options_bytes[board->ram_option_count - 1]) /
                 profile->figures[BF_FIGURE_PEAK_RSS_BYTES]);
}
