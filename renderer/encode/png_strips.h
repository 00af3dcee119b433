/* A PNG file in strips of rows that are compressed independently, each into an IDAT chunk of its
 * own, and that together make one zlib stream. Private to the encoder. */
#pragma once

#include "renderer/encode/samples.h"

struct png_strip {
    struct buffer chunk;
    uint32_t adler; /* of its filtered rows */
    size_t filtered_bytes;
};

/* Any thread. Returns false if a value was too large for the format. */
bool png_strip_encode(struct png_strip *strip, const struct encode_request *request,
                      const struct levels *levels, int first_row, int rows);

/* Writes the whole file, and releases the strips. */
void png_strips_join(struct buffer *file, const struct encode_request *request,
                     struct png_strip *strips, size_t count);
