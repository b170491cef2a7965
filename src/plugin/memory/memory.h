/* memory.h: the program's resident memory and page faults, apart from the emulator's.
 *
 * The kernel is asked which pages of the program's own mappings are present, whenever they may be at a peak and before
 * any are given back. Any thread may call these. */
#pragma once

#include "plugin/memory/mappings.h"
#include "plugin/syscalls.h"
#include "profile/shared/records.h"

struct bf_memory;

struct bf_memory *bf_memory_new(const struct bf_guest *guest, struct bf_arena *arena,
                                struct bf_process_record *process);
/* Finds the program, its loader and its stack from the address of the auxiliary vector. */
void bf_memory_add_image(struct bf_memory *memory, uint64_t vector);
/* In the child, which has a record of its own. */
void bf_memory_fork(struct bf_memory *memory, struct bf_process_record *process);
/* The second is for both processes. */
void bf_memory_before_fork(struct bf_memory *memory);
void bf_memory_after_fork(struct bf_memory *memory);

/* Brings the records up to date if the process has grown, or if `certainly`. */
void bf_memory_sample(struct bf_memory *memory, bool certainly);
/* A number for the memory at `address` that is the same in each process that shares it, or 0 if it is private. */
uint64_t bf_memory_shared_object(struct bf_memory *memory, uint64_t address);
/* Returns the addresses whose pages the call gives back. */
struct bf_range bf_memory_call(struct bf_memory *memory, enum bf_call_kind kind, const struct bf_system_call *call);
void bf_memory_return(struct bf_memory *memory, enum bf_call_kind kind, const struct bf_system_call *call,
                      int64_t result);
