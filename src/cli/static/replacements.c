/* What the static build has in place of cli/commands.c and record/qemu. */
#include "cli/command.h"
#include "cli/recording.h"
#include "record/qemu/tracer.h"
#include "report/text.h"

static void *refuse(struct bf_error *err)
{
    bf_error_set(err,
                 "this static build cannot trace; use --method counters or time, or install the whole of boardfit");
    return NULL;
}

char *bf_tracer_find_qemu(enum bf_isa isa G_GNUC_UNUSED, struct bf_error *err)
{
    return refuse(err);
}

struct bf_profile *bf_tracer_record(const struct bf_record_options *options G_GNUC_UNUSED,
                                    const struct bf_program *program G_GNUC_UNUSED,
                                    struct bf_service *service G_GNUC_UNUSED, int *failure_status G_GNUC_UNUSED,
                                    struct bf_error *err)
{
    return refuse(err);
}

static int record(const struct bf_arguments *arguments, GString *out G_GNUC_UNUSED, struct bf_error *err)
{
    const char *output = bf_arguments_value(arguments, BF_OPTION_OUTPUT);
    if (!output)
        return bf_error_set(err, "record needs a file for the profile; give -o FILE.bfp");
    int status;
    struct bf_profile *profile = bf_recording_make(arguments, &status, NULL, err);
    if (!profile)
        return status;
    g_autoptr(GString) report = g_string_new(NULL);
    for (unsigned i = 0; i < profile->warnings->len; i++)
        bf_text_paragraph(report, "warning: ", bf_warning_at(profile->warnings, i)->text);
    g_autofree char *command = bf_text_command((char *[]){"boardfit", "estimate", (char *)output, NULL});
    g_string_append_printf(report, "Copy the profile to a machine with the whole of boardfit, and run: %s\n", command);
    status = bf_recording_finish(arguments, profile, report, err);
    bf_profile_free(profile);
    return status;
}

static const struct bf_command record_natively = {
    .name = "record",
    .summary = "run a command and write a profile of it, to estimate on another machine",
    .usage = "[OPTION]... -o FILE -- COMMAND [ARGUMENT]...",
    .details = "This static build has the methods 'counters' and 'time'; 'auto' takes the first that works here.\n"
               "Copy the profile to a machine with the whole of boardfit, and run 'boardfit estimate' there.\n",
    .examples = "  boardfit record -o encode.bfp -- ./encode clip.wav\n",
    .options = BF_OPTION(METHOD) | BF_OPTION(DURATION) | BF_OPTION(LOAD) | BF_OPTION(LISTEN_TIMEOUT) | BF_OPTION(PID) |
               BF_OPTION(OUTPUT) | BF_OPTION(REPORT),
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .runs_operands = true,
    .run = record,
};

const struct bf_command *const bf_commands[] = {&bf_command_calibrate, &record_natively, NULL};

const char bf_commands_examples[] = "  boardfit calibrate --id desk -o desk.csv\n"
                                    "  boardfit record -o encode.bfp -- ./encode clip.wav\n";
