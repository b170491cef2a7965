#include "record/record.h"

#include "calibrate/calibrate.h"
#include "diag/warnings.h"
#include "record/caveats/caveats.h"
#include "record/child.h"
#include "record/plan.h"
#include "record/qemu/tracer.h"
#include "record/rusage/native.h"
#include "record/status.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Native runs go first, while boardfit is small: a fork's pages blur the peak memory of a small program. */
static const enum bf_method running_order[] = {BF_METHOD_COUNTERS, BF_METHOD_TIME, BF_METHOD_TRACE};

static struct bf_profile *run_once(enum bf_method method, const struct bf_record_options *options,
                                   const struct bf_program *program, const struct bf_plan *plan, int *failure_status,
                                   struct bf_error *err)
{
    if (method == BF_METHOD_TRACE)
        return bf_tracer_record(options, program, failure_status, err);
    /* Before the run, so that a Ctrl-C during calibration loses nothing. */
    struct bf_host host = bf_calibrate_host(plan->warnings);
    struct bf_counters *counters = method == BF_METHOD_COUNTERS ? plan->counters : NULL;
    double slowdown = counters ? 1 : bf_calibrate_slowdown(&host);
    struct bf_profile *profile = bf_native_record(options, program, counters, failure_status, err);
    if (!profile)
        return NULL;
    /* A time is scaled by the speed that the machine had around the run. Only what slowed both probes is believed:
     * after an idle spell the clock may still be rising during the first, and a neighbour slows them more than most
     * programs. */
    if (!counters)
        slowdown = fmin(slowdown, bf_calibrate_slowdown(&host));
    for (int work = 0; work < BF_WORK_COUNT; work++)
        host.work_seconds[work] *= slowdown;
    profile->host = host;
    return profile;
}

/* Gives the next run the input that the first had, where that is possible. */
static void rewind_input(off_t start, GPtrArray *warnings)
{
    struct stat input;
    if (start >= 0)
        lseek(STDIN_FILENO, start, SEEK_SET);
    else if (fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode))
        bf_warn_sentence(warnings,
                         "standard input is a pipe, so the second run got only what the first left unread; if the "
                         "command reads it, redirect it from a file");
}

/* A later run that cannot be made does not cost the earlier ones. */
static struct bf_profile *run_each(const struct bf_record_options *options, const struct bf_program *program,
                                   const struct bf_plan *plan, int *failure_status, struct bf_error *err)
{
    struct bf_profile *profile = NULL;
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (size_t i = 0; i < G_N_ELEMENTS(running_order); i++) {
        enum bf_method method = running_order[i];
        if (!(plan->methods & 1U << method))
            continue;
        if (!profile) {
            if (!(profile = run_once(method, options, program, plan, failure_status, err)))
                return NULL;
        } else if (bf_child_was_interrupted()) {
            bf_warn_sentence(plan->warnings,
                             "the recording was interrupted before the run for --method %s; record again for "
                             "that",
                             bf_method_names[method]);
        } else {
            rewind_input(input_start, plan->warnings);
            struct bf_profile *next = run_once(method, options, program, plan, failure_status, err);
            if (next)
                bf_profile_merge(profile, next);
            else
                bf_warn_sentence(plan->warnings, "the run for --method %s failed: %s", bf_method_names[method],
                                 err->message);
        }
    }
    return profile;
}

/* Sets `real` to the sysroot's path without links, unless there is none or it is this machine's own root. */
static int resolve_sysroot(const char *given, char **real, struct bf_error *err)
{
    if (!given)
        return 0;
    *real = realpath(given, NULL);
    if (!*real || !g_file_test(*real, G_FILE_TEST_IS_DIR))
        return bf_error_set(err, "the sysroot '%s' is not a folder; give the one that 'boardfit sysroot' prints",
                            given);
    if (g_str_equal(*real, "/"))
        g_clear_pointer(real, g_free);
    return 0;
}

/* Hands a script without a #! line to sh, as a shell would. `words` then holds the new command. */
static int find_program(struct bf_record_options *options, GStrv *words, struct bf_program *program,
                        int *failure_status, struct bf_error *err)
{
    if (bf_program_find(options->command[0], options->sysroot, program, failure_status, err) < 0)
        return -1;
    if (!program->needs_shell)
        return 0;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/bin/sh", program->path, NULL);
    g_strv_builder_addv(builder, (const char **)options->command + 1);
    options->command = *words = g_strv_builder_end(builder);
    bf_program_clear(program);
    return bf_program_find(options->command[0], options->sysroot, program, failure_status, err);
}

struct bf_profile *bf_record(const struct bf_record_options *options, int *failure_status, struct bf_error *err)
{
    struct bf_record_options actual = *options;
    g_auto(GStrv) words = NULL;
    struct bf_program program = {0};
    struct bf_plan plan = {0};
    struct bf_profile *profile = NULL;
    g_autofree char *sysroot = NULL;
    *failure_status = BF_STATUS_FAILURE;
    if (resolve_sysroot(options->sysroot, &sysroot, err) < 0)
        return NULL;
    actual.sysroot = sysroot;
    if (find_program(&actual, &words, &program, failure_status, err) < 0 ||
        bf_plan_make(options, &program, &plan, err) < 0)
        goto out;
    profile = run_each(&actual, &program, &plan, failure_status, err);
    if (bf_child_was_abandoned())
        g_clear_pointer(&profile, bf_profile_free);
    if (profile) {
        bf_caveats_of_build(profile, program.path);
        bf_caveats_of_run(profile);
        bf_warnings_extend(profile->warnings, plan.warnings);
    }
out:
    bf_plan_clear(&plan);
    bf_program_clear(&program);
    return profile;
}
