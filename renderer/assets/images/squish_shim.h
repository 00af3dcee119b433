/* libsquish, which has only a C++ interface. Any thread. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Decodes one block of DXT1, DXT3 or DXT5, as `dxt` says, to 4x4 RGBA texels. */
void squish_decode_block(uint8_t texels[16][4], const uint8_t *block, int dxt);

#ifdef __cplusplus
}
#endif
