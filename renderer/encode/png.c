/* The formats png and png16. Strips of rows are compressed independently, each into an IDAT chunk
 * of its own, and together make one zlib stream. */
#include "base/memory.h"
#include "base/png_filter.h"
#include "renderer/encode/encoder.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    CHUNK_OVERHEAD = 12, /* length, type and CRC */
    MARGIN = 16,         /* around rows: a vector may overshoot, and a filter looks left */
};

struct compressed_strip {
    struct buffer chunk;
    uint32_t adler; /* of its filtered rows */
    size_t filtered_bytes;
};

/* What a thread keeps from strip to strip, so that a frame touches no fresh pages. */
struct workspace {
    struct buffer rows, filtered, compressed;
    struct isal_zstream stream;
    _Alignas(16) uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
};

static pthread_key_t workspace_key;

static void workspace_destroy(void *pointer)
{
    struct workspace *workspace = pointer;
    buffer_release(&workspace->rows);
    buffer_release(&workspace->filtered);
    buffer_release(&workspace->compressed);
    free(workspace);
}

static void create_workspace_key(void)
{
    if (pthread_key_create(&workspace_key, workspace_destroy) != 0)
        memory_exhausted();
}

static struct workspace *thread_workspace(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_workspace_key);
    struct workspace *workspace = pthread_getspecific(workspace_key);
    if (!workspace) {
        workspace = memory_zeroed(1, sizeof *workspace);
        pthread_setspecific(workspace_key, workspace);
    }
    return workspace;
}

static uint8_t *reuse(struct buffer *buffer, size_t size)
{
    buffer->size = 0;
    return buffer_extend(buffer, size);
}

/* Filters */

static void filter_up(const uint8_t *row, const uint8_t *above, size_t size, uint8_t *out)
{
    size_t i = 0;
    for (; i + 16 <= size; i += 16)
        u8x16_store(out + i, u8x16_load(row + i) - u8x16_load(above + i));
    for (; i < size; i++)
        out[i] = row[i] - above[i];
}

/* From RGBA to filtered RGB in one step. Overshoots `out` by up to 4 bytes. */
VECTORIZED static void filter_up_without_alpha(const uint8_t *row, const uint8_t *above,
                                               size_t width, uint8_t *out)
{
    size_t x = 0;
    for (; x + 4 <= width; x += 4) {
        u8x16 change = u8x16_load(row + 4 * x) - u8x16_load(above + 4 * x);
        u8x16_store(out + 3 * x, __builtin_shufflevector(change, change, 0, 1, 2, 4, 5, 6, 8, 9, 10,
                                                         12, 13, 14, 0, 0, 0, 0));
    }
    for (; x < width; x++)
        filter_up(row + 4 * x, above + 4 * x, 3, out + 3 * x);
}

/* Eight filtered bytes from `at` on, each from -128 to 127. */
__attribute__((always_inline)) static inline i16x8 residuals(enum png_filter filter,
                                                             const uint8_t *row,
                                                             const uint8_t *above, size_t at,
                                                             int pixel_bytes)
{
    i16x8 guess = png_predict(filter, u8x16_widen(u8x16_load(row + at - pixel_bytes)),
                              u8x16_widen(u8x16_load(above + at)),
                              u8x16_widen(u8x16_load(above + at - pixel_bytes)));
    return ((u8x16_widen(u8x16_load(row + at)) - guess + 128) & 255) - 128;
}

/* The filter with the least sum of magnitudes, as the PNG specification suggests. Both rows have
 * zeros to either side. Overshoots `out` by up to 15 bytes. */
VECTORIZED static enum png_filter filter_adaptively(const uint8_t *row, const uint8_t *above,
                                                    size_t size, int pixel_bytes, uint8_t *out)
{
    enum png_filter best = FILTER_NONE;
    uint64_t least = UINT64_MAX;
#pragma GCC unroll 5
    for (int filter = 0; filter < FILTER_COUNT; filter++) {
        i32x4 sums = {0};
        for (size_t at = 0; at < size; at += 8) {
            i16x8 change = residuals(filter, row, above, at, pixel_bytes);
            i32x4 pairs = (i32x4)i16x8_select(change < 0, -change, change);
            sums += (pairs & 0xffff) + (pairs >> 16);
        }
        uint64_t cost = (uint64_t)sums[0] + sums[1] + sums[2] + sums[3];
        if (cost < least) {
            least = cost;
            best = filter;
        }
    }
    for (size_t at = 0; at < size; at += 8)
        u8x16_store(out + at, i16x8_narrow(residuals(best, row, above, at, pixel_bytes)));
    return best;
}

struct strip_rows {
    const struct encode_request *request;
    int first, count;
    int pixel_bytes;
    size_t row_bytes;
};

/* The usual picture goes from the read-back pixels to filtered bytes with no copy between. */
static void filter_source_rows(struct strip_rows rows, struct workspace *workspace, uint8_t *out)
{
    size_t width = rows.request->width;
    const uint8_t *above = rows.first > 0
                               ? samples_source_row(rows.request, rows.first - 1)
                               : memset(reuse(&workspace->rows, 4 * width), 0, 4 * width);
    for (int y = rows.first; y < rows.first + rows.count; y++, out += rows.row_bytes) {
        const uint8_t *row = samples_source_row(rows.request, y);
        *out++ = FILTER_UP;
        if (rows.pixel_bytes == 3)
            filter_up_without_alpha(row, above, width, out);
        else
            filter_up(row, above, rows.row_bytes, out);
        above = row;
    }
}

static bool filter_converted_rows(struct strip_rows rows, const struct levels *levels,
                                  struct workspace *workspace, uint8_t *out)
{
    size_t stride = MARGIN + rows.row_bytes + MARGIN;
    uint8_t *pair = memset(reuse(&workspace->rows, 2 * stride), 0, 2 * stride);
    uint8_t *above = pair + MARGIN, *row = above + stride;
    if (rows.first > 0)
        samples_convert_row(rows.request, levels, rows.first - 1, above);
    bool fits = true;
    for (int y = rows.first; y < rows.first + rows.count; y++, out += 1 + rows.row_bytes) {
        fits &= samples_convert_row(rows.request, levels, y, row);
        out[0] = FILTER_UP;
        if (rows.request->compression == COMPRESSION_SMALL)
            out[0] = filter_adaptively(row, above, rows.row_bytes, rows.pixel_bytes, out + 1);
        else
            filter_up(row, above, rows.row_bytes, out + 1);
        uint8_t *spare = above;
        above = row;
        row = spare;
    }
    return fits;
}

/* Deflate. Both kinds end on a whole byte and leave the stream open, and return their size. */

static size_t deflate_fast(struct workspace *workspace, uint8_t *in, size_t size,
                           struct buffer *out)
{
    /* At the start of a stream without history, ISA-L 2.30 hashes the address of its state in place
     * of the data, so that now and then two threads make different bytes of the same pixels. The
     * first byte goes into a stored block and serves as history, which avoids that code. */
    const uint8_t stored[] = {0, 1, 0, 0xfe, 0xff, in[0]};
    memcpy(out->data, stored, sizeof stored);

    struct isal_zstream *stream = &workspace->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = workspace->level_buffer;
    stream->level_buf_size = sizeof workspace->level_buffer;
    stream->flush = SYNC_FLUSH;
    isal_deflate_set_dict(stream, in, 1);
    stream->next_in = in + 1;
    stream->avail_in = size - 1;
    stream->next_out = out->data + sizeof stored;
    stream->avail_out = out->size - sizeof stored;
    while (stream->avail_in > 0 || stream->internal_state.state != ZSTATE_NEW_HDR)
        if (isal_deflate(stream) != COMP_OK || stream->avail_out == 0)
            abort(); /* only wrong arguments or too little room could do this */
    return out->size - stream->avail_out;
}

static size_t deflate_small(uint8_t *in, size_t size, struct buffer *out)
{
    z_stream stream = {.avail_in = size, .next_out = out->data, .avail_out = out->size};
    stream.next_in = in;
    if (deflateInit2(&stream, 7, Z_DEFLATED, -MAX_WBITS, 8, Z_FILTERED) != Z_OK)
        memory_exhausted();
    if (deflate(&stream, Z_SYNC_FLUSH) != Z_OK || stream.avail_out == 0)
        abort();
    deflateEnd(&stream);
    return out->size - stream.avail_out;
}

/* The container */

static void put_uint32(uint8_t *out, uint32_t value)
{
    value = htobe32(value);
    memcpy(out, &value, sizeof value);
}

static void append_chunk(struct buffer *file, const char *type, const uint8_t *data, size_t size)
{
    uint8_t *chunk = buffer_extend(file, size + CHUNK_OVERHEAD);
    put_uint32(chunk, size);
    memcpy(chunk + 4, type, 4);
    if (size)
        memcpy(chunk + 8, data, size);
    put_uint32(chunk + 8 + size, crc32_gzip_refl(0, chunk + 4, size + 4));
}

static void begin(struct draft *draft)
{
    draft->state = memory_zeroed(draft->strip_count, sizeof(struct compressed_strip));
}

static bool write_strip(struct draft *draft, const struct strip *strip)
{
    const struct encode_request *request = draft->request;
    struct workspace *workspace = thread_workspace();
    struct sample_layout layout = samples_layout(request);
    int pixel_bytes = layout.components * layout.bytes;
    struct strip_rows source = {request, strip->first_row, strip->rows, pixel_bytes,
                                samples_row_bytes(request)};
    size_t size = (source.row_bytes + 1) * strip->rows;
    uint8_t *filtered = reuse(&workspace->filtered, size + MARGIN);
    bool fast = request->compression == COMPRESSION_FAST, fits = true;
    if (fast && samples_are_bytes(request))
        filter_source_rows(source, workspace, filtered);
    else
        fits = filter_converted_rows(source, &strip->levels, workspace, filtered);

    struct buffer *compressed = &workspace->compressed;
    reuse(compressed, 2 * size + 1024); /* no code is longer than 15 bits */
    size_t length = fast ? deflate_fast(workspace, filtered, size, compressed)
                         : deflate_small(filtered, size, compressed);
    struct compressed_strip *done = (struct compressed_strip *)draft->state + strip->index;
    *done =
        (struct compressed_strip){.adler = isal_adler32(1, filtered, size), .filtered_bytes = size};
    append_chunk(&done->chunk, "IDAT", compressed->data, length);
    return fits;
}

static void append_header(struct buffer *file, const struct encode_request *request)
{
    static const uint8_t color_types[] = {[1] = 0, [3] = 2, [4] = 6}; /* by components */
    struct sample_layout layout = samples_layout(request);
    uint8_t header[13] = {[8] = 8 * layout.bytes, [9] = color_types[layout.components]};
    put_uint32(header, request->width);
    put_uint32(header + 4, request->height);
    buffer_append(file, "\x89PNG\r\n\x1a\n", 8);
    append_chunk(file, "IHDR", header, sizeof header);
    append_chunk(file, "IDAT", (const uint8_t[]){0x78, 0x01}, 2); /* zlib, 32 KiB window */
}

static void finish(struct draft *draft)
{
    struct compressed_strip *strips = draft->state;
    struct buffer *file = &draft->file;
    size_t size = 128; /* more than all other chunks */
    for (size_t i = 0; i < draft->strip_count; i++)
        size += strips[i].chunk.size;
    file->data = memory_reserve(file->data, &file->capacity, size, 1);

    append_header(file, draft->request);
    uLong adler = 1;
    for (size_t i = 0; i < draft->strip_count; i++) {
        buffer_append(file, strips[i].chunk.data, strips[i].chunk.size);
        buffer_release(&strips[i].chunk);
        adler = adler32_combine(adler, strips[i].adler, (z_off_t)strips[i].filtered_bytes);
    }
    uint8_t ending[6] = {0x03, 0x00}; /* an empty last block, then the checksum */
    put_uint32(ending + 2, adler);
    append_chunk(file, "IDAT", ending, sizeof ending);
    append_chunk(file, "IEND", NULL, 0);
}

const struct encoder png_encoder = {begin, write_strip, finish, .undivided = false};
const struct encoder png16_encoder = {begin, write_strip, finish, .undivided = false};
