/* Telling a real change from what another rasteriser does to the same scene: rounding, other
 * texture filtering, and pixels that fall on the other side of an edge. */
#pragma once

#include "clients/deferctl/test/picture.h"

/* An image in units where equal steps are about equally visible. */
struct plane {
    int width, height, components;
    float *values;
};

struct sensitivity {
    float rounding; /* a difference up to this is none */
    float edge;     /* the same for the mean of a patch, as a share of its contrast */
    bool names;     /* values are categories: any two are equally far apart */
    bool seams;     /* values come from maps that are read from the nearest mipmap alone */
};

enum pixel_verdict { PIXEL_SAME, PIXEL_FORGIVEN, PIXEL_CHANGED };

struct difference {
    int width, height;
    uint8_t *verdicts; /* enum pixel_verdict */
    size_t changed;
};

extern const struct sensitivity color_sensitivity;

struct plane plane_create(int width, int height, int components);

/* Premultiplied RGBA from 0 to 1, so that colours nobody can see do not count. */
struct plane plane_of_colors(const struct picture *picture);
void plane_release(struct plane *plane);

/* The planes must have one shape. Swapping them changes nothing. */
struct difference compare_planes(const struct plane *a, const struct plane *b,
                                 const struct sensitivity *sensitivity);

/* Whether more than this share of all pixels changed. */
bool difference_exceeds(const struct difference *difference, double tolerance);

/* `backdrop`, faded, with changed pixels in red and forgiven ones in yellow. */
struct picture difference_draw(const struct difference *difference, const struct picture *backdrop);
void difference_release(struct difference *difference);
