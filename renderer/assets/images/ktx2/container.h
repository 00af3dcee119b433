/* The parts of a KTX2 file, as the KTX File Format Specification 2.0 lays them out. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum ktx2_scheme { KTX2_STORED, KTX2_BASIS_LZ, KTX2_ZSTANDARD, KTX2_ZLIB };

/* The Data Format Specification's colour models. */
enum { KTX2_MODEL_ETC1S = 163, KTX2_MODEL_UASTC = 166 };

/* Points into the file. */
struct ktx2 {
    struct bytes file;
    int width, height;
    int level_count;    /* at least 1, and none is smaller than a texel */
    uint32_t vk_format; /* 0 for ETC1S and UASTC */
    enum ktx2_scheme scheme;

    /* From ktx2_read_description */
    int model;
    int channels[2]; /* of the first two samples, by the model's numbers; or -1 */
    bool srgb, premultiplied;
    bool from_right, from_bottom;
    const char *swizzle; /* four of "rgba01", or NULL */
    struct bytes global_data;
};

/* Refuses all but a single flat image. */
bool ktx2_read_header(struct ktx2 *ktx, struct bytes file, struct error *err);
bool ktx2_read_description(struct ktx2 *ktx, struct error *err);

/* A level's bytes as the file has them. */
bool ktx2_stored_level(const struct ktx2 *ktx, int level, struct bytes *data, struct error *err);

/* Its `size` bytes without Zstandard or zlib. They may be in `room`, which the caller releases. */
bool ktx2_inflate_level(const struct ktx2 *ktx, int level, size_t size, struct buffer *room,
                        const uint8_t **data, struct error *err);
