/* address_space.h: follows the calls that map, lock and populate memory, as a board's kernel would.
 *
 * QEMU drops requests to populate, and mlockall is kept from the host, so such pages are marked and never made. */
#pragma once

#include "plugin/memory/mappings.h"
#include "plugin/syscalls.h"

struct bf_address_space {
    const struct bf_guest *guest;
    uint64_t page_bytes, stack_bytes;
    struct bf_mappings mappings;
    uint64_t heap_start, heap_end;
    unsigned future_flags; /* that mlockall gives to each new mapping */
    bool intercepts_locking;
};

struct bf_address_space bf_address_space_new(const struct bf_guest *guest);
/* Finds the program, its loader and its stack from the address of the auxiliary vector. */
void bf_address_space_add_image(struct bf_address_space *space, uint64_t vector);
void bf_address_space_fork(struct bf_address_space *space);

/* The addresses whose pages a call is about to give back. May be empty. */
struct bf_range bf_address_space_releases(const struct bf_address_space *space, enum bf_call_kind kind,
                                          const struct bf_system_call *call);
/* Makes the call fail if it would lock more than the process may. */
void bf_address_space_call(struct bf_address_space *space, enum bf_call_kind kind, const struct bf_system_call *call);
/* The addresses that a call has locked or populated, at most. Ask before bf_address_space_return. */
struct bf_range bf_address_space_fills(const struct bf_address_space *space, enum bf_call_kind kind,
                                       const struct bf_system_call *call, int64_t result);
void bf_address_space_return(struct bf_address_space *space, enum bf_call_kind kind, const struct bf_system_call *call,
                             int64_t result);
