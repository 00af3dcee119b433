/* Portable vectors for the few loops that touch every pixel. They are explicit because GCC does
 * not vectorise such loops at -O2. */
#pragma once

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pixels are taken as little-endian");

/* Compiles a function a second time for AVX2, to be chosen when the program loads: plain x86-64
 * has no byte shuffle. */
#ifdef __x86_64__
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

typedef uint8_t u8x16 __attribute__((vector_size(16)));
typedef uint16_t u16x8 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));
typedef float f32x4 __attribute__((vector_size(16)));

/* These need no alignment. */
static inline u8x16 u8x16_load(const void *from)
{
    u8x16 value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void u8x16_store(void *to, u8x16 value)
{
    memcpy(to, &value, sizeof value);
}
