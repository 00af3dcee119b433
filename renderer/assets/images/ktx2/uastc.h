/* UASTC LDR, as the Khronos Data Format Specification gives it. */
#pragma once

#include "renderer/assets/images/codec.h"

enum { UASTC_BLOCK_BYTES = 16 };

/* Fills a SAMPLES_RGBA8 image from its rows of blocks. Returns false for an invalid block. */
bool uastc_decode(const uint8_t *data, struct decoded *out);
