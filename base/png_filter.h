/* PNG's row filters, for reading and writing alike: eight bytes at a time, each in 16 bits. */
#pragma once

#include "base/simd.h"

enum png_filter { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH, FILTER_COUNT };

/* Paeth's predictor is whichever neighbour is nearest to left + up - corner. That is the corner
 * only while 3 * corner - left - up lies between the other two; beyond them it is the one on the
 * far side. This form has fewer steps that wait for `left` than the specification's. */
static inline i16x8 png_paeth(i16x8 left, i16x8 up, i16x8 corner)
{
    i16x8 pivot = (3 * corner - up) - left, swap = (left ^ up) & (left > up);
    i16x8 between = (left > pivot) ^ (up > pivot), above_low = (pivot > left) | (pivot > up);
    i16x8 outer = i16x8_select(above_low, left ^ swap, up ^ swap);
    return i16x8_select(between & above_low, corner, outer);
}

static inline i16x8 png_predict(enum png_filter filter, i16x8 left, i16x8 up, i16x8 corner)
{
    return filter == FILTER_PAETH     ? png_paeth(left, up, corner)
           : filter == FILTER_AVERAGE ? (left + up) >> 1
           : filter == FILTER_UP      ? up
           : filter == FILTER_SUB     ? left
                                      : (i16x8){0};
}
