#include "cli/command.h"
#include "cli/recording.h"
#include "report/profile.h"
#include "report/report.h"

static int run(const struct bf_arguments *arguments, GString *out G_GNUC_UNUSED, struct bf_error *err)
{
    const char *output = bf_arguments_value(arguments, BF_OPTION_OUTPUT);
    if (!output)
        return bf_error_set(err, "record needs a file for the profile; give -o FILE.bfp, or use 'boardfit run'");
    struct bf_style style;
    if (bf_recording_style(arguments, &style, err) < 0)
        return -1;
    int status;
    struct bf_profile *profile = bf_recording_make(arguments, &status, err);
    if (!profile)
        return status;
    g_autoptr(GString) report = g_string_new(NULL);
    if (style.format == BF_FORMAT_TABLE)
        bf_report_profile_saved(profile, output, report);
    else
        bf_report_profile(profile, &style, report);
    status = bf_recording_finish(arguments, profile, report, err);
    bf_profile_free(profile);
    return status;
}

const struct bf_command bf_command_record = {
    .name = "record",
    .summary = "run a command and write a profile of it",
    .usage = "[OPTION]... -o FILE -- COMMAND [ARGUMENT]...",
    .details = "Methods: 'trace' runs the command under QEMU and learns the most, 'counters' reads the CPU's event\n"
               "counters at full speed, and 'time' needs neither. 'auto' traces a program of another architecture;\n"
               "for a native one it takes the first of counters, trace and time that works here.\n"
               "If the command fails, the profile is kept, and boardfit exits with the command's status.\n",
    .examples = "  boardfit record -o encode.bfp -- ./encode clip.wav\n"
                "  boardfit record --method counters,trace -o encode.bfp -- ./encode clip.wav\n"
                "  boardfit record --sysroot /usr/aarch64-linux-gnu --for raspberry-pi-5 -o arm.bfp -- ./encode-arm\n",
    .options = BF_RECORD_OPTIONS | BF_OPTION(FORMAT),
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .runs_operands = true,
    .run = run,
};
