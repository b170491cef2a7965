#include "plugin/workarounds/workarounds.h"

#include "profile/shared/launch.h"

#include <dlfcn.h>

QEMU_EXPORT int qemu_plugin_version = 1;
static struct bf_qemu_callbacks callbacks;

/* QEMU 7.2 refuses a version above 1, and QEMU 9, which brought this function, one below 2. Nothing in QEMU tells of
 * the later interface before it checks the version, so its command does. */
static void choose_version(int argc, char **argv)
{
    if (dlsym(RTLD_DEFAULT, "qemu_plugin_num_vcpus"))
        qemu_plugin_version = 2;
    for (int i = 1; i < argc; i++) {
        if (g_str_equal(argv[i - 1], "-plugin")) {
            if (g_str_has_suffix(argv[i], BF_LATER_INTERFACE_ARGUMENT))
                qemu_plugin_version = BF_LATER_INTERFACE;
            return;
        }
    }
}

/* glibc passes the command to what is listed here. A constructor would lose it when the linker merges it with others.
 */
__attribute__((section(".init_array"), used)) static void (*at_load)(int, char **) = choose_version;

static void translate(struct qemu_block *block, G_GNUC_UNUSED void *data)
{
    callbacks.translation(block);
}

static void call(G_GNUC_UNUSED unsigned cpu, int64_t number, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e,
                 uint64_t f, G_GNUC_UNUSED uint64_t g, G_GNUC_UNUSED uint64_t h, G_GNUC_UNUSED void *data)
{
    callbacks.call(&(struct bf_system_call){number, {a, b, c, d, e, f}});
}

static void give_result(G_GNUC_UNUSED unsigned cpu, G_GNUC_UNUSED int64_t number, int64_t result,
                        G_GNUC_UNUSED void *data)
{
    callbacks.result(result);
}

static void end_thread(G_GNUC_UNUSED unsigned cpu, G_GNUC_UNUSED void *data)
{
    callbacks.thread_exit();
}

static void end_process(G_GNUC_UNUSED void *data)
{
    callbacks.process_exit();
}

/* Before the later interface, each has the plugin's id first, and most have no data. */
static void translate_by_id(G_GNUC_UNUSED uint64_t id, struct qemu_block *block)
{
    translate(block, NULL);
}

static void call_by_id(G_GNUC_UNUSED uint64_t id, unsigned cpu, int64_t number, uint64_t a, uint64_t b, uint64_t c,
                       uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h)
{
    call(cpu, number, a, b, c, d, e, f, g, h, NULL);
}

static void give_result_by_id(G_GNUC_UNUSED uint64_t id, unsigned cpu, int64_t number, int64_t result)
{
    give_result(cpu, number, result, NULL);
}

static void end_thread_by_id(G_GNUC_UNUSED uint64_t id, unsigned cpu)
{
    end_thread(cpu, NULL);
}

static void end_process_by_id(G_GNUC_UNUSED uint64_t id, void *data)
{
    end_process(data);
}

void bf_qemu_register(uint64_t id, struct bf_qemu_callbacks given)
{
    callbacks = given;
#define EITHER(name) (qemu_plugin_version == BF_LATER_INTERFACE ? (qemu_any_fn *)(name) : (qemu_any_fn *)name##_by_id)
    qemu_plugin_register_vcpu_tb_trans_cb(id, EITHER(translate), NULL);
    qemu_plugin_register_vcpu_syscall_cb(id, EITHER(call), NULL);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, EITHER(give_result), NULL);
    qemu_plugin_register_vcpu_exit_cb(id, EITHER(end_thread), NULL);
    qemu_plugin_register_atexit_cb(id, EITHER(end_process), NULL);
}
