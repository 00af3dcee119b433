#include "renderer/scene/object_bounds.h"

#include "base/memory.h"

#include <stdlib.h>

/* A draw without its translation. */
struct measured_draw {
    uint64_t geometry_serial;
    struct mat4 matrix;
    struct box box;
};

static bool is_measured(const struct measured_draw *measured, const struct draw *draw)
{
    bool same = measured->geometry_serial == draw->geometry->serial;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            same &= measured->matrix.m[row][column] == draw->matrix.m[row][column];
    return same;
}

static struct measured_draw measure_draw(const struct draw *draw)
{
    struct mat4 matrix = draw->matrix;
    for (int row = 0; row < 3; row++)
        matrix.m[row][3] = 0;
    return (struct measured_draw){draw->geometry->serial, matrix,
                                  geometry_bounds_under(draw->geometry, &matrix)};
}

void object_bounds_measure_one(struct object_bounds *bounds, const struct scene *scene,
                               size_t object)
{
    bounds->draws = memory_reserve(bounds->draws, &bounds->draw_capacity, scene->draw_count,
                                   sizeof *bounds->draws);
    while (bounds->draw_count < scene->draw_count)
        bounds->draws[bounds->draw_count++] = (struct measured_draw){0};
    bounds->boxes[object] = box_empty();
    size_t first = scene->objects[object].first_draw;
    for (size_t i = first; i < first + scene->objects[object].draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        if (!is_measured(&bounds->draws[i], draw))
            bounds->draws[i] = measure_draw(draw);
        struct box box = bounds->draws[i].box;
        if (box_is_empty(box))
            continue;
        struct vec3 origin = mat4_column(&draw->matrix, 3);
        box = (struct box){vec3_add(box.min, origin), vec3_add(box.max, origin)};
        bounds->boxes[draw->object] = box_union(bounds->boxes[draw->object], box);
    }
}

void object_bounds_measure(struct object_bounds *bounds, const struct scene *scene)
{
    if (!bounds->boxes)
        bounds->boxes = memory_zeroed(scene->object_count, sizeof *bounds->boxes);
    for (size_t i = 0; i < scene->object_count; i++)
        object_bounds_measure_one(bounds, scene, i);
}

void object_bounds_release(struct object_bounds *bounds)
{
    free(bounds->boxes);
    free(bounds->draws);
}
