/* estimating.h: the options of `estimate`, `compare` and `run`, read into a question. */
#pragma once

#include "cli/options.h"
#include "sizing/answer.h"

/* Gives BF_ISA_UNKNOWN for a NULL name. */
int bf_estimating_read_userland(const char *name, enum bf_isa *userland, struct bf_error *err);

/* Opens the catalog and checks every option, with no need of a profile. Clear `question` even after a failure. */
int bf_estimating_read_question(const struct bf_arguments *arguments, struct bf_question *question,
                                struct bf_error *err);
/* The same, but for the requirement. */
int bf_estimating_read_boards(const struct bf_arguments *arguments, struct bf_question *question, struct bf_error *err);
void bf_estimating_clear_question(struct bf_question *question);
/* `name` may be NULL, for what each board boots from. */
int bf_estimating_read_storage(const char *name, enum bf_storage *storage, struct bf_error *err);
