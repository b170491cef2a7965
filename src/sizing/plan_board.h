/* plan_board.h: a plan on one board. */
#pragma once

#include "sizing/plan_result.h"

/* Estimates each program beside the others. There is no verdict yet. */
struct bf_plan_fit bf_plan_fit_of(const struct bf_plan_answer *answer, const struct bf_target *target);
/* Needs the members' warnings, which are complete only once every board has been estimated. */
void bf_plan_fit_judge(struct bf_plan_fit *board, const struct bf_plan_answer *answer);
void bf_plan_fit_clear(struct bf_plan_fit *board, unsigned member_count);
