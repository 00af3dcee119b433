/* Reading NumPy's .npy files, versions 1 to 3: whole and real numbers of any size, byte order and
 * axis order. Any thread. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum { NPY_MOST_AXES = 8 };

/* A view of the file's bytes. */
struct npy_array {
    const uint8_t *data;
    char kind; /* NumPy's: 'f', 'i' or 'u' */
    size_t item_bytes;
    bool big_endian, fortran_order;
    int axes;
    size_t shape[NPY_MOST_AXES];
    size_t count; /* of numbers, all of which the file holds */
};

/* Fails with bad_asset. The message does not name the file. */
bool npy_parse(struct npy_array *array, struct bytes file, struct error *err);

/* The number at `index`, counting with the last axis fastest. */
double npy_value(const struct npy_array *array, size_t index);
