#include "cli/command.h"
#include "cli/estimating.h"
#include "cli/recording.h"

static int record_and_report(const struct bf_arguments *arguments, const struct bf_estimating *estimating,
                             const struct bf_style *style, struct bf_error *err)
{
    int status;
    struct bf_profile *profile = bf_recording_make(arguments, &status, err);
    if (!profile)
        return status;
    g_autoptr(GString) report = g_string_new(NULL);
    int verdict_status = bf_estimating_report(estimating, profile, style, report, err);
    status = verdict_status < 0 ? (int)bf_known_or(profile->figures[BF_FIGURE_EXIT_STATUS], 0)
                                : bf_recording_finish(arguments, profile, report, err);
    bf_profile_free(profile);
    /* The command's own failure matters more than any verdict on it. */
    return status != 0 ? status : verdict_status;
}

static int run(const struct bf_arguments *arguments, GString *out G_GNUC_UNUSED, struct bf_error *err)
{
    struct bf_style style;
    struct bf_estimating estimating;
    int status = -1;
    if (bf_estimating_prepare(&estimating, arguments, err) == 0 && bf_recording_style(arguments, &style, err) == 0)
        status = record_and_report(arguments, &estimating, &style, err);
    bf_estimating_clear(&estimating);
    return status;
}

const struct bf_command bf_command_run = {
    .name = "run",
    .summary = "record a command, then estimate it on boards",
    .usage = "[OPTION]... -- COMMAND [ARGUMENT]...",
    .details = "The command keeps its standard input, output and error, and the report goes to standard error.\n"
               "With -o the profile is kept, so that 'boardfit estimate' can answer more with no new run.\n"
               "If the command fails, boardfit still reports, and exits with the command's status.\n",
    .examples = "  boardfit run -- ./encode clip.wav\n"
                "  boardfit run --deadline 8s -o encode.bfp -- ./encode clip.wav\n"
                "  boardfit run --board cubieboard2 --format json --report answer.json -- ./encode clip.wav\n",
    .options = BF_RECORD_OPTIONS | BF_ESTIMATE_OPTIONS,
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .runs_operands = true,
    .run = run,
};
