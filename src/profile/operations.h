/* operations.h: the kinds of work that the kernel does for a program. db/kernel_costs.csv has their lengths. */
#pragma once

/* Operations whose code a core runs at the same pace. Calibration times one probe for each, in this order. */
enum bf_pace_group {
    BF_GROUP_ENTRY,
    BF_GROUP_CALL,
    BF_GROUP_LONG, /* paths that outgrow the L1 cache */
    BF_GROUP_COPY,
    BF_GROUP_SWITCH,
    BF_GROUP_MEMORY,
    BF_GROUP_PROCESS,
    BF_GROUP_CLOCK,
    BF_GROUP_COUNT,
    BF_GROUP_NONE = BF_GROUP_COUNT /* arithmetic in registers, or a fixed time */
};
/* What the probes of the copies and of memory handle at a time. */
enum { BF_PROBE_BYTES = 32 << 10, BF_PROBE_PAGES = 256 };

/* Those that a stretch counts in `operations`. Each comes on top of a call's entry and exit. */
#define BF_OPERATIONS(X)                                                                                               \
    X(LIGHT_CALL, "light_call", CALL)   /* looks a descriptor up, or changes a word */                                 \
    X(HEAVY_CALL, "heavy_call", CALL)   /* any that has no other kind */                                               \
    X(PATH, "path", CALL)               /* looks one up */                                                             \
    X(OPEN, "open", CALL)               /* makes a descriptor, and frees it later */                                   \
    X(NAME_CHANGE, "name_change", LONG) /* in a folder */                                                              \
    X(FILE_ACCESS, "file_access", CALL) /* a read, or a write to a file in RAM */                                      \
    X(FILE_BYTE, "file_byte", COPY)                                                                                    \
    X(FILE_WRITE, "file_write", LONG)                                                                                  \
    X(WRITTEN_BYTE, "written_byte", MEMORY)                                                                            \
    X(SYNC, "sync", LONG)                                                                                              \
    X(PIPE_CALL, "pipe_call", CALL) /* also of a device, or an event's descriptor */                                   \
    X(PIPE_BYTE, "pipe_byte", COPY)                                                                                    \
    X(SOCKET_CALL, "socket_call", CALL) /* any receipt, or a sending that is not by IP */                              \
    X(SOCKET_BYTE, "socket_byte", COPY)                                                                                \
    X(UDP_SEND, "udp_send", LONG) /* these two take the packet down the stack, and one up it */                        \
    X(TCP_SEND, "tcp_send", LONG)                                                                                      \
    X(NETWORK_BYTE, "network_byte", COPY)                                                                              \
    X(CONNECTION, "connection", LONG) /* one end of it, from the handshake to the close */                             \
    X(PACKET, "packet", LONG)         /* through a port */                                                             \
    X(POLL, "poll", CALL)                                                                                              \
    X(POLLED_DESCRIPTOR, "polled_descriptor", CALL)                                                                    \
    X(SWITCH, "switch", SWITCH) /* off a CPU, or back on */                                                            \
    X(TIMER, "timer", CALL)     /* that ends a wait */                                                                 \
    X(SIGNAL, "signal", MEMORY) /* handled; mostly the saving of registers */                                          \
    X(MAPPING, "mapping", MEMORY)                                                                                      \
    X(THREAD, "thread", PROCESS) /* these three include the end of what they start */                                  \
    X(FORK, "fork", PROCESS)                                                                                           \
    X(EXEC, "exec", LONG)                                                                                              \
    X(FORKED_PAGE, "forked_page", MEMORY)                                                                              \
    X(RANDOM_BYTE, "random_byte", NONE)                                                                                \
    X(CLOCK_CALL, "clock_call", CALL)        /* reads a clock in the kernel */                                         \
    X(CLOCK_READING, "clock_reading", CLOCK) /* which needs no call on most boards */

/* Those that are counted elsewhere, or that take no thread's CPU time. */
#define BF_OTHER_KERNEL_COSTS(X)                                                                                       \
    X(CALL, "call", ENTRY)                                                                                             \
    X(PAGE_FAULT, "page_fault", MEMORY)                                                                                \
    X(WAKEUP, "wakeup", SWITCH) /* from the call that wakes a thread until its CPU turns to it */                      \
    X(SLOW_TIMER, "slow_timer", NONE)                                                                                  \
    X(TIMER_SLACK, "timer_slack", NONE)

#define BF_KERNEL_ENUM(id, name, group) BF_KERNEL_##id,
enum bf_operation { BF_OPERATIONS(BF_KERNEL_ENUM) BF_OTHER_KERNEL_COSTS(BF_KERNEL_ENUM) BF_KERNEL_COST_COUNT };
#undef BF_KERNEL_ENUM
enum { BF_OPERATION_COUNT = BF_KERNEL_CALL };

/* Roughly the kernel's instructions for some calls and the bytes that they move, where no board is at hand. */
static inline double bf_nominal_kernel_instructions(double system_calls, double kernel_bytes)
{
    return 2000 * system_calls + 0.4 * kernel_bytes;
}

#define BF_KERNEL_NAME(id, name, group) name,
static const char *const bf_operation_names[BF_KERNEL_COST_COUNT] = {BF_OPERATIONS(BF_KERNEL_NAME)
                                                                         BF_OTHER_KERNEL_COSTS(BF_KERNEL_NAME)};
#undef BF_KERNEL_NAME
