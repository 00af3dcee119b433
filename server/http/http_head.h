/* What a request's line and headers say, with the rules of RFC 9112 that libmicrohttpd leaves to
 * its user. */
#pragma once

#include "server/http/http_exchange.h"

/* Sets `path` and `host`, and fails if the request is not valid HTTP. */
bool exchange_read_head(struct exchange *exchange, const char *target, const char *version,
                        struct error *err);

/* NULL if the request has none. */
const char *exchange_header(const struct exchange *exchange, const char *name);

/* Whether the query has this name, as in "?unlisted". */
bool exchange_has_flag(const struct exchange *exchange, const char *name);

/* Its value in the query, or NULL. */
const char *exchange_argument(const struct exchange *exchange, const char *name);

/* Reads a whole number from the query, as in "?frame=3". If it is absent, `number` stays. */
bool exchange_read_number(const struct exchange *exchange, const char *name, uint64_t *number,
                          struct error *err);

/* As http_accept_prefers, for the request's Accept headers. */
bool exchange_prefers(const struct exchange *exchange, const char *other, const char *usual);
