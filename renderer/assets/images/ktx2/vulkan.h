/* The formats that a KTX2 file names by Vulkan's numbers: plain texels, and BC1 to BC7. */
#pragma once

#include "renderer/assets/images/bcn.h"

enum vulkan_coding { VULKAN_UNORM, VULKAN_FLOAT, VULKAN_B10G11R11, VULKAN_E5B9G9R9 };

struct vulkan_format {
    uint32_t number, twin; /* sRGB is stored like UNORM */
    int components, component_bytes;
    enum vulkan_coding coding;
    enum bcn blocks;
    bool blue_first, opaque, is_signed;
};

/* NULL if it is not read. */
const struct vulkan_format *vulkan_find_format(uint32_t number);

size_t vulkan_image_bytes(const struct vulkan_format *format, int width, int height);

/* Gives `out` a type and pixels. One component is grey; after two come 0 and an opaque alpha. */
void vulkan_decode(const struct vulkan_format *format, const uint8_t *data, bool keep_16_bits,
                   struct decoded *out);
