#include "renderer/assets/images/codec.h"

#include <webp/decode.h>

static bool read_webp(struct decoded *out, struct bytes file, enum codec_task task,
                      struct error *err)
{
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file.data, file.size, &features) != VP8_STATUS_OK)
        return FAIL(err, ERROR_BAD_ASSET, "the WebP image's header is cut short or damaged");
    if (features.has_animation)
        return FAIL(err, ERROR_UNSUPPORTED, "is an animated WebP image; only still ones are read");
    out->width = features.width;
    out->height = features.height;
    if (task == CODEC_MEASURE)
        return true;
    out->pixels = image_allocate(out->width, out->height, 4);
    if (!WebPDecodeRGBAInto(file.data, file.size, out->pixels, (size_t)4 * out->width * out->height,
                            4 * out->width))
        return FAIL(err, ERROR_BAD_ASSET, "the WebP image is cut short or damaged");
    return true;
}

static bool is_webp(struct bytes file)
{
    return image_has_signature(file, 0, "RIFF") && image_has_signature(file, 8, "WEBP");
}

const struct image_codec webp_codec = {"WebP", is_webp, read_webp};
