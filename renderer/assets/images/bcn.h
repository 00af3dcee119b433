/* The block formats BC1 to BC5 and BC7, which DDS and KTX2 both hold. */
#pragma once

#include "renderer/assets/images/codec.h"

enum bcn { BCN_NONE, BC1, BC2, BC3, BC4, BC5, BC7 };

size_t bcn_block_bytes(enum bcn coding);

/* Fills the pixels of a SAMPLES_RGBA8 image from its rows of blocks. */
void bcn_decode(struct decoded *out, const uint8_t *data, enum bcn coding, bool is_signed);
