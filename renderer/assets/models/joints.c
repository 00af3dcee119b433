#include "renderer/assets/models/joints.h"

static struct mat4 turn_about(struct vec3 axis, double angle, struct vec3 position)
{
    struct vec3 part = vec3_scale(axis, sin(angle / 2));
    return mat4_from_trs(position, (const double[]){part.x, part.y, part.z, cos(angle / 2)},
                         vec3(1, 1, 1));
}

struct mat4 rigid_matrix(struct vec3 position, const double *rotation, size_t count)
{
    if (count == 4) {
        struct vec3 part = VEC3_OF(rotation);
        double angle = 2 * atan2(vec3_length(part), rotation[3]);
        return turn_about(vec3_normalize(part), angle, position);
    }
    struct mat4 roll = turn_about(vec3(1, 0, 0), rotation[0], vec3(0, 0, 0));
    struct mat4 pitch = turn_about(vec3(0, 1, 0), rotation[1], vec3(0, 0, 0));
    struct mat4 yaw = turn_about(vec3(0, 0, 1), rotation[2], position);
    struct mat4 tilt = mat4_multiply(&pitch, &roll);
    return mat4_multiply(&yaw, &tilt);
}

static const struct {
    size_t least, most;
    const char *words;
} values_of_types[] = {
    [JOINT_FIXED] = {1, 1, "one number"},
    [JOINT_REVOLUTE] = {1, 1, "one number, in radians"},
    [JOINT_PRISMATIC] = {1, 1, "one number, in metres"},
    [JOINT_PLANAR] = {3, 3, "[x, y, angle]"},
    [JOINT_SPHERICAL] = {3, 4, "[roll, pitch, yaw] or [qx, qy, qz, qw]"},
    [JOINT_FLOATING] = {6, 7, "[x, y, z, roll, pitch, yaw] or [x, y, z, qx, qy, qz, qw]"},
};

bool joint_takes(enum joint_type type, size_t count)
{
    return count >= values_of_types[type].least && count <= values_of_types[type].most;
}

const char *joint_values_in_words(enum joint_type type)
{
    return values_of_types[type].words;
}

/* The plane's axes follow the joint's in the order X, Y, Z, X: about Z, they are X and Y. */
static struct mat4 move_in_plane(struct vec3 axis, const double *values)
{
    struct vec3 second = vec3_cross(axis, vec3(axis.z, axis.x, axis.y));
    second = vec3_normalize(vec3_length(second) > 1e-6 ? second : vec3_cross(axis, vec3(1, 0, 0)));
    struct vec3 first = vec3_cross(second, axis);
    return turn_about(axis, values[2],
                      vec3_add(vec3_scale(first, values[0]), vec3_scale(second, values[1])));
}

/* As in ROS, a value that is given for a mimic joint stands. */
static double single_value(const struct model *model, size_t place,
                           const struct job_joint *const *settings)
{
    const struct model_joint *joint = &model->joints[place];
    size_t count;
    if (settings && settings[place])
        return *joint_values(settings[place], &count);
    if (joint->leader < 0)
        return 0;
    const struct job_joint *led_by = settings ? settings[joint->leader] : NULL;
    return joint->offset + (led_by ? joint->multiplier * *joint_values(led_by, &count) : 0);
}

struct mat4 joint_motion(const struct model *model, size_t joint,
                         const struct job_joint *const *settings)
{
    enum joint_type type = model->joints[joint].type;
    struct vec3 axis = model->joints[joint].axis;
    if (type == JOINT_REVOLUTE)
        return turn_about(axis, single_value(model, joint, settings), vec3(0, 0, 0));
    if (type == JOINT_PRISMATIC)
        return mat4_translation(vec3_scale(axis, single_value(model, joint, settings)));
    if (type == JOINT_FIXED || !settings || !settings[joint])
        return mat4_identity();
    size_t count;
    const double *values = joint_values(settings[joint], &count);
    return type == JOINT_PLANAR      ? move_in_plane(axis, values)
           : type == JOINT_SPHERICAL ? rigid_matrix(vec3(0, 0, 0), values, count)
                                     : rigid_matrix(VEC3_OF(values), values + 3, count - 3);
}
