/* The format webp. */
#include "base/memory.h"
#include "renderer/encode/encoder.h"

#include <stdlib.h>
#include <webp/encode.h>

enum { LOSSLESS_QUALITY = 100 };

static int append_to_file(const uint8_t *data, size_t size, const WebPPicture *picture)
{
    buffer_append(picture->custom_ptr, data, size);
    return 1;
}

static void fill(WebPPicture *picture, const struct encode_request *request,
                 const struct levels *levels)
{
    int components = samples_layout(request).components, step = components > 1;
    uint8_t *samples = memory_resize(NULL, samples_row_bytes(request), 1);
    for (int row = 0; row < request->height; row++) {
        samples_convert_row(request, levels, row, samples);
        uint32_t *out = picture->argb + (size_t)row * picture->argb_stride;
        const uint8_t *in = samples;
        for (int x = 0; x < request->width; x++, in += components)
            out[x] = (components == 4 ? in[3] : 255U) << 24 | in[0] << 16 | in[step] << 8 |
                     in[step + step];
    }
    free(samples);
}

static bool compress(struct draft *draft, const struct levels *levels, bool lossless)
{
    const struct encode_request *request = draft->request;
    bool small = request->compression == COMPRESSION_SMALL;
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, (float)request->output.quality) ||
        !WebPPictureInit(&picture))
        return false;
    config.method = small ? 4 : 2;
    if (lossless)
        WebPConfigLosslessPreset(&config, small ? 6 : 1);
    config.exact = lossless || !samples_have_alpha(request); /* colours under an alpha of 0 */

    picture.use_argb = 1;
    picture.width = request->width;
    picture.height = request->height;
    picture.writer = append_to_file;
    picture.custom_ptr = &draft->file;
    draft->file.size = 0;
    if (!WebPPictureAlloc(&picture))
        return false;
    fill(&picture, request, levels);
    bool ok = WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    return ok;
}

/* A lossy file has only 512 KiB for its blocks' headers, which a huge picture can pass. */
static bool write_image(struct draft *draft, const struct strip *strip)
{
    bool lossy = draft->request->output.quality < LOSSLESS_QUALITY;
    if (!(lossy && compress(draft, &strip->levels, false)) &&
        !compress(draft, &strip->levels, true))
        memory_exhausted();
    return true;
}

const struct encoder webp_encoder = {.write_strip = write_image, .undivided = true};
