/* Whole numbers of 15 digits and these powers of ten are exact as doubles, so one division of them
 * rounds as strtod does (Clinger, 1990). deferd never leaves the C locale. */
#include "base/decimal.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXACT_DIGITS = 15 };
static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

static bool are_close(double a, double b)
{
    return fabs(a - b) <= fmax(fabs(a), fabs(b)) * DBL_EPSILON;
}

static size_t print_fixed(char *text, bool negative, uint64_t digits, int decimals)
{
    for (; decimals >= 4 && digits % 10000 == 0; decimals -= 4)
        digits /= 10000;
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char room[DECIMAL_BYTES], *end = room + sizeof room, *start = end;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place && place == decimals)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (negative)
        *--start = '-';
    memcpy(text, start, (size_t)(end - start));
    return (size_t)(end - start);
}

size_t decimal_print(char text[DECIMAL_BYTES], double number)
{
    double size = fabs(number);
    if (size < 1e14 && size == (double)(int64_t)size)
        return print_fixed(text, signbit(number), (uint64_t)size, 0);
    if (size >= 1e-4 && size < 1e14) { /* %g has no exponent here */
        int decimals = 1;
        while (decimals < 18 && size * powers_of_ten[decimals] < powers_of_ten[EXACT_DIGITS - 1])
            decimals++;
        double digits = rint(size * powers_of_ten[decimals]);
        if (are_close(digits / powers_of_ten[decimals], size))
            return print_fixed(text, number < 0, (uint64_t)digits, decimals);
    } else {
        int length = snprintf(text, DECIMAL_BYTES, "%.15g", number);
        if (are_close(strtod(text, NULL), number))
            return (size_t)length;
    }
    return (size_t)snprintf(text, DECIMAL_BYTES, "%.17g", number);
}

double decimal_read(const char *text, size_t length)
{
    bool negative = text[0] == '-';
    uint64_t digits = 0;
    size_t at = negative, point = length - 1;
    for (int count = 0; at < length && count < EXACT_DIGITS; at++) {
        if (text[at] == 'e' || text[at] == 'E')
            break;
        if (text[at] == '.') {
            point = at;
        } else {
            digits = 10 * digits + (uint64_t)(text[at] - '0');
            count++;
        }
    }
    if (at == length && FLT_EVAL_METHOD == 0)
        return (negative ? -1 : 1) * (double)digits / powers_of_ten[length - 1 - point];
    char copy[DECIMAL_BYTES];
    memcpy(copy, text, length);
    copy[length] = '\0';
    return strtod(copy, NULL);
}
