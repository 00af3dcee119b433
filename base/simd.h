/* Portable vectors for the few loops that touch every pixel or vertex. They are explicit because
 * GCC does not vectorise such loops at -O2. */
#pragma once

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pixels are taken as little-endian");

/* Compiles a function a second time for AVX2, to be chosen when the program loads: plain x86-64
 * has no byte shuffle. It must be static, since Clang 14 cannot call it from another file. */
#ifdef __x86_64__
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

typedef uint8_t u8x16 __attribute__((vector_size(16)));
typedef uint16_t u16x8 __attribute__((vector_size(16)));
typedef int16_t i16x8 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));
typedef float f32x4 __attribute__((vector_size(16)));
typedef double f64x2 __attribute__((vector_size(16)));

/* Never pass these by value: how that is done depends on AVX. */
typedef int32_t i32x8 __attribute__((vector_size(32)));
typedef float f32x8 __attribute__((vector_size(32)));
typedef double f64x4 __attribute__((vector_size(32)));

/* For the helpers of a VECTORIZED function, which are otherwise compiled without AVX. */
#define VECTOR_INLINE static inline __attribute__((always_inline))

#define F32X8_OF(number) ((f32x8){1, 1, 1, 1, 1, 1, 1, 1} * (float)(number))

/* Compilers turn each loop into one instruction. With a NaN, the result is `b`. */
VECTOR_INLINE f32x8 *f32x8_keep_least(f32x8 *pair)
{
    float a[8], b[8];
    memcpy(a, &pair[0], sizeof a);
    memcpy(b, &pair[1], sizeof b);
    for (int i = 0; i < 8; i++)
        a[i] = a[i] < b[i] ? a[i] : b[i];
    return memcpy(pair, a, sizeof a);
}

VECTOR_INLINE f32x8 *f32x8_keep_greatest(f32x8 *pair)
{
    float a[8], b[8];
    memcpy(a, &pair[0], sizeof a);
    memcpy(b, &pair[1], sizeof b);
    for (int i = 0; i < 8; i++)
        a[i] = a[i] > b[i] ? a[i] : b[i];
    return memcpy(pair, a, sizeof a);
}

#define F32X8_MIN(a, b) (*f32x8_keep_least((f32x8[]){a, b}))
#define F32X8_MAX(a, b) (*f32x8_keep_greatest((f32x8[]){a, b}))

static inline int32_t i32x4_or_lanes(i32x4 lanes)
{
    lanes |= __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1);
    return (lanes | __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2))[0];
}

#define I32X8_OR_LANES(lanes)                                          \
    i32x4_or_lanes(__builtin_shufflevector(lanes, lanes, 0, 1, 2, 3) | \
                   __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7))

static inline f32x4 f32x4_min(f32x4 a, f32x4 b)
{
    float left[4], right[4];
    memcpy(left, &a, sizeof a);
    memcpy(right, &b, sizeof b);
    for (int i = 0; i < 4; i++)
        left[i] = left[i] < right[i] ? left[i] : right[i];
    memcpy(&a, left, sizeof a);
    return a;
}

static inline f32x4 f32x4_max(f32x4 a, f32x4 b)
{
    float left[4], right[4];
    memcpy(left, &a, sizeof a);
    memcpy(right, &b, sizeof b);
    for (int i = 0; i < 4; i++)
        left[i] = left[i] > right[i] ? left[i] : right[i];
    memcpy(&a, left, sizeof a);
    return a;
}

static inline f32x4 f32x4_abs(f32x4 value)
{
    return (f32x4)((i32x4)value & INT32_MAX);
}

/* `mask` is the result of a comparison. */
static inline i16x8 i16x8_select(i16x8 mask, i16x8 yes, i16x8 no)
{
    return (yes & mask) | (no & ~mask);
}

static inline f64x2 f64x2_lesser(f64x2 a, f64x2 b)
{
#ifdef __SSE2__
    return __builtin_ia32_minpd(a, b);
#else
    return (f64x2){a[0] < b[0] ? a[0] : b[0], a[1] < b[1] ? a[1] : b[1]};
#endif
}

static inline f64x2 f64x2_greater(f64x2 a, f64x2 b)
{
#ifdef __SSE2__
    return __builtin_ia32_maxpd(a, b);
#else
    return (f64x2){a[0] > b[0] ? a[0] : b[0], a[1] > b[1] ? a[1] : b[1]};
#endif
}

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

/* The first eight bytes, each in 16 bits; and back. */
static inline i16x8 u8x16_widen(u8x16 bytes)
{
    return (i16x8)__builtin_shufflevector(bytes, (u8x16){0}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5,
                                          21, 6, 22, 7, 23);
}

static inline u8x16 i16x8_narrow(i16x8 lanes)
{
    return __builtin_shufflevector((u8x16)lanes, (u8x16)lanes, 0, 2, 4, 6, 8, 10, 12, 14, 0, 2, 4,
                                   6, 8, 10, 12, 14);
}
