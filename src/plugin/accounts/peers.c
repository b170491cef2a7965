#include "plugin/accounts/peers.h"

#include <netinet/in.h>
#include <string.h>

/* An IPv4 address is in the form that IPv6 maps it to. The port is 0 for any other family. */
struct endpoint {
    struct in6_addr address;
    uint16_t port;
};

static struct endpoint endpoint_of(const struct sockaddr_storage *name)
{
    struct endpoint end = {0};
    if (name->ss_family == AF_INET6) {
        const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)name;
        end = (struct endpoint){six->sin6_addr, ntohs(six->sin6_port)};
    } else if (name->ss_family == AF_INET) {
        const struct sockaddr_in *four = (const struct sockaddr_in *)name;
        end.address.s6_addr32[2] = htonl(0xffff);
        end.address.s6_addr32[3] = four->sin_addr.s_addr;
        end.port = ntohs(four->sin_port);
    }
    return end;
}

static struct endpoint own_end(int socket)
{
    struct sockaddr_storage name = {0};
    getsockname(socket, (struct sockaddr *)&name, &(socklen_t){sizeof name});
    return endpoint_of(&name);
}

static bool is_this_machine(const struct in6_addr *peer, const struct in6_addr *own)
{
    const uint32_t four = ntohl(peer->s6_addr32[3]);
    return IN6_IS_ADDR_LOOPBACK(peer) || IN6_IS_ADDR_UNSPECIFIED(peer) || memcmp(peer, own, sizeof *own) == 0 ||
           (IN6_IS_ADDR_V4MAPPED(peer) && (four >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET || four == INADDR_ANY));
}

static uint16_t *ports_of(struct bf_ledger *ledger, const struct bf_descriptor *socket)
{
    return socket->medium == BF_MEDIUM_TCP ? ledger->tcp_ports : ledger->udp_ports;
}

void bf_peers_note_socket(struct bf_ledger *ledger, const struct bf_descriptor *socket,
                          const struct sockaddr_storage *peer)
{
    const uint16_t port = own_end(socket->number).port;
    ports_of(ledger, socket)[port] = peer ? endpoint_of(peer).port : port;
    bf_descriptor_set_peer(socket->number, BF_PEER_UNKNOWN);
}

static bool is_inside(struct bf_ledger *ledger, const struct bf_descriptor *socket, struct endpoint own,
                      struct endpoint peer, bool is_sending)
{
    uint16_t *ports = ports_of(ledger, socket);
    /* A datagram's first sending is what gives its socket a port. */
    if (socket->medium == BF_MEDIUM_UDP && !ports[own.port])
        ports[own.port] = own.port;
    bool inside = peer.port && is_this_machine(&peer.address, &own.address) &&
                  (ports[peer.port] == peer.port || ports[peer.port] == own.port);
    if (inside && is_sending && socket->medium == BF_MEDIUM_UDP)
        ledger->is_fed[peer.port] = true;
    return inside;
}

bool bf_peer_is_outside(struct bf_ledger *ledger, const struct bf_descriptor *socket,
                        const struct sockaddr_storage *peer, bool is_sending)
{
    if (socket->peer != BF_PEER_UNKNOWN && !peer)
        return socket->peer == BF_PEER_OUTSIDE;
    const struct endpoint own = own_end(socket->number);
    if (peer)
        return !is_inside(ledger, socket, own, endpoint_of(peer), is_sending);
    /* Unlike getpeername, this answers while a connection is being made, and after it was reset. */
    struct sockaddr_storage name = {0};
    if (getsockopt(socket->number, SOL_SOCKET, SO_PEERNAME, &name, &(socklen_t){sizeof(struct sockaddr_in6)}) < 0 &&
        getsockopt(socket->number, SOL_SOCKET, SO_PEERNAME, &name, &(socklen_t){sizeof(struct sockaddr_in)}) < 0)
        return socket->medium == BF_MEDIUM_TCP || !ledger->is_fed[own.port];
    bool inside = is_inside(ledger, socket, own, endpoint_of(&name), is_sending || socket->medium == BF_MEDIUM_UDP);
    /* A datagram's peer may have yet to bind its port. */
    if (inside || socket->medium == BF_MEDIUM_TCP)
        bf_descriptor_set_peer(socket->number, inside ? BF_PEER_INSIDE : BF_PEER_OUTSIDE);
    return !inside;
}
