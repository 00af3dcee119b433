/* How far back a camera must stand to show its subject through a whole sequence. No GL. */
#pragma once

#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

/* What the camera does over the sequence, which decides how tight the fit can be. */
enum camera_motion { CAMERA_STILL, CAMERA_TURNING, CAMERA_FREE };

struct framing {
    /* If objects move, the box of each over the whole sequence; else NULL, and vertices count. */
    const struct box *swept;
    enum camera_motion motion;
};

/* Around the objects that `camera` is to fit. */
struct box framing_fitted_bounds(const struct framing *framing, const struct job_camera *camera,
                                 const struct scene *scene);

/* The same, or a unit cube on the origin if that is empty. */
struct box framing_bounds(const struct framing *framing, const struct job_camera *camera,
                          const struct scene *scene);

/* The ortho_height at which a camera with this pose and shape of image sees all. It turns about
 * `target`, if it turns. */
double framing_ortho_height(const struct framing *framing, const struct job_camera *camera,
                            const struct scene *scene, const struct view *view, struct vec3 target);

/* The distance from `target` for a camera with the lens of `view` and the rotation of its pose.
 * Above a ground, it moves a target that the job left out, so that the subject is centred. */
double framing_distance(const struct framing *framing, const struct job_camera *camera,
                        const struct scene *scene, const struct view *view, struct vec3 *target);
