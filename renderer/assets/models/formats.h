/* Telling a model's format from its content, and handing it to that format's reader. */
#pragma once

#include "renderer/assets/models/loader.h"

enum model_format { MODEL_GLTF, MODEL_PLY, MODEL_OBJ, MODEL_STL, MODEL_FBX, MODEL_COLLADA };

/* May rewrite `content`. */
bool formats_read(struct loader *loader, struct buffer *content);

/* Without a byte-order mark and leading white space. */
struct bytes text_start(struct bytes content);

bool bytes_start_with(struct bytes content, const char *start);

static inline uint32_t read_u32(const uint8_t *at)
{
    return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
}

enum { STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };

/* The size that a binary STL file with this header has; 0 if there is no whole header. */
size_t stl_binary_size(struct bytes content);

/* For formats with no notion of metal or of a back face: white under vertex colours or a texture,
 * and else light grey. */
struct material material_plain(bool coloured);
