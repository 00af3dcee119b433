#include "renderer/assets/images/exif.h"

#include <string.h>

enum { MARKER_APP1 = 0xe1, MARKER_SCAN = 0xda, TAG_ORIENTATION = 0x112, ENTRY_BYTES = 12 };

/* 0 beyond the end. */
static size_t read_number(struct bytes data, size_t offset, size_t length, bool little_endian)
{
    size_t value = 0;
    for (size_t i = 0; i < length && offset < data.size && length <= data.size - offset; i++)
        value = value << 8 | data.data[offset + (little_endian ? length - 1 - i : i)];
    return value;
}

/* The TIFF structure in the Exif segment, or nothing. */
static struct bytes find_tiff(struct bytes file)
{
    static const char signature[] = "Exif\0";
    const size_t header = 4 + sizeof signature;
    size_t at = read_number(file, 0, 2, false) == 0xffd8 ? 2 : file.size;
    while (read_number(file, at, 1, false) == 0xff) {
        size_t marker = read_number(file, at + 1, 1, false);
        size_t size = 2 + read_number(file, at + 2, 2, false);
        if (marker == MARKER_SCAN || size > file.size - at)
            break;
        if (marker == MARKER_APP1 && size > header &&
            memcmp(file.data + at + 4, signature, sizeof signature) == 0)
            return (struct bytes){file.data + at + header, size - header};
        at += size;
    }
    return (struct bytes){0};
}

struct orientation exif_orientation(struct bytes file)
{
    struct bytes tiff = find_tiff(file);
    bool little = read_number(tiff, 0, 1, false) == 'I';
    size_t directory = read_number(tiff, 4, 4, little), tag = 1;
    for (size_t i = 0; i < read_number(tiff, directory, 2, little); i++) {
        size_t entry = directory + 2 + i * ENTRY_BYTES;
        if (read_number(tiff, entry, 2, little) == TAG_ORIENTATION)
            tag = read_number(tiff, entry + 8, 2, little);
    }
    return (struct orientation){.mirror_x = tag == 2 || tag == 3 || tag == 6 || tag == 7,
                                .mirror_y = tag == 3 || tag == 4 || tag == 7 || tag == 8,
                                .transpose = tag >= 5 && tag <= 8};
}
