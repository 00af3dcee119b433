/* An input is a DDS or a PNM file, whose headers are read by our own code. */
#include "renderer/assets/images/image.h"
#include "renderer/assets/images/image_codecs.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {data, size};
    if (!dds_codec.recognises(input) && !pnm_codec.recognises(input))
        return -1;
    struct limits limits = fuzz_limits();
    struct image image;
    struct error err = {0};
    if (image_decode(&image, input, size % 2 ? IMAGE_RGBA8 : IMAGE_GREY_FLOAT, &limits, &err))
        assert((size_t)image.width * image.height <= 8 * size);
    else
        check_error(&err);
    image_release(&image);
    return 0;
}
