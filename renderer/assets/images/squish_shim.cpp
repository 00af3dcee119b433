#include "renderer/assets/images/squish_shim.h"

#include <squish.h>

void squish_decode_block(uint8_t texels[16][4], const uint8_t *block, int dxt)
{
    int flags = dxt == 1 ? squish::kDxt1 : dxt == 3 ? squish::kDxt3 : squish::kDxt5;
    squish::Decompress(reinterpret_cast<uint8_t *>(texels), block, flags);
}
