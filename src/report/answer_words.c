#include "report/answer_parts.h"
#include "report/text.h"

/* Idle time below this share of a run is not worth a sentence. */
#define NOTABLE_IDLE_SHARE 0.01
enum { MOST_REASONS = 4 };

const char *const bf_cause_labels[BF_CAUSE_COUNT] = {
    [BF_CAUSE_ISSUE] = "issue rate",  [BF_CAUSE_DEPENDENCIES] = "dependencies",
    [BF_CAUSE_BRANCHES] = "branches", [BF_CAUSE_FLOAT] = "floating point",
    [BF_CAUSE_L1] = "L1 cache",       [BF_CAUSE_L2] = "L2 cache",
    [BF_CAUSE_L3] = "L3 cache",       [BF_CAUSE_MEMORY] = "memory",
    [BF_CAUSE_KERNEL] = "kernel"};

const enum bf_colour bf_verdict_colours[BF_VERDICT_COUNT] = {[BF_VERDICT_FITS] = BF_COLOUR_GREEN,
                                                             [BF_VERDICT_MARGINAL] = BF_COLOUR_YELLOW,
                                                             [BF_VERDICT_TOO_SLOW] = BF_COLOUR_RED,
                                                             [BF_VERDICT_OUT_OF_MEMORY] = BF_COLOUR_RED,
                                                             [BF_VERDICT_CANNOT_RUN] = BF_COLOUR_RED};

char *bf_report_spec(const struct bf_fit *fit)
{
    const struct bf_target *target = &fit->estimate.target;
    GString *spec = g_string_new(target->board->id);
    if (!target->whole_board && target->board->cluster_count > 1)
        g_string_append_printf(spec, ":%s", target->cluster->core->id);
    if (target->mhz != target->cluster->mhz)
        g_string_append_printf(spec, "@%g", target->mhz);
    return g_string_free(spec, FALSE);
}

char *bf_report_span(const struct bf_fit *fit)
{
    return bf_text_seconds_range(fit->span.seconds, fit->span.seconds_low, fit->span.seconds_high);
}

char *bf_report_price(const struct bf_board *board)
{
    if (!bf_known(board->price_usd))
        return NULL;
    return g_strdup_printf("%s$%.0f", board->origins[BF_BOARD_PRICE].basis == BF_BASIS_ASSUMED ? "~" : "",
                           board->price_usd);
}

/* Completes "To ...". */
static char *goal(const struct bf_requirement *requirement)
{
    g_autofree char *deadline = bf_text_seconds(requirement->deadline_seconds);
    if (requirement->demand == BF_DEMAND_REALTIME)
        return g_strdup_printf("keep up with %s of real time", deadline);
    if (requirement->demand == BF_DEMAND_DEADLINE)
        return g_strdup_printf("finish %sin %s", requirement->scope == BF_SCOPE_ITERATION ? "every iteration " : "",
                               deadline);
    g_autofree char *items = bf_text_count(requirement->items);
    return g_strdup_printf("handle %g items a second (%s in %s)", requirement->items / requirement->deadline_seconds,
                           items, deadline);
}

void bf_report_requirement(const struct bf_answer *answer, struct bf_page *page)
{
    static const struct {
        enum bf_isa userland;
        const char *words;
    } systems[] = {{BF_ISA_AARCH64, "MIPS on 64-bit ARM"}, {BF_ISA_ARM, "MIPS on 32-bit ARM"}};
    const struct bf_requirement *requirement = &answer->question.requirement;
    g_autoptr(GString) needs = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
        if (bf_known(answer->required_mips[systems[i].userland]))
            bf_text_list_add(needs, bf_text_number(answer->required_mips[systems[i].userland], 2), systems[i].words);
    if (needs->len) {
        g_autofree char *aim = goal(requirement);
        bf_page_say(page, "To %s it needs about %s.", aim, needs->str);
    }
    if (requirement->instances > 1)
        bf_page_say(page, "%u instances run at once, and the figures are those of each.", requirement->instances);
    if (requirement->scope == BF_SCOPE_WORK)
        bf_page_say(page, "The program keeps to real time by waiting, so only its work is held against that.");
    if (requirement->margin > 0) {
        g_autofree char *allowed = bf_text_seconds(bf_allowed_seconds(requirement));
        bf_page_say(page, "With a margin of %g%%, a board fits if its whole range is within %s.",
                    100 * requirement->margin, allowed);
    }
}

static void write_reason(const struct bf_fit *fit, struct bf_page *page)
{
    g_autofree char *spec = bf_report_spec(fit), *span = bf_report_span(fit);
    if (fit->reason)
        bf_page_verdict(page, bf_verdict_colours[fit->verdict], "%s: %s, since %s.", spec,
                        bf_verdict_names[fit->verdict], fit->reason);
    else if (bf_page_is_document(page))
        bf_page_verdict(page, BF_COLOUR_NONE, "%s takes %s.", spec, span);
}

static void write_best(const struct bf_answer *answer, struct bf_page *page)
{
    g_autofree char *slowest = bf_report_spec(answer->slowest_fit);
    bf_page_verdict(page, BF_COLOUR_GREEN, "Slowest board that fits: %s (%zu of %zu fit).", slowest,
                    answer->verdict_counts[BF_VERDICT_FITS], answer->count);
    if (!answer->cheapest_fit || answer->verdict_counts[BF_VERDICT_FITS] == 1)
        return;
    const struct bf_board *board = answer->cheapest_fit->estimate.target.board;
    g_autofree char *cheapest = bf_report_spec(answer->cheapest_fit), *price = bf_report_price(board);
    g_autofree char *year = bf_known(board->price_year) ? g_strdup_printf(" in %.0f", board->price_year) : g_strdup("");
    bool larger = answer->cheapest_fit->ram_bytes > board->ram_options_bytes[0];
    bf_page_verdict(page, BF_COLOUR_GREEN, "Cheapest that fits, of those with a known price: %s (%s%s%s).", cheapest,
                    price, year, larger ? ", perhaps for a model with less RAM" : "");
}

static void write_none(const struct bf_answer *answer, struct bf_page *page)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (int verdict = BF_VERDICT_MARGINAL; verdict < BF_VERDICT_COUNT; verdict++)
        if (answer->verdict_counts[verdict])
            bf_text_list_add(list, bf_text_count((double)answer->verdict_counts[verdict]), bf_verdict_names[verdict]);
    bool marginal = answer->verdict_counts[BF_VERDICT_MARGINAL] > 0;
    bf_page_verdict(page, marginal ? BF_COLOUR_YELLOW : BF_COLOUR_RED, "%s fits%s: %s.",
                    answer->question.choice == BF_CHOICE_ALL ? "No board" : "None of these boards",
                    marginal ? " for certain" : "", list->str);
}

static void write_extremes(const struct bf_answer *answer, struct bf_page *page)
{
    size_t running = answer->count - answer->verdict_counts[BF_VERDICT_CANNOT_RUN];
    if (running == 0)
        return write_none(answer, page);
    const struct bf_fit *fastest = answer->ranking->pdata[0], *slowest = answer->ranking->pdata[running - 1];
    g_autofree char *least = bf_text_seconds(fastest->span.seconds), *first = bf_report_spec(fastest);
    g_autofree char *most = bf_text_seconds(slowest->span.seconds), *last = bf_report_spec(slowest);
    bf_page_verdict(page, BF_COLOUR_NONE, "%s takes from %s on %s to %s on %s.",
                    answer->question.requirement.scope == BF_SCOPE_ITERATION ? "The worst iteration" : "It", least,
                    first, most, last);
}

bool bf_report_gives_reasons(const struct bf_answer *answer)
{
    return answer->question.choice != BF_CHOICE_ALL && answer->count <= MOST_REASONS;
}

void bf_report_failure(const struct bf_profile *profile, const char *which, struct bf_page *page)
{
    double status = bf_known_or(profile->figures[BF_FIGURE_EXIT_STATUS], 0);
    if (status != 0)
        bf_page_verdict(
            page, BF_COLOUR_RED,
            "The %s command failed (exit status %.0f), so its times and verdicts may be for only part of the job.",
            which, status);
}

void bf_report_choice(const struct bf_answer *answer, const GPtrArray *fits, struct bf_page *page)
{
    bool demand = answer->question.requirement.demand != BF_DEMAND_NONE;
    bool few = bf_report_gives_reasons(answer);
    for (unsigned i = 0; few && i < fits->len; i++)
        write_reason(fits->pdata[i], page);
    if (answer->count > 1 && answer->slowest_fit)
        write_best(answer, page);
    else if (answer->count > 1 && demand)
        write_none(answer, page);
    else if (!few && bf_page_is_document(page))
        write_extremes(answer, page);
    if (!demand)
        bf_page_say(page, "Give --deadline, --realtime or --rate for required MIPS, headroom and verdicts.");
}

/* One kind of idle time. It can differ by board: a loop that paces itself sleeps less on a slower one. */
struct idle {
    double least_seconds, most_seconds;
    bool notable;
};

static void note_idle(struct idle *idle, double seconds, double run_seconds)
{
    idle->least_seconds = fmin(idle->least_seconds, seconds);
    idle->most_seconds = fmax(idle->most_seconds, seconds);
    idle->notable |= seconds > NOTABLE_IDLE_SHARE * run_seconds;
}

static void list_idle(GString *list, const struct idle *idle, const char *words)
{
    g_autofree char *least = bf_text_seconds(idle->least_seconds);
    g_autofree char *most = bf_text_seconds(idle->most_seconds);
    if (idle->notable)
        bf_text_list_add(list, g_str_equal(least, most) ? g_strdup(most) : g_strjoin(" to ", least, most, NULL), words);
}

void bf_report_idle(const struct bf_answer *answer, const GPtrArray *fits, struct bf_page *page)
{
    struct idle sleep = {BF_UNKNOWN, BF_UNKNOWN, false}, outside = sleep;
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_estimate *estimate = &((const struct bf_fit *)fits->pdata[i])->estimate;
        note_idle(&sleep, estimate->sleep_seconds, estimate->seconds);
        note_idle(&outside, estimate->outside_seconds, estimate->seconds);
    }
    g_autoptr(GString) list = g_string_new(NULL);
    list_idle(list, &sleep, "asleep");
    list_idle(list, &outside, "waiting for the outside world");
    if (list->len && answer->question.requirement.scope == BF_SCOPE_RUN)
        bf_page_say(page, "The times include %s, which a faster board does not shorten.", list->str);
}

void bf_report_evidence(const struct bf_answer *answer, struct bf_page *page)
{
    bf_page_say(page, "The estimate rests on %s.", answer->evidence.description);
    if (answer->evidence.next_step)
        bf_page_labelled(page, "For a narrower range: ", answer->evidence.next_step);
}

void bf_report_assumptions(const struct bf_answer *answer, struct bf_page *page)
{
    bf_page_say(page, "Each range is meant to hold the true time in four cases of five.%s",
                answer->question.requirement.demand == BF_DEMAND_NONE
                    ? ""
                    : " A board fits if its whole range is within the time allowed, is too slow if none of it is, "
                      "and is marginal otherwise. Headroom is the share of the deadline that is left.");
    bf_page_say(page, "Among the causes, issue rate is the time that the core needs to start the instructions, and "
                      "dependencies is the time that they wait for each other's results.");
    bf_page_say(page, "Each board is taken to hold the clock shown, to run nothing else, and to have a headless system "
                      "that keeps 5%% of its RAM and 100 MiB more. The speed of its storage and network is not "
                      "modelled, nor is a GPU or a video engine.");
}
