#include "renderer/assets/images/bc7.h"

#include <stdbool.h>
#include <string.h>

/* All but `subsets` are numbers of bits. */
static const struct mode {
    int subsets, partition, rotation, selection, color, alpha;
    int end_parity, subset_parity; /* a lowest bit that all channels share */
    int index, second_index;
} modes[8] = {
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
};

/* For each partition, from the lowest bit on: the subset of each texel, and whether the texel is an
 * anchor, whose index has a bit less. */
static const uint16_t subsets_of_2[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80,
    0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310,
    0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa,
    0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc,
    0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6,
    0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22,
};
static const uint16_t anchors_of_2[64] = {
    0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001,
    0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005, 0x0101,
    0x0101, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005, 0x0101, 0x0101, 0x0005, 0x0005, 0x8001,
    0x8001, 0x0041, 0x0101, 0x0005, 0x0101, 0x8001, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005,
    0x0005, 0x8001, 0x8001, 0x0041, 0x0041, 0x0005, 0x0041, 0x0101, 0x8001, 0x8001, 0x0005,
    0x0005, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x0005, 0x0005, 0x8001,
};
static const uint32_t subsets_of_3[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254,
};
static const uint16_t anchors_of_3[64] = {
    0x8009, 0x0109, 0x8101, 0x8009, 0x8101, 0x8009, 0x8009, 0x8101, 0x8101, 0x8101, 0x8041,
    0x8041, 0x8041, 0x8021, 0x8009, 0x0109, 0x8009, 0x0109, 0x8101, 0x8009, 0x8009, 0x0109,
    0x8041, 0x0501, 0x0029, 0x8101, 0x0141, 0x0441, 0x8101, 0x8021, 0x8401, 0x8101, 0x8101,
    0x8009, 0x8009, 0x0421, 0x0441, 0x0501, 0x0301, 0x8401, 0x8041, 0x8009, 0x8101, 0x8021,
    0x8009, 0x8041, 0x8041, 0x8101, 0x8009, 0x8009, 0x8021, 0x8021, 0x8021, 0x8101, 0x8021,
    0x8401, 0x8021, 0x8401, 0x8101, 0xa001, 0x8009, 0x9001, 0x8009, 0x0109,
};

struct bit_reader {
    uint64_t low, high;
};

static unsigned take(struct bit_reader *bits, int count)
{
    if (count == 0)
        return 0;
    unsigned value = bits->low & ((1U << count) - 1);
    bits->low = bits->low >> count | bits->high << (64 - count);
    bits->high >>= count;
    return value;
}

/* Two ends for each subset, with 8 bits a channel. */
static void read_ends(uint8_t ends[6][4], struct bit_reader *bits, const struct mode *mode)
{
    int count = 2 * mode->subsets, parity_bits = mode->end_parity | mode->subset_parity;
    for (int c = 0; c < 4; c++)
        for (int end = 0; end < count; end++)
            ends[end][c] = (uint8_t)take(bits, c < 3 ? mode->color : mode->alpha);
    unsigned parity = 0;
    for (int end = 0; end < count; end++) {
        if (mode->end_parity || end % 2 == 0)
            parity = take(bits, parity_bits);
        for (int c = 0; c < 4; c++) {
            int width = (c < 3 ? mode->color : mode->alpha) + parity_bits;
            unsigned top = (ends[end][c] << parity_bits | parity) << (8 - width);
            ends[end][c] = c == 3 && !mode->alpha ? 255 : (uint8_t)(top | top >> width);
        }
    }
}

/* Each texel's share of the second end, in 64ths. */
static void read_weights(int weights[16], struct bit_reader *bits, int width, unsigned anchors)
{
    unsigned last = (1U << width) - 1;
    for (int i = 0; i < 16; i++)
        weights[i] = (int)((64 * take(bits, width - (int)(anchors >> i & 1)) + last / 2) / last);
}

void bc7_decode_block(uint8_t texels[16][4], const uint8_t *block)
{
    if (block[0] == 0) { /* a reserved mode */
        memset(texels, 0, 16 * sizeof *texels);
        return;
    }
    struct bit_reader bits = {0};
    for (int i = 0; i < 8; i++) {
        bits.low |= (uint64_t)block[i] << 8 * i;
        bits.high |= (uint64_t)block[8 + i] << 8 * i;
    }
    const struct mode *mode = modes;
    while (!take(&bits, 1))
        mode++;
    unsigned partition = take(&bits, mode->partition), rotation = take(&bits, mode->rotation);
    bool swaps_indices = take(&bits, mode->selection);
    uint8_t ends[6][4] = {{0}};
    read_ends(ends, &bits, mode);

    unsigned anchors = mode->subsets == 3   ? anchors_of_3[partition]
                       : mode->subsets == 2 ? anchors_of_2[partition]
                                            : 1;
    int weights[2][16];
    read_weights(weights[0], &bits, mode->index, anchors);
    if (mode->second_index)
        read_weights(weights[1], &bits, mode->second_index, anchors);
    for (int i = 0; i < 16; i++) {
        size_t subset = mode->subsets == 3   ? subsets_of_3[partition] >> 2 * i & 3
                        : mode->subsets == 2 ? subsets_of_2[partition] >> i & 1
                                             : 0;
        for (unsigned c = 0; c < 4; c++) {
            int weight = weights[mode->second_index && (c == 3) != swaps_indices][i];
            int sum = (64 - weight) * ends[2 * subset][c] + weight * ends[2 * subset + 1][c];
            /* A rotation has exchanged alpha with one of the colours. */
            unsigned place = rotation && c == 3 ? rotation - 1 : c + 1 == rotation ? 3 : c;
            texels[i][place] = (uint8_t)((sum + 32) / 64);
        }
    }
}
