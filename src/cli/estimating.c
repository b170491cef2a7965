#include "cli/estimating.h"

#include "cli/command.h"
#include "report/answer.h"
#include "sizing/capacity.h"
#include "sizing/selection.h"
#include "util/names.h"
#include "util/quantity.h"

int bf_estimating_read_userland(const char *name, enum bf_isa *userland, struct bf_error *err)
{
    int isa = name ? bf_isa_named(name) : BF_ISA_UNKNOWN;
    if (name && isa != BF_ISA_AARCH64 && isa != BF_ISA_ARM)
        return bf_error_set(err, "there is no userland '%s'; --userland takes arm64 (64-bit) or armhf (32-bit)", name);
    *userland = isa;
    return 0;
}

static int read_deadline(const struct bf_arguments *arguments, struct bf_requirement *requirement, struct bf_error *err)
{
    const char *deadline = bf_arguments_value(arguments, BF_OPTION_DEADLINE);
    const char *realtime = bf_arguments_value(arguments, BF_OPTION_REALTIME);
    const char *rate = bf_arguments_value(arguments, BF_OPTION_RATE);
    const char *items = bf_arguments_value(arguments, BF_OPTION_ITEMS);
    requirement->demand = deadline   ? BF_DEMAND_DEADLINE
                          : realtime ? BF_DEMAND_REALTIME
                          : rate     ? BF_DEMAND_RATE
                                     : BF_DEMAND_NONE;
    if (!!deadline + !!realtime + !!rate > 1)
        return bf_error_set(err, "--deadline, --realtime and --rate each set the time allowed; give only one");
    if (!rate != !items)
        return bf_error_set(err, "--rate and --items go together, as in --rate 30/s --items 900 for a run that handled "
                                 "900 frames; to limit each marked iteration, give --deadline");
    if (deadline || realtime)
        return bf_parse_duration(deadline ? "--deadline" : "--realtime", deadline ? deadline : realtime,
                                 &requirement->deadline_seconds, err);
    double per_second = BF_UNKNOWN;
    if (rate && (bf_parse_rate("--rate", rate, &per_second, err) < 0 ||
                 bf_parse_count("--items", items, 1e15, &requirement->items, err) < 0))
        return -1;
    requirement->deadline_seconds = requirement->items / per_second;
    return 0;
}

static int read_requirement(const struct bf_arguments *arguments, struct bf_requirement *requirement,
                            struct bf_error *err)
{
    const char *margin = bf_arguments_value(arguments, BF_OPTION_MARGIN);
    const char *instances = bf_arguments_value(arguments, BF_OPTION_INSTANCES);
    double copies = 1;
    *requirement = (struct bf_requirement){.items = BF_UNKNOWN};
    if (read_deadline(arguments, requirement, err) < 0 ||
        (margin && bf_parse_percent("--margin", margin, &requirement->margin, err) < 0) ||
        (instances && bf_parse_count("--instances", instances, BF_MAX_INSTANCES, &copies, err) < 0))
        return -1;
    requirement->instances = (unsigned)copies;
    bool demand = requirement->demand != BF_DEMAND_NONE;
    if (margin && !demand)
        return bf_error_set(err, "--margin is a share of the deadline; give --deadline, --realtime or --rate too");
    if (arguments->flags[BF_OPTION_CHECK] && !(demand && arguments->values[BF_OPTION_BOARD]))
        return bf_error_set(err, "--check holds named boards against a deadline; give both --board and --deadline (or "
                                 "--realtime, or --rate)");
    return 0;
}

/* The names in all the values of a repeated option, or NULL. */
static char **split_names(char **values)
{
    g_autofree char *joined = values ? g_strjoinv(",", values) : NULL;
    return joined ? g_strsplit(*joined ? joined : ",", ",", -1) : NULL;
}

/* A comma in a clock, as in @1,5GHz, makes no list. */
static bool is_list(const char *spec)
{
    return g_regex_match_simple("^[^@]*,|, *[a-zA-Z]", spec, G_REGEX_RAW, 0);
}

static int choose_targets(struct bf_estimating *estimating, const struct bf_arguments *arguments, struct bf_error *err)
{
    char **specs = arguments->values[BF_OPTION_BOARD];
    const char *ram = bf_arguments_value(arguments, BF_OPTION_MIN_RAM);
    const char *price = bf_arguments_value(arguments, BF_OPTION_MAX_PRICE);
    g_auto(GStrv) cores = split_names(arguments->values[BF_OPTION_CORE]);
    g_auto(GStrv) socs = split_names(arguments->values[BF_OPTION_SOC]);
    bool filtered = cores || socs || ram || price;
    if (specs && filtered)
        return bf_error_set(err, "--core, --soc, --min-ram and --max-price pick from all boards, so leave out --board; "
                                 "for one core of a board, write --board ID:CORE");
    estimating->question.choice = specs ? BF_CHOICE_NAMED : filtered ? BF_CHOICE_FILTERED : BF_CHOICE_ALL;
    for (char **spec = specs; spec && *spec; spec++) {
        struct bf_target target;
        if (bf_catalog_resolve(estimating->catalog, *spec, &target, err) < 0)
            return is_list(*spec)
                       ? bf_error_set(
                             err,
                             "--board takes one board, not '%.80s'; repeat it, as in --board rock64 --board rockpro64",
                             *spec)
                       : -1;
        g_array_append_val(estimating->targets, target);
    }
    struct bf_filter filter = {cores, socs, BF_UNKNOWN, BF_UNKNOWN};
    if ((ram && bf_parse_ram("--min-ram", ram, &filter.min_ram_bytes, err) < 0) ||
        (price && bf_parse_price("--max-price", price, &filter.max_price_usd, err) < 0))
        return -1;
    estimating->question.requirement.min_ram_bytes = bf_known_or(filter.min_ram_bytes, 0);
    return specs ? 0 : bf_select_targets(estimating->catalog, &filter, estimating->targets, err);
}

static int read_targets(struct bf_estimating *estimating, const struct bf_arguments *arguments, struct bf_error *err)
{
    const char *sustained = bf_arguments_value(arguments, BF_OPTION_SUSTAINED_CLOCK);
    struct bf_sustained_clock clock = {BF_UNKNOWN, BF_UNKNOWN};
    if (choose_targets(estimating, arguments, err) < 0 ||
        (sustained && bf_parse_sustained_clock("--sustained-clock", sustained, &clock, err) < 0))
        return -1;
    struct bf_target *targets = (struct bf_target *)(void *)estimating->targets->data;
    for (unsigned i = 0; i < estimating->targets->len; i++)
        bf_target_sustain(&targets[i], clock);
    estimating->question.targets = targets;
    estimating->question.target_count = estimating->targets->len;
    return 0;
}

static int read_measurements(struct bf_estimating *estimating, char **values, struct bf_error *err)
{
    enum { MOST_MEASUREMENTS = 64 };
    if (values && g_strv_length(values) > MOST_MEASUREMENTS)
        return bf_error_set(err, "--measured is given too often; the limit is %d times", MOST_MEASUREMENTS);
    for (char **value = values; value && *value; value++) {
        g_auto(GStrv) parts = g_strsplit(*value, "=", 2);
        struct bf_measurement measurement = {.userland = estimating->question.userland,
                                             .estimated_seconds = BF_UNKNOWN};
        if (g_strv_length(parts) != 2)
            return bf_error_set(err, "--measured '%s' lacks a board or a time; write it as cubieboard2=41.2s", *value);
        if (bf_catalog_resolve(estimating->catalog, g_strstrip(parts[0]), &measurement.target, err) < 0 ||
            bf_parse_duration("--measured", parts[1], &measurement.seconds, err) < 0)
            return -1;
        g_array_append_val(estimating->measurements, measurement);
    }
    estimating->question.measurements = (const void *)estimating->measurements->data;
    estimating->question.measurement_count = estimating->measurements->len;
    return 0;
}

static int read_detail(const struct bf_arguments *arguments, struct bf_question *question, struct bf_error *err)
{
    const char *by = bf_arguments_value(arguments, BF_OPTION_BY);
    int grouping = by ? bf_name_index((const char *const[]){"board", "soc"}, 2, by) : 0;
    if (grouping < 0)
        return bf_error_set(err, "--by takes board or soc, not '%s'", by);
    struct bf_style style;
    if (bf_arguments_style(arguments, -1, &style, err) < 0)
        return -1;
    question->by_soc = grouping == 1;
    question->show_all = style.all;
    question->explain = arguments->flags[BF_OPTION_EXPLAIN];
    question->explain_one = style.format == BF_FORMAT_MARKDOWN || style.format == BF_FORMAT_HTML;
    return 0;
}

int bf_estimating_prepare(struct bf_estimating *estimating, const struct bf_arguments *arguments, struct bf_error *err)
{
    *estimating = (struct bf_estimating){.targets = g_array_new(FALSE, FALSE, sizeof(struct bf_target)),
                                         .measurements = g_array_new(FALSE, FALSE, sizeof(struct bf_measurement)),
                                         .check = arguments->flags[BF_OPTION_CHECK]};
    struct bf_question *question = &estimating->question;
    if (bf_estimating_read_userland(bf_arguments_value(arguments, BF_OPTION_USERLAND), &question->userland, err) < 0 ||
        read_requirement(arguments, &question->requirement, err) < 0 || read_detail(arguments, question, err) < 0)
        return -1;
    estimating->catalog = bf_catalog_open(err);
    if (!estimating->catalog || read_targets(estimating, arguments, err) < 0)
        return -1;
    return read_measurements(estimating, arguments->values[BF_OPTION_MEASURED], err);
}

void bf_estimating_clear(struct bf_estimating *estimating)
{
    g_array_unref(estimating->targets);
    g_array_unref(estimating->measurements);
    bf_catalog_close(estimating->catalog);
}

int bf_estimating_status(const struct bf_estimating *estimating, const struct bf_answer *answer, struct bf_error *err)
{
    const struct bf_requirement *requirement = &answer->question.requirement;
    if (!estimating->check)
        return BF_EXIT_DONE;
    if (answer->verdict_counts[BF_VERDICT_FITS] < answer->count)
        return BF_EXIT_DOES_NOT_FIT;
    if (answer->profile->partial && requirement->demand == BF_DEMAND_DEADLINE && requirement->scope == BF_SCOPE_RUN)
        return bf_error_set(err,
                            "--check cannot pass a deadline for the whole run on a partial profile; record a whole "
                            "run, or say what the recorded part handled with --rate or --realtime");
    return BF_EXIT_DONE;
}

int bf_estimating_report(const struct bf_estimating *estimating, const struct bf_profile *profile,
                         const struct bf_style *style, GString *out, struct bf_error *err)
{
    struct bf_answer *answer = bf_answer_new(profile, estimating->catalog, &estimating->question, err);
    if (!answer)
        return -1;
    bf_report_answer(answer, style, out);
    int status = bf_estimating_status(estimating, answer, err);
    bf_answer_free(answer);
    return status;
}
