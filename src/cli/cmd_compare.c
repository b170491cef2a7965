#include "cli/command.h"
#include "cli/estimating.h"
#include "profile/file.h"
#include "report/comparison.h"

#include <unistd.h>

static int run(const struct bf_arguments *arguments, GString *out, struct bf_error *err)
{
    struct bf_style style;
    struct bf_estimating estimating;
    struct bf_profile *old = NULL, *new = NULL;
    struct bf_comparison *comparison = NULL;
    int status = -1;
    if (bf_estimating_prepare(&estimating, arguments, err) < 0 ||
        bf_arguments_style(arguments, STDOUT_FILENO, &style, err) < 0)
        goto out;
    old = bf_profile_read(arguments->operands[0], err);
    new = old ? bf_profile_read(arguments->operands[1], err) : NULL;
    comparison = new ? bf_comparison_new(old, new, estimating.catalog, &estimating.question, err) : NULL;
    if (!comparison)
        goto out;
    bf_report_comparison(comparison, &style, out);
    status = bf_estimating_status(&estimating, comparison->answers[BF_SIDE_NEW], err);
out:
    bf_comparison_free(comparison);
    bf_profile_free(new);
    bf_profile_free(old);
    bf_estimating_clear(&estimating);
    return status;
}

const struct bf_command bf_command_compare = {
    .name = "compare",
    .summary = "compare two builds or versions, board by board and function by function",
    .usage = "OLD NEW [OPTION]...",
    .details = "OLD and NEW are profiles of the same job. Two traces are also compared function by function, on up\n"
               "to four named boards or else on one that boardfit picks. --check judges NEW.\n",
    .examples = "  boardfit compare before.bfp after.bfp\n"
                "  boardfit compare before.bfp after.bfp --board cubieboard2 --deadline 8s --check --format md\n",
    .options = BF_ESTIMATE_OPTIONS,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
