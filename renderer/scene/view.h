/* A resolved camera, and the projections that follow from it. No GL.
 *
 * View space has +X right, +Y up and +Z towards the viewer. The projection puts the image's top
 * row at GL's row 0, so nothing is ever flipped afterwards; it also makes front faces clockwise. */
#pragma once

#include "base/linalg.h"
#include "base/rect.h"
#include "protocol/job.h"

struct view {
    struct mat4 pose; /* view to world; rigid */
    struct mat4 from_world;
    int width, height;
    double ortho_height; /* 0 for a perspective */
    /* In OpenCV's convention; for an orthographic lens fx and fy are pixels per metre. */
    double fx, fy, cx, cy;
    double near, far;
    /* NULL for a pinhole. Nothing here applies it: such a view is drawn as lens_map.h says. */
    const struct job_distortion *distortion;
    double pixel_size; /* in a lens's part, its pixels across one of the image's; otherwise 0 */
};

/* The view's pixels across one of the output's. */
static inline float view_fineness(const struct view *view)
{
    return view->pixel_size > 0 ? (float)view->pixel_size : 1;
}

bool view_equals(const struct view *a, const struct view *b);

/* View space to clip space, with depth reversed: 1 at `near` and 0 at `far`. */
struct mat4 view_projection(const struct view *view);

/* Takes (x, y, depth, 1), with x and y in pixels from the image's corner, to view space. */
struct mat4 view_unprojection(const struct view *view);

/* The point `depth` metres in front of the camera that lands at (x, y) from the image's corner. */
struct vec3 view_point_at(const struct view *view, double x, double y, double depth);

/* Metres along the view axis for a value of the depth buffer. */
double view_depth_from_buffer(const struct view *view, double value);

/* The pixels that a box under `to_view` may cover, with a pixel to spare; empty if none. With
 * distortion, all. */
struct rect view_box_rect(const struct view *view, struct box box, const struct mat4 *to_view);

struct cJSON;

/* As a job's camera. */
struct cJSON *view_describe(const struct view *view, enum camera_axes axes);

/* OpenCV's axes to OpenGL's, or back. */
struct mat4 pose_swap_axes(const struct mat4 *pose);
