#include "server/worker/float_tiff.h"

#include "base/memory.h"

#include <endian.h>

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "numbers are written as they lie in memory");

enum { SHORT = 3, LONG = 4 };

struct directory_entry {
    uint16_t tag, type;
    uint32_t count, value;
};

void float_tiff_write(struct buffer *file, const float *pixels, uint32_t width, uint32_t height)
{
    const uint32_t header_size = 8, size = width * height * sizeof *pixels;
    const uint32_t directory_offset = header_size + size, next_directory = 0;
    const struct directory_entry directory[] = {
        {256, LONG, 1, width},       /* ImageWidth */
        {257, LONG, 1, height},      /* ImageLength */
        {258, SHORT, 1, 32},         /* BitsPerSample */
        {259, SHORT, 1, 1},          /* Compression: none */
        {262, SHORT, 1, 1},          /* PhotometricInterpretation: 0 is black */
        {273, LONG, 1, header_size}, /* StripOffsets */
        {274, SHORT, 1, 1},          /* Orientation: from the top left */
        {277, SHORT, 1, 1},          /* SamplesPerPixel */
        {278, LONG, 1, height},      /* RowsPerStrip */
        {279, LONG, 1, size},        /* StripByteCounts */
        {284, SHORT, 1, 1},          /* PlanarConfiguration: chunky */
        {339, SHORT, 1, 3},          /* SampleFormat: IEEE floating point */
    };
    const uint16_t entry_count = COUNT_OF(directory);
    buffer_append(file, "II*", 4);
    buffer_append(file, &directory_offset, sizeof directory_offset);
    buffer_append(file, pixels, size);
    buffer_append(file, &entry_count, sizeof entry_count);
    buffer_append(file, directory, sizeof directory);
    buffer_append(file, &next_directory, sizeof next_directory);
}
