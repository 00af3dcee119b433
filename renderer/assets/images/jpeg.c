#include "renderer/assets/images/codec.h"

#include <setjmp.h>
#include <stdio.h> /* jpeglib.h needs it first */

#include <jerror.h>
#include <jpeglib.h>

struct reader {
    struct jpeg_decompress_struct jpeg; /* first, so that the callbacks find the rest */
    struct jpeg_error_mgr errors;
    jmp_buf failure;
    struct error *err;
};

static void fail(j_common_ptr jpeg)
{
    struct reader *reader = (struct reader *)jpeg;
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    if (jpeg->err->msg_code == JWRN_JPEG_EOF)
        error_set(reader->err, ERROR_BAD_ASSET, "the JPEG image is cut short");
    else
        error_set(reader->err, ERROR_BAD_ASSET, "the JPEG image cannot be decoded: %s", cause);
    longjmp(reader->failure, 1);
}

/* After these warnings libjpeg would make up the pixels that it lacks. */
static void fail_if_pixels_are_lost(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        fail(jpeg);
}

/* Adobe's programs store the inks inverted. */
static void convert_inks(uint8_t *pixel, size_t count, bool inverted)
{
    int flip = inverted ? 0 : 255;
    for (; count > 0; count--, pixel += 4) {
        for (int c = 0; c < 3; c++)
            pixel[c] = (uint8_t)(((pixel[c] ^ flip) * (pixel[3] ^ flip) + 127) / 255);
        pixel[3] = 255;
    }
}

static void read_rows(struct jpeg_decompress_struct *jpeg, struct decoded *out)
{
    bool inks = jpeg->jpeg_color_space == JCS_CMYK || jpeg->jpeg_color_space == JCS_YCCK;
    jpeg->out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    out->pixels = image_allocate(out->width, out->height, 4);
    while (jpeg->output_scanline < jpeg->output_height) {
        uint8_t *row = (uint8_t *)out->pixels + (size_t)4 * out->width * jpeg->output_scanline;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (inks)
        convert_inks(out->pixels, (size_t)out->width * out->height, jpeg->saw_Adobe_marker);
}

static bool read_or_jump(struct reader *reader, struct decoded *out, struct bytes file,
                         enum codec_task task)
{
    if (setjmp(reader->failure))
        return false;
    jpeg_create_decompress(&reader->jpeg);
    jpeg_mem_src(&reader->jpeg, file.data, file.size);
    jpeg_read_header(&reader->jpeg, TRUE);
    out->width = (int)reader->jpeg.image_width;
    out->height = (int)reader->jpeg.image_height;
    if (task != CODEC_MEASURE)
        read_rows(&reader->jpeg, out);
    return true;
}

static bool read_jpeg(struct decoded *out, struct bytes file, enum codec_task task,
                      struct error *err)
{
    struct reader reader = {.err = err};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = fail;
    reader.errors.emit_message = fail_if_pixels_are_lost;
    bool ok = read_or_jump(&reader, out, file, task);
    jpeg_destroy_decompress(&reader.jpeg);
    return ok;
}

static bool is_jpeg(struct bytes file)
{
    return image_has_signature(file, 0, "\xff\xd8\xff");
}

const struct image_codec jpeg_codec = {"JPEG", is_jpeg, read_jpeg};
