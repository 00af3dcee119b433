/* The world's up: `scene.up` of the job, which a built scene keeps too. Whatever is laid out with
 * Y up (shapes, environments, orbits) reaches the world through up_turn(UP_AXIS_Y, up). No GL. */
#pragma once

#include "base/linalg.h"
#include "protocol/job.h"

static inline struct vec3 up_vector(enum up_axis up)
{
    return up == UP_AXIS_Z ? vec3(0, 0, 1) : vec3(0, 1, 0);
}

/* The quarter turn about X that takes one up to the other. */
static inline struct mat4 up_turn(enum up_axis from, enum up_axis to)
{
    if (from == to)
        return mat4_identity();
    double sine = to == UP_AXIS_Z ? 1 : -1;
    return mat4_from_columns(vec3(1, 0, 0), vec3(0, 0, sine), vec3(0, -sine, 0), vec3(0, 0, 0));
}

/* Anticlockwise as seen from above, by `angle` radians about the upright line through `pivot`. */
static inline struct mat4 up_rotation(enum up_axis up, double angle, struct vec3 pivot)
{
    double c = cos(angle), s = sin(angle);
    struct mat4 turn = up == UP_AXIS_Z ? mat4_from_columns(vec3(c, s, 0), vec3(-s, c, 0),
                                                           vec3(0, 0, 1), vec3(0, 0, 0))
                                       : mat4_rotation_y(angle);
    struct vec3 shift = vec3_sub(pivot, mat4_direction(&turn, pivot));
    turn.m[0][3] = shift.x;
    turn.m[1][3] = shift.y;
    turn.m[2][3] = shift.z;
    return turn;
}
