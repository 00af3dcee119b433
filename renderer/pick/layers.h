/* The surfaces along a ray, as the device draws them. */
#pragma once

#include "renderer/pick/picking.h"
#include "renderer/plan/inspection.h"

struct layer {
    struct hit hit;
    struct inspection found;
    struct vec3 position, normal; /* in the world */
    double depth;                 /* along the axis of the frame's camera */
    float alpha;                  /* 1 unless it is blended */
};

enum { MOST_LAYERS = 64 };

struct layers {
    struct layer items[MOST_LAYERS];
    size_t count;
    bool more; /* than there is room for */
};

/* Those at the pixel's centre, from the front to the first that hides all behind it. */
bool layers_at_pixel(const struct picking *picking, struct layers *layers, struct error *err);

/* The first draw that casts a shadow on `from` within so many metres, or NULL. */
bool layers_find_blocker(const struct picking *picking, const struct layer *from,
                         struct vec3 to_light, double distance, const struct draw **blocker,
                         struct error *err);
