/* Numbers to and from JSON's text, several times faster than printf and strtod where they have at
 * most 15 digits, as most do. Any thread. */
#pragma once

#include <stddef.h>

enum { DECIMAL_BYTES = 64 };

/* A finite number as cJSON prints it: in 15 digits if they miss it by at most its last bit, else in
 * 17. Returns the length; there may be no NUL. */
size_t decimal_print(char text[DECIMAL_BYTES], double number);

/* The nearest double. `text` is a number by JSON's grammar, shorter than DECIMAL_BYTES. */
double decimal_read(const char *text, size_t length);
