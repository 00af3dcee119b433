#include "server/http/http_head.h"

#include "base/memory.h"
#include "server/http/http_fields.h"

#include <stdlib.h>
#include <string.h>

struct header_lines {
    const char *name;
    unsigned count;
    struct buffer list; /* their values, each followed by a comma */
};

static enum MHD_Result collect_line(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    (void)kind;
    struct header_lines *lines = context;
    if (strcasecmp(name, lines->name) == 0) {
        lines->count++;
        buffer_printf(&lines->list, "%s,", value ? value : "");
    }
    return MHD_YES;
}

static struct header_lines collect_lines(const struct exchange *exchange, const char *name)
{
    struct header_lines lines = {.name = name};
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, collect_line, &lines);
    buffer_append(&lines.list, "", 1);
    return lines;
}

static unsigned count_lines(const struct exchange *exchange, const char *name)
{
    struct header_lines lines = collect_lines(exchange, name);
    buffer_release(&lines.list);
    return lines.count;
}

const char *exchange_header(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

bool exchange_has_flag(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value_n(exchange->connection, MHD_GET_ARGUMENT_KIND, name,
                                         strlen(name), NULL, NULL) == MHD_YES;
}

const char *exchange_argument(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_GET_ARGUMENT_KIND, name);
}

bool exchange_read_number(const struct exchange *exchange, const char *name, uint64_t *number,
                          struct error *err)
{
    if (!exchange_has_flag(exchange, name))
        return true;
    const char *text = exchange_argument(exchange, name);
    size_t digits = text ? strspn(text, "0123456789") : 0;
    if (!digits || digits > 15 || text[digits])
        return FAIL(err, ERROR_BAD_REQUEST, "\"%s\" must be a whole number, 0 or more", name);
    *number = strtoull(text, NULL, 10);
    return true;
}

bool exchange_prefers(const struct exchange *exchange, const char *other, const char *usual)
{
    struct header_lines accept = collect_lines(exchange, "Accept");
    bool prefers = http_accept_prefers((const char *)accept.list.data, other, usual);
    buffer_release(&accept.list);
    return prefers;
}

/* Section 3.2.2: a target may be a whole URL, whose host then stands in for the header's. */
static void read_target(struct exchange *exchange, const char *target)
{
    const char *host = exchange_header(exchange, "Host");
    size_t length = host ? strcspn(host, " \t") : 0;
    if (strncasecmp(target, "http://", 7) == 0 || strncasecmp(target, "https://", 8) == 0) {
        host = strchr(target, '/') + 2;
        length = strcspn(host, "/");
        target = host[length] ? host + length : "/";
    }
    exchange->path = target;
    exchange->host = host ? memory_printf("%.*s", (int)length, host) : NULL;
}

/* Section 6: a proxy must not see the body end anywhere else than we do. */
static bool check_framing(const struct exchange *exchange, struct error *err)
{
    const char *coding = exchange_header(exchange, "Transfer-Encoding");
    if (count_lines(exchange, "Content-Length") + count_lines(exchange, "Transfer-Encoding") > 1)
        return FAIL(err, ERROR_BAD_REQUEST,
                    "a request may have one Content-Length or one Transfer-Encoding, and no more");
    return !coding || strcasecmp(coding, "chunked") == 0 ||
           FAIL(err, ERROR_BAD_REQUEST, "the Transfer-Encoding must be chunked, not \"%.100s\"",
                coding);
}

bool exchange_read_head(struct exchange *exchange, const char *target, const char *version,
                        struct error *err)
{
    read_target(exchange, target);
    unsigned hosts = count_lines(exchange, "Host");
    if (hosts > 1 || (!hosts && strcmp(version, MHD_HTTP_VERSION_1_0) != 0))
        return FAIL(err, ERROR_BAD_REQUEST, "the request needs exactly one Host header");
    if (exchange->host && strchr(exchange->host, '@'))
        return FAIL(err, ERROR_BAD_REQUEST, "the request's host may not have a user's name");
    return check_framing(exchange, err);
}
