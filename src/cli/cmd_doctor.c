#include "cli/command.h"
#include "record/doctor.h"
#include "report/json.h"
#include "report/table.h"
#include "report/text.h"

#include <unistd.h>

static void write_text(const struct bf_finding *findings, unsigned count, GString *out)
{
    for (const struct bf_finding *finding = findings; finding < findings + count; finding++) {
        g_autofree char *label = g_strdup_printf("%-14s %-4s ", finding->subject, finding->works ? "yes" : "no");
        bf_text_paragraph(out, label, finding->detail);
    }
}

static void write_csv(const struct bf_finding *findings, unsigned count, GString *out)
{
    struct bf_table *table = bf_table_new();
    bf_table_column(table, "subject", BF_ALIGN_LEFT);
    bf_table_column(table, "works", BF_ALIGN_LEFT);
    bf_table_column(table, "detail", BF_ALIGN_LEFT);
    for (const struct bf_finding *finding = findings; finding < findings + count; finding++) {
        bf_table_text(table, finding->subject);
        bf_table_text(table, finding->works ? "true" : "false");
        bf_table_text(table, finding->detail);
    }
    bf_table_write_csv(table, out);
    bf_table_free(table);
}

static void write_json(const struct bf_finding *findings, unsigned count, GString *out)
{
    cJSON *document = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(document, "findings");
    for (const struct bf_finding *finding = findings; finding < findings + count; finding++) {
        cJSON *entry = bf_json_object(list, NULL);
        bf_json_text(entry, "subject", finding->subject);
        cJSON_AddBoolToObject(entry, "works", finding->works);
        bf_json_text(entry, "detail", finding->detail);
    }
    bf_json_finish(document, out);
}

static int run(const struct bf_arguments *arguments, GString *out, struct bf_error *err)
{
    struct bf_style style;
    if (bf_arguments_style(arguments, STDOUT_FILENO, &style, err) < 0)
        return -1;
    g_autoptr(GArray) list = bf_doctor_examine();
    const struct bf_finding *findings = &g_array_index(list, struct bf_finding, 0);
    if (style.format == BF_FORMAT_JSON)
        write_json(findings, list->len, out);
    else if (style.format == BF_FORMAT_CSV)
        write_csv(findings, list->len, out);
    else
        write_text(findings, list->len, out);
    return BF_EXIT_DONE;
}

const struct bf_command bf_command_doctor = {
    .name = "doctor",
    .summary = "say which methods work here, and what mends the others",
    .usage = "[--format FORMAT]",
    .details = "Tries the hardware counters and describes the PMU, then looks for each QEMU, for apt and for the\n"
               "cross compilers. It changes nothing, and exits with 0 whatever it finds.\n",
    .examples = "  boardfit doctor\n",
    .options = BF_OPTION(FORMAT),
    .run = run,
};
