/* sql.h: the little that the boards' databases need on top of SQLite. */
#pragma once

#include "util/figure.h"

#include <glib.h>
#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close_v2)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* NULL on failure, which sqlite3_step takes and reports as an error. */
static inline sqlite3_stmt *bf_sql_prepare(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    return statement;
}

/* Lasts until the next step. */
static inline const char *bf_sql_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static inline double bf_sql_figure(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? BF_UNKNOWN : sqlite3_column_double(row, column);
}
