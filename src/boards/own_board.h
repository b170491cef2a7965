/* own_board.h: from a user's rows to boards, with whatever they leave out assumed. */
#pragma once

#include "boards/own.h"

/* The rows of one board. */
struct bf_own_board {
    const char *id;
    const struct bf_own_row *rows[BF_MAX_CLUSTERS];
    size_t row_count;
    const char *cells[BF_OWN_CORE]; /* those that describe the board, from whichever row has them */
};

/* Where a fault is, and its cause and fix. */
struct bf_own_fault {
    unsigned line;
    enum bf_own_column column;
    struct bf_error error;
};

/* An array of struct bf_own_board that point into `rows`, or NULL if the rows of a board disagree. */
GArray *bf_own_group(const GPtrArray *rows, struct bf_own_fault *fault);

/* Whether the rows describe an x86 machine, which can record but is no target. */
bool bf_own_is_host(const struct bf_own_board *own);

/* A board that `catalog` owns but does not list. It draws on the boards that are listed. */
struct bf_board *bf_own_build(struct bf_catalog *catalog, const struct bf_own_board *own, struct bf_own_fault *fault);

/* Lists the user's stored boards and hosts in a catalog of the reference boards. */
int bf_own_add_to_catalog(struct bf_catalog *catalog, struct bf_error *err);
