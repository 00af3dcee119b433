#include "renderer/assets/images/ktx2/etc1s.h"

#include "base/memory.h"
#include "renderer/assets/images/ktx2/huffman.h"

#include <stdlib.h>
#include <string.h>

enum { GLOBAL_HEADER_BYTES = 20, IMAGE_ENTRY_BYTES = 20, MOST_HISTORY = 1 << 13 };

/* The four colours that a block's base colour and intensity allow, from dark to bright. */
struct palette {
    uint8_t colors[4][4];
};

struct etc1s {
    const uint8_t *image_entries;
    struct huffman prediction_code, delta_code, selector_code, run_code;
    unsigned history_size, palette_count, selector_count;
    struct palette *palettes; /* after the selectors */
    uint32_t selectors[];     /* two bits for each texel */
};

/* The codebooks */

static struct palette palette_of(const unsigned base[3], unsigned intensity)
{
    static const int steps[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                    {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    const int *step = steps[intensity], offsets[4] = {-step[1], -step[0], step[0], step[1]};
    struct palette palette;
    for (int i = 0; i < 4; i++) {
        for (int c = 0; c < 3; c++) {
            int value = (int)(base[c] << 3 | base[c] >> 2) + offsets[i];
            palette.colors[i][c] = (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value);
        }
        palette.colors[i][3] = 255;
    }
    return palette;
}

static bool read_palettes(struct etc1s *etc1s, struct bits bits)
{
    enum { DARK, MIDDLE, BRIGHT, INTENSITY, CODE_COUNT };
    struct huffman *codes = memory_resize(NULL, CODE_COUNT, sizeof *codes);
    for (int i = 0; i < CODE_COUNT; i++)
        huffman_read(&codes[i], &bits);
    bool grey = bits_take(&bits, 1);
    unsigned base[3] = {16, 16, 16}, intensity = 0;
    for (unsigned i = 0; i < etc1s->palette_count && bits_are_sound(&bits); i++) {
        intensity = (intensity + huffman_take(&codes[INTENSITY], &bits)) & 7;
        for (int c = 0; c < 3; c++) {
            const struct huffman *code = &codes[base[c] < 10   ? DARK
                                                : base[c] < 22 ? MIDDLE
                                                               : BRIGHT];
            base[c] = grey && c ? base[0] : (base[c] + huffman_take(code, &bits)) & 31;
        }
        etc1s->palettes[i] = palette_of(base, intensity);
    }
    free(codes);
    return bits_are_sound(&bits);
}

static bool read_selectors(struct etc1s *etc1s, struct bits bits)
{
    bits.damaged = bits_take(&bits, 2);
    bool raw = bits_take(&bits, 1);
    struct huffman *code = memory_resize(NULL, 1, sizeof *code);
    if (!raw)
        huffman_read(code, &bits);
    for (unsigned i = 0; i < etc1s->selector_count && bits_are_sound(&bits); i++) {
        bool coded = !raw && i > 0;
        uint32_t rows = coded ? etc1s->selectors[i - 1] : 0;
        for (int row = 0; row < 4; row++)
            rows ^= (coded ? huffman_take(code, &bits) & 255 : bits_take(&bits, 8)) << 8 * row;
        etc1s->selectors[i] = rows;
    }
    free(code);
    return bits_are_sound(&bits);
}

static bool read_slice_codes(struct etc1s *etc1s, struct bits bits)
{
    huffman_read(&etc1s->prediction_code, &bits);
    huffman_read(&etc1s->delta_code, &bits);
    huffman_read(&etc1s->selector_code, &bits);
    huffman_read(&etc1s->run_code, &bits);
    etc1s->history_size = bits_take(&bits, 13);
    return bits_are_sound(&bits);
}

static struct bits stream_in(struct bytes data, uint64_t offset, uint64_t size)
{
    if (offset > data.size || size > data.size - offset)
        return (struct bits){.damaged = true};
    return (struct bits){.data = {data.data + offset, size}};
}

struct etc1s *etc1s_open(struct bytes global_data, int level_count)
{
    uint64_t offset = GLOBAL_HEADER_BYTES + (uint64_t)level_count * IMAGE_ENTRY_BYTES;
    if (global_data.size < offset)
        return NULL;
    unsigned palettes = (unsigned)image_little_endian(global_data.data, 2);
    unsigned selectors = (unsigned)image_little_endian(global_data.data + 2, 2);
    struct bits streams[3];
    for (size_t i = 0; i < 3; i++) {
        uint64_t size = image_little_endian(global_data.data + 4 + 4 * i, 4);
        streams[i] = stream_in(global_data, offset, size);
        offset += size;
    }
    struct etc1s *etc1s = memory_resize(
        NULL, sizeof *etc1s + selectors * sizeof(uint32_t) + palettes * sizeof(struct palette), 1);
    etc1s->image_entries = global_data.data + GLOBAL_HEADER_BYTES;
    etc1s->palette_count = palettes;
    etc1s->selector_count = selectors;
    etc1s->palettes = (struct palette *)(etc1s->selectors + selectors);
    if (palettes && selectors && read_palettes(etc1s, streams[0]) &&
        read_selectors(etc1s, streams[1]) && read_slice_codes(etc1s, streams[2]))
        return etc1s;
    free(etc1s);
    return NULL;
}

/* A slice: each block's palette and selector, as places in the codebooks */

/* Which block's palette a block takes. */
enum prediction { FROM_LEFT, FROM_ABOVE, FROM_ABOVE_LEFT, FROM_DELTA };

struct slice {
    const struct etc1s *etc1s;
    struct bits bits;
    unsigned predictions; /* for the last group of 2x2 blocks, two bits each */
    uint64_t predictions_to_repeat, selectors_to_repeat;
    uint16_t history[MOST_HISTORY]; /* of selectors: one that is used moves towards the front */
    unsigned history_end;
};

/* Groups of bits, the lowest first, each followed by a bit that says whether there is another. */
static uint64_t take_long_count(struct bits *bits, unsigned group_bits)
{
    uint64_t count = 0;
    for (unsigned shift = 0; shift < 32; shift += group_bits) {
        count |= (uint64_t)bits_take(bits, group_bits) << shift;
        if (!bits_take(bits, 1))
            break;
    }
    return count;
}

static uint8_t take_predictions(struct slice *slice)
{
    enum { REPEAT = 256, LEAST_REPEATS = 3 };
    if (!slice->predictions_to_repeat) {
        unsigned symbol = huffman_take(&slice->etc1s->prediction_code, &slice->bits);
        if (symbol != REPEAT)
            slice->predictions = symbol;
        slice->predictions_to_repeat =
            symbol == REPEAT ? LEAST_REPEATS + take_long_count(&slice->bits, 4) : 1;
    }
    slice->predictions_to_repeat--;
    return (uint8_t)slice->predictions;
}

static unsigned recall_selector(struct slice *slice, unsigned place)
{
    if (place >= slice->etc1s->history_size) {
        slice->bits.damaged = true;
        return 0;
    }
    uint16_t selector = slice->history[place];
    slice->history[place] = slice->history[place / 2];
    slice->history[place / 2] = selector;
    return selector;
}

static unsigned take_selector(struct slice *slice)
{
    enum { LONG_RUN = 63, LEAST_RUN = 3 };
    const struct etc1s *etc1s = slice->etc1s;
    if (!slice->selectors_to_repeat) {
        unsigned symbol = huffman_take(&etc1s->selector_code, &slice->bits);
        if (symbol < etc1s->selector_count) {
            slice->history[slice->history_end++] = (uint16_t)symbol;
            if (slice->history_end >= etc1s->history_size)
                slice->history_end = etc1s->history_size / 2;
            return symbol;
        }
        if (symbol != etc1s->selector_count + etc1s->history_size)
            return recall_selector(slice, symbol - etc1s->selector_count);
        unsigned run = huffman_take(&etc1s->run_code, &slice->bits);
        slice->selectors_to_repeat =
            LEAST_RUN + (run == LONG_RUN ? take_long_count(&slice->bits, 7) : run);
    }
    slice->selectors_to_repeat--;
    return recall_selector(slice, 0);
}

static void paint_block(struct decoded *out, size_t column, size_t row,
                        const struct palette *palette, uint32_t selector)
{
    uint8_t texels[16][4];
    for (int i = 0; i < 16; i++, selector >>= 2)
        memcpy(texels[i], palette->colors[selector & 3], 4);
    image_put_block(out, column, row, texels);
}

static void paint_alpha(struct decoded *out, size_t column, size_t row,
                        const struct palette *palette, uint32_t selector)
{
    size_t width = out->width, height = out->height;
    for (size_t y = 4 * row; y < 4 * row + 4 && y < height; y++, selector >>= 8)
        for (size_t i = 0, x = 4 * column; i < 4 && x < width; i++, x++)
            ((uint8_t *)out->pixels)[4 * (y * width + x) + 3] =
                palette->colors[selector >> 2 * i & 3][1];
}

static bool decode_slice(const struct etc1s *etc1s, struct bits bits, bool is_alpha,
                         struct decoded *out)
{
    struct slice slice = {.etc1s = etc1s, .bits = bits, .history_end = etc1s->history_size / 2};
    size_t columns = ((size_t)out->width + 3) / 4, rows = ((size_t)out->height + 3) / 4;
    uint8_t *groups = memory_zeroed((columns + 1) / 2, 1);
    uint16_t *above = memory_zeroed(columns, sizeof *above);
    unsigned palette = 0, above_left = 0;
    for (size_t y = 0; y < rows && bits_are_sound(&slice.bits); y++) {
        for (size_t x = 0; x < columns; x++) {
            if (x % 2 == 0 && y % 2 == 0)
                groups[x / 2] = take_predictions(&slice);
            enum prediction prediction = groups[x / 2] >> (y % 2 * 4 + x % 2 * 2) & 3;
            if (prediction == FROM_DELTA)
                palette = (palette + huffman_take(&etc1s->delta_code, &slice.bits)) %
                          etc1s->palette_count;
            else if ((!x && prediction != FROM_ABOVE) || (!y && prediction != FROM_LEFT))
                slice.bits.damaged = true;
            else if (prediction != FROM_LEFT)
                palette = prediction == FROM_ABOVE ? above[x] : above_left;
            above_left = above[x];
            above[x] = (uint16_t)palette;
            (is_alpha ? paint_alpha : paint_block)(out, x, y, &etc1s->palettes[palette],
                                                   etc1s->selectors[take_selector(&slice)]);
        }
    }
    free(groups);
    free(above);
    return bits_are_sound(&slice.bits);
}

bool etc1s_decode(const struct etc1s *etc1s, int level, struct bytes data, struct decoded *out)
{
    enum { FLAGS, COLOR_OFFSET, COLOR_BYTES, ALPHA_OFFSET, ALPHA_BYTES, IS_P_FRAME = 2 };
    uint32_t entry[IMAGE_ENTRY_BYTES / 4];
    memcpy(entry, etc1s->image_entries + level * sizeof entry, sizeof entry);
    return !(entry[FLAGS] & IS_P_FRAME) &&
           decode_slice(etc1s, stream_in(data, entry[COLOR_OFFSET], entry[COLOR_BYTES]), false,
                        out) &&
           (!entry[ALPHA_BYTES] ||
            decode_slice(etc1s, stream_in(data, entry[ALPHA_OFFSET], entry[ALPHA_BYTES]), true,
                         out));
}
