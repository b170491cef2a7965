#include "calibrate/machine.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/output.h"
#include "diag/warnings.h"
#include "report/board_calibration.h"
#include "report/boards.h"
#include "report/text.h"

/* Standard output gets the CSV if no file does, and then the summary goes to standard error. */
static int deliver(const struct bf_machine *machine, const char *id, const char *output, GString *out,
                   struct bf_error *err)
{
    g_autoptr(GString) other = g_string_new(NULL);
    g_autoptr(GPtrArray) rows = bf_machine_board_rows(machine, id);
    bf_report_board_rows(rows, output ? other : out);
    bf_report_calibration(machine, output ? out : other);
    if (bf_destination_write(output, other, err) != 0)
        return -1;
    if (output) {
        g_autofree char *command = bf_text_command((char *[]){"boardfit", "boards", "import", (char *)output, NULL});
        g_string_append_printf(out, "\nTo add %s to your boards: %s\n", id, command);
    }
    return BF_EXIT_DONE;
}

static int run(const struct bf_arguments *arguments, GString *out, struct bf_error *err)
{
    const char *output = bf_arguments_value(arguments, BF_OPTION_OUTPUT);
    if (g_strcmp0(output, "-") == 0)
        output = NULL;
    g_autofree char *id = bf_machine_board_id(bf_arguments_value(arguments, BF_OPTION_ID), err);
    if (!id || (output && bf_destination_check(output, err) != 0))
        return -1;
    g_autoptr(GPtrArray) warnings = bf_warnings_new();
    struct bf_machine machine;
    int status = bf_machine_measure(&machine, bf_output_step, warnings, err);
    bf_output_warnings(warnings);
    if (status == 0)
        status = deliver(&machine, id, output, out, err);
    bf_machine_clear(&machine);
    return status;
}

const struct bf_command bf_command_calibrate = {
    .name = "calibrate",
    .summary = "measure this machine, to add it to your boards",
    .usage = "[--id ID] [-o FILE.csv]",
    .details = "Identifies the cores, and for each kind measures the clock, memory latency and bandwidth,\n"
               "integer, floating-point and SIMD throughput, and the kernel's costs. It takes under a minute and\n"
               "needs no root; stop other programs first, since it fails rather than measure a machine that is\n"
               "busy, hot or saving power.\n"
               "The CSV, which goes to standard output without -o, is for 'boardfit boards import'.\n"
               "tools/static, in boardfit's source, builds one file that does this on any armhf or arm64 board.\n",
    .examples = "  boardfit calibrate --id desk -o desk.csv\n"
                "  boardfit boards import desk.csv\n",
    .options = BF_OPTION(ID) | BF_OPTION(OUTPUT),
    .run = run,
};
