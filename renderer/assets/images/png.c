#include "base/memory.h"
#include "renderer/assets/images/codec.h"
#include "renderer/assets/images/plain_png.h"

#include <png.h>
#include <string.h>

static void fail(png_structp png, const char *cause)
{
    error_set(png_get_error_ptr(png), ERROR_BAD_ASSET, "the PNG image is damaged: %s", cause);
    png_longjmp(png, 1);
}

/* libpng warns only about chunks that do not decide the pixels. */
static void ignore_warning(png_structp png, const char *cause)
{
    (void)png;
    (void)cause;
}

static void read_bytes(png_structp png, uint8_t *out, size_t size)
{
    struct bytes *rest = png_get_io_ptr(png);
    if (size > rest->size) {
        error_set(png_get_error_ptr(png), ERROR_BAD_ASSET, "the PNG image is cut short");
        png_longjmp(png, 1);
    }
    memcpy(out, rest->data, size);
    *rest = (struct bytes){rest->data + size, rest->size - size};
}

static void read_rows(png_structp png, png_infop info, const struct decoded *out)
{
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    if (out->type == SAMPLES_RGBA16)
        png_set_swap(png);
    else
        png_set_scale_16(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < out->height; y++)
            png_read_row(png, (uint8_t *)out->pixels + y * row_bytes, NULL);
}

static bool read_or_jump(png_structp png, png_infop info, struct decoded *out, struct bytes file,
                         enum codec_task task)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours give the better message */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* profiles, text, gamma */
    png_read_info(png, info);
    out->width = (int)png_get_image_width(png, info);
    out->height = (int)png_get_image_height(png, info);
    if (task == CODEC_MEASURE)
        return true;
    bool deep = task == CODEC_DECODE_DEEP && png_get_bit_depth(png, info) == 16;
    out->type = deep ? SAMPLES_RGBA16 : SAMPLES_RGBA8;
    out->pixels = image_allocate(out->width, out->height, deep ? 8 : 4);
    if (!image_read_plain_png(out, file))
        read_rows(png, info, out);
    return true;
}

static bool read_png(struct decoded *out, struct bytes file, enum codec_task task,
                     struct error *err)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        memory_exhausted();
    struct bytes rest = file;
    png_set_read_fn(png, &rest, read_bytes);
    bool ok = read_or_jump(png, info, out, file, task);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static bool is_png(struct bytes file)
{
    return image_has_signature(file, 0, "\x89PNG");
}

const struct image_codec png_codec = {"PNG", is_png, read_png};
