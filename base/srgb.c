#include "base/srgb.h"

#include <math.h>
#include <pthread.h>

static struct srgb_tables tables;

double srgb_encode(double linear)
{
    return linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

double srgb_decode(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

static void fill_tables(void)
{
    for (int byte = 0, linear = 0; byte < 256; byte++) {
        tables.to_float[byte] = (float)srgb_decode(byte / 255.0);
        tables.to_linear[byte] = (uint16_t)lrintf(tables.to_float[byte] * SRGB_LINEAR_MAX);
        double next = srgb_decode((byte + 0.5) / 255) * SRGB_LINEAR_MAX;
        while (linear < next && linear <= SRGB_LINEAR_MAX)
            tables.from_linear[linear++] = (uint8_t)byte;
    }
}

const struct srgb_tables *srgb_tables(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    return &tables;
}
