/* OpenCV's lens models: from a direction to its pixel, and back. No GL.
 *
 * Directions are in view space, and pixel centres at whole numbers. */
#pragma once

#include "renderer/scene/view.h"

enum { LENS_STEPS = 1024 };

struct lens {
    double fx, fy, cx, cy;
    bool fisheye;
    double above[4], below[3]; /* the radial factor's terms, for rising powers of radius squared */
    double tangential[2], prism[4];
    struct mat4 tilt, untilt; /* of the sensor, on (x, y, 1) */

    /* A radius is the angle from the axis in a fisheye, and otherwise its tangent. These are the
     * radii before and after distortion, up to where the model turns back on itself. */
    double radii[LENS_STEPS], distorted[LENS_STEPS];
    int step_count;
};

/* For any perspective view. */
void lens_init(struct lens *lens, const struct view *view);

/* As cv2.projectPoints and cv2.fisheye.projectPoints do; a fisheye goes on past 90 degrees. */
void lens_project(const struct lens *lens, struct vec3 direction, double pixel[2]);

/* The unit direction that a pixel sees. False where none lands there before the model folds. */
bool lens_ray(const struct lens *lens, double x, double y, struct vec3 *ray);
