#include "cli/command.h"
#include "record/doctor.h"
#include "report/fields.h"
#include "report/json.h"
#include "report/text.h"

#include <unistd.h>

static const char *isa_name(const struct bf_finding *finding)
{
    return finding->isa == BF_ISA_UNKNOWN ? NULL : bf_arch(finding->isa)->name;
}

static void write_text(const struct bf_finding *findings, unsigned count, GString *out)
{
    for (const struct bf_finding *finding = findings; finding < findings + count; finding++) {
        g_autofree char *subject = g_strjoin(" ", finding->check, isa_name(finding), NULL);
        g_autofree char *label = g_strdup_printf("%-14s %-4s ", subject, finding->works ? "yes" : "no");
        bf_text_paragraph(out, label, finding->detail);
    }
}

static void write_data(const struct bf_finding *findings, unsigned count, enum bf_format format, GString *out)
{
    cJSON *document = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(document, "findings");
    for (const struct bf_finding *finding = findings; finding < findings + count; finding++) {
        cJSON *entry = bf_json_object(list, NULL);
        bf_json_text(entry, "check", finding->check);
        bf_json_text(entry, "isa", isa_name(finding));
        cJSON_AddBoolToObject(entry, "works", finding->works);
        bf_json_text(entry, "detail", finding->detail);
    }
    if (format == BF_FORMAT_JSON) {
        bf_json_finish(document, out);
        return;
    }
    bf_fields_write_csv(list, out);
    cJSON_Delete(document);
}

static int run(const struct bf_arguments *arguments, GString *out, struct bf_error *err)
{
    struct bf_style style;
    if (bf_arguments_style(arguments, STDOUT_FILENO, &style, err) < 0)
        return -1;
    g_autoptr(GArray) list = bf_doctor_examine();
    const struct bf_finding *findings = &g_array_index(list, struct bf_finding, 0);
    if (style.format == BF_FORMAT_JSON || style.format == BF_FORMAT_CSV)
        write_data(findings, list->len, style.format, out);
    else
        write_text(findings, list->len, out);
    return BF_EXIT_DONE;
}

const struct bf_command bf_command_doctor = {
    .name = "doctor",
    .summary = "say which methods work here, and what mends the others",
    .usage = "[--format FORMAT]",
    .details = "Tries the hardware counters and describes the PMU, tries each QEMU with the plugin, and looks for\n"
               "apt and the cross compilers. It changes nothing, and exits with 0 whatever it finds.\n",
    .examples = "  boardfit doctor\n",
    .options = BF_OPTION(FORMAT),
    .run = run,
};
