/* How a robot's joints move its links. */
#pragma once

#include "renderer/assets/models/model.h"

/* `rotation` is three angles in radians, about the fixed X, then Y, then Z axis, or a quaternion
 * (xyzw) of any length. */
struct mat4 rigid_matrix(struct vec3 position, const double *rotation, size_t count);

/* Whether it takes this many numbers, and in words how many it takes. */
bool joint_takes(enum joint_type type, size_t count);
const char *joint_values_in_words(enum joint_type type);

/* The numbers that a job gives for a joint. */
static inline const double *joint_values(const struct job_joint *given, size_t *count)
{
    *count = given->list.values ? given->list.count : 1;
    return given->list.values ? given->list.values : &given->value;
}

/* From the space of the link below a joint to where that is when the joint is at zero. `settings`
 * has, for each of the model's joints, values that it takes, or NULL; it may itself be NULL. */
struct mat4 joint_motion(const struct model *model, size_t joint,
                         const struct job_joint *const *settings);
