#include "renderer/assets/images/ktx2/huffman.h"

#include <string.h>

/* At least 25 bits. */
static inline uint32_t peek(const struct bits *bits)
{
    size_t at = bits->position / 8;
    uint32_t word = 0;
    if (at + sizeof word <= bits->data.size)
        memcpy(&word, bits->data.data + at, sizeof word);
    else if (at < bits->data.size)
        memcpy(&word, bits->data.data + at, bits->data.size - at);
    return word >> bits->position % 8;
}

unsigned bits_take(struct bits *bits, unsigned count)
{
    unsigned value = peek(bits) & ((1U << count) - 1);
    bits->position += count;
    return value;
}

bool bits_are_sound(const struct bits *bits)
{
    return !bits->damaged && bits->position <= 8 * bits->data.size;
}

static void add_quick_code(struct huffman *code, unsigned symbol, unsigned value, unsigned length)
{
    unsigned reversed = 0; /* a code's highest bit comes first */
    for (unsigned i = 0; i < length; i++)
        reversed = reversed << 1 | (value >> i & 1);
    for (unsigned i = reversed; i < 1 << HUFFMAN_QUICK_BITS; i += 1U << length) {
        code->quick[i].symbol = (uint16_t)symbol;
        code->quick[i].length = (uint16_t)length;
    }
}

/* RFC 1951, section 3.2.2. Returns false if the lengths ask for more codes than there are. */
static bool assign_codes(struct huffman *code, const uint8_t *lengths, unsigned count)
{
    memset(code->quick, 0, sizeof code->quick);
    memset(code->counts, 0, sizeof code->counts);
    for (unsigned symbol = 0; symbol < count; symbol++)
        code->counts[lengths[symbol]]++;
    unsigned next_value[HUFFMAN_MOST_BITS + 1], next_place[HUFFMAN_MOST_BITS + 1];
    unsigned value = 0, place = 0;
    for (int length = 1; length <= HUFFMAN_MOST_BITS; length++) {
        next_value[length] = value <<= 1;
        next_place[length] = place;
        value += code->counts[length];
        place += code->counts[length];
    }
    for (unsigned symbol = 0; symbol < count; symbol++) {
        unsigned length = lengths[symbol];
        if (length)
            code->symbols[next_place[length]++] = (uint16_t)symbol;
        if (length && length <= HUFFMAN_QUICK_BITS)
            add_quick_code(code, symbol, next_value[length]++, length);
    }
    return value <= 1 << HUFFMAN_MOST_BITS;
}

static void read_code_of_lengths(struct huffman *code, struct bits *bits)
{
    static const uint8_t order[] = {17, 18, 19, 20, 0,  8, 7,  9, 6,  10, 5,
                                    11, 4,  12, 3,  13, 2, 14, 1, 15, 16};
    uint8_t lengths[sizeof order] = {0};
    unsigned count = bits_take(bits, 5);
    for (unsigned i = 0; i < count && i < sizeof order; i++)
        lengths[order[i]] = (uint8_t)bits_take(bits, 3);
    if (!assign_codes(code, lengths, sizeof order) || count > sizeof order)
        bits->damaged = true;
}

void huffman_read(struct huffman *code, struct bits *bits)
{
    /* The symbols after the lengths themselves stand for runs. */
    static const struct run {
        uint8_t count_bits, least;
        bool repeats; /* the length before it, and otherwise 0 */
    } runs[] = {{3, 3, false}, {7, 11, false}, {2, 3, true}, {7, 7, true}};
    uint8_t lengths[HUFFMAN_MOST_SYMBOLS];
    unsigned count = bits_take(bits, 14), done = 0;
    if (count)
        read_code_of_lengths(code, bits);
    while (done < count && !bits->damaged) {
        unsigned symbol = huffman_take(code, bits);
        if (symbol <= HUFFMAN_MOST_BITS) {
            lengths[done++] = (uint8_t)symbol;
            continue;
        }
        const struct run *run = &runs[symbol - HUFFMAN_MOST_BITS - 1];
        unsigned size = run->least + bits_take(bits, run->count_bits);
        if (size > count - done || (run->repeats && !done)) {
            bits->damaged = true;
            break;
        }
        memset(lengths + done, run->repeats ? lengths[done - 1] : 0, size);
        done += size;
    }
    if (!assign_codes(code, lengths, done))
        bits->damaged = true;
}

unsigned huffman_take(const struct huffman *code, struct bits *bits)
{
    uint32_t ahead = peek(bits);
    unsigned start = ahead & ((1 << HUFFMAN_QUICK_BITS) - 1);
    if (code->quick[start].length) {
        bits->position += code->quick[start].length;
        return code->quick[start].symbol;
    }
    unsigned rank = 0, place = 0; /* among the codes of this length; of their first symbol */
    for (unsigned length = 1; length <= HUFFMAN_MOST_BITS; length++, ahead >>= 1) {
        rank = rank << 1 | (ahead & 1);
        if (rank < code->counts[length]) {
            bits->position += length;
            return code->symbols[place + rank];
        }
        rank -= code->counts[length];
        place += code->counts[length];
    }
    bits->damaged = true;
    return 0;
}
