/* uses.h: what each of the program's system calls does, as far as its cost goes. */
#pragma once

#include "plugin/syscalls.h"
#include "profile/operations.h"

/* Unless it says otherwise, a use is of the descriptor in the first argument. */
enum bf_use {
    BF_USE_NONE,
    BF_USE_READ,
    BF_USE_WRITE,
    BF_USE_SPLICE,   /* from the first argument to the third */
    BF_USE_SENDFILE, /* from the second to the first */
    BF_USE_TEE,      /* from the first to the second */
    BF_USE_LIST,     /* a folder */
    BF_USE_RANDOM,   /* returns the bytes that it made */
    BF_USE_SYNC,
    BF_USE_SYNC_ALL,
    BF_USE_SYNC_MAPPING,
    BF_USE_MAP,
    BF_USE_BIND,
    BF_USE_CONNECT,
    BF_USE_ACCEPT,
    BF_USE_POLL,   /* has the number of descriptors second */
    BF_USE_SELECT, /* has three sets of them */
    BF_USE_OPEN,   /* has its flags second */
    BF_USE_OPEN_AT,
    BF_USE_STATUS_AT, /* of the path in the second argument, or of the descriptor if that is empty */
    BF_USE_CLOSE,
    BF_USE_REPLACE,
    BF_USE_CLOSE_RANGE,
    BF_USE_CONTROL, /* prctl */
    BF_USE_VFORK
};

/* How a read or a write gives more than its buffer. */
enum bf_form {
    BF_FORM_PLAIN,
    BF_FORM_ADDRESS,  /* in the fifth argument */
    BF_FORM_MESSAGE,  /* a struct msghdr in the second */
    BF_FORM_MESSAGES, /* an array of struct mmsghdr there, and it returns their number */
    BF_FORM_OFFSET,   /* of 64 bits, after three arguments, in an even pair of them if it needs two */
    BF_FORM_HALVES,   /* of an offset, in the fourth and fifth; -1 for none */
    BF_FORM_FLAGS     /* those halves, and then the flags of pwritev2 */
};

enum { BF_NO_OPERATION = BF_KERNEL_COST_COUNT };

struct bf_call_use {
    uint8_t operation; /* enum bf_operation, that it costs whatever its arguments; or BF_NO_OPERATION */
    uint8_t use;       /* enum bf_use */
    uint8_t form;      /* enum bf_form */
};

/* After bf_system_calls_init. */
void bf_uses_init(void);
struct bf_call_use bf_use_of(int64_t number);
