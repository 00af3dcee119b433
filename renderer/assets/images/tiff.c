/* The first image of a TIFF file, through libtiff. */
#include "protocol/limits.h"
#include "renderer/assets/images/codec.h"

#include <endian.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

enum { CAUSE_BYTES = 1024 }; /* as TIFFRGBAImageBegin demands */

struct source {
    struct bytes file;
    uint64_t position;
};

/* Before version 4.5, libtiff has only handlers for the whole process. */
static _Thread_local char first_cause[CAUSE_BYTES];

static void note_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    if (!first_cause[0])
        vsnprintf(first_cause, sizeof first_cause, format, arguments);
}

static void set_handlers(void)
{
    TIFFSetErrorHandler(note_error);
    TIFFSetWarningHandler(NULL);
}

/* The file, in memory */

static tmsize_t read_bytes(thandle_t handle, void *out, tmsize_t count)
{
    struct source *source = handle;
    if (source->position >= source->file.size)
        return 0;
    size_t left = source->file.size - source->position;
    size_t size = (size_t)count < left ? (size_t)count : left;
    memcpy(out, source->file.data + source->position, size);
    source->position += size;
    return (tmsize_t)size;
}

static toff_t file_size(thandle_t handle)
{
    return ((struct source *)handle)->file.size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    struct source *source = handle;
    toff_t base = whence == SEEK_SET   ? 0
                  : whence == SEEK_CUR ? source->position
                                       : file_size(handle);
    return source->position = base + offset;
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* Pixels */

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* Any kind of image, with 8 bits a sample. */
static bool read_rgba8(TIFF *tiff, struct decoded *out)
{
    uint16_t count = 0, *extras = NULL;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &extras);
    uint16_t meaning = count ? extras[0] : EXTRASAMPLE_UNSPECIFIED;
    /* libtiff would multiply the colours by a plain alpha, and leaves them alone for this kind. */
    if (meaning == EXTRASAMPLE_UNASSALPHA)
        extras[0] = EXTRASAMPLE_ASSOCALPHA;
    TIFFRGBAImage image;
    if (!TIFFRGBAImageBegin(&image, tiff, true, first_cause))
        return false;
    image.req_orientation = ORIENTATION_TOPLEFT;
    uint32_t *pixels = out->pixels = image_allocate(out->width, out->height, 4);
    bool ok = TIFFRGBAImageGet(&image, pixels, out->width, out->height);
    TIFFRGBAImageEnd(&image);
    /* Photoshop keeps masks in extra samples that it does not call alpha. */
    uint32_t opaque = meaning == EXTRASAMPLE_UNSPECIFIED ? 0xff000000 : 0;
    for (size_t i = 0; ok && i < (size_t)out->width * out->height; i++)
        pixels[i] = htole32(pixels[i] | opaque);
    if (ok && meaning == EXTRASAMPLE_ASSOCALPHA)
        image_unpremultiply(out);
    return ok;
}

/* Grey or RGB samples side by side in strips, from the top: how height and HDR maps are kept. */
static bool has_plain_rows(TIFF *tiff, int channels)
{
    uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    return !TIFFIsTiled(tiff) && channels >= 1 && channels <= 4 &&
           photometric == (channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB) &&
           (channels == 1 || short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) &&
           short_field(tiff, TIFFTAG_ORIENTATION) == ORIENTATION_TOPLEFT;
}

static void store_deep_row(struct decoded *out, int y, const void *row, size_t channels)
{
    for (size_t x = 0, pixel = (size_t)y * out->width; x < (size_t)out->width; x++, pixel++) {
        for (size_t c = 0; c < 3; c++) {
            size_t sample = x * channels + (channels < 3 ? 0 : c);
            if (out->type == SAMPLES_RGBA16)
                ((uint16_t *)out->pixels)[4 * pixel + c] = ((const uint16_t *)row)[sample];
            else
                ((float *)out->pixels)[3 * pixel + c] =
                    fminf(fmaxf(((const float *)row)[sample], 0), FLT_MAX);
        }
        if (out->type == SAMPLES_RGBA16)
            ((uint16_t *)out->pixels)[4 * pixel + 3] = UINT16_MAX;
    }
}

static bool read_deep(TIFF *tiff, struct decoded *out, enum sample_type type, int channels)
{
    out->type = type;
    out->pixels = image_allocate(out->width, out->height, type == SAMPLES_RGBA16 ? 8 : 12);
    void *row = image_allocate(out->width, channels, sizeof(float));
    int y = 0;
    for (; y < out->height && TIFFReadScanline(tiff, row, y, 0) == 1; y++)
        store_deep_row(out, y, row, channels);
    free(row);
    return y == out->height;
}

static bool read_image(TIFF *tiff, struct decoded *out, enum codec_task task)
{
    uint32_t width = 0, height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    out->width = width < INT_MAX ? (int)width : INT_MAX;
    out->height = height < INT_MAX ? (int)height : INT_MAX;
    if (task == CODEC_MEASURE)
        return true;
    /* libtiff takes the memory for a whole tile, which the image's size does not bound. */
    if (TIFFIsTiled(tiff) && TIFFTileSize64(tiff) > 16 * ((uint64_t)width * height + MIB)) {
        snprintf(first_cause, sizeof first_cause, "its tiles are far larger than the image");
        return false;
    }
    int channels = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL);
    int bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE);
    int format = short_field(tiff, TIFFTAG_SAMPLEFORMAT);
    bool is_float = bits == 32 && format == SAMPLEFORMAT_IEEEFP;
    bool keeps_16_bits = bits == 16 && format == SAMPLEFORMAT_UINT && task == CODEC_DECODE_DEEP;
    if ((is_float || keeps_16_bits) && has_plain_rows(tiff, channels))
        return read_deep(tiff, out, is_float ? SAMPLES_RGB_FLOAT : SAMPLES_RGBA16, channels);
    return read_rgba8(tiff, out);
}

static bool read_tiff(struct decoded *out, struct bytes file, enum codec_task task,
                      struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_handlers);
    first_cause[0] = '\0';
    struct source source = {.file = file};
    TIFF *tiff = TIFFClientOpen("TIFF", "rm", &source, read_bytes, read_bytes, seek, close_nothing,
                                file_size, NULL, NULL);
    bool ok = tiff && read_image(tiff, out, task);
    if (tiff)
        TIFFClose(tiff);
    return ok || FAIL(err, ERROR_BAD_ASSET,
                      "the TIFF image is cut short, damaged or of a kind that is not read: %.200s",
                      first_cause);
}

static bool is_tiff(struct bytes file)
{
    /* Its version is 42, or 43 with 64-bit offsets, in the byte order that the letters give. */
    bool big_endian = image_has_signature(file, 0, "MM");
    if (file.size < 4 || !(big_endian || image_has_signature(file, 0, "II")))
        return false;
    int version = file.data[2 + big_endian] | file.data[3 - big_endian] << 8;
    return version == TIFF_VERSION_CLASSIC || version == TIFF_VERSION_BIG;
}

const struct image_codec tiff_codec = {"TIFF", is_tiff, read_tiff};
