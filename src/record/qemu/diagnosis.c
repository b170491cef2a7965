#include "record/qemu/diagnosis.h"

#include "diag/warnings.h"
#include "record/accelerator.h"
#include "record/qemu/faults.h"

#include <string.h>

int bf_diagnose_loader(const struct bf_launch *launch, const char *sysroot, struct bf_error *err)
{
    if (!launch->lacks_loader)
        return 0;
    enum bf_isa isa = launch->executable.isa;
    const char *loader = launch->executable.interpreter;
    g_autofree char *cross_root = g_strconcat("/usr/", bf_arch(isa)->triplet, NULL);
    g_autofree char *cross = bf_resolve_in_root(cross_root, loader);
    g_autofree char *other = cross ? g_strdup_printf(", or the cross compiler's, %s", cross_root) : g_strdup("");
    return bf_error_set(err,
                        "%s is a dynamic %s program, and its loader %s is not %s%s; give --sysroot a folder that holds "
                        "its libraries: the one that 'boardfit sysroot %s libc6' prints%s",
                        launch->program, bf_arch(isa)->name, loader, sysroot ? "in the sysroot " : "on this machine",
                        sysroot ? sysroot : "", bf_arch(isa)->userland, other);
}

int bf_diagnose_libraries(const struct bf_launch *launch, const char *sysroot, struct bf_error *err)
{
    const char *loader = launch->executable.interpreter;
    if (!loader)
        return 0;
    /* The program's own search path must reach its loader, and not QEMU's. */
    g_autofree char *inside = sysroot ? bf_resolve_in_root(sysroot, loader) : NULL, *complaint = NULL;
    g_autofree char *program = g_canonicalize_filename(launch->program, NULL);
    const char *search = g_getenv("LD_LIBRARY_PATH");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (unsigned i = 0; i < launch->qemu_words; i++)
        g_strv_builder_add(words, launch->argv[i]);
    g_strv_builder_add_many(words, "-L", launch->prefix, inside ? inside : loader, "--library-path",
                            search ? search : "", "--list", program, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    /* In the words of glibc's loader and of musl's. Any other failure of this check must not cost the recording. */
    if (!g_spawn_sync(NULL, argv, launch->environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &complaint, NULL,
                      NULL) ||
        !g_regex_match_simple("loading shared librar|not found", complaint, G_REGEX_RAW, 0))
        return 0;
    complaint[strcspn(complaint, "\n")] = '\0';
    if (!sysroot)
        return bf_error_set(err, "%s; install that library, or give --sysroot a folder that has it", complaint);
    return bf_error_set(
        err, "%s; the sysroot %s lacks that library: add its package, as in 'boardfit sysroot %s PACKAGE...'",
        complaint, sysroot, bf_arch(launch->executable.isa)->userland);
}

bool bf_any_program_was_loaded(struct bf_arena *arena)
{
    const struct bf_run_record *run = bf_arena_root(arena);
    g_autoptr(GPtrArray) processes = bf_arena_list(arena, run->processes, sizeof(struct bf_process_record));
    for (guint i = 0; i < processes->len; i++)
        if (((const struct bf_process_record *)processes->pdata[i])->was_loaded)
            return true;
    return false;
}

/* An exec was traced if the new program was loaded. */
static void note_lost_programs(struct bf_arena *arena, struct bf_profile *profile)
{
    const struct bf_run_record *run = bf_arena_root(arena);
    g_autoptr(GPtrArray) processes = bf_arena_list(arena, run->processes, sizeof(struct bf_process_record));
    g_autoptr(GHashTable) continued = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < processes->len; i++) {
        const struct bf_process_record *process = processes->pdata[i];
        const struct bf_thread_record *before = bf_arena_at(arena, process->execed_by, sizeof *before);
        if (before && process->was_loaded)
            g_hash_table_add(continued, bf_arena_at(arena, before->process, sizeof *process));
    }
    for (guint i = 0; i < processes->len; i++) {
        const struct bf_process_record *process = processes->pdata[i];
        const char *program = bf_arena_string(arena, process->next_program);
        if (!program || g_hash_table_contains(continued, process))
            continue;
        g_autofree char *name = g_utf8_make_valid(program, -1);
        profile->partial = true;
        bf_warn(profile->warnings, BF_WARNING_UNTRACED_PROGRAM, name);
    }
}

void bf_diagnose_causes(struct bf_arena *arena, const struct bf_child_result *result, struct bf_profile *profile)
{
    const struct bf_run_record *run = bf_arena_root(arena);
    bf_diagnose_faults(arena, result, profile->warnings);
    for (int i = 0; i < BF_NOTED_NAMES; i++) {
        const char *call = bf_arena_string(arena, run->refused_calls[i]);
        const char *device = bf_arena_string(arena, run->devices[i]);
        if (call)
            bf_warn(profile->warnings, BF_WARNING_REFUSED_CALL, call);
        if (device)
            bf_accelerator_check_device(profile->warnings, device);
    }
}

void bf_diagnose_gaps(struct bf_arena *arena, struct bf_profile *profile)
{
    note_lost_programs(arena, profile);
    if (bf_arena_overflowed(arena)) {
        profile->partial = true;
        bf_warn(profile->warnings, BF_WARNING_TRACE_FULL, NULL);
    }
}
