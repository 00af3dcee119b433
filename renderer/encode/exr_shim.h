/* A C face for OpenEXR's writer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct exr_writing {
    int width, height;
    int channels; /* 1, 3 or 4: Y, RGB or RGBA */
    int zip_level;
    void *context;
    /* Floats that it leaves alone are 0. */
    void (*get_row)(void *context, int row, float *pixels);
    /* `offset` is never past the end of what was put before. */
    void (*put_bytes)(void *context, size_t offset, const void *data, size_t size);
};

/* Fails only for want of memory. */
bool exr_write(const struct exr_writing *writing);

#ifdef __cplusplus
}
#endif
