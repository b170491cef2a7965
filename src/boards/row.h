/* row.h: a board's figures as cells of text. The listed boards and the user's own both reach the loader as rows. */
#pragma once

#include "boards/board.h"
#include "util/error.h"

/* Those before BF_COLUMN_CORE describe the board, the others one of its clusters. */
enum bf_board_column {
    BF_COLUMN_BOARD,
    BF_COLUMN_NAME,
    BF_COLUMN_BASED_ON,
    BF_COLUMN_SOC,
    BF_COLUMN_CRYPTO,
    BF_COLUMN_RAM,
    BF_COLUMN_IDLE_WATTS,
    BF_COLUMN_LOAD_WATTS,
    BF_COLUMN_PRICE,
    BF_COLUMN_BOOTS_FROM,
    BF_COLUMN_INTERFACE,                                        /* one for each enum bf_interface */
    BF_COLUMN_DRIVE = BF_COLUMN_INTERFACE + BF_INTERFACE_COUNT, /* one for each enum bf_drive_figure */
    BF_COLUMN_CORE = BF_COLUMN_DRIVE + BF_DRIVE_FIGURE_COUNT,
    BF_COLUMN_STANDS_FOR,
    BF_COLUMN_CORES,
    BF_COLUMN_MHZ,
    BF_COLUMN_L1I,
    BF_COLUMN_L1D,
    BF_COLUMN_L2,
    BF_COLUMN_CORES_PER_L2,
    BF_COLUMN_L3,
    BF_COLUMN_COPY,
    BF_COLUMN_FILL,
    BF_COLUMN_LATENCY_SIZES,
    BF_COLUMN_RANDOM,
    BF_COLUMN_RANDOM_DUAL,
    BF_COLUMN_CHASE,
    BF_COLUMN_PEAK,                                  /* one for each enum bf_peak */
    BF_COLUMN_WORK = BF_COLUMN_PEAK + BF_PEAK_COUNT, /* one for each enum bf_work */
    BF_COLUMN_WORK_USERLAND = BF_COLUMN_WORK + BF_WORK_COUNT,
    BF_COLUMN_WORK_VERSION,
    BF_COLUMN_PROBE, /* one for each enum bf_pace_group */
    BF_COLUMN_BASIS = BF_COLUMN_PROBE + BF_GROUP_COUNT,
    BF_COLUMN_SOURCE,
    BF_COLUMN_COUNT
};

enum { BF_MAX_LIST = 32 };

struct bf_column_rule {
    const char *name; /* in a user's CSV and in those of db/ */
    enum { BF_CELL_TEXT, BF_CELL_ID, BF_CELL_YES_OR_NO, BF_CELL_BASIS, BF_CELL_NUMBERS } kind;
    double low, high;
    const struct bf_unit *units; /* that a user may write; size 1 is the column's own */
    unsigned list_length;        /* the most numbers that | may join, or 0 for a single number */
    bool may_be_zero, whole, may_have_gaps;
};
extern const struct bf_column_rule bf_column_rules[BF_COLUMN_COUNT];

/* The column with exactly this name, or -1. */
int bf_column_named(const char *name);
bool bf_column_allows(enum bf_board_column column, double number);

/* A cell is NULL if it is empty. Otherwise it has one spelling, whatever the user's was. */
struct bf_board_row {
    const char *file; /* NULL for a row that the user imported earlier */
    unsigned line;
    char *cells[BF_COLUMN_COUNT];
};
/* An empty array, which owns the rows that are added to it and their cells. */
GPtrArray *bf_board_rows_new(void);
struct bf_board_row *bf_board_rows_add(GPtrArray *rows);

/* In the column's unit. Unknown if the cell is empty. */
double bf_board_row_number(const struct bf_board_row *row, enum bf_board_column column);
/* Returns the length of the list, of which no more than BF_MAX_LIST are stored. */
size_t bf_board_row_list(const struct bf_board_row *row, enum bf_board_column column, double numbers[BF_MAX_LIST]);
/* Holds every number to its column's rule. */
int bf_board_row_check(const struct bf_board_row *row, struct bf_error *err);

/* As bf_error_set, after the file, line and column. */
int bf_board_row_refuse(const struct bf_board_row *row, enum bf_board_column column, struct bf_error *err,
                        const char *format, ...) G_GNUC_PRINTF(4, 5);
/* For a number that the column does not allow. */
int bf_board_row_refuse_number(const struct bf_board_row *row, enum bf_board_column column, const char *written,
                               struct bf_error *err);
