/* main.c: the plugin's callbacks. */
#include "plugin/process.h"
#include "plugin/workarounds/workarounds.h"

#include <pthread.h>
#include <unistd.h>

enum { STARTUP_BLOCKS = 64, STARTUP_TRIES = 256 };
enum { INTERFACE_OF_QEMU_10 = 4 };

static struct bf_live_process process;
static unsigned startup_blocks_left = STARTUP_BLOCKS;
/* Stands in until a thread's first block, which it sends down the slow path. */
static struct bf_live_thread no_thread;
/* QEMU runs each of the program's threads on one of its own. This model makes finding it a single load. */
static _Thread_local struct bf_live_thread *current __attribute__((tls_model("initial-exec"))) = &no_thread;
/* The thread on QEMU's CPU 0, which often does all the work. A callback that finds it at a fixed address adds a fifth
 * of the time that one which goes through `current` does. */
static struct bf_live_thread first_thread;
static _Thread_local struct bf_system_call current_call;
static bool repeats_within_blocks;
/* The string instruction that the thread is repeating. */
struct repeat {
    bf_block_handle alone; /* a block of just that instruction */
    uint32_t index;        /* in the block that it ends */
    unsigned accesses;     /* of each repeat */
};
static _Thread_local unsigned repeat_accesses __attribute__((tls_model("initial-exec")));

__attribute__((noinline)) static void enter_block(unsigned cpu, bf_block_handle block)
{
    if (current == &no_thread) {
        current = cpu == 0 ? &first_thread : g_new(struct bf_live_thread, 1);
        bf_live_process_add_thread(&process, current);
    }
    if (current->instructions >= current->tick_from)
        bf_live_process_tick(&process, current);
    bf_live_thread_enter(current, bf_blocks_find(process.blocks, block));
}

static void on_block(unsigned cpu, void *handle)
{
    bf_block_handle block = (bf_block_handle)handle;
    if (BF_USUALLY(cpu == 0) ? !bf_live_thread_enter_quickly(&first_thread, block)
                             : !bf_live_thread_enter_quickly(current, block))
        enter_block(cpu, block);
}

__attribute__((noinline)) static void observe_access(uint32_t kind, uint64_t address, void *instruction)
{
    bf_live_thread_observe(current, &(struct bf_touch){.address = address,
                                                       .instruction = GPOINTER_TO_UINT(instruction),
                                                       .bytes = 1 << qemu_plugin_mem_size_shift(kind),
                                                       .write = qemu_plugin_mem_is_store(kind)});
}

static inline void take_access(struct bf_live_thread *thread, uint32_t kind, uint64_t address, void *instruction)
{
    if (BF_USUALLY(bf_live_thread_has_touched(thread, address)))
        return;
    if (G_UNLIKELY(thread->detailed))
        observe_access(kind, address, instruction);
    else
        bf_live_thread_touch(thread, address);
}

static void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *instruction)
{
    if (BF_USUALLY(cpu == 0))
        take_access(&first_thread, kind, address, instruction);
    else if (current != &no_thread)
        take_access(current, kind, address, instruction);
}

/* QEMU does not report where a line is zeroed, as by `dc zva`. A memset stores up to a line's end and then clears line
 * after line. */
static void on_zero_line(G_GNUC_UNUSED unsigned cpu, void *instruction)
{
    uint64_t address = (bf_live_thread_last_line(current) + 1) * BF_LINE_BYTES;
    if (current->detailed)
        bf_live_thread_observe(current,
                               &(struct bf_touch){address, GPOINTER_TO_UINT(instruction), BF_LINE_BYTES, true});
    else
        bf_live_thread_touch(current, address);
}

static void on_repeat_start(G_GNUC_UNUSED unsigned cpu, G_GNUC_UNUSED void *data)
{
    repeat_accesses = 0;
}

static void on_repeat_access(unsigned cpu, uint32_t kind, uint64_t address, void *data)
{
    const struct repeat *repeat = data;
    bool is_first = repeat_accesses < repeat->accesses;
    if (!is_first && repeat_accesses % repeat->accesses == 0)
        on_block(cpu, (void *)repeat->alone);
    repeat_accesses++;
    on_access(cpu, kind, address, GUINT_TO_POINTER(is_first ? repeat->index : 0));
}

/* QEMU 7.2 enters a block for each repeat of a string instruction, and 10 runs up to 65,536 within one. There, the
 * accesses show where each begins. False for any other instruction. */
static bool watch_repeats(struct qemu_instruction *instruction, size_t index)
{
    const struct bf_arch *arch = bf_arch(process.guest.isa);
    struct bf_code code = {process.guest.isa, false, qemu_plugin_insn_size(instruction),
                           qemu_plugin_insn_haddr(instruction)};
    unsigned accesses = arch->repeat_accesses && code.bytes ? arch->repeat_accesses(code.bytes, code.size) : 0;
    if (accesses == 0)
        return false;
    struct repeat *repeat = g_new(struct repeat, 1); /* QEMU never says when it has done with a block */
    *repeat = (struct repeat){
        bf_live_block_handle(bf_blocks_add(process.blocks, qemu_plugin_insn_vaddr(instruction), &code, 1)), index,
        accesses};
    qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_repeat_start, QEMU_NO_REGISTERS, NULL);
    qemu_plugin_register_vcpu_mem_cb(instruction, on_repeat_access, QEMU_NO_REGISTERS, QEMU_READS_AND_WRITES, repeat);
    return true;
}

static void on_mark(G_GNUC_UNUSED unsigned cpu, void *data)
{
    if (current != &no_thread)
        bf_live_process_mark(&process, current, GPOINTER_TO_SIZE(data) % BF_MARK_NONE,
                             GPOINTER_TO_SIZE(data) / BF_MARK_NONE);
}

/* The stack is found by the program's first use of it. */
static void on_early_access(G_GNUC_UNUSED unsigned cpu, G_GNUC_UNUSED uint32_t kind, uint64_t address,
                            G_GNUC_UNUSED void *data)
{
    static unsigned tries;
    if (tries == STARTUP_TRIES)
        return;
    tries++;
    uint64_t auxv = bf_qemu_find_auxv(&process.guest, address);
    if (auxv) {
        tries = STARTUP_TRIES;
        startup_blocks_left = 0;
        bf_qemu_restore_environment(&process.guest, auxv);
        bf_live_process_hide_features(&process, auxv);
        bf_timeline_add_image(process.timeline, auxv);
    }
}

static void on_translation(struct qemu_block *block)
{
    bf_qemu_restore_ignored_signals();
    bf_qemu_watch_bus_errors(&process.record);
    const struct bf_arch *arch = bf_arch(process.guest.isa);
    struct bf_code code;
    size_t count = bf_qemu_block_code(block, process.guest.isa, &code);
    if (count == 0)
        return;
    uint64_t address = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(block, 0));
    process.guest.base = (uintptr_t)code.bytes - address;
    for (size_t i = 0; i < count; i++) {
        struct qemu_instruction *instruction = qemu_plugin_tb_get_insn(block, i);
        uint64_t offset = qemu_plugin_insn_vaddr(instruction) - address;
        enum bf_mark mark = bf_mark_at(&code, offset);
        /* A region takes in the whole of its first and last blocks, or one that lies within a block would be empty. */
        if (mark == BF_MARK_END)
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_mark, QEMU_NO_REGISTERS, GSIZE_TO_POINTER(mark));
        else if (mark != BF_MARK_NONE)
            qemu_plugin_register_vcpu_tb_exec_cb(block, on_mark, QEMU_NO_REGISTERS,
                                                 GSIZE_TO_POINTER(i * BF_MARK_NONE + mark));
        if (arch->zero_line_mask && (bf_code_word(code.bytes + offset) & arch->zero_line_mask) == arch->zero_line_bits)
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_zero_line, QEMU_NO_REGISTERS, GSIZE_TO_POINTER(i));
        else if (!repeats_within_blocks || i + 1 < count || !watch_repeats(instruction, i))
            qemu_plugin_register_vcpu_mem_cb(instruction, on_access, QEMU_NO_REGISTERS, QEMU_READS_AND_WRITES,
                                             GSIZE_TO_POINTER(i));
        if (startup_blocks_left > 0)
            qemu_plugin_register_vcpu_mem_cb(instruction, on_early_access, QEMU_NO_REGISTERS, QEMU_READS_AND_WRITES,
                                             NULL);
    }
    startup_blocks_left -= startup_blocks_left > 0;
    qemu_plugin_register_vcpu_tb_exec_cb(
        block, on_block, QEMU_NO_REGISTERS,
        (void *)bf_live_block_handle(bf_blocks_add(process.blocks, address, &code, count)));
}

static void on_call(const struct bf_system_call *call)
{
    current_call = *call;
    bf_live_process_call(&process, current, &current_call);
}

static void on_return(int64_t result)
{
    bf_live_process_return(&process, current, &current_call, result);
}

static void on_fork_in_child(void)
{
    process.forked = true;
}

static void on_thread_exit(void)
{
    if (current == &no_thread)
        return;
    bf_live_process_end_thread(&process, current);
    if (current != &first_thread)
        g_free(current);
    current = &no_thread;
}

/* Tells boardfit that this QEMU has taken the plugin, made the CPU, loaded a program and shown the plugin its code. */
static void answer_probe(struct qemu_block *block)
{
    bool sees_code = qemu_plugin_tb_n_insns(block) > 0 && qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(block, 0));
    _exit(sees_code && write(STDOUT_FILENO, BF_PROBE_ANSWER, strlen(BF_PROBE_ANSWER)) > 0 ? 0 : 1);
}

int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv)
{
    struct bf_plugin_arguments arguments;
    enum bf_isa isa = bf_isa_named(info->target_name);
    if (isa && argc > 0 && g_str_equal(argv[0], BF_PROBE_ARGUMENT)) {
        bf_qemu_register(id, (struct bf_qemu_callbacks){answer_probe, on_call, on_return, on_thread_exit});
        return 0;
    }
    if (!isa || !bf_launch_parse(argc, argv, &arguments) || !bf_live_process_start(&process, isa, &arguments))
        return -1;
    bf_qemu_note_ignored_signals();
    pthread_atfork(NULL, NULL, on_fork_in_child);
    repeats_within_blocks = info->version >= INTERFACE_OF_QEMU_10;
    bf_qemu_register(id, (struct bf_qemu_callbacks){on_translation, on_call, on_return, on_thread_exit});
    return 0;
}
