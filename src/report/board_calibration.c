#include "report/board_calibration.h"

#include "report/boards.h"
#include "report/table.h"
#include "report/text.h"

enum { KIB = 1024, MIB = 1024 * 1024, MILLION = 1000 * 1000 };

static char *text_cell(const char *text)
{
    return *text ? g_strdup(text) : NULL;
}

static char *whole_cell(double figure)
{
    return bf_known(figure) ? g_strdup_printf("%.0f", figure) : NULL;
}

/* Never with three decimals, which a spreadsheet of another locale would turn into thousands. */
static char *list_cell(const double *figures, unsigned count, double unit, int decimals)
{
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(list, "%s%.*f", i ? "|" : "", decimals, figures[i] / unit);
    return g_string_free(list, FALSE);
}

static void put_description(char **cells, const struct bf_machine *machine, const struct bf_machine_cluster *c)
{
    cells[BF_OWN_NAME] = text_cell(machine->name);
    cells[BF_OWN_SOC] = text_cell(machine->soc);
    cells[BF_OWN_CRYPTO] = bf_known(machine->crypto) ? g_strdup(machine->crypto > 0 ? "yes" : "no") : NULL;
    cells[BF_OWN_RAM] = whole_cell(machine->ram_bytes / MIB);
    cells[BF_OWN_CORE] = g_strdup(c->core);
    cells[BF_OWN_STANDS_FOR] = text_cell(c->stands_for);
    cells[BF_OWN_CORES] = whole_cell(c->cores);
    cells[BF_OWN_L1I] = whole_cell(c->l1i_bytes / KIB);
    cells[BF_OWN_L1D] = whole_cell(c->l1d_bytes / KIB);
    cells[BF_OWN_L2] = whole_cell(c->l2_bytes / KIB);
    cells[BF_OWN_CORES_PER_L2] = whole_cell(c->cores_per_l2 > c->cores ? c->cores : c->cores_per_l2);
    cells[BF_OWN_L3] = whole_cell(c->l3_bytes / KIB);
}

static void put_measurements(char **cells, const struct bf_machine_cluster *c)
{
    cells[BF_OWN_MHZ] = whole_cell(c->mhz);
    cells[BF_OWN_COPY] = whole_cell(c->copy_bytes_per_second / MILLION);
    cells[BF_OWN_FILL] = whole_cell(c->fill_bytes_per_second / MILLION);
    cells[BF_OWN_LATENCY_SIZES] = list_cell(c->curve_bytes, c->curve_points, KIB, 0);
    cells[BF_OWN_RANDOM] = list_cell(c->random_extra_ns, c->curve_points, 1, 1);
    cells[BF_OWN_RANDOM_DUAL] = list_cell(c->random_dual_extra_ns, c->curve_points, 1, 1);
    cells[BF_OWN_CHASE] = list_cell(c->chase_ns, c->curve_points, 1, 2);
    for (int peak = 0; peak < BF_PEAK_COUNT; peak++)
        cells[BF_OWN_PEAK + peak] = whole_cell(c->peak_per_second[peak] / MILLION);
    for (int work = 0; work < BF_WORK_COUNT; work++)
        cells[BF_OWN_WORK + work] = g_strdup_printf("%.7f", c->work_seconds[work]);
    cells[BF_OWN_WORK_USERLAND] = g_strdup(bf_arch(BF_ISA_HOST)->userland);
    cells[BF_OWN_WORK_VERSION] = whole_cell(BF_WORK_VERSION);
    cells[BF_OWN_BASIS] = g_strdup(bf_basis_names[BF_BASIS_MEASURED]);
    cells[BF_OWN_SOURCE] = g_strdup("boardfit " BOARDFIT_VERSION " calibrate");
}

static const struct bf_machine_cluster *cluster_at(const struct bf_machine *machine, unsigned index)
{
    return &g_array_index(machine->clusters, struct bf_machine_cluster, index);
}

void bf_report_calibration_csv(const struct bf_machine *machine, const char *id, GString *out)
{
    g_autoptr(GPtrArray) rows = bf_own_rows_new();
    for (unsigned i = 0; i < machine->clusters->len; i++) {
        char **cells = bf_own_rows_add(rows)->cells;
        cells[BF_OWN_BOARD] = g_strdup(id);
        put_description(cells, machine, cluster_at(machine, i));
        put_measurements(cells, cluster_at(machine, i));
    }
    bf_report_own_rows(rows, out);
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
        g_autofree char *title = g_strdup_printf("%u x %s", c->cores, *c->stands_for ? c->stands_for : c->core);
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
    bf_table_write_text(table, false, out);
    bf_table_free(table);
}
