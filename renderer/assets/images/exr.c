#include "renderer/assets/images/codec.h"
#include "renderer/assets/images/exr_shim.h"

static bool read_or_explain(struct exr_reading *reading, struct error *err)
{
    if (exr_read(reading))
        return true;
    if (reading->is_cut_short)
        return FAIL(err, ERROR_BAD_ASSET, "the OpenEXR image is cut short or damaged");
    return FAIL(err, ERROR_BAD_ASSET, "the OpenEXR image cannot be decoded: %s", reading->cause);
}

static bool read_exr(struct decoded *out, struct bytes file, enum codec_task task,
                     struct error *err)
{
    struct exr_reading reading = {.data = file.data, .size = file.size};
    if (!read_or_explain(&reading, err))
        return false;
    if (reading.is_cube_map)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "is an OpenEXR cube map; exrenvmap -l makes a panorama of it");
    *out = (struct decoded){reading.width, reading.height, SAMPLES_RGB_FLOAT, NULL};
    if (task == CODEC_MEASURE)
        return true;
    out->pixels = reading.rgb = image_allocate(out->width, out->height, 3 * sizeof(float));
    if (!read_or_explain(&reading, err))
        return false;
    image_keep_to_light(out);
    return true;
}

static bool is_exr(struct bytes file)
{
    return image_has_signature(file, 0, "v/1\x01");
}

const struct image_codec exr_codec = {"OpenEXR", is_exr, read_exr};
