/* peers.h: whether the other end of a socket is in the recording, and so would be on the board too. */
#pragma once

#include "plugin/accounts/descriptors.h"
#include "profile/shared/ledger.h"

#include <sys/socket.h>

/* The program has bound the socket, or has connected it to `peer`, which is NULL otherwise. */
void bf_peers_note_socket(struct bf_ledger *ledger, const struct bf_descriptor *socket,
                          const struct sockaddr_storage *peer);
/* For a transfer that has been made. `peer` is the address that the call gave or got, or NULL. */
bool bf_peer_is_outside(struct bf_ledger *ledger, const struct bf_descriptor *socket,
                        const struct sockaddr_storage *peer, bool is_sending);
