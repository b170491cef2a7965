#include "sizing/verdict.h"

#include "util/warnings.h"

#define MIB 0x1p20
/* Assumed, for a headless system: the kernel and firmware keep a share of RAM, and services take a fixed amount. */
#define SYSTEM_RAM_SHARE 0.05
#define SYSTEM_RAM_BYTES (100 * MIB)
/* A program that fits in this much gets no warning on a board whose RAM is unknown. */
#define SMALLEST_BOARD_BYTES (256 * MIB)
/* What a 32-bit ARM kernel leaves to a process by default. */
#define ADDRESS_SPACE_BYTES (3072 * MIB)

const char *const bf_verdict_names[BF_VERDICT_COUNT] = {[BF_VERDICT_FITS] = "fits",
                                                        [BF_VERDICT_MARGINAL] = "marginal",
                                                        [BF_VERDICT_TOO_SLOW] = "too-slow",
                                                        [BF_VERDICT_OUT_OF_MEMORY] = "out-of-memory",
                                                        [BF_VERDICT_CANNOT_RUN] = "cannot-run"};

static bool holds(double ram_bytes, double peak_bytes)
{
    return peak_bytes <= ram_bytes * (1 - SYSTEM_RAM_SHARE) - SYSTEM_RAM_BYTES;
}

static bool fits_address_space(struct bf_fit *fit, double peak_bytes, double processes)
{
    if (fit->estimate.userland != BF_ISA_ARM || peak_bytes <= ADDRESS_SPACE_BYTES)
        return true;
    bf_warn(fit->estimate.warnings,
            "peak memory of %.0f MiB is more than one 32-bit process can address; choose a 64-bit system, or keep each "
            "process under %.0f MiB",
            peak_bytes / MIB, ADDRESS_SPACE_BYTES / MIB);
    /* Each process has an address space of its own. */
    return processes > 1;
}

static bool fits_ram(struct bf_fit *fit, double peak_bytes)
{
    const struct bf_board *board = fit->estimate.target.board;
    GPtrArray *warnings = fit->estimate.warnings;
    if (board->ram_option_count == 0) {
        if (!holds(SMALLEST_BOARD_BYTES, peak_bytes))
            bf_warn(warnings,
                    "the board's RAM options are unknown; check that one has room for %.0f MiB and the system",
                    peak_bytes / MIB);
        return true;
    }
    for (size_t i = 0; i < board->ram_option_count; i++) {
        if (!holds(board->ram_options_bytes[i], peak_bytes))
            continue;
        fit->ram_bytes = board->ram_options_bytes[i];
        if (i > 0)
            bf_warn(warnings,
                    "peak memory of %.0f MiB is too much for the smallest model; choose %.0f MiB of RAM or more",
                    peak_bytes / MIB, fit->ram_bytes / MIB);
        return true;
    }
    bf_warn(warnings,
            "peak memory of %.0f MiB does not fit beside the system in %.0f MiB of RAM; choose a larger board",
            peak_bytes / MIB, board->ram_options_bytes[board->ram_option_count - 1] / MIB);
    return false;
}

static bool fits_memory(struct bf_fit *fit, const struct bf_profile *profile)
{
    double peak_bytes = profile->figures[BF_FIGURE_PEAK_RSS_BYTES];
    return !bf_known(peak_bytes) ||
           (fits_address_space(fit, peak_bytes, profile->figures[BF_FIGURE_PROCESSES]) && fits_ram(fit, peak_bytes));
}

static enum bf_verdict verdict_on_time(const struct bf_estimate *estimate, const struct bf_requirement *requirement)
{
    double allowed_seconds = requirement->deadline_seconds * (1 - requirement->margin);
    if (!bf_known(allowed_seconds))
        return BF_VERDICT_NONE;
    if (estimate->seconds_high <= allowed_seconds)
        return BF_VERDICT_FITS;
    return estimate->seconds_low > allowed_seconds ? BF_VERDICT_TOO_SLOW : BF_VERDICT_MARGINAL;
}

struct bf_fit bf_fit_judge(struct bf_estimate estimate, const struct bf_profile *profile,
                           const struct bf_requirement *requirement)
{
    struct bf_fit fit = {
        .estimate = estimate,
        .mips = estimate.seconds > 0 ? estimate.instructions / estimate.seconds / 1e6 : BF_UNKNOWN,
        .required_mips = estimate.instructions / requirement->deadline_seconds / 1e6,
        .headroom = 1 - estimate.seconds / requirement->deadline_seconds,
        .ram_bytes = BF_UNKNOWN,
    };
    if (estimate.cannot_run)
        fit.verdict = BF_VERDICT_CANNOT_RUN;
    else if (!fits_memory(&fit, profile))
        fit.verdict = BF_VERDICT_OUT_OF_MEMORY;
    else
        fit.verdict = verdict_on_time(&estimate, requirement);
    return fit;
}
