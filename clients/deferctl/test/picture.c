#include "clients/deferctl/test/picture.h"

#include "base/memory.h"
#include "clients/deferctl/session/terminal.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PIXELS = 1 << 28,
    BEST_DEFLATE_RATIO = 1032, /* a smaller file cannot hold the pixels that its header promises */
};

struct picture picture_create(int width, int height, int components, int sample_bytes)
{
    struct picture picture = {width, height, components, sample_bytes, NULL};
    picture.data = memory_zeroed(picture_bytes(&picture), 1);
    return picture;
}

static size_t row_bytes(const struct picture *picture)
{
    return (size_t)picture->width * picture->components * picture->sample_bytes;
}

size_t picture_bytes(const struct picture *picture)
{
    return row_bytes(picture) * picture->height;
}

void picture_release(struct picture *picture)
{
    free(picture->data);
    *picture = (struct picture){0};
}

static void on_error(png_structp png, const char *message)
{
    error_set(png_get_error_ptr(png), ERROR_LOCAL, "a broken PNG file: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    struct bytes *rest = png_get_io_ptr(png);
    if (size > rest->size)
        png_error(png, "it ends too early");
    memcpy(to, rest->data, size);
    rest->data += size;
    rest->size -= size;
}

static bool read_rows(png_structp png, png_infop info, size_t file_size, struct picture *picture)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if ((uint64_t)width * height > MOST_PIXELS)
        png_error(png, "it has more pixels than 16384 by 16384");
    if (png_get_rowbytes(png, info) * height / BEST_DEFLATE_RATIO > file_size)
        png_error(png, "it ends too early");
    png_set_expand(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    *picture = picture_create((int)width, (int)height, png_get_channels(png, info),
                              png_get_bit_depth(png, info) / 8);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, picture->data + y * row_bytes(picture), NULL);
    png_read_end(png, NULL);
    return true;
}

bool picture_decode(struct picture *picture, struct bytes file, struct error *err)
{
    static const char lfs[] = "version https://git-lfs";
    if (file.size >= strlen(lfs) && memcmp(file.data, lfs, strlen(lfs)) == 0)
        return FAIL(err, ERROR_LOCAL, "a Git LFS pointer, not a PNG file; run git lfs pull");
    if (png_sig_cmp(file.data, 0, file.size) != 0)
        return FAIL(err, ERROR_LOCAL, "not a PNG file");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        memory_exhausted();
    png_set_read_fn(png, &file, read_bytes);
    bool ok = read_rows(png, info, file.size, picture);
    png_destroy_read_struct(&png, &info, NULL);
    if (!ok)
        picture_release(picture);
    return ok;
}

static void write_bytes(png_structp png, png_bytep data, size_t size)
{
    buffer_append(png_get_io_ptr(png), data, size);
}

void picture_encode(const struct picture *picture, bool small, struct buffer *file)
{
    static const int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                      PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    if (!info)
        memory_exhausted();
    if (setjmp(png_jmpbuf(png)))
        memory_exhausted(); /* nothing else can go wrong with a valid picture */
    png_set_write_fn(png, file, write_bytes, NULL);
    if (!small) {
        png_set_compression_level(png, 1);
        png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    }
    png_set_IHDR(png, info, picture->width, picture->height, 8 * picture->sample_bytes,
                 color_types[picture->components - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (int y = 0; y < picture->height; y++)
        png_write_row(png, picture->data + y * row_bytes(picture));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
}
