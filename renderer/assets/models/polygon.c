#include "renderer/assets/models/polygon.h"

#include "base/linalg.h"

#include <string.h>

/* Ear clipping is quadratic at best. */
enum { MAX_CONCAVE_CORNERS = 512 };

struct polygon {
    const float *positions;
    const uint32_t *corners;
    struct vec3 normal;
};

static struct vec3 corner_at(const struct polygon *polygon, size_t corner)
{
    return VEC3_OF(polygon->positions + 3 * (size_t)polygon->corners[corner]);
}

/* Positive if a, b, c turn the way that the polygon does. */
static double turn(const struct polygon *polygon, size_t a, size_t b, size_t c)
{
    struct vec3 origin = corner_at(polygon, a);
    return vec3_dot(polygon->normal, vec3_cross(vec3_sub(corner_at(polygon, b), origin),
                                                vec3_sub(corner_at(polygon, c), origin)));
}

static bool coincide(const struct polygon *polygon, size_t a, size_t b)
{
    return vec3_length(vec3_sub(corner_at(polygon, a), corner_at(polygon, b))) == 0;
}

static bool is_ear(const struct polygon *polygon, const uint32_t *left, size_t count,
                   const uint32_t ear[3])
{
    double area = turn(polygon, ear[0], ear[1], ear[2]);
    for (size_t i = 0; area > 0 && i < count; i++) {
        bool inside = true;
        for (int side = 0; side < 3 && inside; side++)
            inside = turn(polygon, ear[side], ear[(side + 1) % 3], left[i]) >= 0 &&
                     !coincide(polygon, ear[side], left[i]);
        if (inside)
            return false;
    }
    return area >= 0;
}

static bool clip_ears(const struct polygon *polygon, size_t count, uint32_t *triangles)
{
    uint32_t left[MAX_CONCAVE_CORNERS];
    for (size_t i = 0; i < count; i++)
        left[i] = i;
    for (size_t at = 0, misses = 0; count >= 3; at = (at + 1) % count) {
        const uint32_t ear[3] = {left[(at + count - 1) % count], left[at], left[(at + 1) % count]};
        if (count == 3 || is_ear(polygon, left, count, ear)) {
            triangles = mempcpy(triangles, ear, sizeof ear);
            memmove(left + at, left + at + 1, (--count - at) * sizeof *left);
            misses = 0;
        } else if (++misses > count) {
            return false;
        }
    }
    return true;
}

static bool fan_is_inside(struct polygon *polygon, size_t count)
{
    struct vec3 origin = corner_at(polygon, 0);
    for (size_t i = 2; i < count; i++)
        polygon->normal =
            vec3_add(polygon->normal, vec3_cross(vec3_sub(corner_at(polygon, i - 1), origin),
                                                 vec3_sub(corner_at(polygon, i), origin)));
    for (size_t i = 2; i < count; i++)
        if (turn(polygon, 0, i - 1, i) < 0)
            return false;
    return true;
}

bool polygon_triangulate(const float *positions, const uint32_t *corners, size_t count,
                         uint32_t *triangles)
{
    struct polygon polygon = {.positions = positions, .corners = corners};
    bool fan_fits = count == 3 || fan_is_inside(&polygon, count);
    if (!fan_fits && count <= MAX_CONCAVE_CORNERS && clip_ears(&polygon, count, triangles))
        return true;
    for (uint32_t i = 2; i < count; i++)
        triangles = mempcpy(triangles, (uint32_t[]){0, i - 1, i}, 3 * sizeof *triangles);
    return fan_fits;
}
