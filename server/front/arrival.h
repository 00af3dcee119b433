/* The files that one request is sending. They take room in the store that nothing can evict, so a
 * request that has all but stopped loses it when another needs it. Otherwise it may be as slow as
 * it likes. */
#pragma once

#include "server/front/server.h"

/* A door embeds this, and sets the members before `size`. */
struct arrival {
    struct server *server;
    uint64_t owner;
    const struct client *sender; /* if it can have jobs already; they never make room for it */
    /* The state of one of its uploads may have changed. Called from the loop. */
    void (*changed)(struct arrival *arrival);
    /* It has ended: destroy its uploads now. Called from within another request's upload. */
    void (*ousted)(struct arrival *arrival, const struct error *err);

    uint64_t size;                 /* so far; 0 unless it is on the server's list */
    uint64_t paced_size, paced_ms; /* when it had last grown enough */
    LIST_ENTRY(arrival) link;
};

void arrival_count_file(struct arrival *arrival);
void arrival_count_bytes(struct arrival *arrival, uint64_t bytes);

/* Ousts the request that has lagged longest, unless `needy` lags too. Returns whether it did. */
bool arrival_make_room(const struct arrival *needy);

/* No more bytes will come. It may be called again, and the arrival may be used anew. */
void arrival_end(struct arrival *arrival);
