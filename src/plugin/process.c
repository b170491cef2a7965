#include "plugin/process.h"

#include "plugin/image.h"
#include "plugin/incidents.h"
#include "plugin/sampling/hash.h"
#include "plugin/workarounds/folders.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { THREADS_WITH_LARGE_TABLES = 8 };

static void start_record(struct bf_live_process *process, struct bf_process_record record)
{
    process->record = bf_arena_alloc(process->arena, sizeof record);
    *process->record = record;
    process->record->pid = getpid();
    bf_arena_push(process->arena, &process->run->processes, process->record);
}

bool bf_live_process_start(struct bf_live_process *process, enum bf_isa isa,
                           const struct bf_plugin_arguments *arguments)
{
    /* A program that has outlived boardfit, or become another user, must still run: it records for no one. */
    struct bf_error ignored;
    struct bf_arena *arena = bf_arena_attach(arguments->arena_id);
    if (!arena && !(arena = bf_arena_create(sizeof(struct bf_run_record), &ignored)))
        return false;
    *process = (struct bf_live_process){
        .arena = arena, .run = bf_arena_root(arena), .guest.isa = isa, .blocks = bf_blocks_new(arena)};
    start_record(process, (struct bf_process_record){.execed_by = arguments->execed_by, .program = arguments->program});
    bf_system_calls_init(isa);
    bf_incidents_init(arena);
    bf_qemu_folders_init();
    process->timeline = bf_timeline_new(arena, &process->guest, process->record);
    return true;
}

void bf_live_process_hide_features(struct bf_live_process *process, uint64_t auxv)
{
    const struct bf_guest *guest = &process->guest;
    const struct bf_arch *arch = bf_arch(guest->isa);
    struct bf_hwcaps shown = arch->base_hwcaps;
    if (!shown.first)
        return;
    for (int feature = 0; feature < BF_FEATURE_COUNT; feature++) {
        if (process->run->features[guest->isa] & 1U << feature) {
            shown.first |= arch->feature_hwcaps[feature].first;
            shown.second |= arch->feature_hwcaps[feature].second;
        }
    }
    uint64_t size = arch->pointer_bytes;
    bool before_armv8 = arch->platform_before_armv8 && !(process->run->features[guest->isa] & BF_FEATURE(ARMV8));
    for (uint64_t type; (type = bf_guest_word(guest, auxv)) != AT_NULL; auxv += 2 * size) {
        uint64_t value = bf_guest_word(guest, auxv + size);
        if (type == AT_HWCAP || type == AT_HWCAP2) {
            bf_guest_set_word(guest, auxv + size, value & (type == AT_HWCAP ? shown.first : shown.second));
        } else if (type == AT_PLATFORM && before_armv8) {
            char *platform = bf_guest_pointer(guest, value);
            g_strlcpy(platform, arch->platform_before_armv8, strlen(platform) + 1);
        }
    }
}

static uint64_t next_seed(struct bf_live_process *process)
{
    return bf_hash_pair(process->run->threads_started++, 0);
}

void bf_live_process_add_thread(struct bf_live_process *process, struct bf_live_thread *thread)
{
    bool large_table = process->threads_alive++ < THREADS_WITH_LARGE_TABLES;
    bf_live_thread_init(thread, process->arena, process->record, next_seed(process), large_table);
    thread->strand = bf_strand_new(process->timeline, thread);
}

void bf_live_process_end_thread(struct bf_live_process *process, struct bf_live_thread *thread)
{
    bf_live_thread_flush(thread);
    bf_strand_free(thread->strand);
    bf_live_thread_clear(thread);
    process->threads_alive--;
}

static void follow_region(struct bf_live_process *process, struct bf_live_thread *thread)
{
    if (!bf_strand_notices_turn(thread->strand))
        return;
    enum bf_phase phase = process->run->hub.phase;
    if (phase == BF_PHASE_AFTER) {
        bf_live_thread_pause(thread);
        bf_strand_pause(thread->strand);
        return;
    }
    bf_live_thread_resume(thread);
    if (thread->record->track.phase != phase) {
        bf_live_thread_restart(thread, process->record, next_seed(process));
        bf_strand_carry_on(thread->strand, thread);
    }
    bf_strand_resume(thread->strand);
}

void bf_live_process_tick(struct bf_live_process *process, struct bf_live_thread *thread)
{
    follow_region(process, thread);
    thread->tick_from = bf_strand_tick(thread->strand);
}

void bf_live_process_mark(struct bf_live_process *process, struct bf_live_thread *thread, enum bf_mark mark,
                          unsigned offset)
{
    follow_region(process, thread);
    bf_strand_mark(thread->strand, mark, offset);
    follow_region(process, thread);
}

/* Under QEMU such a program, sudo for one, would lack the rights that it was installed with. */
static bool changes_identity(const char *program)
{
    struct stat status;
    return stat(program, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID));
}

/* Whatever this cannot trace is left to QEMU, which runs it natively or gives the program the kernel's error. */
static void exec(struct bf_live_process *process, struct bf_live_thread *thread, int folder, const uint64_t *arguments)
{
    g_autofree char *name = bf_guest_read_string(&process->guest, arguments[0]);
    g_auto(bf_image) image = bf_image_find(process->arena, process->record, folder, name ? name : "");
    process->record->next_program = bf_arena_intern_string(process->arena, name);
    g_auto(GStrv) argv = bf_guest_read_strings(&process->guest, arguments[1]);
    g_auto(GStrv) environment = bf_guest_read_strings(&process->guest, arguments[2]);
    if (!name || !image.path || !argv || !environment)
        return;
    struct bf_launch launch =
        bf_launch_plan(process->arena, image.path, argv, environment, bf_arena_ref(process->arena, thread->record));
    bool runs_natively = launch.executable.isa == BF_ISA_HOST &&
                         (launch.lacks_loader || process->run->collected || changes_identity(launch.program));
    if (launch.argv && !runs_natively) {
        bf_live_thread_flush(thread);
        execve(launch.argv[0], launch.argv, launch.environment);
    }
    bf_launch_clear(&launch);
}

void bf_live_process_call(struct bf_live_process *process, struct bf_live_thread *thread,
                          const struct bf_system_call *call)
{
    struct bf_call_meaning meaning = bf_call_meaning_of(call->number);
    follow_region(process, thread);
    bf_strand_call(thread->strand, call);
    if (meaning.kind == BF_CALL_EXEC) /* execveat has a folder before the path */
        exec(process, thread, meaning.argument ? (int)call->arguments[0] : AT_FDCWD,
             call->arguments + meaning.argument);
}

static void begin_child(struct bf_live_process *process, struct bf_live_thread *thread)
{
    start_record(process, (struct bf_process_record){.program = process->record->program});
    process->threads_alive = 1;
    bf_live_thread_restart(thread, process->record, next_seed(process));
    bf_strand_fork(thread->strand, process->record, thread);
}

void bf_live_process_return(struct bf_live_process *process, struct bf_live_thread *thread,
                            const struct bf_system_call *call, int64_t result)
{
    struct bf_call_meaning meaning = bf_call_meaning_of(call->number);
    if (meaning.kind == BF_CALL_EXEC)
        process->record->next_program = 0;
    else if (meaning.kind == BF_CALL_MMAP && (call->arguments[2] & PROT_EXEC))
        bf_blocks_remapped(process->blocks);
    else if (result == 0 && process->forked) {
        process->forked = false;
        begin_child(process, thread);
    }
    bf_qemu_narrow_results(&process->guest, call, result);
    bf_incidents_note_return(&process->guest, call, result);
    follow_region(process, thread);
    bf_strand_return(thread->strand, call, result);
}
