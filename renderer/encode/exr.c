/* The format exr: 32-bit floats under the names that every reader opens, Y or RGB or RGBA. */
#include "base/memory.h"
#include "base/srgb.h"
#include "renderer/encode/encoder.h"
#include "renderer/encode/exr_shim.h"

#include <string.h>

struct source {
    struct draft *draft;
    struct sample_layout layout;
    int channels; /* in the file, where two components get a third of zeros */
    uint8_t *samples;
};

/* OpenEXR's colours are linear, and multiplied by their alpha. */
static void convert_color(const uint8_t *in, int components, float *out)
{
    float alpha = components == 4 ? (out[3] = (float)in[3] / 255) : 1;
    for (int c = 0; c < 3; c++)
        out[c] = srgb_tables()->to_float[in[c]] * alpha;
}

static void get_row(void *context, int row, float *out)
{
    const struct source *source = context;
    const struct encode_request *request = source->draft->request;
    int components = source->layout.components, bytes = source->layout.bytes;
    size_t pixel_bytes = (size_t)components * bytes;
    bool is_color = channel_rows[request->output.channel].source == SOURCE_PICTURE;
    samples_convert_row(request, NULL, row, source->samples);
    const uint8_t *in = source->samples;
    for (int x = 0; x < request->width; x++, in += pixel_bytes, out += source->channels) {
        if (is_color)
            convert_color(in, components, out);
        else if (bytes == sizeof(float))
            memcpy(out, in, pixel_bytes);
        else if (bytes == 2)
            out[0] = (float)(in[0] | in[1] << 8);
        else
            for (int c = 0; c < components; c++)
                out[c] = in[c];
    }
}

static void put_bytes(void *context, size_t offset, const void *data, size_t size)
{
    struct buffer *file = &((struct source *)context)->draft->file;
    if (offset + size > file->size)
        buffer_extend(file, offset + size - file->size);
    memcpy(file->data + offset, data, size);
}

static bool write_image(struct draft *draft, const struct strip *strip)
{
    (void)strip;
    const struct encode_request *request = draft->request;
    struct sample_layout layout = samples_layout(request);
    draft->state = memory_resize(NULL, samples_row_bytes(request), 1);
    struct source source = {draft, layout, layout.components == 2 ? 3 : layout.components,
                            draft->state};
    struct exr_writing writing = {.width = request->width,
                                  .height = request->height,
                                  .channels = source.channels,
                                  .zip_level = request->compression == COMPRESSION_FAST ? 1 : 7,
                                  .context = &source,
                                  .get_row = get_row,
                                  .put_bytes = put_bytes};
    if (!exr_write(&writing))
        memory_exhausted();
    return true;
}

const struct encoder exr_encoder = {.write_strip = write_image, .undivided = true};
