/* The layout of a binary STL file. */
#pragma once

#include "renderer/assets/models/content.h"

enum { STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };

/* The size that a file with this header has; 0 if there is no whole header. */
static inline size_t stl_binary_size(struct bytes content)
{
    if (content.size < STL_HEADER_BYTES)
        return 0;
    return STL_HEADER_BYTES +
           (size_t)read_u32(content.data + STL_HEADER_BYTES - 4) * STL_TRIANGLE_BYTES;
}
