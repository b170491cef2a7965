/* descriptors.h: what a descriptor leads to, as far as the cost of using it goes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum bf_medium {
    BF_MEDIUM_NONE,   /* /dev/null, or a descriptor that is not open */
    BF_MEDIUM_ZEROS,  /* /dev/zero */
    BF_MEDIUM_RANDOM, /* /dev/urandom */
    BF_MEDIUM_RAM,    /* a file on a tmpfs, or one that the kernel makes up */
    BF_MEDIUM_STORAGE,
    BF_MEDIUM_PIPE, /* or any other device, or an event's descriptor */
    BF_MEDIUM_LOCAL_SOCKET,
    BF_MEDIUM_UDP, /* or any other packets that cross a network */
    BF_MEDIUM_TCP,
    BF_MEDIUM_COUNT
};

enum bf_peer { BF_PEER_UNKNOWN, BF_PEER_INSIDE, BF_PEER_OUTSIDE };

struct bf_descriptor {
    uint64_t file; /* the same in every process */
    int number;
    enum bf_medium medium;
    enum bf_peer peer; /* of a connected socket, once it has been asked for */
    bool is_known, syncs_writes, is_direct;
};

/* The answer is kept until the descriptor is forgotten. */
struct bf_descriptor bf_descriptor_of(int number);
void bf_descriptor_set_peer(int number, enum bf_peer peer);
/* Whether this process opened the connection, as a client does. Only the latest thousand or so are known. */
void bf_descriptor_set_dialled(int number);
bool bf_descriptor_was_dialled(int number);
/* Once a call has closed or changed these. */
void bf_descriptors_forget(unsigned first, unsigned last);
