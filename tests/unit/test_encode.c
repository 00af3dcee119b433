#include "base/memory.h"
#include "renderer/assets/images/image.h"
#include "renderer/assets/meshes/npy.h"
#include "renderer/encode/encode.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static struct buffer encode_on(unsigned threads, struct encode_request request, bool *warned)
{
    struct task_pool *pool = task_pool_create(threads);
    struct encoding *encoding = encoding_start(pool, &request);
    struct encoded encoded = encoding_wait(encoding);
    struct buffer file = {0};
    buffer_append(&file, encoded.file.data, encoded.file.size);
    if (warned)
        *warned = encoded.warning != NULL;
    encoding_destroy(encoding);
    task_pool_destroy(pool);
    return file;
}

/* The samples as libpng reads them, which checks every CRC and the Adler-32. */
static void *through_png(struct encode_request request, uint32_t format, bool *warned)
{
    struct buffer file = encode_on(2, request, warned);
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&png, file.data, file.size));
    assert_int_equal(png.width, request.width);
    assert_int_equal(png.height, request.height);
    assert_int_equal(png.format, format);
    void *samples = memory_zeroed(PNG_IMAGE_SIZE(png), 1);
    assert_true(png_image_finish_read(&png, NULL, samples, 0, NULL));
    assert_int_equal(png.warning_or_error, 0);
    buffer_release(&file);
    return samples;
}

static struct encode_request one_row(enum channel channel, enum format format, const void *pixels,
                                     int width)
{
    return (struct encode_request){
        .output = {.name = "x", .channel = channel, .format = format, .unit = 0.001},
        .width = width,
        .height = 1,
        .pixels = pixels};
}

static void assert_picture(struct encode_request request, uint32_t format, const uint8_t *expected)
{
    uint8_t *samples = through_png(request, format, NULL);
    assert_memory_equal(samples, expected, (size_t)request.width * PNG_IMAGE_PIXEL_SIZE(format));
    free(samples);
}

/* Flat, smooth or noisy: each compresses in its own way. */
static uint8_t *random_bytes(size_t size, int kind)
{
    uint8_t *bytes = memory_zeroed(size, 1);
    for (size_t i = 0; kind > 0 && i < size; i++)
        bytes[i] = (uint8_t)(kind == 1 ? i / 97 + lrand48() % 3 : (size_t)lrand48());
    return bytes;
}

static void any_picture_comes_back_from_libpng_and_from_our_reader(void **state)
{
    (void)state;
    srand48(1);
    for (int round = 0; round < 96; round++) {
        int longest = round < 72 ? 20 : 600;
        struct encode_request request = {
            .width = round == 95 ? 8192 : 1 + (int)(lrand48() % longest),
            .height = round == 95 ? 40 : 1 + (int)(lrand48() % longest),
            .keep_alpha = round % 2,
            .compression = round / 2 % 2 ? COMPRESSION_SMALL : COMPRESSION_FAST,
        };
        size_t count = (size_t)request.width * request.height, kept = round % 2 ? 4 : 3;
        uint8_t *pixels = random_bytes(4 * count, round % 3);
        request.pixels = pixels;
        uint8_t *samples = through_png(request, kept == 4 ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB, NULL);

        struct buffer file = encode_on(0, request, NULL);
        struct image image;
        struct error err;
        assert_true(image_decode(&image, buffer_view(&file), IMAGE_RGBA8, &default_limits, &err));
        size_t wrong = 0;
        for (size_t i = 0; i < count; i++) {
            pixels[4 * i + 3] |= kept == 4 ? 0 : 255;
            wrong += memcmp(samples + kept * i, pixels + 4 * i, kept) != 0;
        }
        assert_int_equal(wrong, 0);
        assert_memory_equal(image.pixels, pixels, 4 * count);
        image_release(&image);
        buffer_release(&file);
        free(samples);
        free(pixels);
    }
}

/* Random bits as floats include NaN and numbers of every size. */
static void bytes_do_not_depend_on_threads_whatever_the_values(void **state)
{
    (void)state;
    srand48(2);
    enum { WIDTH = 301, HEIGHT = 203 };
    float *pixels = (float *)random_bytes((size_t)WIDTH * HEIGHT * 16, 2);
    pixels[0] = INFINITY;
    pixels[1] = -INFINITY;
    for (int i = 0; i < 2 * CHANNEL_COUNT; i++) {
        struct encode_request request =
            one_row(i / 2, i % 2 ? FORMAT_NPY : FORMAT_PNG, pixels, WIDTH);
        request.height = HEIGHT;
        if (!format_takes(request.output.format, request.output.channel))
            continue;
        struct buffer alone = encode_on(0, request, NULL), shared = encode_on(3, request, NULL);
        assert_int_equal(alone.size, shared.size);
        assert_memory_equal(alone.data, shared.data, alone.size);
        buffer_release(&alone);
        buffer_release(&shared);
    }
    free(pixels);
}

static void millimetres_round_and_never_wrap_or_vanish(void **state)
{
    (void)state;
    const float metres[] = {0, 1e-6F, 0.0014F, 0.0016F, 1.234F, 65.535F, NAN, 65.536F, INFINITY};
    const uint16_t expected[] = {0, 1, 1, 2, 1234, 65535, 0, 65535, 65535};
    for (int width = 1; width <= (int)COUNT_OF(metres); width++) {
        bool warned = false;
        uint16_t *samples = through_png(one_row(CHANNEL_DEPTH, FORMAT_PNG16, metres, width),
                                        PNG_FORMAT_LINEAR_Y, &warned);
        assert_memory_equal(samples, expected, width * sizeof *samples);
        assert_int_equal(warned, width > 7);
        free(samples);
    }
}

static void depth_is_ranged_over_surfaces_unless_a_range_is_given(void **state)
{
    (void)state;
    struct encode_request request =
        one_row(CHANNEL_DEPTH, FORMAT_PNG, (const float[]){0, 2, 3, 7}, 4);
    assert_picture(request, PNG_FORMAT_GRAY, (const uint8_t[]){0, 255, 212, 40});
    request.output.range = (struct optional_vector){true, {6, 1}};
    assert_picture(request, PNG_FORMAT_GRAY, (const uint8_t[]){0, 204, 153, 0});
    assert_picture(one_row(CHANNEL_DEPTH, FORMAT_PNG, (const float[]){3, 3.0000005F, 0}, 3),
                   PNG_FORMAT_GRAY, (const uint8_t[]){255, 255, 0});
}

static void albedo_returns_every_srgb_byte(void **state)
{
    (void)state;
    float pixels[256][4];
    uint8_t expected[256][3];
    for (int byte = 0; byte < 256; byte++) {
        double linear = byte <= 10 ? byte / 3294.6 : pow((byte + 14.025) / 269.025, 2.4);
        pixels[byte][0] = pixels[byte][1] = pixels[byte][2] = (float)linear;
        pixels[byte][3] = 1;
        memset(expected[byte], byte, 3);
    }
    assert_picture(one_row(CHANNEL_ALBEDO, FORMAT_PNG, pixels, 256), PNG_FORMAT_RGB, expected[0]);
}

static void every_id_has_its_own_colour_and_only_0_is_dark(void **state)
{
    (void)state;
    uint16_t *ids = memory_zeroed(65536, 4);
    for (size_t i = 0; i < 65536; i++)
        ids[2 * i] = (uint16_t)i;
    uint8_t *colors =
        through_png(one_row(CHANNEL_ID, FORMAT_PNG, ids, 65536), PNG_FORMAT_RGB, NULL);
    bool *seen = memory_zeroed(1 << 24, sizeof *seen);
    for (size_t i = 0; i < 65536; i++) {
        const uint8_t *color = colors + 3 * i;
        int packed = color[0] << 16 | color[1] << 8 | color[2];
        assert_false(seen[packed]);
        seen[packed] = true;
        assert_true(i == 0 ? packed == 0 : color[0] + color[1] + color[2] > 128);
    }
    free(seen);
    free(colors);
    free(ids);
}

static void npy_holds_only_the_channels_components(void **state)
{
    (void)state;
    const float pixels[] = {1, 2, 3, 1, 4, 5, 6, 1};
    struct buffer file = encode_on(1, one_row(CHANNEL_UV, FORMAT_NPY, pixels, 2), NULL);
    struct npy_array array;
    struct error err;
    assert_true(npy_parse(&array, buffer_view(&file), &err));
    assert_int_equal(array.axes, 3);
    assert_memory_equal(array.shape, ((const size_t[]){1, 2, 2}), 3 * sizeof(size_t));
    assert_memory_equal(array.data, ((const float[]){1, 2, 4, 5}), 4 * sizeof(float));
    buffer_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_picture_comes_back_from_libpng_and_from_our_reader),
        cmocka_unit_test(bytes_do_not_depend_on_threads_whatever_the_values),
        cmocka_unit_test(millimetres_round_and_never_wrap_or_vanish),
        cmocka_unit_test(depth_is_ranged_over_surfaces_unless_a_range_is_given),
        cmocka_unit_test(albedo_returns_every_srgb_byte),
        cmocka_unit_test(every_id_has_its_own_colour_and_only_0_is_dark),
        cmocka_unit_test(npy_holds_only_the_channels_components),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
