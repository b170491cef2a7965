#include "cli/estimating.h"

#include "cli/command.h"
#include "report/answer.h"
#include "sizing/quantity.h"
#include "util/names.h"

static int read_userland(const char *name, enum bf_isa *userland, struct bf_error *err)
{
    int isa = name ? bf_name_index(bf_userland_names, BF_ISA_COUNT, name) : BF_ISA_UNKNOWN;
    if (name && isa != BF_ISA_AARCH64 && isa != BF_ISA_ARM)
        return bf_error_set(err, "there is no userland '%s'; --userland takes arm64 (64-bit) or armhf (32-bit)", name);
    *userland = isa;
    return 0;
}

static int read_requirement(const struct bf_arguments *arguments, struct bf_requirement *requirement,
                            struct bf_error *err)
{
    const char *deadline = bf_arguments_value(arguments, BF_OPTION_DEADLINE);
    const char *margin = bf_arguments_value(arguments, BF_OPTION_MARGIN);
    *requirement = (struct bf_requirement){.deadline_seconds = BF_UNKNOWN};
    if (deadline && bf_parse_duration("--deadline", deadline, &requirement->deadline_seconds, err) < 0)
        return -1;
    if (margin && bf_parse_percent("--margin", margin, &requirement->margin, err) < 0)
        return -1;
    if (margin && !deadline)
        return bf_error_set(err, "--margin is a share of the deadline; give --deadline too");
    if (arguments->flags[BF_OPTION_CHECK] && !(deadline && arguments->values[BF_OPTION_BOARD]))
        return bf_error_set(err, "--check holds named boards against a deadline; give both --board and --deadline");
    return 0;
}

static int read_targets(const struct bf_catalog *catalog, char **specs, struct bf_question *question,
                        struct bf_error *err)
{
    size_t count = specs ? g_strv_length(specs) : 0;
    struct bf_target *targets = g_new(struct bf_target, count);
    question->targets = targets;
    question->target_count = count;
    for (size_t i = 0; i < count; i++)
        if (bf_catalog_resolve(catalog, specs[i], &targets[i], err) < 0)
            return -1;
    return 0;
}

int bf_estimating_prepare(struct bf_estimating *estimating, const struct bf_arguments *arguments, struct bf_error *err)
{
    *estimating = (struct bf_estimating){.check = arguments->flags[BF_OPTION_CHECK]};
    struct bf_question *question = &estimating->question;
    if (read_userland(bf_arguments_value(arguments, BF_OPTION_USERLAND), &question->userland, err) < 0 ||
        read_requirement(arguments, &question->requirement, err) < 0)
        return -1;
    estimating->catalog = bf_catalog_open(err);
    return estimating->catalog ? read_targets(estimating->catalog, arguments->values[BF_OPTION_BOARD], question, err)
                               : -1;
}

void bf_estimating_clear(struct bf_estimating *estimating)
{
    g_free((void *)estimating->question.targets);
    bf_catalog_close(estimating->catalog);
}

int bf_estimating_report(const struct bf_estimating *estimating, const struct bf_profile *profile,
                         const struct bf_style *style, GString *out, struct bf_error *err)
{
    struct bf_answer *answer = bf_answer_new(profile, estimating->catalog, &estimating->question, err);
    if (!answer)
        return -1;
    bf_report_answer(answer, style, out);
    bool failed = estimating->check && answer->verdict_counts[BF_VERDICT_FITS] < answer->count;
    bf_answer_free(answer);
    return failed ? BF_EXIT_DOES_NOT_FIT : BF_EXIT_DONE;
}
