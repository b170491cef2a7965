#include "record/rusage/ledger.h"

#include "record/processes.h"
#include "util/kernel_file.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

/* Each includes that of the children that a process has waited for. */
enum amount {
    CPU_SECONDS,
    USER_TICKS,
    SYSTEM_TICKS,
    PAGE_FAULTS,
    IO_BYTES,
    WRITTEN_BYTES,
    CANCELLED_BYTES,
    LOADED_BYTES,
    AMOUNTS
};

struct account {
    struct bf_process process;
    double first[AMOUNTS], last[AMOUNTS];
};

struct bf_ledger {
    GHashTable *accounts;   /* by process id */
    double closed[AMOUNTS]; /* the sum over the accounts of those that have gone */
    bool knows_io;
};

/* The process's clock counts nanoseconds, where /proc has ticks of 10 ms. */
static double own_cpu_seconds(const struct bf_process *process)
{
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(process->id, &clock) == 0 && clock_gettime(clock, &time) == 0)
        return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    return (double)(process->fields[BF_STAT_USER_TICKS] + process->fields[BF_STAT_SYSTEM_TICKS]) /
           (double)sysconf(_SC_CLK_TCK);
}

static void read_amounts(const struct bf_process *process, double *amounts)
{
    const gint64 *fields = process->fields;
    g_autofree char *io = bf_kernel_text("/proc/%d/io", process->id);
    gint64 children_ticks = fields[BF_STAT_CHILDREN_USER_TICKS] + fields[BF_STAT_CHILDREN_SYSTEM_TICKS];
    amounts[CPU_SECONDS] = own_cpu_seconds(process) + (double)children_ticks / (double)sysconf(_SC_CLK_TCK);
    amounts[USER_TICKS] = (double)(fields[BF_STAT_USER_TICKS] + fields[BF_STAT_CHILDREN_USER_TICKS]);
    amounts[SYSTEM_TICKS] = (double)(fields[BF_STAT_SYSTEM_TICKS] + fields[BF_STAT_CHILDREN_SYSTEM_TICKS]);
    amounts[PAGE_FAULTS] = (double)(fields[BF_STAT_MINOR_FAULTS] + fields[BF_STAT_MINOR_FAULTS + 1] +
                                    fields[BF_STAT_MAJOR_FAULTS] + fields[BF_STAT_MAJOR_FAULTS + 1]);
    amounts[IO_BYTES] = bf_field_number(io, "rchar") + bf_field_number(io, "wchar");
    amounts[WRITTEN_BYTES] = bf_field_number(io, "write_bytes");
    amounts[CANCELLED_BYTES] = bf_field_number(io, "cancelled_write_bytes");
    amounts[LOADED_BYTES] = bf_field_number(io, "read_bytes");
}

static struct account *open_account(struct bf_ledger *ledger, const struct bf_process *process)
{
    struct account *account = g_new0(struct account, 1);
    account->process = *process;
    g_hash_table_insert(ledger->accounts, GINT_TO_POINTER(process->id), account);
    return account;
}

/* False if the process has gone. */
static bool update(struct account *account)
{
    struct bf_process now = bf_process_read(account->process.id);
    if (!now.state || now.fields[BF_STAT_START_TICKS] != account->process.fields[BF_STAT_START_TICKS])
        return false;
    double amounts[AMOUNTS];
    read_amounts(&now, amounts);
    account->process = now;
    for (int i = 0; i < AMOUNTS; i++)
        account->last[i] = fmax(account->last[i], amounts[i]);
    return true;
}

struct bf_ledger *bf_ledger_new(const GArray *processes)
{
    struct bf_ledger *ledger = g_new0(struct bf_ledger, 1);
    ledger->accounts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < processes->len; i++) {
        struct account *account = open_account(ledger, &g_array_index(processes, struct bf_process, i));
        update(account);
        memcpy(account->first, account->last, sizeof account->first);
        g_autofree char *io = bf_kernel_text("/proc/%d/io", account->process.id);
        ledger->knows_io |= io && *io;
    }
    return ledger;
}

void bf_ledger_free(struct bf_ledger *ledger)
{
    if (!ledger)
        return;
    g_hash_table_unref(ledger->accounts);
    g_free(ledger);
}

/* Whether all that a process used is now in the figures of an ancestor that has an account. */
static bool was_inherited(const struct bf_ledger *ledger, const struct account *account)
{
    for (guint depth = g_hash_table_size(ledger->accounts); depth > 0; depth--) {
        pid_t parent = (pid_t)account->process.fields[BF_STAT_PARENT];
        account = g_hash_table_lookup(ledger->accounts, GINT_TO_POINTER(parent));
        if (!account || account->process.fields[BF_STAT_IGNORED_SIGNALS] & 1 << (SIGCHLD - 1))
            return false;
        if (account->process.state)
            return true;
    }
    return false;
}

/* Returns whether any process had gone. */
static bool update_all(struct bf_ledger *ledger)
{
    g_autoptr(GList) accounts = g_hash_table_get_values(ledger->accounts);
    g_autoptr(GPtrArray) gone = g_ptr_array_new();
    for (const GList *each = accounts; each; each = each->next) {
        struct account *account = each->data;
        if (update(account))
            continue;
        account->process.state = 0;
        g_ptr_array_add(gone, account);
    }
    for (guint i = 0; i < gone->len; i++) {
        const struct account *account = gone->pdata[i];
        bool inherited = was_inherited(ledger, account);
        for (int amount = 0; amount < AMOUNTS; amount++)
            ledger->closed[amount] += (inherited ? 0 : account->last[amount]) - account->first[amount];
    }
    for (guint i = 0; i < gone->len; i++)
        g_hash_table_remove(ledger->accounts, GINT_TO_POINTER(((struct account *)gone->pdata[i])->process.id));
    return gone->len > 0;
}

void bf_ledger_poll(struct bf_ledger *ledger, GHashTable *alive)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, alive);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        if (g_hash_table_contains(ledger->accounts, key))
            continue;
        struct bf_process process = bf_process_read(GPOINTER_TO_INT(key));
        if (process.state)
            open_account(ledger, &process);
    }
    /* A parent may have been read just before it inherited. */
    while (update_all(ledger))
        continue;
}

void bf_ledger_finish(const struct bf_ledger *ledger, struct bf_profile *profile)
{
    double sums[AMOUNTS], *figures = profile->figures;
    g_autoptr(GList) accounts = g_hash_table_get_values(ledger->accounts);
    for (int amount = 0; amount < AMOUNTS; amount++) {
        sums[amount] = ledger->closed[amount];
        for (const GList *each = accounts; each; each = each->next) {
            const struct account *account = each->data;
            sums[amount] += account->last[amount] - account->first[amount];
        }
        sums[amount] = fmax(sums[amount], 0);
    }
    double ticks = sums[USER_TICKS] + sums[SYSTEM_TICKS];
    figures[BF_FIGURE_CPU_SECONDS] = sums[CPU_SECONDS];
    figures[BF_FIGURE_SYSTEM_SECONDS] = ticks > 0 ? sums[CPU_SECONDS] * (sums[SYSTEM_TICKS] / ticks) : 0;
    figures[BF_FIGURE_USER_SECONDS] = sums[CPU_SECONDS] - figures[BF_FIGURE_SYSTEM_SECONDS];
    figures[BF_FIGURE_PAGE_FAULTS] = sums[PAGE_FAULTS];
    if (!ledger->knows_io)
        return;
    figures[BF_FIGURE_IO_BYTES] = sums[IO_BYTES];
    figures[BF_FIGURE_STORED_BYTES] = fmax(sums[WRITTEN_BYTES] - sums[CANCELLED_BYTES], 0);
    figures[BF_FIGURE_LOADED_BYTES] = sums[LOADED_BYTES];
}
