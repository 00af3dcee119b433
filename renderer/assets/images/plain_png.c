#include "renderer/assets/images/plain_png.h"

#include "base/memory.h"
#include "base/png_filter.h"
#include "base/simd.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

enum {
    HEADER_DATA = 16,        /* where IHDR's data starts */
    BATCH_BYTES = 256 << 10, /* inflated at a time, and still in the cache when it is unfiltered */
};

static uint32_t get_uint32(const uint8_t *data)
{
    uint32_t value;
    memcpy(&value, data, sizeof value);
    return be32toh(value);
}

/* Joins the IDAT chunks. Their CRCs cover every byte, so zlib's own checksum is not needed. */
static bool gather_stream(struct bytes file, struct buffer *stream)
{
    stream->data = memory_reserve(NULL, &stream->capacity, file.size, 1);
    for (size_t at = 8; file.size - at >= 12;) {
        size_t size = get_uint32(file.data + at);
        const uint8_t *type = file.data + at + 4;
        if (size > file.size - at - 12 || memcmp(type, "tRNS", 4) == 0)
            return false;
        if (memcmp(type, "IDAT", 4) == 0) {
            if (crc32_gzip_refl(0, type, size + 4) != get_uint32(type + 4 + size))
                return false;
            buffer_append(stream, type + 4, size);
        } else if (stream->size > 0) {
            return true;
        }
        at += size + 12;
    }
    return false;
}

/* A pixel's components in the first four lanes. From RGB, the fourth is the next pixel's red,
 * which stays in its lane until alpha replaces it. */
static inline i16x8 load_pixel(const uint8_t *from)
{
    int32_t bits;
    memcpy(&bits, from, sizeof bits);
    return u8x16_widen((u8x16)(i32x4){bits});
}

static inline void store_pixel(uint8_t *to, i16x8 pixel, uint32_t alpha)
{
    uint32_t bits = (uint32_t)((i32x4)i16x8_narrow(pixel))[0] | alpha;
    memcpy(to, &bits, sizeof bits);
}

/* Inlined for each filter. */
__attribute__((always_inline)) static inline void unfilter_pixels(enum png_filter filter,
                                                                  const uint8_t *in, int step,
                                                                  const uint8_t *above,
                                                                  size_t width, uint8_t *out)
{
    uint32_t alpha = step == 3 ? 0xff000000 : 0;
    i16x8 left = {0}, corner = {0};
    for (size_t x = 0; x < width; x++, in += step) {
        i16x8 up = load_pixel(above + 4 * x);
        left = (load_pixel(in) + png_predict(filter, left, up, corner)) & 255;
        store_pixel(out + 4 * x, left, alpha);
        corner = up;
    }
}

VECTORIZED static bool unfilter_row(const uint8_t *in, int step, const uint8_t *above, size_t width,
                                    uint8_t *out)
{
    if (in[0] == FILTER_NONE)
        unfilter_pixels(FILTER_NONE, in + 1, step, above, width, out);
    else if (in[0] == FILTER_SUB)
        unfilter_pixels(FILTER_SUB, in + 1, step, above, width, out);
    else if (in[0] == FILTER_UP)
        unfilter_pixels(FILTER_UP, in + 1, step, above, width, out);
    else if (in[0] == FILTER_AVERAGE)
        unfilter_pixels(FILTER_AVERAGE, in + 1, step, above, width, out);
    else if (in[0] == FILTER_PAETH)
        unfilter_pixels(FILTER_PAETH, in + 1, step, above, width, out);
    return in[0] < FILTER_COUNT;
}

static bool inflate_rows(const struct decoded *image, struct buffer *stream, int step)
{
    size_t width = image->width, row_bytes = 1 + width * step;
    size_t batch_rows = 1 + BATCH_BYTES / row_bytes;
    uint8_t *batch = memory_zeroed(batch_rows * row_bytes + 1, 1); /* load_pixel overshoots */
    uint8_t *zeros = memory_zeroed(width, 4), *out = image->pixels;
    struct inflate_state *state = memory_zeroed(1, sizeof *state);
    isal_inflate_init(state);
    state->next_in = stream->data + 2; /* after zlib's header */
    state->avail_in = stream->size - 2;

    bool ok = true;
    const uint8_t *above = zeros;
    for (size_t left = image->height; ok && left > 0;) {
        size_t rows = left < batch_rows ? left : batch_rows;
        state->next_out = batch;
        state->avail_out = rows * row_bytes;
        ok = isal_inflate(state) == ISAL_DECOMP_OK && state->avail_out == 0;
        for (size_t row = 0; ok && row < rows; row++, above = out, out += 4 * width)
            ok = unfilter_row(batch + row * row_bytes, step, above, width, out);
        left -= rows;
    }
    free(state);
    free(zeros);
    free(batch);
    return ok;
}

bool image_read_plain_png(const struct decoded *out, struct bytes file)
{
    const uint8_t *header = file.data + HEADER_DATA;
    int depth = header[8], color_type = header[9], interlace = header[12];
    if (memcmp(header - 4, "IHDR", 4) != 0 || depth != 8 || (color_type != 2 && color_type != 6) ||
        interlace != 0)
        return false;
    struct buffer stream = {0};
    bool ok = gather_stream(file, &stream) && stream.size > 2 &&
              inflate_rows(out, &stream, color_type == 2 ? 3 : 4);
    buffer_release(&stream);
    return ok;
}
