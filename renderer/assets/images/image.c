#include "renderer/assets/images/image.h"

#include "base/linalg.h"
#include "base/memory.h"
#include "base/srgb.h"
#include "renderer/assets/file_types.h"
#include "renderer/assets/images/image_codecs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

size_t image_pixel_bytes(enum image_format format)
{
    return format == IMAGE_RGB_FLOAT ? 12 : 4;
}

void image_release(struct image *image)
{
    free(image->pixels);
    *image = (struct image){0};
}

static const struct image_codec *const codecs[] = {
#define X(codec) &(codec),
    IMAGE_CODECS(X)
#undef X
};

static void refuse_type(struct bytes file, struct error *err)
{
    const char *content = file_describe_content(file);
    struct buffer types = {0};
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        buffer_printf(&types, "%s%s", i ? ", " : "", codecs[i]->name);
    if (content && !strstr(content, " image"))
        error_set(err, ERROR_BAD_ASSET, "is not an image but %s", content);
    else
        error_set(err, content ? ERROR_UNSUPPORTED : ERROR_BAD_ASSET,
                  "is %s; the types that can be read are %.*s",
                  content ? content : "not a readable image", (int)types.size, (char *)types.data);
    buffer_release(&types);
}

static const struct image_codec *codec_for(struct bytes file, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (codecs[i]->recognises(file))
            return codecs[i];
    refuse_type(file, err);
    return NULL;
}

static const struct image_codec *measure(struct decoded *size, struct bytes file,
                                         const struct limits *limits, struct error *err)
{
    const struct image_codec *codec = codec_for(file, err);
    if (!codec || !codec->read(size, file, CODEC_MEASURE, err))
        return NULL;
    if (size->width < 1 || size->height < 1)
        error_set(err, ERROR_BAD_ASSET, "the image has no pixels");
    else if ((uint64_t)size->width > limits->texture_side ||
             (uint64_t)size->height > limits->texture_side)
        error_set(err, ERROR_LIMIT,
                  "the image has %dx%d pixels; the limit texture_side is %" PRIu64, size->width,
                  size->height, limits->texture_side);
    else
        return codec;
    return NULL;
}

bool image_measure(struct bytes file, const struct limits *limits, int *width, int *height,
                   struct error *err)
{
    struct decoded size = {0};
    bool ok = measure(&size, file, limits, err) != NULL;
    *width = size.width;
    *height = size.height;
    return ok;
}

/* As stored: 0 to 1 unless it is radiance. */
static float stored_value(const struct decoded *source, size_t pixel, int component)
{
    if (source->type == SAMPLES_RGBA8)
        return ((const uint8_t *)source->pixels)[4 * pixel + component] / 255.0F;
    if (source->type == SAMPLES_RGBA16)
        return ((const uint16_t *)source->pixels)[4 * pixel + component] / 65535.0F;
    return ((const float *)source->pixels)[3 * pixel + component];
}

static void convert_to_radiance(const struct decoded *source, size_t count, float *out)
{
    const float *decode = srgb_tables()->to_float;
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            *out++ = source->type == SAMPLES_RGBA8
                         ? decode[((const uint8_t *)source->pixels)[4 * i + c]]
                         : (float)srgb_decode(stored_value(source, i, c));
}

static void convert_from_radiance(const struct decoded *source, size_t count, bool srgb,
                                  uint8_t *out)
{
    const uint8_t *encode = srgb_tables()->from_linear;
    for (size_t i = 0; i < count; i++) {
        for (int c = 0; c < 3; c++) {
            double value = clamp(stored_value(source, i, c), 0, 1);
            *out++ = srgb ? encode[lrint(value * SRGB_LINEAR_MAX)] : (uint8_t)lrint(value * 255);
        }
        *out++ = 255;
    }
}

/* Takes the pixels over if they need no change. */
static struct image convert(struct decoded *source, enum image_format format)
{
    struct image image = {source->width, source->height, format, source->pixels};
    bool bytes = format == IMAGE_SRGB_ALPHA8 || format == IMAGE_RGBA8;
    if (source->type == (bytes ? SAMPLES_RGBA8 : SAMPLES_RGB_FLOAT) && format != IMAGE_GREY_FLOAT) {
        source->pixels = NULL;
        return image;
    }
    size_t count = (size_t)image.width * image.height;
    image.pixels = image_allocate(image.width, image.height, image_pixel_bytes(format));
    if (bytes)
        convert_from_radiance(source, count, format == IMAGE_SRGB_ALPHA8, image.pixels);
    else if (format == IMAGE_RGB_FLOAT)
        convert_to_radiance(source, count, image.pixels);
    else
        for (size_t i = 0; i < count; i++)
            ((float *)image.pixels)[i] = (float)clamp(stored_value(source, i, 0), 0, 1);
    return image;
}

static int decode(struct image *levels, struct bytes file, enum image_format format,
                  enum codec_task task, const struct limits *limits, struct error *err)
{
    levels[0] = (struct image){0};
    struct decoded size = {0};
    const struct image_codec *codec = measure(&size, file, limits, err);
    if (!codec)
        return 0;
    uint64_t bytes = (uint64_t)size.width * size.height * image_pixel_bytes(format);
    if (bytes > limits->texture_bytes)
        return FAIL(err, ERROR_LIMIT,
                    "the image needs %" PRIu64 " bytes; the limit texture_bytes is %" PRIu64, bytes,
                    limits->texture_bytes);
    bool deep = format == IMAGE_GREY_FLOAT || format == IMAGE_RGB_FLOAT;
    struct decoded decoded[IMAGE_MOST_LEVELS] = {0};
    bool ok = codec->read(decoded, file, deep ? CODEC_DECODE_DEEP : task, err);
    int count = 0;
    for (; count < IMAGE_MOST_LEVELS && decoded[count].pixels; count++) {
        if (ok)
            levels[count] = convert(&decoded[count], format);
        free(decoded[count].pixels);
    }
    return ok ? count : 0;
}

bool image_decode(struct image *image, struct bytes file, enum image_format format,
                  const struct limits *limits, struct error *err)
{
    return decode(image, file, format, CODEC_DECODE, limits, err) > 0;
}

int image_decode_levels(struct image levels[IMAGE_MOST_LEVELS], struct bytes file,
                        enum image_format format, const struct limits *limits, struct error *err)
{
    return decode(levels, file, format, CODEC_DECODE_MIPMAPS, limits, err);
}
