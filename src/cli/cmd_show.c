#include "cli/command.h"
#include "profile/file.h"
#include "report/profile.h"

#include <unistd.h>

static int run(const struct bf_arguments *arguments, GString *out, struct bf_error *err)
{
    struct bf_style style;
    if (bf_arguments_style(arguments, STDOUT_FILENO, &style, err) < 0)
        return -1;
    struct bf_profile *profile = bf_profile_read(arguments->operands[0], err);
    if (!profile)
        return -1;
    bf_report_profile(profile, &style, out);
    bf_profile_free(profile);
    return BF_EXIT_DONE;
}

const struct bf_command bf_command_show = {
    .name = "show",
    .summary = "show what a profile recorded",
    .usage = "PROFILE [OPTION]...",
    .details = "Gives the totals and the instruction mix, and for a trace those of each thread. A figure that was\n"
               "not measured is n/a in the table, empty in CSV and null in JSON.\n",
    .examples = "  boardfit show encode.bfp\n"
                "  boardfit show encode.bfp --format json\n",
    .options = BF_OPTION(FORMAT) | BF_OPTION(ALL),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
