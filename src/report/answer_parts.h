/* answer_parts.h: the parts of an answer for people. Each writes nothing where it has nothing to say. `fits` holds
 * the struct bf_fit that are shown. */
#pragma once

#include "report/page.h"
#include "sizing/answer.h"

/* answer_words.c */
extern const char *const bf_cause_labels[BF_CAUSE_COUNT];
extern const enum bf_colour bf_verdict_colours[BF_VERDICT_COUNT];
char *bf_report_spec(const struct bf_fit *fit); /* the shortest SPEC that names it; free it with g_free */
char *bf_report_span(const struct bf_fit *fit); /* "1.9 s (1.6-2.3)" */
char *bf_report_price(const struct bf_board *board);
void bf_report_requirement(const struct bf_answer *answer, struct bf_page *page);
/* Says so if the command failed. `which` completes "The ... command". */
void bf_report_failure(const struct bf_profile *profile, const char *which, struct bf_page *page);
void bf_report_choice(const struct bf_answer *answer, const GPtrArray *fits, struct bf_page *page);
bool bf_report_gives_reasons(const struct bf_answer *answer); /* whether the choice has each board's */
void bf_report_idle(const struct bf_answer *answer, const GPtrArray *fits, struct bf_page *page);
void bf_report_evidence(const struct bf_answer *answer, struct bf_page *page);
void bf_report_assumptions(const struct bf_answer *answer, struct bf_page *page);

/* answer_tables.c */
void bf_report_times(const struct bf_answer *answer, const GPtrArray *fits, struct bf_page *page);
void bf_report_socs(const struct bf_answer *answer, struct bf_page *page);
void bf_report_needs(const struct bf_answer *answer, const GPtrArray *fits, struct bf_page *page);
void bf_report_iterations(const GPtrArray *fits, struct bf_page *page);
void bf_report_load(const GPtrArray *fits, struct bf_page *page);

/* answer_why.c; all but the causes need an explanation */
void bf_report_causes(const GPtrArray *fits, struct bf_page *page);
void bf_report_functions(const struct bf_fit *fit, bool legend, struct bf_page *page);
void bf_report_threads(const struct bf_fit *fit, struct bf_page *page);
void bf_report_gains(const GPtrArray *fits, struct bf_page *page);

/* answer_warnings.c */
enum bf_warning_detail { BF_WARNINGS_FEW, BF_WARNINGS_ALL, BF_WARNINGS_BUT_REASONS };
/* Each once, with the boards that it holds for. */
void bf_report_board_warnings(const GPtrArray *fits, const char *label, enum bf_warning_detail detail,
                              struct bf_page *page);
