#include "import/host.h"

#include "boards/catalog.h"
#include "calibrate/calibrate.h"
#include "diag/warnings.h"
#include "model/analytic/source.h"

/* Cycles over CPU time fall a little short of the clock, so only a larger difference is taken for another one. */
static const double clock_tolerance = 0.05;

static int check_family(const char *name, bool x86, const struct bf_profile *profile, struct bf_error *err)
{
    if (profile->isa == BF_ISA_UNKNOWN || (profile->isa == BF_ISA_X86_64) == x86)
        return 0;
    return bf_error_set(err,
                        "the report is from an %s processor, and --host %s is not one; name the "
                        "machine that the report came from, or leave --host out",
                        x86 ? "ARM" : "x86", name);
}

static int set_machine(const char *name, struct bf_host host, enum bf_isa isa, struct bf_profile *profile,
                       struct bf_error *err)
{
    if (check_family(name, isa == BF_ISA_X86_64, profile, err) < 0)
        return -1;
    profile->host = host;
    if (profile->isa == BF_ISA_UNKNOWN)
        profile->isa = isa;
    return 0;
}

/* On a board with several kinds of core, the report may say which one ran. */
static void choose_cluster(const struct bf_catalog *catalog, const struct bf_profile *profile, struct bf_target *target)
{
    const struct bf_core *core = bf_catalog_find_core(catalog, profile->host.cpu);
    for (size_t i = 1; target->whole_board && i < target->board->cluster_count; i++) {
        const struct bf_cluster *cluster = &target->board->clusters[i];
        if (cluster->core == core && core != target->cluster->core)
            *target = (struct bf_target){target->board, cluster, .mhz = fmin(target->mhz, cluster->mhz)};
    }
}

static int set_board(const struct bf_catalog *catalog, const char *spec, enum bf_isa userland,
                     struct bf_profile *profile, struct bf_error *err)
{
    struct bf_target target;
    if (bf_catalog_resolve(catalog, spec, &target, err) < 0 || check_family(spec, false, profile, err) < 0)
        return -1;
    choose_cluster(catalog, profile, &target);
    const struct bf_board *board = target.board;
    if (userland != BF_ISA_UNKNOWN &&
        !(userland == BF_ISA_ARM ? bf_board_runs(board, BF_ISA_ARM) : bf_board_runs(board, BF_ISA_AARCH64)))
        return bf_error_set(err, "%s cannot run %s programs; leave --userland out", board->id,
                            bf_arch(userland)->userland);
    if (userland == BF_ISA_UNKNOWN && profile->isa != BF_ISA_ARM && bf_board_runs(board, BF_ISA_AARCH64) &&
        bf_board_runs(board, BF_ISA_ARM))
        bf_warn_sentence(profile->warnings,
                         "the program is assumed to be 64-bit; if it is not, import with --userland armhf");
    if (userland == BF_ISA_UNKNOWN)
        userland =
            !bf_board_runs(board, BF_ISA_AARCH64) || (profile->isa == BF_ISA_ARM && bf_board_runs(board, BF_ISA_ARM))
                ? BF_ISA_ARM
                : BF_ISA_AARCH64;
    profile->isa = userland;

    double counted_mhz = round(profile->host.mhz);
    if (!strchr(spec, '@') && fabs(counted_mhz / target.mhz - 1) > clock_tolerance && counted_mhz >= BF_MIN_MHZ &&
        counted_mhz <= BF_MAX_MHZ) {
        bf_warn_sentence(
            profile->warnings,
            "the report's cycles show a clock of %.0f MHz, so that is taken for the run, and not the %.0f MHz of "
            "%s; to set another, add @MHZ to --host",
            counted_mhz, target.mhz, board->id);
        target.mhz = counted_mhz;
    }
    g_snprintf(profile->host.board, sizeof profile->host.board, "%s%s%s@%.0f", board->id, target.whole_board ? "" : ":",
               target.whole_board ? "" : target.cluster->core->id, target.mhz);
    profile->host.mhz = target.mhz;
    return 0;
}

int bf_host_option_apply(const char *name, enum bf_isa userland, struct bf_profile *profile, struct bf_error *err)
{
    struct bf_catalog *catalog = bf_catalog_open(err);
    if (!catalog)
        return -1;
    const struct bf_host *stored = name ? bf_catalog_find_host(catalog, name) : NULL;
    int status = 0;
    if (userland != BF_ISA_UNKNOWN && profile->isa == BF_ISA_X86_64)
        status = bf_error_set(err, "the report's events are those of an x86 processor; leave --userland out");
    else if (userland != BF_ISA_UNKNOWN)
        profile->isa = userland;
    if (status == 0 && !name)
        bf_source_of(profile, catalog, profile->warnings);
    else if (status == 0 && g_ascii_strcasecmp(name, "this") == 0)
        status = set_machine(name, bf_calibrate_host(profile->warnings), BF_ISA_HOST, profile, err);
    else if (status == 0)
        status = stored ? set_machine(name, *stored, BF_ISA_X86_64, profile, err)
                        : set_board(catalog, name, userland, profile, err);
    bf_catalog_close(catalog);
    return status;
}
