/* Who is at the other end of a TCP connection. TCP has no SO_PEERCRED, but if the other end is a
 * socket of this machine, the kernel tells whose it is. */
#pragma once

#include <netinet/in.h>
#include <sys/types.h>

struct peer {
    enum {
        PEER_USER,      /* of this machine */
        PEER_ELSEWHERE, /* another machine, or another network namespace */
        PEER_UNKNOWN,   /* it has closed its socket, which then belongs to nobody */
    } kind;
    uid_t user;
    struct in6_addr address; /* IPv4 is mapped */
};

/* Returns what peer_identify asks the kernel through, or -1, with which it is only slower. It is
 * kept open, so that running out of descriptors does not change who a peer is. */
int peer_open_lookup(void);

struct peer peer_identify(int lookup, int socket);
