/* board_rows.h: a measured machine as one of the user's own boards. */
#pragma once

#include "calibrate/machine.h"
#include "util/error.h"

/* One row for each cluster, as `boards import` reads them. Free them with g_ptr_array_unref. */
GPtrArray *bf_machine_board_rows(const struct bf_machine *machine, const char *id);
/* `given` as a board's id, or one made from the host name if that is NULL. Free it with g_free. */
char *bf_machine_board_id(const char *given, struct bf_error *err);
