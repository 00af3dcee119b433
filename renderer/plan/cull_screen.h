/* Triangles in pixels, as the two halves of cull.c hand them on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The most of settings.samples, and the centre. */
enum { MOST_SAMPLE_POINTS = 16 + 1 };

/* Every point of a pixel at which some pass looks, from the pixel's corner. */
struct sample_pattern {
    int count;
    float x[MOST_SAMPLE_POINTS], y[MOST_SAMPLE_POINTS];
};

/* Pixels: how far the rasteriser moves a corner when it rounds it to eight fractional bits. */
#define SNAP_DISTANCE (1.0F / 256)

/* A bound on the relative error of a coordinate: twelve roundings to float, ours and GL's. */
#define ROUNDING_ERROR (12 * 0x1p-24F)

struct screen_triangle {
    float x[3], y[3];
    float nearness[3];    /* linear across the screen, and in the order of GL's depth */
    float margin;         /* GL's corners are within so many pixels of these, along each axis */
    float nearness_error; /* and their nearness within this */
    uint16_t number;      /* within its batch */
    bool occludes;
};

/* The rows of pixels in which it may cover a sample. `bottom` is excluded. */
struct row_span {
    int16_t top, bottom;
};
