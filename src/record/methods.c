#include "record/methods.h"

#include "record/qemu/tracer.h"

#define METHOD(name) (1U << BF_METHOD_##name)

static bool is_foreign(const struct bf_program *program)
{
    return program->isa != BF_ISA_UNKNOWN && program->isa != BF_ISA_HOST;
}

static int check_trace(const struct bf_program *program, struct bf_error *err)
{
    if (program->isa == BF_ISA_UNKNOWN)
        return bf_error_set(err,
                            "%s cannot be traced, since it is not a readable %s program; build it for one of those",
                            program->path, bf_isa_list(BF_ISA_ALL, BF_BY_DISPLAY_NAME, " or "));
    g_autofree char *qemu = bf_tracer_find_qemu(program->isa, err);
    return qemu ? 0 : -1;
}

static int check_native(const struct bf_record_options *options, const struct bf_program *program, const char *method,
                        struct bf_error *err)
{
    if (is_foreign(program) && !bf_isa_runs_natively(program->isa))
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

static int check_named(const struct bf_record_options *options, const struct bf_program *program,
                       struct bf_counters **counters, struct bf_error *err)
{
    const char *native = bf_method_names[options->methods & METHOD(COUNTERS) ? BF_METHOD_COUNTERS : BF_METHOD_TIME];
    if (options->methods != METHOD(TRACE) && check_native(options, program, native, err) < 0)
        return -1;
    if ((options->methods & METHOD(COUNTERS)) && !(*counters = bf_counters_new(err)))
        return -1;
    return options->methods & METHOD(TRACE) ? check_trace(program, err) : 0;
}

static unsigned choose_for_native(const struct bf_record_options *options, const struct bf_program *program,
                                  struct bf_counters **counters)
{
    struct bf_error ignored;
    if (options->for_board && check_trace(program, &ignored) == 0) {
        bf_warn(options->notes, BF_WARNING_METHOD_FOR_BOARD);
        return METHOD(TRACE);
    }
    if ((*counters = bf_counters_new(&ignored))) {
        bf_warn(options->notes, BF_WARNING_METHOD_COUNTERS);
        return METHOD(COUNTERS);
    }
    if (check_trace(program, &ignored) == 0) {
        bf_warn(options->notes, BF_WARNING_METHOD_NO_COUNTERS);
        return METHOD(TRACE);
    }
    if (program->isa == BF_ISA_UNKNOWN)
        bf_warn(options->notes, BF_WARNING_METHOD_UNTRACEABLE, program->path);
    else
        bf_warn(options->notes, BF_WARNING_METHOD_NO_QEMU, bf_arch(program->isa)->name);
    return METHOD(TIME);
}

unsigned bf_methods_choose(const struct bf_record_options *options, const struct bf_program *program,
                           struct bf_counters **counters, struct bf_error *err)
{
    if (options->methods)
        return check_named(options, program, counters, err) == 0 ? options->methods : 0;
    if (is_foreign(program))
        bf_warn(options->notes, BF_WARNING_METHOD_OTHER_ARCHITECTURE);
    else if (options->sysroot || options->skip_seconds > 0)
        bf_warn(options->notes, BF_WARNING_METHOD_FOR_OPTION, options->sysroot ? "--sysroot" : "--skip");
    else
        return choose_for_native(options, program, counters);
    return check_trace(program, err) == 0 ? METHOD(TRACE) : 0;
}
