/* own.h: the boards that a user describes in CSV, and the database that keeps them. */
#pragma once

#include "boards/catalog.h"

/* The columns of the CSV. Those before BF_OWN_CORE describe the board, the others one of its clusters. */
enum bf_own_column {
    BF_OWN_BOARD,
    BF_OWN_NAME,
    BF_OWN_BASED_ON,
    BF_OWN_SOC,
    BF_OWN_CRYPTO,
    BF_OWN_RAM,
    BF_OWN_IDLE_WATTS,
    BF_OWN_LOAD_WATTS,
    BF_OWN_PRICE,
    BF_OWN_CORE,
    BF_OWN_STANDS_FOR,
    BF_OWN_CORES,
    BF_OWN_MHZ,
    BF_OWN_L1I,
    BF_OWN_L1D,
    BF_OWN_L2,
    BF_OWN_CORES_PER_L2,
    BF_OWN_L3,
    BF_OWN_COPY,
    BF_OWN_FILL,
    BF_OWN_LATENCY_SIZES,
    BF_OWN_RANDOM,
    BF_OWN_RANDOM_DUAL,
    BF_OWN_CHASE,
    BF_OWN_PEAK,                               /* one for each enum bf_peak */
    BF_OWN_WORK = BF_OWN_PEAK + BF_PEAK_COUNT, /* one for each enum bf_work */
    BF_OWN_WORK_USERLAND = BF_OWN_WORK + BF_WORK_COUNT,
    BF_OWN_WORK_VERSION,
    BF_OWN_BASIS,
    BF_OWN_SOURCE,
    BF_OWN_COLUMN_COUNT
};
const char *bf_own_column_name(enum bf_own_column column);

/* One cluster. A cell is NULL if it is empty; otherwise it has one spelling, whatever the file's was. */
struct bf_own_row {
    unsigned line;
    char *cells[BF_OWN_COLUMN_COUNT];
};
/* An empty array of rows, which it owns. */
GPtrArray *bf_own_rows_new(void);
struct bf_own_row *bf_own_rows_add(GPtrArray *rows);

/* Stores every board of the file ("-" is standard input) in place of any of the same id, or stores none. Adds a
 * sentence on each board to `notes`. */
int bf_own_import(const char *path, GPtrArray *notes, GPtrArray *warnings, struct bf_error *err);
/* Adds to `rows` those of the boards named, or of all the user's if the null-terminated `ids` is empty. */
int bf_own_export(char *const *ids, GPtrArray *rows, struct bf_error *err);
/* Removes all of them, or none. */
int bf_own_remove(char *const *ids, struct bf_error *err);
