#include "renderer/scene/placement.h"

#include <string.h>

struct mat4 object_placement(const struct job_object *object)
{
    if (!object->matrix.given)
        return mat4_from_trs(VEC3_OF(object->position.value), object->rotation.value,
                             VEC3_OF(object->scale.value));
    struct mat4 matrix;
    memcpy(matrix.m, object->matrix.rows, sizeof matrix.m);
    return matrix;
}

struct mat4 placement_by_origin(const struct job_object *object, struct mat4 matrix,
                                struct box bounds, struct scene_options options)
{
    if (!box_is_empty(bounds)) {
        struct vec3 origin = box_center(bounds);
        if (object->origin.value == ORIGIN_BOTTOM && options.up == UP_AXIS_Z)
            origin.z = bounds.min.z;
        else if (object->origin.value == ORIGIN_BOTTOM)
            origin.y = bounds.min.y;
        struct mat4 placement = object_placement(object);
        struct mat4 shift = mat4_translation(vec3_sub(mat4_column(&placement, 3), origin));
        matrix = mat4_multiply(&shift, &matrix);
    }
    return options.outer ? mat4_multiply(options.outer, &matrix) : matrix;
}
