#include "renderer/scene/own_space.h"

#include "renderer/scene/up.h"

struct mat4 object_own_to_world(const struct scene *scene, size_t object)
{
    const struct object_frame *frame = &scene->frames[object];
    return frame->model ? mat4_multiply(&frame->model_to_world, &frame->model->axes)
                        : frame->model_to_world;
}

struct mat4 draw_to_own(const struct scene *scene, const struct draw *draw)
{
    const struct object_frame *frame = &scene->frames[draw->object];
    if (!frame->model)
        return frame->is_shape ? up_turn(UP_AXIS_Y, scene->up)
                               : mat4_translation(draw->geometry->mesh->origin);
    struct mat4 to_file = mat4_inverse(&frame->model->axes);
    return mat4_multiply(&to_file, &frame->instances[draw->instance].matrix);
}

/* A mesh with twin faces is drawn in two parts, which may have vertices of their own. */
static struct geometry *same_vertices(const struct scene *scene, const struct draw *draw,
                                      const struct scene *other)
{
    const struct object_frame *now = &scene->frames[draw->object];
    const struct object_frame *then = &other->frames[draw->object];
    if (!now->instances[draw->instance].deformed && !then->instances[draw->instance].deformed)
        return draw->shown;
    const struct mesh *mesh = draw->shown->mesh, *whole = now->geometries[draw->instance]->mesh;
    if (mesh->attributes[ATTRIBUTE_POSITION] == whole->attributes[ATTRIBUTE_POSITION])
        return then->geometries[draw->instance];
    struct scene_object object = other->objects[draw->object];
    for (size_t i = 0; i < object.draw_count; i++) {
        const struct draw *part = &other->draws[object.first_draw + i];
        if (part->instance == draw->instance &&
            part->surface->material.double_sided == draw->surface->material.double_sided &&
            part->shown->mesh->vertex_count == mesh->vertex_count)
            return part->shown;
    }
    return draw->shown;
}

struct draw draw_in_other_scene(const struct scene *scene, const struct draw *draw,
                                const struct scene *other)
{
    const struct object_frame *then = &other->frames[draw->object];
    struct draw moved = *draw;
    if (then->model && then->model == scene->frames[draw->object].model) {
        moved.matrix =
            mat4_multiply(&then->model_to_world, &then->instances[draw->instance].matrix);
        moved.shown = same_vertices(scene, draw, other);
    } else {
        struct mat4 to_own = draw_to_own(scene, draw);
        struct mat4 to_world = object_own_to_world(other, draw->object);
        moved.matrix = mat4_multiply(&to_world, &to_own);
    }
    return moved;
}
