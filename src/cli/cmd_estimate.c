#include "cli/command.h"
#include "cli/estimating.h"
#include "profile/file.h"

#include <unistd.h>

static int run(const struct bf_arguments *arguments, GString *out, struct bf_error *err)
{
    struct bf_style style;
    struct bf_estimating estimating;
    struct bf_profile *profile = NULL;
    if (bf_estimating_prepare(&estimating, arguments, err) == 0 &&
        bf_arguments_style(arguments, STDOUT_FILENO, &style, err) == 0)
        profile = bf_profile_read(arguments->operands[0], err);
    int status = profile ? bf_estimating_report(&estimating, profile, &style, out, err) : -1;
    bf_profile_free(profile);
    bf_estimating_clear(&estimating);
    return status;
}

const struct bf_command bf_command_estimate = {
    .name = "estimate",
    .summary = "estimate a profile's run time, MIPS and headroom on boards",
    .usage = "PROFILE [OPTION]...",
    .details = "Without --board or a filter, the table has a dozen boards that span the range, and CSV and JSON have\n"
               "every board. With up to four boards, it also says where the time goes and what would help.\n"
               "'boardfit help verdicts' explains the columns.\n",
    .examples = "  boardfit estimate encode.bfp --deadline 8s\n"
                "  boardfit estimate encode.bfp --realtime 60s --margin 30% --min-ram 2GB\n"
                "  boardfit estimate encode.bfp --board cubieboard2 --board rockpro64:cortex-a53@1416\n"
                "  boardfit estimate encode.bfp --board raspberry-pi-5 --rate 30/s --items 900 --check\n"
                "  boardfit estimate encode.bfp --deadline 8s --format html > report.html\n",
    .options = BF_ESTIMATE_OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
