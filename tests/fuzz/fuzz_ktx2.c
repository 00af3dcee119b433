/* An input is a KTX2 file, all of which is read by our own code. */
#include "renderer/assets/images/image.h"
#include "renderer/assets/images/image_codecs.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {data, size};
    if (!ktx2_codec.recognises(input))
        return -1;
    struct limits limits = fuzz_limits();
    limits.texture_side = 96;
    struct image levels[IMAGE_MOST_LEVELS];
    struct error err = {0};
    bool radiance = size % 4 == 0;
    int count =
        image_decode_levels(levels, input, radiance ? IMAGE_RGB_FLOAT : IMAGE_RGBA8, &limits, &err);
    if (!count)
        check_error(&err);
    for (int i = 0; count && radiance && i < 3 * levels->width * levels->height; i++)
        assert(isfinite(((float *)levels->pixels)[i]) && ((float *)levels->pixels)[i] >= 0);
    for (int i = 1; i < count; i++) {
        const struct image *last = &levels[i - 1];
        assert(last->width > 1 || last->height > 1);
        assert(levels[i].width == (last->width > 1 ? last->width / 2 : 1));
        assert(levels[i].height == (last->height > 1 ? last->height / 2 : 1));
    }
    for (int i = 0; i < count; i++)
        image_release(&levels[i]);
    return 0;
}
