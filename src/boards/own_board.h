/* own_board.h: from a user's rows to a board, with whatever they leave out assumed from the listed boards. */
#pragma once

#include "boards/catalog.h"
#include "boards/row.h"

/* What a user's rows of one id come to. The catalog owns what it points to. */
struct bf_own_board {
    const char *id;
    struct bf_board *board; /* NULL for a host, which can record but is no target */
    enum bf_isa host_isa;
    bool hides_listed;
};

/* For each id, in order of first use, a GPtrArray that points to its rows. */
GPtrArray *bf_own_group(const GPtrArray *rows);
/* `rows` have one id. A host joins the catalog at once; a board is not listed yet, so that no other draws on it. */
int bf_own_build(struct bf_catalog *catalog, const GPtrArray *rows, struct bf_own_board *own, struct bf_error *err);
