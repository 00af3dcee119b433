#include "server/front/peer.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAPPED_IPV4_WORD = 3 };

struct endpoint {
    struct in6_addr address;
    in_port_t port; /* in network order */
};

static struct endpoint endpoint_of(const struct sockaddr_storage *address)
{
    const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)address;
    const struct sockaddr_in *v4 = (const struct sockaddr_in *)address;
    if (address->ss_family == AF_INET6)
        return (struct endpoint){v6->sin6_addr, v6->sin6_port};
    return (struct endpoint){{.s6_addr32 = {0, 0, htonl(0xffff), v4->sin_addr.s_addr}},
                             v4->sin_port};
}

/* A socket that no process holds has no inode, and passes for root's. */
static void note_socket(struct peer *peer, uid_t user, unsigned long inode)
{
    peer->kind = inode ? PEER_USER : PEER_UNKNOWN;
    peer->user = user;
}

static bool ask_sock_diag(int lookup, struct endpoint theirs, struct endpoint ours,
                          struct peer *peer)
{
    bool is_v4 = IN6_IS_ADDR_V4MAPPED(&theirs.address);
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {
        {.nlmsg_len = sizeof request,
         .nlmsg_type = SOCK_DIAG_BY_FAMILY,
         .nlmsg_flags = NLM_F_REQUEST},
        {.sdiag_family = is_v4 ? AF_INET : AF_INET6,
         .sdiag_protocol = IPPROTO_TCP,
         .idiag_states = ~0U,
         .id = {.idiag_sport = theirs.port,
                .idiag_dport = ours.port,
                .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}},
    };
    size_t first = is_v4 ? MAPPED_IPV4_WORD : 0, size = is_v4 ? 4 : 16;
    memcpy(request.body.id.idiag_src, &theirs.address.s6_addr32[first], size);
    memcpy(request.body.id.idiag_dst, &ours.address.s6_addr32[first], size);
    /* The kernel answers before send returns; what does not fit here is dropped. */
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } reply;
    if (lookup < 0 || send(lookup, &request, sizeof request, 0) < 0 ||
        recv(lookup, &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply ||
        reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
        return false;
    /* With no such connection, it offers whatever listens on the peer's port. */
    if (reply.body.idiag_state == TCP_LISTEN)
        return false;
    note_socket(peer, reply.body.idiag_uid, reply.body.idiag_inode);
    return true;
}

static char *print_endpoint(char *text, struct endpoint endpoint, int first_word)
{
    for (int i = first_word; i <= MAPPED_IPV4_WORD; i++)
        text += sprintf(text, "%08X", endpoint.address.s6_addr32[i]);
    return text + sprintf(text, ":%04X ", ntohs(endpoint.port));
}

/* See proc_net_tcp in the kernel's documentation. */
static bool search_table(const char *path, int first_word, struct endpoint theirs,
                         struct endpoint ours, struct peer *peer)
{
    FILE *table = fopen(path, "re");
    if (!table) {
        if (errno != ENOENT)
            peer->kind = PEER_UNKNOWN;
        return false;
    }
    char wanted[96], line[512], user[16], inode[32];
    print_endpoint(print_endpoint(wanted, theirs, first_word), ours, first_word);
    bool found = false;
    while (!found && fgets(line, sizeof line, table)) {
        const char *start = strstr(line, wanted);
        found = start && sscanf(start, "%*s %*s %*s %*s %*s %*s %15s %*s %31s", user, inode) == 2;
    }
    fclose(table);
    if (found)
        note_socket(peer, strtoul(user, NULL, 10), strtoul(inode, NULL, 10));
    return found;
}

static bool looks_local(struct endpoint theirs, struct endpoint ours)
{
    return IN6_ARE_ADDR_EQUAL(&theirs.address, &ours.address) ||
           IN6_IS_ADDR_LOOPBACK(&theirs.address) ||
           (IN6_IS_ADDR_V4MAPPED(&theirs.address) &&
            ntohl(theirs.address.s6_addr32[MAPPED_IPV4_WORD]) >> 24 == IN_LOOPBACKNET);
}

int peer_open_lookup(void)
{
    return socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
}

struct peer peer_identify(int lookup, int socket)
{
    struct sockaddr_storage remote = {0}, local = {0};
    if (getpeername(socket, (struct sockaddr *)&remote, &(socklen_t){sizeof remote}) != 0 ||
        getsockname(socket, (struct sockaddr *)&local, &(socklen_t){sizeof local}) != 0)
        return (struct peer){.kind = PEER_UNKNOWN};
    struct endpoint theirs = endpoint_of(&remote), ours = endpoint_of(&local);
    struct peer peer = {.kind = PEER_ELSEWHERE, .address = theirs.address};
    /* The tables take milliseconds to read, but some sandboxes and small kernels have only them. */
    if (ask_sock_diag(lookup, theirs, ours, &peer) || !looks_local(theirs, ours))
        return peer;
    if (!IN6_IS_ADDR_V4MAPPED(&theirs.address) ||
        !search_table("/proc/net/tcp", MAPPED_IPV4_WORD, theirs, ours, &peer))
        search_table("/proc/net/tcp6", 0, theirs, ours, &peer);
    return peer;
}
