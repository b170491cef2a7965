#include "model/account.h"

#include "diag/warnings.h"
#include "model/analytic/user_cost.h"
#include "util/shell.h"

enum { LONGEST_COMMAND = 200 };

static void append_clues(GString *text, const char *lead, unsigned events, const char *last_joint)
{
    static const char *const names[BF_HW_EVENT_COUNT] = {
        [BF_HW_CYCLES] = "cycles", [BF_HW_BRANCHES] = "branches",   [BF_HW_BRANCH_MISSES] = "branch misses",
        [BF_HW_LOADS] = "loads",   [BF_HW_L1_MISSES] = "L1 misses", [BF_HW_LAST_LEVEL_MISSES] = "last-level misses"};
    for (int event = 0; event < BF_HW_EVENT_COUNT; event++) {
        if (!(events >> event & 1))
            continue;
        bool first = !(events & ((1U << event) - 1)), last = events >> event == 1;
        g_string_append_printf(text, "%s%s", first ? lead : last ? last_joint : ", ", names[event]);
    }
}

static void describe_totals(GString *text, const struct bf_profile *profile, const struct bf_source *source)
{
    bool counted = bf_known(profile->figures[BF_FIGURE_INSTRUCTIONS]);
    g_string_append(text, counted ? "counts of instructions and other events" : "CPU time alone");
    if (counted && bf_missing_events(profile, source) == (1U << BF_HW_EVENT_COUNT) - 1)
        g_string_assign(text, "a count of instructions alone");
    else if (counted)
        append_clues(text, ", without ", bf_missing_events(profile, source), " or ");
    if (source->kind == BF_SOURCE_BOARD)
        g_string_append_printf(text, ", taken on %s at %.0f MHz", source->board.board->id, source->board.mhz);
    else if (source->kind == BF_SOURCE_CORE)
        g_string_append_printf(text, ", taken on a %s", source->board.cluster->core->name);
    else if (!counted)
        g_string_append(text, source->kind == BF_SOURCE_CALIBRATED
                                  ? ", scaled by the calibration of the machine that took it"
                                  : ", from a machine whose speed is assumed");
}

/* An import has the command only as the tool printed it, without its quotes. */
static char *trace_command(const struct bf_profile *profile)
{
    g_autoptr(GString) words = g_string_new(NULL);
    bool exact = !(profile->methods & 1U << BF_METHOD_IMPORT);
    for (char **word = profile->command; exact && *word; word++) {
        g_autofree char *quoted = bf_shell_word(*word);
        g_string_append_printf(words, " %s", quoted);
    }
    bool printable = words->len > 0 && words->len <= LONGEST_COMMAND;
    for (const char *at = words->str; *at; at++)
        printable = printable && g_ascii_isprint(*at);
    return g_strconcat("boardfit run --method trace --", printable ? words->str : " COMMAND", NULL);
}

struct bf_account bf_account_new(const struct bf_profile *profile, const struct bf_source *source)
{
    struct bf_account account = {.description = g_string_new(NULL),
                                 .measurements = g_array_new(FALSE, FALSE, sizeof(struct bf_measurement))};
    if (source) {
        account.kind = bf_known(profile->figures[BF_FIGURE_INSTRUCTIONS]) ? BF_EVIDENCE_COUNTERS : BF_EVIDENCE_TIME;
        describe_totals(account.description, profile, source);
        if (account.kind == BF_EVIDENCE_TIME)
            g_string_append(account.description, " (instructions, MIPS and what limits a board are guesses)");
        account.next_step = trace_command(profile);
    } else if (!bf_arch(profile->isa)->is_target) {
        account.kind = BF_EVIDENCE_TRANSLATED_TRACE;
        g_string_append(account.description, "a trace of the x86-64 build, translated to ARM");
        account.next_step = g_strdup("boardfit help cross");
    } else {
        account.kind = BF_EVIDENCE_TARGET_TRACE;
        g_string_append_printf(account.description, "a trace of the %s build, replayed on a model of each core",
                               bf_arch(profile->isa)->userland);
        account.next_step = g_strdup("boardfit estimate PROFILE --measured BOARD=TIME");
    }
    if (!source && bf_known(profile->figures[BF_FIGURE_CPU_SECONDS]))
        g_string_append(account.description, ", with the times and peak memory of a native run");
    return account;
}

void bf_account_clear(struct bf_account *account)
{
    g_string_free(account->description, TRUE);
    g_free(account->next_step);
    g_array_unref(account->measurements);
}

void bf_account_add_measurement(struct bf_account *account, const struct bf_estimate *estimate, double seconds)
{
    struct bf_measurement measurement = {.target = estimate->target,
                                         .userland = estimate->userland,
                                         .seconds = seconds,
                                         .estimated_seconds = estimate->seconds};
    const char *board = estimate->target.board->id;
    double error = estimate->seconds / seconds - 1;
    double factor = fmax(estimate->seconds / seconds, seconds / estimate->seconds);
    g_autofree char *amount =
        factor < 2 ? g_strdup_printf("%.0f%%", 100 * fabs(error)) : g_strdup_printf("%.*f times", factor < 10, factor);
    g_string_append_printf(
        account->description, "%s %.4g s measured on %s (%s), where the model alone gave %.4g s, %s too %s",
        account->measurements->len ? ", and by" : "; it is corrected by", seconds, board,
        bf_arch(estimate->userland)->userland, estimate->seconds, amount, error < 0 ? "short" : "long");
    g_array_append_val(account->measurements, measurement);
    if (account->kind == BF_EVIDENCE_TARGET_TRACE)
        g_clear_pointer(&account->next_step, g_free);
}

void bf_account_add_borrowed(struct bf_account *account, const struct bf_estimate *estimate)
{
    g_string_append_printf(account->description, "; it is corrected by the error that the other profile showed on %s",
                           estimate->target.board->id);
}
