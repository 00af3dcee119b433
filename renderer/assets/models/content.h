/* Looking at the start of a model's file. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/* Without a byte-order mark and leading white space. */
struct bytes text_start(struct bytes content);

bool bytes_start_with(struct bytes content, const char *start);

static inline uint32_t read_u32(const uint8_t *at)
{
    return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
}

/* Whether these bytes are among its first few thousand. */
bool head_holds(struct bytes content, const char *text, size_t length);
