#include "report/board_calibration.h"

#include "report/table.h"
#include "report/text.h"

enum { MILLION = 1000 * 1000 };

const struct bf_probe_name bf_probe_names[BF_GROUP_COUNT] = {
    [BF_GROUP_ENTRY] = {"kernel_call_seconds", "trivial system call"},
    [BF_GROUP_CALL] = {"kernel_pipe_seconds", "a byte through a pipe"},
    [BF_GROUP_LONG] = {"kernel_tcp_seconds", "a byte through TCP"},
    [BF_GROUP_COPY] = {"kernel_copy_seconds", "32 KiB through a pipe"},
    [BF_GROUP_SWITCH] = {"kernel_switch_seconds", "round trip to a process"},
    [BF_GROUP_MEMORY] = {"kernel_fault_seconds", "page fault"},
    [BF_GROUP_PROCESS] = {"kernel_fork_seconds", "fork and exit"},
    [BF_GROUP_CLOCK] = {"kernel_clock_seconds", "reading the clock"}};

static const struct bf_machine_cluster *cluster_at(const struct bf_machine *machine, unsigned index)
{
    return &g_array_index(machine->clusters, struct bf_machine_cluster, index);
}

static void add_row(struct bf_table *table, const struct bf_machine *machine, const char *label, size_t offset,
                    double unit)
{
    bf_table_text(table, label);
    for (unsigned i = 0; i < machine->clusters->len; i++)
        bf_table_take(table,
                      bf_text_number(*(const double *)((const char *)cluster_at(machine, i) + offset) / unit, 3));
}

#define AT(member) offsetof(struct bf_machine_cluster, member)

void bf_report_calibration(const struct bf_machine *machine, GString *out)
{
    struct bf_table *table = bf_table_new();
    bf_table_column(table, "one core of", BF_ALIGN_LEFT);
    for (unsigned i = 0; i < machine->clusters->len; i++) {
        const struct bf_machine_cluster *c = cluster_at(machine, i);
        g_autofree char *title =
            g_strdup_printf("%u x %s", c->cores, *c->core.stands_for ? c->core.stands_for : c->core.id);
        bf_table_column(table, title, BF_ALIGN_RIGHT);
    }
    add_row(table, machine, "clock, MHz", AT(mhz), 1);
    add_row(table, machine, "integer, MOPS", AT(peak_per_second[BF_PEAK_INTEGER]), MILLION);
    add_row(table, machine, "floating point, MFLOPS", AT(peak_per_second[BF_PEAK_FLOAT]), MILLION);
    add_row(table, machine, "SIMD, MFLOPS", AT(peak_per_second[BF_PEAK_SIMD]), MILLION);
    add_row(table, machine, "memory copy, MB/s", AT(copy_bytes_per_second), MILLION);
    add_row(table, machine, "memory fill, MB/s", AT(fill_bytes_per_second), MILLION);
    for (unsigned point = 0; point < cluster_at(machine, 0)->curve_points; point += 2) {
        g_autofree char *size = bf_text_bytes(cluster_at(machine, 0)->curve_bytes[point]);
        g_autofree char *label = g_strdup_printf("latency in %s, ns", size);
        add_row(table, machine, label, AT(chase_ns) + point * sizeof(double), 1);
    }
    for (int group = 0; group < BF_GROUP_COUNT; group++) {
        g_autofree char *label = g_strdup_printf("%s, ns", bf_probe_names[group].label);
        add_row(table, machine, label, AT(probe_seconds) + group * sizeof(double), 1e-9);
    }
    bf_table_write_text(table, false, out);
    bf_table_free(table);
}
