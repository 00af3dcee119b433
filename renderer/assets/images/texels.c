/* What a texture's pixels go through between decoding and mipmapping. */
#include "renderer/assets/images/image.h"

#include "base/srgb.h"

void image_premultiply(const struct image *image)
{
    const struct srgb_tables *srgb = srgb_tables();
    uint8_t *pixel = image->pixels;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++, pixel += 4)
        for (int c = 0; c < 3 && pixel[3] < 255; c++)
            pixel[c] = srgb->from_linear[(srgb->to_linear[pixel[c]] * pixel[3] + 127) / 255];
}

float image_quantile(const struct image *image, int component, double share)
{
    enum { SAMPLES = 4096 };
    int counts[256] = {0};
    /* Steps by Roberts's sequence R2, which no regular pattern falls in with. */
    for (uint32_t i = 0; i < SAMPLES; i++) {
        size_t x = (uint64_t)(uint32_t)(i * 3242174889U) * image->width >> 32;
        size_t y = (uint64_t)(uint32_t)(i * 2447445414U) * image->height >> 32;
        counts[((const uint8_t *)image->pixels)[4 * (y * image->width + x) + component]]++;
    }
    int value = 0;
    for (int within = counts[0]; within < share * SAMPLES;)
        within += counts[++value];
    return (float)value / 255;
}
