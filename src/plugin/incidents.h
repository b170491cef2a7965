/* incidents.h: notes what may explain a run's outcome: calls that QEMU refused, devices, and deaths by a fault. */
#pragma once

#include "plugin/syscalls.h"
#include "profile/shared/records.h"

/* Once, after bf_system_calls_init. */
void bf_incidents_init(struct bf_arena *arena);
/* After each of the program's system calls, by the thread that made it. */
void bf_incidents_note_return(const struct bf_guest *guest, const struct bf_system_call *call, int64_t result);
