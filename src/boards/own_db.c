#include "boards/own_db.h"

#include "boards/catalog.h"
#include "boards/sql.h"
#include "util/paths.h"

#include <errno.h>

#define FILE_NAME "boards.db"
enum { APPLICATION_ID = 1650877282 /* "bfcb" */, VERSION = 1, BUSY_MILLISECONDS = 20000 };

/* One row for each cell, so that a new column needs no new version. */
#define SCHEMA                                                                                                         \
    "CREATE TABLE cells (board TEXT NOT NULL, row INTEGER NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, "         \
    "PRIMARY KEY (board, row, name)) WITHOUT ROWID; PRAGMA application_id = %d; PRAGMA user_version = %d"

static int refuse(const char *cause, const char *fix, struct bf_error *err)
{
    g_autofree char *path = bf_data_path(FILE_NAME);
    return bf_error_set(err, "cannot use your boards in %s: %s; %s", path, cause, fix);
}

static int refuse_damaged(const char *cause, struct bf_error *err)
{
    return refuse(cause, "move that file away, and import your boards again", err);
}

static int fail(sqlite3 *db, struct bf_error *err)
{
    const int code = sqlite3_errcode(db);
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR)
        return refuse_damaged(sqlite3_errmsg(db), err);
    return refuse(sqlite3_errmsg(db),
                  code == SQLITE_BUSY ? "try again when the other boardfit has finished"
                                      : "check its permissions and free space, or set XDG_DATA_HOME",
                  err);
}

static int execute(sqlite3 *db, const char *sql, struct bf_error *err)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : fail(db, err);
}

/* Starts a transaction, which closing `db` abandons. Returns 1 if the database has its table, 0 if not, or -1. */
static int begin(sqlite3 **db, bool writing, struct bf_error *err)
{
    g_autofree char *path = bf_data_path(FILE_NAME), *folder = g_path_get_dirname(path);
    if (writing && g_mkdir_with_parents(folder, 0700) != 0)
        return refuse(g_strerror(errno), "set XDG_DATA_HOME to a folder that you can write to", err);
    if (!writing && !g_file_test(path, G_FILE_TEST_EXISTS))
        return 0;
    /* Even a reader asks to write, so as to roll back what a killed import left. */
    if (sqlite3_open_v2(path, db, SQLITE_OPEN_READWRITE | (writing ? SQLITE_OPEN_CREATE : 0), NULL) != SQLITE_OK)
        return fail(*db, err);
    sqlite3_busy_timeout(*db, BUSY_MILLISECONDS);
    if (execute(*db, writing ? "BEGIN IMMEDIATE" : "BEGIN", err) != 0)
        return -1;
    g_autoptr(sqlite3_stmt) header =
        bf_sql_prepare(*db, "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                            "FROM pragma_application_id, pragma_user_version");
    if (sqlite3_step(header) != SQLITE_ROW)
        return fail(*db, err);
    if (sqlite3_column_int(header, 2) == 0)
        return 0;
    if (sqlite3_column_int(header, 0) != APPLICATION_ID)
        return refuse_damaged("another program made it", err);
    return sqlite3_column_int(header, 1) > VERSION ? refuse("a newer boardfit made it", "upgrade this one", err) : 1;
}

static int read_rows(sqlite3 *db, GPtrArray *rows, struct bf_error *err)
{
    g_autoptr(sqlite3_stmt) cell = bf_sql_prepare(
        db, "SELECT name, value, row_number() OVER (PARTITION BY board, row) FROM cells ORDER BY board, row, 3");
    struct bf_board_row *row = NULL;
    int step;
    while ((step = sqlite3_step(cell)) == SQLITE_ROW) {
        const char *name = bf_sql_text(cell, 0), *value = bf_sql_text(cell, 1);
        if (!row || sqlite3_column_int(cell, 2) == 1)
            row = bf_board_rows_add(rows);
        if (!name || !value || !g_utf8_validate(value, -1, NULL))
            return refuse_damaged("a cell is not text", err);
        const int column = bf_column_named(name);
        if (column >= 0 && !row->cells[column])
            row->cells[column] = g_strdup(value);
    }
    if (step != SQLITE_DONE)
        return fail(db, err);
    for (unsigned i = 0; i < rows->len; i++)
        if (!((struct bf_board_row *)rows->pdata[i])->cells[BF_COLUMN_BOARD])
            return refuse_damaged("a row has no board", err);
    return 0;
}

int bf_own_db_read(GPtrArray *rows, struct bf_error *err)
{
    g_autoptr(sqlite3) db = NULL;
    const int state = begin(&db, false, err);
    return state <= 0 ? state : read_rows(db, rows, err);
}

/* A write may touch only sound pages, and so succeed in a file that nothing can read. */
static int check_whole(sqlite3 *db, struct bf_error *err)
{
    g_autoptr(sqlite3_stmt) check = bf_sql_prepare(db, "PRAGMA integrity_check(1)");
    if (sqlite3_step(check) != SQLITE_ROW)
        return fail(db, err);
    if (g_strcmp0(bf_sql_text(check, 0), "ok") != 0)
        return refuse_damaged(sqlite3_errstr(SQLITE_CORRUPT), err);
    g_autoptr(GPtrArray) rows = bf_board_rows_new();
    return read_rows(db, rows, err);
}

/* Returns the number of cells deleted, or -1. */
static int delete_board(sqlite3 *db, const char *id, struct bf_error *err)
{
    g_autoptr(sqlite3_stmt) statement = bf_sql_prepare(db, "DELETE FROM cells WHERE board = ?");
    if (statement)
        sqlite3_bind_text(statement, 1, id, -1, SQLITE_STATIC);
    return sqlite3_step(statement) == SQLITE_DONE ? sqlite3_changes(db) : fail(db, err);
}

static int insert_row(sqlite3 *db, const struct bf_board_row *row, unsigned number, struct bf_error *err)
{
    g_autoptr(sqlite3_stmt) insert = bf_sql_prepare(db, "INSERT INTO cells VALUES (?, ?, ?, ?)");
    if (!insert)
        return fail(db, err);
    sqlite3_bind_text(insert, 1, row->cells[BF_COLUMN_BOARD], -1, SQLITE_STATIC);
    sqlite3_bind_int64(insert, 2, number);
    for (int column = 0; column < BF_COLUMN_COUNT; column++) {
        if (!row->cells[column])
            continue;
        sqlite3_reset(insert);
        sqlite3_bind_text(insert, 3, bf_column_rules[column].name, -1, SQLITE_STATIC);
        sqlite3_bind_text(insert, 4, row->cells[column], -1, SQLITE_STATIC);
        if (sqlite3_step(insert) != SQLITE_DONE)
            return fail(db, err);
    }
    return 0;
}

int bf_own_db_write(const GPtrArray *rows, struct bf_error *err)
{
    g_autoptr(sqlite3) db = NULL;
    const int state = begin(&db, true, err);
    g_autofree char *schema = g_strdup_printf(SCHEMA, APPLICATION_ID, VERSION);
    if (state < 0 || (state == 0 ? execute(db, schema, err) : check_whole(db, err)) != 0)
        return -1;
    for (unsigned i = 0; i < rows->len; i++)
        if (delete_board(db, ((struct bf_board_row *)rows->pdata[i])->cells[BF_COLUMN_BOARD], err) < 0)
            return -1;
    for (unsigned i = 0; i < rows->len; i++)
        if (insert_row(db, rows->pdata[i], i, err) != 0)
            return -1;
    return execute(db, "COMMIT", err);
}

int bf_own_db_remove(char *const *names, struct bf_error *err)
{
    g_autoptr(sqlite3) db = NULL;
    const int state = begin(&db, true, err);
    if (state < 0)
        return -1;
    for (; *names; names++) {
        g_autofree char *id = bf_id_of_name(*names);
        const int deleted = state == 0 ? 0 : delete_board(db, id, err);
        if (deleted < 0)
            return -1;
        if (deleted == 0)
            return bf_error_set(err,
                                "'%s' is not a board of your own, so nothing was removed; 'boardfit boards export' "
                                "gives those that are",
                                *names);
    }
    return execute(db, "COMMIT", err);
}
