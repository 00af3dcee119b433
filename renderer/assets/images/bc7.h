/* BC7, as the Khronos Data Format Specification gives it under "BPTC". Debian packages no small
 * library that decodes it. Any thread. */
#pragma once

#include <stdint.h>

/* Decodes 16 bytes to 4x4 RGBA texels. Any bytes are valid. */
void bc7_decode_block(uint8_t texels[16][4], const uint8_t *block);
