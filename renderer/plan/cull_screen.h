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

enum cull_method {
    CULL_CLUSTERS,  /* only those that are out of view, which draws.c does by itself */
    CULL_BY_BOXES,  /* triangles too, by their sides and bounding boxes */
    CULL_BY_DEPTHS, /* and by rasterising the rest */
};

struct culling {
    enum cull_method method;
    struct sample_pattern samples;
};

/* Pixels: how far the rasteriser moves a corner when it rounds it to eight fractional bits. */
#define SNAP_DISTANCE (1.0F / 256)

/* A bound on the relative error of a coordinate: twelve roundings to float, ours and GL's. */
#define ROUNDING_ERROR (12 * 0x1p-24F)

/* Nearness is linear across the screen, and in the order of GL's depth. This is more than any. */
#define NEAREST 1e30F

struct screen_triangle {
    float x[3], margin; /* GL's corners are within so many pixels of these, along each axis */
    float y[3];
    float doubt;    /* GL's nearness is at most this much less; infinite if it has holes */
    float nearness; /* the most that GL may find at the first corner */
    float per_column, per_row; /* of the nearness */
    uint32_t number;           /* within its batch */
};

/* The rows of pixels in which it may cover a sample. `bottom` is excluded. */
struct row_span {
    uint16_t top, bottom;
};
