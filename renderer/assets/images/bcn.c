#include "renderer/assets/images/bcn.h"

#include "renderer/assets/images/bc7.h"
#include "renderer/assets/images/squish_shim.h"

#include <math.h>
#include <string.h>

size_t bcn_block_bytes(enum bcn coding)
{
    return coding == BC1 || coding == BC4 ? 8 : 16;
}

/* A channel of BC4 or BC5 is coded like the alpha of DXT5. */
static void decode_channel(uint8_t texels[16][4], int channel, const uint8_t *data, bool is_signed)
{
    uint8_t block[16] = {0}, decoded[16][4];
    memcpy(block, data, 8);
    for (int end = 0; is_signed && end < 2; end++)
        block[end] = (uint8_t)lrint(127.5 + 127.5 * fmax((int8_t)data[end] / 127.0, -1));
    squish_decode_block(decoded, block, 5);
    for (int i = 0; i < 16; i++)
        texels[i][channel] = decoded[i][3];
}

static void decode_block(uint8_t texels[16][4], const uint8_t *data, enum bcn coding,
                         bool is_signed)
{
    if (coding == BC7) {
        bc7_decode_block(texels, data);
        return;
    }
    if (coding <= BC3) {
        squish_decode_block(texels, data, coding == BC1 ? 1 : coding == BC2 ? 3 : 5);
        return;
    }
    decode_channel(texels, 0, data, is_signed);
    if (coding == BC5)
        decode_channel(texels, 1, data + 8, is_signed);
    for (int i = 0; i < 16; i++) {
        if (coding == BC5)
            texels[i][2] = image_normal_z(texels[i]);
        else
            texels[i][1] = texels[i][2] = texels[i][0];
        texels[i][3] = 255;
    }
}

void bcn_decode(struct decoded *out, const uint8_t *data, enum bcn coding, bool is_signed)
{
    for (size_t row = 0; 4 * row < (size_t)out->height; row++) {
        for (size_t column = 0; 4 * column < (size_t)out->width; column++) {
            uint8_t texels[16][4];
            decode_block(texels, data, coding, is_signed);
            image_put_block(out, column, row, texels);
            data += bcn_block_bytes(coding);
        }
    }
}
