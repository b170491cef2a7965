#include "record/plan.h"

#include "diag/warnings.h"
#include "record/qemu/tracer.h"

#include <string.h>

#define METHOD(name) (1U << BF_METHOD_##name)

static bool is_foreign(const struct bf_program *program)
{
    return program->isa != BF_ISA_UNKNOWN && program->isa != BF_ISA_HOST;
}

/* Most 64-bit ARM machines run 32-bit programs too; if this one does not, the exec says so. */
static bool may_run_natively(const struct bf_program *program)
{
    return !is_foreign(program) || (BF_ISA_HOST == BF_ISA_AARCH64 && program->isa == BF_ISA_ARM);
}

static int check_trace(const struct bf_program *program, struct bf_error *err)
{
    if (program->isa == BF_ISA_UNKNOWN)
        return bf_error_set(err,
                            "%s cannot be traced, since it is not a readable x86-64, arm64 or armhf program; "
                            "build it for one of those",
                            program->path);
    g_autofree char *qemu = bf_tracer_find_qemu(program->isa, err);
    return qemu ? 0 : -1;
}

static int check_native(const struct bf_record_options *options, const struct bf_program *program, const char *method,
                        struct bf_error *err)
{
    if (!may_run_natively(program))
        return bf_error_set(err,
                            "--method %s cannot run %s, which is built for %s, on this %s machine; use --method "
                            "trace",
                            method, program->path, bf_arch(program->isa)->userland, bf_arch(BF_ISA_HOST)->userland);
    if (options->skip_seconds > 0)
        return bf_error_set(
            err, "--method %s measures a run from its start, so it cannot use --skip; use --method trace alone",
            method);
    if (options->sysroot)
        return bf_error_set(err,
                            "--method %s runs the command with this machine's own libraries, so it cannot use "
                            "--sysroot; use --method trace alone",
                            method);
    return 0;
}

static int check_named(const struct bf_record_options *options, const struct bf_program *program, struct bf_plan *plan,
                       struct bf_error *err)
{
    plan->methods = options->methods;
    const char *native = bf_method_names[plan->methods & METHOD(COUNTERS) ? BF_METHOD_COUNTERS : BF_METHOD_TIME];
    if (plan->methods != METHOD(TRACE) && check_native(options, program, native, err) < 0)
        return -1;
    if ((plan->methods & METHOD(COUNTERS)) && !(plan->counters = bf_counters_new(err)))
        return -1;
    return plan->methods & METHOD(TRACE) ? check_trace(program, err) : 0;
}

/* A message is "cause; fix". Where a fallback has been taken, doctor has the fix. */
static int cause_length(const struct bf_error *err)
{
    return (int)strcspn(err->message, ";");
}

static void choose_for_native(const struct bf_record_options *options, const struct bf_program *program,
                              struct bf_plan *plan)
{
    struct bf_error no_counters, no_trace;
    if (options->for_board && check_trace(program, &no_trace) == 0) {
        plan->methods = METHOD(TRACE);
        bf_warn_sentence(options->notes,
                         "method: trace, because --for needs it; --method counters,trace adds native times");
    } else if ((plan->counters = bf_counters_new(&no_counters))) {
        plan->methods = METHOD(COUNTERS);
        bf_warn_sentence(options->notes,
                         "method: counters, because this machine has a PMU; --method trace is slower, but "
                         "gives a narrower range");
    } else if (check_trace(program, &no_trace) == 0) {
        plan->methods = METHOD(TRACE);
        bf_warn_sentence(options->notes, "method: trace, because %.*s; see 'boardfit doctor'",
                         cause_length(&no_counters), no_counters.message);
    } else {
        plan->methods = METHOD(TIME);
        bf_warn_sentence(options->notes, "method: time, because %.*s, and %.*s; see 'boardfit doctor'",
                         cause_length(&no_counters), no_counters.message, cause_length(&no_trace), no_trace.message);
    }
}

static int choose(const struct bf_record_options *options, const struct bf_program *program, struct bf_plan *plan,
                  struct bf_error *err)
{
    if (!is_foreign(program) && !options->sysroot && options->skip_seconds == 0) {
        choose_for_native(options, program, plan);
        return 0;
    }
    plan->methods = METHOD(TRACE);
    bf_warn_sentence(options->notes, "method: trace, because %s; --method trace leaves this note out",
                     is_foreign(program) ? "the program is built for another architecture"
                     : options->sysroot  ? "--sysroot needs it"
                                         : "--skip needs it");
    return check_trace(program, err);
}

int bf_plan_make(const struct bf_record_options *options, const struct bf_program *program, struct bf_plan *plan,
                 struct bf_error *err)
{
    *plan = (struct bf_plan){.warnings = bf_warnings_new()};
    if ((options->methods ? check_named : choose)(options, program, plan, err) < 0)
        return -1;
    if (options->for_board && plan->methods != METHOD(TRACE))
        bf_warn_sentence(plan->warnings,
                         "--for hides CPU features only from a traced run, so the native run used all of this "
                         "machine's; use --method trace alone");
    return 0;
}

void bf_plan_clear(struct bf_plan *plan)
{
    g_clear_pointer(&plan->counters, bf_counters_free);
    g_clear_pointer(&plan->warnings, g_ptr_array_unref);
}
