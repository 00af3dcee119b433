/* The unseen floor of `scene.ground`: where it lies, and how far its shadow goes. No GL. */
#pragma once

#include "renderer/scene/up.h"

enum { MOST_FRAMED_SHADOWS = 8 };

/* Zeroed: none. */
struct ground {
    double strength; /* above 0 */
    struct vec3 up;
    double height; /* along `up` */
    double reach;  /* sideways from what casts it, the soft shadow has faded away */
    const struct job_light *lights[MOST_FRAMED_SHADOWS]; /* the first that have `shadows` */
    size_t light_count;
};

/* `bounds` is around all that stands on it. The result points into the setting's lights. */
struct ground ground_of(const struct job_scene *setting, struct box bounds);

/* How far above the ground a box begins and ends. */
struct span ground_span(const struct ground *ground, struct box box);

struct disc {
    struct vec3 center;
    double radius;
};

/* Around the part of a point's soft shadow that a picture should show. */
struct disc ground_soft_shadow(const struct ground *ground, struct vec3 point);

/* Where a light puts the point's shadow, or as far that way as a picture should show. */
struct vec3 ground_cast_shadow(const struct ground *ground, const struct job_light *light,
                               struct vec3 point);
