#include "record/rusage/usage_watch.h"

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

struct bf_usage_watch {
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

static struct account *open_account(struct bf_usage_watch *watch, const struct bf_process *process)
{
    struct account *account = g_new0(struct account, 1);
    account->process = *process;
    g_hash_table_insert(watch->accounts, GINT_TO_POINTER(process->id), account);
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

struct bf_usage_watch *bf_usage_watch_new(const GArray *processes)
{
    struct bf_usage_watch *watch = g_new0(struct bf_usage_watch, 1);
    watch->accounts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < processes->len; i++) {
        struct account *account = open_account(watch, &g_array_index(processes, struct bf_process, i));
        update(account);
        memcpy(account->first, account->last, sizeof account->first);
        g_autofree char *io = bf_kernel_text("/proc/%d/io", account->process.id);
        watch->knows_io |= io && *io;
    }
    return watch;
}

void bf_usage_watch_free(struct bf_usage_watch *watch)
{
    if (!watch)
        return;
    g_hash_table_unref(watch->accounts);
    g_free(watch);
}

/* Whether all that a process used is now in the figures of an ancestor that has an account. */
static bool was_inherited(const struct bf_usage_watch *watch, const struct account *account)
{
    for (guint depth = g_hash_table_size(watch->accounts); depth > 0; depth--) {
        pid_t parent = (pid_t)account->process.fields[BF_STAT_PARENT];
        account = g_hash_table_lookup(watch->accounts, GINT_TO_POINTER(parent));
        if (!account || account->process.fields[BF_STAT_IGNORED_SIGNALS] & 1 << (SIGCHLD - 1))
            return false;
        if (account->process.state)
            return true;
    }
    return false;
}

/* Returns whether any process had gone. */
static bool update_all(struct bf_usage_watch *watch)
{
    g_autoptr(GList) accounts = g_hash_table_get_values(watch->accounts);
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
        bool inherited = was_inherited(watch, account);
        for (int amount = 0; amount < AMOUNTS; amount++)
            watch->closed[amount] += (inherited ? 0 : account->last[amount]) - account->first[amount];
    }
    for (guint i = 0; i < gone->len; i++)
        g_hash_table_remove(watch->accounts, GINT_TO_POINTER(((struct account *)gone->pdata[i])->process.id));
    return gone->len > 0;
}

void bf_usage_watch_poll(struct bf_usage_watch *watch, GHashTable *alive)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, alive);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        if (g_hash_table_contains(watch->accounts, key))
            continue;
        struct bf_process process = bf_process_read(GPOINTER_TO_INT(key));
        if (process.state)
            open_account(watch, &process);
    }
    /* A parent may have been read just before it inherited. */
    while (update_all(watch))
        continue;
}

void bf_usage_watch_finish(const struct bf_usage_watch *watch, struct bf_profile *profile)
{
    double sums[AMOUNTS], *figures = profile->figures;
    g_autoptr(GList) accounts = g_hash_table_get_values(watch->accounts);
    for (int amount = 0; amount < AMOUNTS; amount++) {
        sums[amount] = watch->closed[amount];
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
    if (!watch->knows_io)
        return;
    figures[BF_FIGURE_IO_BYTES] = sums[IO_BYTES];
    figures[BF_FIGURE_STORED_BYTES] = fmax(sums[WRITTEN_BYTES] - sums[CANCELLED_BYTES], 0);
    figures[BF_FIGURE_LOADED_BYTES] = sums[LOADED_BYTES];
}
