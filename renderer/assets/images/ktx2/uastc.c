#include "renderer/assets/images/ktx2/uastc.h"

#include "base/memory.h"
#include "base/simd.h"

#include <pthread.h>

/* A hexadecimal digit for each texel's subset, in reading order. */
static const uint64_t common_pairs[] = {
    0x0011001100110011, 0x0001000100010001, 0x1000100010001000, 0x0001001100110111,
    0x1111111011101100, 0x0011011101111111, 0x1110110010000000, 0x1111111011001000,
    0x0000000000010011, 0x1100100000000000, 0x0000000101111111, 0x1111111111101000,
    0x1110100000000000, 0x1111111100000000, 0x0000111111111111, 0x1111111111110000,
    0x1000111011111111, 0x1111111101110001, 0x0111001100010000, 0x0011000100000000,
    0x0000100011001110, 0x1111111101110011, 0x1000110011001110, 0x0011000100010000,
    0x1111011101110011, 0x0110011001100110, 0x1111000000001111, 0x1010101010101010,
    0x1111000011110000, 0x1001001101101100,
};
static const uint64_t other_pairs[] = {
    0x0000111100000000, 0x0010001000100010, 0x1100110010000000, 0x0000000100110011,
    0x1111111100001111, 0x0100010001000100, 0x0001001111111111, 0x0111001100110011,
    0x1100000000111100, 0x0111011100000000, 0x0000000011101110, 0x1100000000001100,
    0x0111001100000000, 0x0000000111111111, 0x1111111111110110, 0x1100110011001000,
    0x1111111110001000, 0x0011011011001000, 0x1111011100000000,
};
static const uint64_t triples[] = {
    0x0000000011221122, 0x1111111100002222, 0x1111000000002222, 0x1111222200000000,
    0x1120112011201120, 0x0112011201120112, 0x0211021102110211, 0x2000200021112111,
    0x2012201220122012, 0x1111000022221111, 0x0022001100110022,
};

enum components { GREY_ALPHA = 2, RGB, RGBA };

struct mode {
    uint8_t code, code_bits;
    uint8_t hint_bits; /* for transcoding to other block formats */
    uint8_t components;
    uint8_t endpoint_bits, radix; /* above its bits, an endpoint may have a digit of base 3 or 5 */
    uint8_t weight_bits;
    bool two_planes; /* one component has weights of its own */
    uint8_t extra_subsets, pattern_bits, pattern_count;
    const uint64_t *patterns;
};

#define SUBSETS(count, bits, table)                                                       \
    .extra_subsets = (count)-1, .pattern_bits = (bits), .pattern_count = COUNT_OF(table), \
    .patterns = (table)

enum { SOLID_MODE = 8, MODE_COUNT = 19, LONGEST_CODE = 7 };

static const struct mode modes[MODE_COUNT] = {
    {0x01, 4, 15, RGB, 6, 3, .weight_bits = 4},
    {0x35, 6, 15, RGB, 8, 1, .weight_bits = 2},
    {0x1d, 5, 15, RGB, 4, 1, .weight_bits = 3, SUBSETS(2, 5, common_pairs)},
    {0x03, 5, 15, RGB, 2, 3, .weight_bits = 2, SUBSETS(3, 4, triples)},
    {0x13, 5, 15, RGB, 3, 5, .weight_bits = 2, SUBSETS(2, 5, common_pairs)},
    {0x0b, 5, 15, RGB, 8, 1, .weight_bits = 3},
    {0x1b, 5, 15, RGB, 5, 5, .weight_bits = 2, .two_planes = true},
    {0x07, 5, 15, RGB, 3, 5, .weight_bits = 2, SUBSETS(2, 5, other_pairs)},
    [SOLID_MODE] = {.code = 0x17, .code_bits = 5},
    {0x0f, 5, 23, RGBA, 4, 1, .weight_bits = 2, SUBSETS(2, 5, common_pairs)},
    {0x02, 3, 17, RGBA, 4, 3, .weight_bits = 4},
    {0x00, 2, 17, RGBA, 4, 3, .weight_bits = 2, .two_planes = true},
    {0x06, 3, 17, RGBA, 6, 3, .weight_bits = 3},
    {0x1f, 5, 23, RGBA, 8, 1, .weight_bits = 1, .two_planes = true},
    {0x0d, 5, 23, RGBA, 8, 1, .weight_bits = 2},
    {0x05, 7, 23, GREY_ALPHA, 8, 1, .weight_bits = 4},
    {0x15, 6, 23, GREY_ALPHA, 8, 1, .weight_bits = 2, SUBSETS(2, 5, common_pairs)},
    {0x25, 6, 23, GREY_ALPHA, 8, 1, .weight_bits = 2, .two_planes = true},
    {0x09, 4, 15, RGB, 5, 1, .weight_bits = 5},
};

/* What follows from the modes */

static struct {
    uint8_t mode_of[1 << LONGEST_CODE]; /* by a block's first bits; MODE_COUNT if invalid */
    uint8_t endpoints[MODE_COUNT][256]; /* 0 to 255, by the digit and then the bits */
    uint8_t weights[MODE_COUNT][32];    /* 0 to 64 */
} tables;

static unsigned repeat_bits(unsigned value, unsigned bits, unsigned wanted)
{
    for (; bits < wanted; bits *= 2)
        value |= value << bits;
    return value >> (bits - wanted);
}

/* ASTC's "Endpoint Unquantization", for the five ranges that UASTC has. */
static unsigned unquantize(unsigned digit, unsigned value, unsigned bits)
{
    static const unsigned digit_steps[] = {[2] = 93, [3] = 26, [4] = 22, [5] = 6, [6] = 5};
    unsigned high = value >> 1, mirror = value & 1 ? 0x1ff : 0;
    unsigned spread = bits == 2   ? high * 0x116
                      : bits == 3 ? high << 7 | high << 1 | high >> 1
                      : bits == 4 ? high << 6 | high
                      : bits == 5 ? high << 5 | high >> 3
                                  : high << 4 | high >> 4;
    return (mirror & 0x80) | ((digit * digit_steps[bits] + spread) ^ mirror) >> 2;
}

static void fill_tables(void)
{
    memset(tables.mode_of, MODE_COUNT, sizeof tables.mode_of);
    for (unsigned m = 0; m < MODE_COUNT; m++) {
        const struct mode *mode = &modes[m];
        for (unsigned code = mode->code; code < 1 << LONGEST_CODE; code += 1U << mode->code_bits)
            tables.mode_of[code] = (uint8_t)m;
        if (m == SOLID_MODE)
            continue;
        unsigned bits = mode->endpoint_bits;
        for (unsigned i = 0; i < (unsigned)mode->radix << bits; i++)
            tables.endpoints[m][i] =
                (uint8_t)(mode->radix > 1 ? unquantize(i >> bits, i % (1U << bits), bits)
                                          : repeat_bits(i, bits, 8));
        for (unsigned i = 0; i < 1U << mode->weight_bits; i++) {
            unsigned weight = repeat_bits(i, mode->weight_bits, 6);
            tables.weights[m][i] = (uint8_t)(weight + (weight > 32));
        }
    }
}

/* A block */

struct block {
    uint64_t low, high;
};

/* Up to 31 bits. The shift of `high` is in two steps, since one of 64 is undefined. */
static inline unsigned take(struct block *block, unsigned count)
{
    unsigned value = block->low & ((1U << count) - 1);
    block->low = block->low >> count | block->high << 1 << (63 - count);
    block->high >>= count;
    return value;
}

/* Five digits of base 3, or three of base 5, are one number in as few bits as they need. */
static inline void take_digits(struct block *block, unsigned radix, unsigned count, uint8_t *digits)
{
    static const uint8_t bits_of_trits[] = {0, 2, 4, 5, 7, 8};
    unsigned group = radix == 3 ? 5 : 3;
    for (unsigned first = 0; first < count; first += group) {
        unsigned size = count - first < group ? count - first : group;
        unsigned number = take(block, radix == 3 ? bits_of_trits[size] : 7);
        for (unsigned i = 0; i < size; i++, number /= radix)
            digits[first + i] = (uint8_t)(number % radix);
    }
}

/* The two ends of each subset's line of colours, in 16 bits. */
static inline void take_endpoints(struct block *block, unsigned m, i32x4 ends[3][2])
{
    const struct mode *mode = &modes[m];
    unsigned count = 2U * mode->components * (1 + mode->extra_subsets), bits = mode->endpoint_bits;
    uint8_t values[20] = {0};
    if (mode->radix == 3)
        take_digits(block, 3, count, values);
    else if (mode->radix == 5)
        take_digits(block, 5, count, values);
    for (unsigned i = 0; i < count; i++)
        values[i] = tables.endpoints[m][values[i] << bits | take(block, bits)];
    for (size_t subset = 0; subset <= mode->extra_subsets; subset++) {
        for (size_t end = 0; end < 2; end++) {
            const uint8_t *v = values + 2 * subset * mode->components + end;
            i32x4 color = mode->components == GREY_ALPHA
                              ? (i32x4){v[0], v[0], v[0], v[2]}
                              : (i32x4){v[0], v[2], v[4], mode->components == RGBA ? v[6] : 255};
            ends[subset][end] = color * 257;
        }
    }
}

VECTORIZED static bool decode_block(uint8_t texels[16][4], struct block block)
{
    unsigned m = tables.mode_of[block.low % (1 << LONGEST_CODE)];
    if (m == MODE_COUNT)
        return false;
    const struct mode *mode = &modes[m];
    take(&block, mode->code_bits + mode->hint_bits);
    if (m == SOLID_MODE) {
        for (int i = 0; i < 16; i++)
            memcpy(texels[i], &block.low, 4);
        return true;
    }
    unsigned pattern = take(&block, mode->pattern_bits);
    if (mode->patterns && pattern >= mode->pattern_count)
        return false;
    uint64_t subsets = mode->patterns ? mode->patterns[pattern] : 0;
    i32x4 second_plane = {0}, ends[3][2];
    if (mode->two_planes)
        second_plane[mode->components == GREY_ALPHA ? 3 : take(&block, 2)] = -1;
    take_endpoints(&block, m, ends);

    for (unsigned i = 0, seen = 0; i < 16; i++, subsets <<= 4) {
        unsigned subset = subsets >> 60;
        unsigned bits = mode->weight_bits - !(seen >> subset & 1); /* the first lacks its top bit */
        seen |= 1U << subset;
        i32x4 weight = ~second_plane & tables.weights[m][take(&block, bits)];
        if (mode->two_planes)
            weight |= second_plane & tables.weights[m][take(&block, bits)];
        const i32x4 *end = ends[subset];
        u8x16 color = (u8x16)((64 * end[0] + (end[1] - end[0]) * weight + 32) >> 14);
        color =
            __builtin_shufflevector(color, color, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        memcpy(texels[i], &color, 4);
    }
    return true;
}

bool uastc_decode(const uint8_t *data, struct decoded *out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    for (size_t row = 0; 4 * row < (size_t)out->height; row++) {
        for (size_t column = 0; 4 * column < (size_t)out->width; column++) {
            struct block block;
            memcpy(&block, data, UASTC_BLOCK_BYTES);
            data += UASTC_BLOCK_BYTES;
            uint8_t texels[16][4];
            if (!decode_block(texels, block))
                return false;
            image_put_block(out, column, row, texels);
        }
    }
    return true;
}
