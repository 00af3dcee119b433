/* A C face for OpenEXR's C++ reader. Its own C library cannot decode DWA before version 3.2. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct exr_reading {
    const uint8_t *data;
    size_t size;
    float *rgb; /* room for the image; or NULL, to read the header alone */

    int width, height; /* of the first part's data window */
    bool is_cube_map;
    bool is_cut_short;
    char cause[200]; /* of a failure */
};

bool exr_read(struct exr_reading *reading);

#ifdef __cplusplus
}
#endif
