#include "record/qemu/tracer.h"

#include "plugin/timeline/hub.h"
#include "plugin/timeline/region.h"
#include "record/qemu/collect.h"
#include "record/qemu/diagnosis.h"
#include "record/qemu/qemu.h"
#include "record/qemu/symbols/symbols.h"
#include "record/qemu/view.h"
#include "record/status.h"
#include "util/paths.h"

#include <unistd.h>

/* ARMv8.0 without crypto, and a Cortex-A7. */
static const unsigned default_features[BF_ISA_COUNT] = {
    [BF_ISA_AARCH64] = BF_FEATURE(DIVIDE) | BF_FEATURE(FMA) | BF_FEATURE(ARMV8) | BF_FEATURE(CRC32),
    [BF_ISA_ARM] = BF_FEATURE(DIVIDE) | BF_FEATURE(FMA),
};

struct session {
    const struct bf_record_options *options;
    struct bf_arena *arena;
    char *view;
    struct bf_launch launch;
};

static int describe_run(struct session *session, struct bf_error *err)
{
    const struct bf_record_options *options = session->options;
    g_autofree char *plugin = bf_support_path("boardfit-plugin.so", err);
    if (!plugin || !(session->arena = bf_arena_create(sizeof(struct bf_run_record), err)))
        return -1;
    struct bf_run_record *run = bf_arena_root(session->arena);
    run->plugin = bf_arena_intern_string(session->arena, plugin);
    run->sysroot = bf_arena_intern_string(session->arena, options->sysroot);
    run->prefix = session->view ? bf_arena_intern_string(session->arena, session->view) : run->sysroot;
    run->hide_x86_crypto = options->for_board && !(options->features & BF_FEATURE(CRYPTO));
    for (int isa = BF_ISA_UNKNOWN + 1; isa < BF_ISA_COUNT; isa++) {
        /* The command may go on to run programs of any kind, but needs only its own QEMU to start. */
        struct bf_error ignored;
        g_autofree char *qemu = bf_tracer_find_qemu(isa, &ignored);
        g_auto(GStrv) words = qemu ? bf_qemu_command(qemu) : NULL;
        for (int i = 0; words && words[i]; i++)
            run->qemu[isa][i] = bf_arena_intern_string(session->arena, words[i]);
        run->features[isa] = options->for_board ? options->features : default_features[isa];
    }
    return 0;
}

static int plan(struct session *session, const struct bf_program *program, int *failure_status, struct bf_error *err)
{
    const char *sysroot = session->options->sysroot;
    *failure_status = BF_STATUS_FAILURE;
    if ((sysroot && bf_view_create(sysroot, &session->view, err) != 0) || describe_run(session, err) != 0)
        return -1;
    session->launch = bf_launch_plan(session->arena, program->path, session->options->command, environ, 0);
    if (session->launch.executable.isa == BF_ISA_UNKNOWN) {
        *failure_status = access(session->launch.program, F_OK) == 0 ? BF_STATUS_CANNOT_RUN : BF_STATUS_NOT_FOUND;
        return bf_error_set(
            err,
            "cannot trace %s: it is not a readable x86-64, aarch64 or armhf program, nor a script whose "
            "#! line names one; build it for one of those, or try --method time",
            session->launch.program);
    }
    if (!session->launch.argv) {
        *failure_status = BF_STATUS_FAILURE;
        g_free(bf_tracer_find_qemu(session->launch.executable.isa, err));
        return -1;
    }
    *failure_status = BF_STATUS_NOT_FOUND;
    return bf_check_loader(&session->launch, sysroot, err);
}

static double stop_seconds(const struct bf_record_options *options)
{
    return options->duration_seconds > 0 ? options->skip_seconds + options->duration_seconds : 0;
}

static void tick(G_GNUC_UNUSED pid_t pid, double elapsed_seconds, void *context)
{
    const struct session *session = context;
    struct bf_run_record *run = bf_arena_root(session->arena);
    if (run->hub.skips && elapsed_seconds >= session->options->skip_seconds)
        bf_region_begin(run);
    if (stop_seconds(session->options) > 0 && elapsed_seconds >= stop_seconds(session->options))
        bf_region_end(run, false);
    if (session->options->progress)
        session->options->progress(elapsed_seconds, (double)run->instructions);
}

static int run_qemu(struct session *session, struct bf_child_result *result, int *failure_status, struct bf_error *err)
{
    struct bf_run_record *run = bf_arena_root(session->arena);
    struct bf_child_hooks hooks = {.tick = tick, .context = session, .stop_seconds = stop_seconds(session->options)};
    bf_hub_init(&run->hub);
    run->hub.skips = session->options->skip_seconds > 0;
    char **own_environment = environ;
    environ = session->launch.environment;
    int status = bf_child_run(session->launch.argv[0], session->launch.argv, &hooks, result, failure_status, err);
    environ = own_environment;
    run->collected = true;
    if (status != 0)
        return -1;
    if (!run->threads) {
        *failure_status = result->signalled ? result->exit_status : BF_STATUS_CANNOT_RUN;
        return bf_error_set(err, "%s ended before it had started %s; see its message above, and run 'boardfit doctor'",
                            session->launch.argv[session->launch.qemu_words - 1], session->launch.program);
    }
    /* A loader ends with 127 for a missing library, and with 1 for one that is too old. */
    *failure_status = BF_STATUS_NOT_FOUND;
    bool loader_may_have_failed = result->exit_status == BF_STATUS_NOT_FOUND || result->exit_status == 1;
    return loader_may_have_failed ? bf_check_libraries(&session->launch, session->options->sysroot, err) : 0;
}

struct bf_profile *bf_tracer_record(const struct bf_record_options *options, const struct bf_program *program,
                                    int *failure_status, struct bf_error *err)
{
    struct session session = {.options = options};
    struct bf_child_result result;
    struct bf_profile *profile = NULL;
    if (plan(&session, program, failure_status, err) == 0 && run_qemu(&session, &result, failure_status, err) == 0) {
        profile = bf_profile_new(options->command);
        profile->methods = 1U << BF_METHOD_TRACE;
        bf_child_note_end(&result, profile);
        bf_note_gaps(session.arena, &result, profile);
        bf_collect(session.arena, profile);
        bf_symbols_name(profile->trace, options->sysroot);
    }
    bf_launch_clear(&session.launch);
    bf_arena_detach(session.arena);
    bf_view_remove(session.view);
    return profile;
}
