/* qemu_api.h: the part of QEMU's plugin interface that versions 7.2 to 11.1 share. Debian packages no header. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QEMU_EXPORT __attribute__((visibility("default")))

struct qemu_info {
    const char *target_name;
    int oldest_version, version; /* of the interface */
};
struct qemu_block;
struct qemu_instruction;
enum { QEMU_NO_REGISTERS = 0, QEMU_READS_AND_WRITES = 3 };

typedef void qemu_exec_fn(unsigned cpu, void *data);
typedef void qemu_access_fn(unsigned cpu, uint32_t kind, uint64_t address, void *data);
typedef void qemu_any_fn(void); /* stands for a type that depends on the version: see interface.c */

QEMU_EXPORT int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv);

/* Before version 11.1 only the last of these takes `data`. The others never look at that register. */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, qemu_any_fn *callback, void *data);
void qemu_plugin_register_vcpu_exit_cb(uint64_t id, qemu_any_fn *callback, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, qemu_any_fn *callback, void *data);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id, qemu_any_fn *callback, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, qemu_any_fn *callback, void *data);

void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_exec_fn *callback, int registers, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_instruction *instruction, qemu_exec_fn *callback, int registers,
                                            void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_instruction *instruction, qemu_access_fn *callback, int registers,
                                      int directions, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);
char *qemu_plugin_insn_disas(const struct qemu_instruction *instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t kind);
bool qemu_plugin_mem_is_store(uint32_t kind);
