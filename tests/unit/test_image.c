#include "base/memory.h"
#include "base/srgb.h"
#include "renderer/assets/images/image.h"
#include "renderer/assets/images/plain_png.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void append_to_buffer(png_structp png, png_bytep data, size_t size)
{
    buffer_append(png_get_io_ptr(png), data, size);
}

static struct buffer write_png(const uint8_t *rows, int width, int height, int depth, int type,
                               int filters)
{
    struct buffer file = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, append_to_buffer, NULL);
    png_set_IHDR(png, info, width, height, depth, type, PNG_INTERLACE_NONE, 0, 0);
    png_set_filter(png, 0, filters);
    png_write_info(png, info);
    for (int y = 0; y < height; y++)
        png_write_row(png, rows + y * png_get_rowbytes(png, info));
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return file;
}

/* Few levels make ties, where Paeth's order of preference shows. */
static struct image random_image(int width, int height, enum image_format format, int levels)
{
    uint8_t *bytes = image_allocate(width, height, 4);
    for (int i = 0; i < 4 * width * height; i++)
        bytes[i] = (uint8_t)(lrand48() % levels);
    return (struct image){width, height, format, bytes};
}

static void the_quick_png_reader_undoes_each_of_libpngs_filters(void **state)
{
    (void)state;
    srand48(1);
    for (int round = 0; round < 60; round++) {
        int longest = round < 50 ? 30 : 500, step = 3 + round % 2;
        int width = 1 + (int)(lrand48() % longest), height = 1 + (int)(lrand48() % longest);
        struct image source = random_image(width, height, IMAGE_RGBA8, round % 3 ? 256 : 6);
        const uint8_t *bytes = source.pixels;
        struct buffer file =
            write_png(bytes, width, height, 8, step == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA,
                      PNG_FILTER_NONE << round % 5);
        uint8_t *pixels = image_allocate(width, height, 4);
        assert_true(image_read_plain_png(&(struct decoded){width, height, SAMPLES_RGBA8, pixels},
                                         buffer_view(&file)));
        int wrong = 0;
        for (int i = 0; i < 4 * width * height; i++)
            wrong += pixels[i] != (i % 4 < step ? bytes[i / 4 * step + i % 4] : 255);
        assert_int_equal(wrong, 0);
        free(pixels);
        buffer_release(&file);
        image_release(&source);
    }
}

static void a_cut_or_damaged_png_never_gives_other_pixels(void **state)
{
    (void)state;
    srand48(2);
    struct image source = random_image(9, 7, IMAGE_RGBA8, 256);
    struct buffer file = write_png(source.pixels, 9, 7, 8, PNG_COLOR_TYPE_RGBA, PNG_ALL_FILTERS);
    for (size_t round = 0; round < 2 * file.size; round++) {
        size_t at = round / 2, size = round % 2 ? at : file.size;
        uint8_t *copy = memcpy(memory_zeroed(size, 1), file.data, size);
        if (at < size)
            copy[at] ^= 1 << lrand48() % 8;
        struct image image;
        struct error err;
        if (image_decode(&image, (struct bytes){copy, size}, IMAGE_RGBA8, &default_limits, &err))
            assert_memory_equal(image.pixels, source.pixels, 9 * 7 * 4);
        else
            assert_int_equal(err.code, ERROR_BAD_ASSET);
        image_release(&image);
        free(copy);
    }
    buffer_release(&file);
    image_release(&source);
}

static void heights_keep_sixteen_bits(void **state)
{
    (void)state;
    struct buffer file =
        write_png((const uint8_t[]){0x80, 0x00, 0x80, 0x01}, 2, 1, 16, PNG_COLOR_TYPE_GRAY, 0);
    struct image image;
    struct error err;
    assert_true(image_decode(&image, buffer_view(&file), IMAGE_GREY_FLOAT, &default_limits, &err));
    const float *heights = image.pixels;
    assert_int_equal(lrintf(heights[0] * 65535), 0x8000);
    assert_int_equal(lrintf(heights[1] * 65535), 0x8001);
    image_release(&image);
    buffer_release(&file);
}

/* How much of source pixel `i` lies under pixel `place` of the half, as a share of the latter. */
static double overlap(int i, int side, int place, int half)
{
    double scale = (double)side / half;
    return fmax(0, fmin(i + 1, (place + 1) * scale) - fmax(i, place * scale)) / scale;
}

static double mean_under(const struct image *image, const struct image *half, int index)
{
    int c = index % 4, x = index / 4 % half->width, y = index / 4 / half->width;
    bool srgb = image->format == IMAGE_SRGB_ALPHA8 && c < 3;
    double sum = 0;
    for (int i = 0; i < image->width * image->height; i++) {
        double value = ((const uint8_t *)image->pixels)[4 * i + c] / 255.0;
        sum += (srgb ? srgb_decode(value) : value) *
               overlap(i % image->width, image->width, x, half->width) *
               overlap(i / image->width, image->height, y, half->height);
    }
    return 255 * (!srgb ? sum : sum < 0.0031308 ? 12.92 * sum : 1.055 * pow(sum, 1 / 2.4) - 0.055);
}

static void a_mipmap_is_the_mean_of_the_area_under_each_pixel(void **state)
{
    (void)state;
    srand48(3);
    for (int round = 0; round < 2 * 10 * 6; round++) {
        struct image image = random_image(1 + round / 2 % 10, 1 + round / 20,
                                          round % 2 ? IMAGE_SRGB_ALPHA8 : IMAGE_RGBA8, 256);
        struct image half = image_halve(&image);
        for (int i = 0; i < 4 * half.width * half.height; i++)
            assert_true(fabs(((uint8_t *)half.pixels)[i] - mean_under(&image, &half, i)) < 0.7);
        image_release(&half);
        image_release(&image);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_quick_png_reader_undoes_each_of_libpngs_filters),
        cmocka_unit_test(a_cut_or_damaged_png_never_gives_other_pixels),
        cmocka_unit_test(heights_keep_sixteen_bits),
        cmocka_unit_test(a_mipmap_is_the_mean_of_the_area_under_each_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
