#include "cli/command.h"
#include "cli/destination.h"
#include "cli/estimating.h"
#include "import/import.h"
#include "profile/file.h"
#include "report/profile.h"

static int run(const struct bf_arguments *arguments, GString *out, struct bf_error *err)
{
    const char *input = arguments->operands[0], *output = bf_arguments_value(arguments, BF_OPTION_OUTPUT);
    if (!output)
        return bf_error_set(err, "import needs a file for the profile; give -o FILE.bfp");
    if (bf_destination_is_same(input, output))
        return bf_error_set(err, "the profile would replace %s, which it is made from; give -o another file", input);
    const char *host = bf_arguments_value(arguments, BF_OPTION_HOST);
    enum bf_isa userland;
    if (bf_estimating_read_userland(bf_arguments_value(arguments, BF_OPTION_USERLAND), &userland, err) < 0 ||
        bf_profile_check_writable(output, err) < 0)
        return -1;
    struct bf_profile *profile = bf_import(input, host, userland, err);
    int status = profile ? bf_profile_write(profile, output, err) : -1;
    if (status == 0)
        bf_report_profile_saved(profile, output, out);
    bf_profile_free(profile);
    return status;
}

const struct bf_command bf_command_import = {
    .name = "import",
    .summary = "make a profile from what perf stat, time and the like printed",
    .usage = "FILE [OPTION]... -o PROFILE",
    .details = "The format is told from the content. FILE may be - for standard input. Without --host,\n"
               "the report is assumed to come from an x86-64 desktop.\n",
    .examples = "  perf stat -d -o counts.txt ./encode clip.wav\n"
                "  boardfit import counts.txt -o encode.bfp\n"
                "  boardfit import time.txt --host cubieboard2 -o encode.bfp\n",
    .options = BF_OPTION(OUTPUT) | BF_OPTION(HOST) | BF_OPTION(USERLAND),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
