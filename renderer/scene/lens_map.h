/* The ray of each pixel of a distorted view, and the pinhole views that cover them. No GL.
 *
 * Triangles are straight only in a pinhole's image. So the view is cut into parts, each is drawn by
 * a pinhole with finer pixels, and each pixel is then taken from where its ray is in its part. */
#pragma once

#include "renderer/scene/lens.h"
#include "renderer/scene/library.h"

struct lens_part {
    struct rect area;    /* of the distorted image */
    bool turned;         /* away from the camera's axis */
    struct view pinhole; /* its pose is relative to the camera, and it has no clip planes */
};

struct lens_parts {
    struct lens_part *items;
    size_t count, capacity;
};

struct lens_cut {
    bool exact; /* the nearest pixel is within a quarter of one; else it is fine enough to filter */
    bool padded;  /* for passes that look at a pixel's surroundings */
    bool thrifty; /* more parts are welcome if they have fewer pixels */
};

struct lens_map {
    struct lens lens;
    int width, height;
    float (*rays)[3]; /* unit, in view space; zero where the lens sees nothing */
    size_t blind_pixels;
    struct lens_parts cuts[8]; /* once they are asked for */
};

/* Held like the library's other assets. */
struct lens_map *library_lens_map(struct library *library, const struct view *view);

/* They last as long as the map. NULL if it would take too many. */
const struct lens_parts *lens_map_cut(struct lens_map *map, struct lens_cut cut, int most_side);

/* The part as a camera in the world. */
struct view lens_part_view(const struct lens_part *part, const struct view *camera);

static inline bool lens_map_ray(const struct lens_map *map, int x, int y, struct vec3 *ray)
{
    *ray = VEC3_OF(map->rays[(size_t)y * map->width + x]);
    return ray->z != 0 || ray->x != 0 || ray->y != 0;
}

/* Where a ray of the camera's lands in the part, with pixel centres at whole numbers. */
static inline struct vec3 lens_part_pixel(const struct lens_part *part, struct vec3 ray)
{
    const struct view *view = &part->pinhole;
    struct vec3 own = part->turned ? mat4_direction(&view->from_world, ray) : ray;
    double spread = -1 / own.z;
    return vec3(view->cx + view->fx * own.x * spread, view->cy - view->fy * own.y * spread, 0);
}

/* The pixel of the part that is nearest to that. */
static inline void lens_part_nearest(const struct lens_part *part, struct vec3 ray, int *x, int *y)
{
    struct vec3 pixel = lens_part_pixel(part, ray);
    *x = (int)clamp(pixel.x + 0.5, 0, part->pinhole.width - 1);
    *y = (int)clamp(pixel.y + 0.5, 0, part->pinhole.height - 1);
}
