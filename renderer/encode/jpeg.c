/* The format jpeg. */
#include "base/memory.h"
#include "renderer/encode/encoder.h"

#include <stdio.h> /* jpeglib.h needs it first */
#include <stdlib.h>

#include <jpeglib.h>

enum { FULL_CHROMA_QUALITY = 90 }; /* from here on, halved colours would be the largest error */

/* The job's checks keep the size in range, which leaves no other cause. */
static void fail(j_common_ptr jpeg)
{
    (void)jpeg;
    memory_exhausted();
}

/* In sRGB, as a browser lays the PNG over a white page. */
static void lay_over_white(uint8_t *pixel, int width)
{
    for (int x = 0; x < width; x++, pixel += 4)
        for (int c = 0; c < 3 && pixel[3] < 255; c++)
            pixel[c] = (uint8_t)(255 - ((255 - pixel[c]) * pixel[3] + 127) / 255);
}

static void describe(struct jpeg_compress_struct *jpeg, const struct encode_request *request)
{
    static const J_COLOR_SPACE spaces[] = {[1] = JCS_GRAYSCALE, [3] = JCS_RGB, [4] = JCS_EXT_RGBX};
    jpeg->image_width = request->width;
    jpeg->image_height = request->height;
    jpeg->input_components = samples_layout(request).components;
    jpeg->in_color_space = spaces[jpeg->input_components];
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, request->output.quality, TRUE);
    if (request->output.quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg->optimize_coding = request->compression == COMPRESSION_SMALL;
}

static bool write_image(struct draft *draft, const struct strip *strip)
{
    const struct encode_request *request = draft->request;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    errors.error_exit = fail;
    jpeg_create_compress(&jpeg);
    unsigned long size = 0;
    jpeg_mem_dest(&jpeg, &draft->file.data, &size);
    describe(&jpeg, request);

    jpeg_start_compress(&jpeg, TRUE);
    uint8_t *pixels = memory_resize(NULL, samples_row_bytes(request), 1);
    for (int row = 0; row < request->height; row++) {
        samples_convert_row(request, &strip->levels, row, pixels);
        if (samples_have_alpha(request))
            lay_over_white(pixels, request->width);
        jpeg_write_scanlines(&jpeg, &pixels, 1);
    }
    free(pixels);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    draft->file.size = draft->file.capacity = size;
    return true;
}

const struct encoder jpeg_encoder = {.write_strip = write_image, .undivided = true};
