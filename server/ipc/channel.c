#include "server/ipc/channel.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>

size_t packet_body_size(const struct packet_header *header)
{
    size_t size = 0;
    for (int i = 0; i < PACKET_PARTS; i++)
        size += header->sizes[i];
    return size;
}

struct packet *packet_create(const struct packet_header *header)
{
    size_t size = packet_body_size(header);
    struct packet *packet = memory_resize(NULL, sizeof *packet + size + 1, 1);
    packet->header = *header;
    packet->body[size] = '\0';
    return packet;
}

struct bytes packet_part(const struct packet *packet, int part)
{
    const uint8_t *start = packet->body;
    for (int i = 0; i < part; i++)
        start += packet->header.sizes[i];
    return (struct bytes){start, packet->header.sizes[part]};
}

bool packet_error(const struct packet *packet, struct error *err)
{
    if (packet->header.sizes[FAILURE_ERROR] != sizeof *err)
        return false;
    /* A worker that a file has corrupted must not take the front with it. */
    memcpy(err, packet->body, sizeof *err);
    err->path[sizeof err->path - 1] = err->message[sizeof err->message - 1] = '\0';
    if ((unsigned)err->code >= ERROR_CODE_COUNT)
        err->code = ERROR_WORKER_FAILED;
    return true;
}

struct bytes text_bytes(const char *text)
{
    return (struct bytes){(const uint8_t *)text, text ? strlen(text) : 0};
}

cJSON *json_from_strings(const struct string_set *strings)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < strings->count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(strings->items[i]));
    return list;
}

bool write_fully(int descriptor, struct iovec *parts, int count)
{
    while (count) {
        ssize_t written = writev(descriptor, parts, count);
        if (written < 0 && errno != EINTR)
            return false;
        size_t left = written < 0 ? 0 : (size_t)written;
        for (; count && left >= parts->iov_len; parts++, count--)
            left -= parts->iov_len;
        if (count)
            *parts = (struct iovec){(char *)parts->iov_base + left, parts->iov_len - left};
    }
    return true;
}
