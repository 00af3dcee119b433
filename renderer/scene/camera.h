/* A job's camera, with whatever it leaves out chosen to suit the scene. No GL. */
#pragma once

#include "renderer/scene/framing.h"

/* What framing found for a camera, which takes a walk over every object or vertex. Zeroed: nothing.
 * Its owner zeroes it when the subject changes. */
struct framed_subject {
    const struct job_camera *camera;
    bool has_center;
    struct vec3 center;
    double distance, ortho_height; /* 0 if not known */
};

struct camera_request {
    const struct job_camera *camera;
    int width, height;
    double turn; /* radians about the upright through the target, for a turntable */
    const struct framing *framing;
    const struct scene *scene; /* that it is placed by */
    const struct scene *drawn; /* the same, or what a spin has made of it */
    struct framed_subject *known;
};

/* The point that it looks at, or else the middle of what it is to fit. */
struct vec3 camera_target(const struct camera_request *request);

/* Fails with invalid_job, naming the field. */
bool camera_resolve(struct view *view, const struct camera_request *request,
                    struct string_set *warnings, struct error *err);
