#include "renderer/assets/images/ktx2/container.h"

#include "renderer/assets/images/codec.h"

#include <limits.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

enum {
    AT_FORMAT = 12,
    AT_WIDTH = 20,
    AT_HEIGHT = 24,
    AT_DEPTH = 28,
    AT_LAYERS = 32,
    AT_FACES = 36,
    AT_LEVELS = 40,
    AT_SCHEME = 44,
    AT_DESCRIPTOR = 48,
    AT_KEYS = 56,
    AT_GLOBAL_DATA = 64,
    HEADER_BYTES = 80,
    LEVEL_ENTRY_BYTES = 24,
};

/* From the start of the descriptor's total size. */
enum { AT_MODEL = 12, AT_TRANSFER = 14, AT_FLAGS = 15, AT_CHANNEL = 31, SAMPLE_BYTES = 16 };
enum { TRANSFER_SRGB = 2, FLAG_PREMULTIPLIED = 1 };

static bool cut_short(struct error *err)
{
    return FAIL(err, ERROR_BAD_ASSET, "the KTX2 image is cut short");
}

static uint32_t field(struct bytes file, size_t offset)
{
    return (uint32_t)image_little_endian(file.data + offset, 4);
}

/* Follows an offset and a length, each of `word` bytes. */
static bool find_part(struct bytes file, size_t at, size_t word, struct bytes *part,
                      struct error *err)
{
    if (at + 2 * word > file.size)
        return cut_short(err);
    uint64_t offset = image_little_endian(file.data + at, word);
    uint64_t size = image_little_endian(file.data + at + word, word);
    if (offset > file.size || size > file.size - offset)
        return cut_short(err);
    *part = (struct bytes){file.data + offset, size};
    return true;
}

static int side_at(struct bytes file, size_t offset)
{
    return field(file, offset) < INT_MAX ? (int)field(file, offset) : INT_MAX;
}

bool ktx2_read_header(struct ktx2 *ktx, struct bytes file, struct error *err)
{
    if (file.size < HEADER_BYTES)
        return cut_short(err);
    *ktx = (struct ktx2){.file = file,
                         .width = side_at(file, AT_WIDTH),
                         .height = field(file, AT_HEIGHT) ? side_at(file, AT_HEIGHT) : 1,
                         .vk_format = field(file, AT_FORMAT)};
    uint32_t levels = field(file, AT_LEVELS) ? field(file, AT_LEVELS) : 1;
    if (!image_has_signature(file, 7, "\xbb\r\n\x1a\n") || !ktx->width || levels > 31 ||
        !((ktx->width | ktx->height) >> (levels - 1)))
        return FAIL(err, ERROR_BAD_ASSET, "the KTX2 image's header is damaged");
    ktx->level_count = (int)levels;

    const char *kind = field(file, AT_FACES) > 1    ? "cube map"
                       : field(file, AT_LAYERS) > 1 ? "array"
                       : field(file, AT_DEPTH) > 1  ? "volume"
                                                    : NULL;
    if (kind)
        return FAIL(err, ERROR_UNSUPPORTED, "is a KTX2 %s; only a single flat image is read", kind);
    if (field(file, AT_SCHEME) > KTX2_ZLIB)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "is a KTX2 image in supercompression scheme %u; BasisLZ, Zstandard and zlib "
                    "are read",
                    field(file, AT_SCHEME));
    ktx->scheme = field(file, AT_SCHEME);
    return true;
}

/* The value of a key, if it has at least `length` bytes. */
static const char *find_value(struct bytes pairs, const char *key, size_t length)
{
    size_t key_size = strlen(key) + 1;
    for (size_t at = 0; at + 4 <= pairs.size && field(pairs, at) <= pairs.size - at - 4;
         at += 4 + ((size_t)field(pairs, at) + 3) / 4 * 4)
        if (field(pairs, at) >= key_size + length && !memcmp(pairs.data + at + 4, key, key_size))
            return (const char *)pairs.data + at + 4 + key_size;
    return NULL;
}

bool ktx2_read_description(struct ktx2 *ktx, struct error *err)
{
    struct bytes descriptor, pairs;
    if (!find_part(ktx->file, AT_DESCRIPTOR, 4, &descriptor, err) ||
        !find_part(ktx->file, AT_KEYS, 4, &pairs, err) ||
        !find_part(ktx->file, AT_GLOBAL_DATA, 8, &ktx->global_data, err))
        return false;
    if (descriptor.size <= AT_FLAGS)
        return FAIL(err, ERROR_BAD_ASSET, "the KTX2 image has no data format descriptor");
    ktx->model = descriptor.data[AT_MODEL];
    ktx->srgb = descriptor.data[AT_TRANSFER] == TRANSFER_SRGB;
    ktx->premultiplied = descriptor.data[AT_FLAGS] & FLAG_PREMULTIPLIED;
    for (size_t i = 0, at = AT_CHANNEL; i < 2; i++, at += SAMPLE_BYTES)
        ktx->channels[i] = at < descriptor.size ? descriptor.data[at] & 15 : -1;

    const char *orientation = find_value(pairs, "KTXorientation", 2);
    ktx->from_right = orientation && orientation[0] == 'l';
    ktx->from_bottom = orientation && orientation[1] == 'u';
    ktx->swizzle = find_value(pairs, "KTXswizzle", 4);
    for (int c = 0; ktx->swizzle && c < 4; c++)
        if (!ktx->swizzle[c] || !strchr("rgba01", ktx->swizzle[c]))
            return FAIL(err, ERROR_BAD_ASSET, "the KTX2 image's KTXswizzle is damaged");
    return true;
}

bool ktx2_stored_level(const struct ktx2 *ktx, int level, struct bytes *data, struct error *err)
{
    return find_part(ktx->file, HEADER_BYTES + (size_t)level * LEVEL_ENTRY_BYTES, 8, data, err);
}

static bool inflate_exactly(enum ktx2_scheme scheme, struct bytes stored, uint8_t *out, size_t size)
{
    if (scheme == KTX2_ZSTANDARD)
        return ZSTD_decompress(out, size, stored.data, stored.size) == size;
    uLongf written = size;
    return uncompress(out, &written, stored.data, stored.size) == Z_OK && written == size;
}

bool ktx2_inflate_level(const struct ktx2 *ktx, int level, size_t size, struct buffer *room,
                        const uint8_t **data, struct error *err)
{
    enum { BEST_RATIO = 1 << 15 }; /* Zstandard's: a run of 128 KiB in 4 bytes */
    struct bytes stored;
    if (!ktx2_stored_level(ktx, level, &stored, err))
        return false;
    if (ktx->scheme == KTX2_STORED) {
        *data = stored.data;
        return stored.size >= size || cut_short(err);
    }
    if (size / BEST_RATIO > stored.size)
        return cut_short(err);
    room->size = 0;
    *data = buffer_extend(room, size);
    return inflate_exactly(ktx->scheme, stored, room->data, size) ||
           FAIL(err, ERROR_BAD_ASSET, "the KTX2 image's level %d cannot be decompressed", level);
}
