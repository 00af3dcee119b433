/* BasisLZ's bit stream and its Huffman codes, which are Deflate's with up to 16 bits. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/* Reads zeros past the end, so that a caller checks bits_are_sound once, after its loop. */
struct bits {
    struct bytes data;
    size_t position;
    bool damaged;
};

/* Up to 16, the first in the lowest place. */
unsigned bits_take(struct bits *bits, unsigned count);

bool bits_are_sound(const struct bits *bits);

enum { HUFFMAN_MOST_SYMBOLS = 1 << 14, HUFFMAN_MOST_BITS = 16, HUFFMAN_QUICK_BITS = 10 };

struct huffman {
    struct {
        uint16_t symbol, length; /* 0 if the code is longer */
    } quick[1 << HUFFMAN_QUICK_BITS];
    uint16_t counts[HUFFMAN_MOST_BITS + 1]; /* of the codes of each length */
    uint16_t symbols[HUFFMAN_MOST_SYMBOLS]; /* in the order of their codes */
};

/* Each marks the stream as damaged if it must, and then still gives something harmless. */
void huffman_read(struct huffman *code, struct bits *bits);
unsigned huffman_take(const struct huffman *code, struct bits *bits);
