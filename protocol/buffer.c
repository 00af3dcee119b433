#include "protocol/buffer.h"

#include "protocol/memory.h"

#include <stdlib.h>
#include <string.h>

uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
    size_t start = buffer->size;
    buffer->size += size;
    buffer->data =
        memory_reserve(buffer->data, &buffer->capacity, buffer->size ? buffer->size : 1, 1);
    return buffer->data + start;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), data, size);
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
