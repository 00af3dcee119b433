/* The decoders behind image.h, each in a file of its own. Private to it. */
#pragma once

#include "renderer/assets/images/codec.h"

/* Tried in this order. TGA has no signature, so its codec is the last. */
#define IMAGE_CODECS(X) \
    X(png_codec)        \
    X(jpeg_codec)       \
    X(webp_codec)       \
    X(ktx2_codec)       \
    X(dds_codec)        \
    X(tiff_codec)       \
    X(exr_codec)        \
    X(pnm_codec)        \
    X(stb_codec)

#define X(codec) extern const struct image_codec codec;
IMAGE_CODECS(X)
#undef X
