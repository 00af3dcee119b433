#include "renderer/assets/file_types.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define SIGNATURE(offset, magic, description)         \
    {                                                 \
        offset, sizeof(magic) - 1, magic, description \
    }

static const struct {
    size_t offset, size;
    const char *magic, *description;
} signatures[] = {
    SIGNATURE(0, "\x89PNG", "a PNG image"),
    SIGNATURE(0, "\xff\xd8\xff", "a JPEG image"),
    SIGNATURE(8, "WEBPVP8", "a WebP image"),
    SIGNATURE(0, "#?RADIANCE", "a Radiance HDR image"),
    SIGNATURE(0, "#?RGBE", "a Radiance HDR image"),
    SIGNATURE(0, "GIF8", "a GIF image"),
    SIGNATURE(0, "II*\0", "a TIFF image"),
    SIGNATURE(0, "MM\0*", "a TIFF image"),
    SIGNATURE(0, "\xabKTX 20", "a KTX2 image"),
    SIGNATURE(0, "\xabKTX 11", "a KTX image"),
    SIGNATURE(0, "DDS |", "a DDS image"),
    SIGNATURE(0, "v/1\x01", "an OpenEXR image"),
    SIGNATURE(0, "8BPS", "a Photoshop image"),
    SIGNATURE(4, "ftypavif", "an AVIF image"),
    SIGNATURE(4, "ftypheic", "a HEIC image"),
    SIGNATURE(0, "glTF", "a binary glTF model"),
    SIGNATURE(0, "Kaydara FBX", "an FBX model"),
    SIGNATURE(0, "BLENDER", "a Blender file"),
    SIGNATURE(0, "PXR-USDC", "a USD file"),
    SIGNATURE(0, "\x93NUMPY", "a NumPy array"),
    SIGNATURE(0, "PK\x03\x04", "a ZIP archive"),
    SIGNATURE(0, "\x1f\x8b\x08", "a gzip archive"),
    SIGNATURE(0, "%PDF-", "a PDF document"),
};

/* In any letter case, and after a byte-order mark and white space. */
static bool text_starts_with(struct bytes content, const char *start)
{
    size_t at = content.size >= 3 && memcmp(content.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (at < content.size && isspace(content.data[at]))
        at++;
    return content.size - at >= strlen(start) &&
           strncasecmp((const char *)content.data + at, start, strlen(start)) == 0;
}

const char *file_describe_content(struct bytes content)
{
    if (content.size == 0)
        return "an empty file";
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        size_t offset = signatures[i].offset, size = signatures[i].size;
        if (content.size >= offset + size &&
            memcmp(content.data + offset, signatures[i].magic, size) == 0)
            return signatures[i].description;
    }
    if (text_starts_with(content, "version https://git-lfs"))
        return "a Git LFS pointer";
    if (text_starts_with(content, "<!doctype html") || text_starts_with(content, "<html"))
        return "an HTML page";
    return NULL;
}
