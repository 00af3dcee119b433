#include "renderer/plan/shadow_fit.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Room at the border for the filter. */
static const double padding = 1.02;
static const double widest_cone = M_PI / 3;

/* Around all that the camera can see of the scene, under `matrix`. */
static struct box seen_region(const struct extent *extent, const struct view *view,
                              const struct mat4 *matrix)
{
    struct box in_view = box_transform(extent->bounds, &view->from_world);
    const double depths[] = {fmax(view->near, -in_view.max.z), fmin(view->far, -in_view.min.z)};
    struct mat4 from_view = mat4_multiply(matrix, &view->pose);
    struct box region = box_empty();
    for (int corner = 0; corner < 8; corner++) {
        struct vec3 point = view_point_at(view, corner & 1 ? view->width + 1 : -1,
                                          corner & 2 ? view->height + 1 : -1, depths[corner >> 2]);
        region = box_include(region, mat4_point(&from_view, point));
    }
    return region;
}

/* Narrows [*low, *high] towards the part that is needed, in steps, so that a moving camera can
 * keep its map for many frames. */
static void zoom(double *low, double *high, double needed_low, double needed_high)
{
    for (int step = 0; step < 40; step++) {
        double size = *high - *low, start = *low;
        int quarter = 0;
        while (quarter < 3 && !(needed_low >= start && needed_high <= start + size / 2)) {
            start += size / 4;
            quarter++;
        }
        if (quarter == 3)
            return;
        *low = start;
        *high = start + size / 2;
    }
}

/* The box of a draw in the map, if its shadow is made of few texels that each span many pixels. */
static struct box if_too_coarse(const struct draw *draw, const struct shadow_fit *fit,
                                const struct view *view, double *pixels)
{
    enum { USUAL_SIDE = 2048, FEW_TEXELS = 24, MANY_PIXELS = 3 };
    struct box box = box_transform(draw->bounds, &fit->matrix);
    double texels = fmax(box_size(box).x, box_size(box).y) * USUAL_SIDE / 2;
    if (texels > FEW_TEXELS || draw->shadow_catcher)
        return box_empty();
    *pixels = sqrt(rect_area(view_box_rect(view, draw->bounds, &view->from_world))) - 3;
    return *pixels > fmax(MANY_PIXELS * texels, 8) ? box : box_empty();
}

/* Around the largest such draw in the image, and as many others as leave the layer much finer. */
static void fit_detail(struct shadow_fit *fit, const struct scene *scene, const struct view *view)
{
    struct box region = box_empty();
    double most_pixels = 0, pixels = 0;
    for (size_t i = 0; i < scene->draw_count; i++) {
        struct box box = if_too_coarse(&scene->draws[i], fit, view, &pixels);
        if (!box_is_empty(box) && pixels > most_pixels) {
            region = box;
            most_pixels = pixels;
        }
    }
    if (box_is_empty(region))
        return;
    double widest = 16 * fmax(box_size(region).x, box_size(region).y);
    for (size_t i = 0; i < scene->draw_count; i++) {
        struct box wider = box_union(region, if_too_coarse(&scene->draws[i], fit, view, &pixels));
        if (fmax(box_size(wider).x, box_size(wider).y) <= widest)
            region = wider;
    }
    /* Wide enough to hold all of the blur that the first layer has of the same things. */
    fit->detail.zoom = 2 / (fmax(box_size(region).x, box_size(region).y) + 0.01);
    fit->detail.shift[0] = -box_center(region).x * fit->detail.zoom;
    fit->detail.shift[1] = -box_center(region).y * fit->detail.zoom;
}

static struct shadow_fit fit_parallel(const struct job_light *light, const struct scene *scene,
                                      const struct extent *extent, const struct view *view)
{
    struct mat4 frame =
        mat4_facing(box_center(extent->subject), VEC3_OF(light->direction), vec3(0, 1, 0));
    struct mat4 to_light = mat4_inverse(&frame);
    struct box box = box_transform(extent->subject, &to_light);
    struct box seen = seen_region(extent, view, &to_light);
    seen.min.z = -INFINITY;
    seen.max.z = INFINITY;
    seen = box_intersection(seen, box);
    if (box_is_empty(seen))
        return (struct shadow_fit){0};
    zoom(&box.min.x, &box.max.x, seen.min.x, seen.max.x);
    zoom(&box.min.y, &box.max.y, seen.min.y, seen.max.y);
    struct vec3 center = box_center(box), size = box_size(box);
    double width = padding * fmax(size.x, size.y);
    if (!(width > 0))
        return (struct shadow_fit){0};

    /* Depth 0, where floats are finest, is just behind the subject. What lies beyond it is compared
     * as if it were there, and a backdrop in front still casts. */
    double back = box.min.z - 0.01 * width;
    double depth = box_transform(extent->bounds, &to_light).max.z + 0.01 * width - back;
    struct mat4 to_map = {{{2 / width, 0, 0, -2 * center.x / width},
                           {0, 2 / width, 0, -2 * center.y / width},
                           {0, 0, 1 / depth, -back / depth},
                           {0, 0, 0, 1}}};
    struct shadow_fit fit = {SHADOW_PARALLEL, mat4_multiply(&to_map, &to_light), .width = width};
    fit_detail(&fit, scene, view);
    return fit;
}

/* The half angle around `axis` within which the box lies, seen from `eye`. */
static double angle_around(struct box box, struct vec3 eye, struct vec3 axis)
{
    double cosine = 1;
    for (int corner = 0; corner < 8; corner++)
        cosine =
            fmin(cosine, vec3_dot(axis, vec3_normalize(vec3_sub(box_corner(box, corner), eye))));
    return acos(clamp(cosine, -1, 1));
}

static struct shadow_fit fit_positional(const struct job_light *light, const struct extent *extent)
{
    struct vec3 eye = VEC3_OF(light->position);
    struct vec3 axis = vec3_normalize(vec3_sub(box_center(extent->subject), eye));
    double angle = angle_around(extent->subject, eye, axis);
    if (light->type == LIGHT_SPOT && radians(light->outer_angle) < angle) {
        axis = VEC3_OF(light->direction);
        angle = radians(light->outer_angle);
    }
    double reach = vec3_length(box_size(box_include(extent->subject, eye)));
    struct shadow_fit fit = {.near = 1e-4 * (light->range > 0 ? fmin(light->range, reach) : reach)};
    if (!(angle > 0 && fit.near > 0))
        return fit;
    if (angle > widest_cone) {
        fit.kind = SHADOW_CUBE;
        fit.width = 2 / SHADOW_CUBE_SCALE;
        fit.matrix =
            mat4_from_columns(vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3_scale(eye, -1));
        return fit;
    }
    fit.kind = SHADOW_CONE;
    fit.width = 2 * padding * tan(angle);
    struct mat4 frame = mat4_facing(eye, axis, vec3(0, 1, 0)), to_light = mat4_inverse(&frame);
    struct mat4 to_map = {{{2 / fit.width}, {0, 2 / fit.width}, {0, 0, -1}, {0, 0, 0, 1}}};
    fit.matrix = mat4_multiply(&to_map, &to_light);
    return fit;
}

/* Around the box and as much of its shadow as can lie within `seen`. */
static struct box shadow_reach(const struct job_light *light, struct box box, struct box seen)
{
    if (light->type != LIGHT_DIRECTIONAL) {
        struct vec3 eye = VEC3_OF(light->position);
        double gap = box_distance(box, eye);
        if (light->range > 0 && gap >= light->range)
            return box_empty();
        double growth = fmax(vec3_length(box_size(box_include(seen, eye))) / fmax(gap, 1e-30), 1);
        box = box_include(box, vec3_add(eye, vec3_scale(vec3_sub(box.min, eye), growth)));
        return box_include(box, vec3_add(eye, vec3_scale(vec3_sub(box.max, eye), growth)));
    }
    const double *way = light->direction;
    const double ahead[] = {seen.max.x - box.min.x, seen.max.y - box.min.y, seen.max.z - box.min.z};
    const double back[] = {seen.min.x - box.max.x, seen.min.y - box.max.y, seen.min.z - box.max.z};
    double length = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        if (way[axis] != 0)
            length = fmin(length, (way[axis] > 0 ? ahead : back)[axis] / way[axis]);
    struct vec3 shift = vec3_scale(VEC3_OF(way), fmax(length, 0));
    return box_union(box, (struct box){vec3_add(box.min, shift), vec3_add(box.max, shift)});
}

/* Of the draws in view, and those whose shadow may be. */
static struct extent extent_for(const struct job_light *light, const struct scene *scene,
                                const struct view *view, const bool *in_view)
{
    struct box seen = scene_extent(scene, in_view).bounds;
    bool *counted = memory_zeroed(scene->draw_count, sizeof *counted);
    memcpy(counted, in_view, scene->draw_count * sizeof *counted);
    for (size_t i = 0; i < scene->draw_count && !box_is_empty(seen); i++) {
        const struct draw *draw = &scene->draws[i];
        if (counted[i])
            continue;
        struct box reach = box_intersection(shadow_reach(light, draw->bounds, seen), seen);
        counted[i] =
            !box_is_empty(reach) && !rect_is_empty(view_box_rect(view, reach, &view->from_world));
    }
    struct extent extent = scene_extent(scene, counted);
    free(counted);
    return extent;
}

struct shadow_fit shadow_fit(const struct job_light *light, const struct scene *scene,
                             const struct view *view, const bool *in_view)
{
    if (!light->shadows)
        return (struct shadow_fit){0};
    struct extent extent = extent_for(light, scene, view, in_view);
    if (box_is_empty(extent.subject))
        return (struct shadow_fit){0};
    return light->type == LIGHT_DIRECTIONAL ? fit_parallel(light, scene, &extent, view)
                                            : fit_positional(light, &extent);
}

struct mat4 shadow_layer_clip(const struct shadow_fit *fit, int layer)
{
    if (fit->kind == SHADOW_PARALLEL) {
        struct mat4 closer = {{{fit->detail.zoom, 0, 0, fit->detail.shift[0]},
                               {0, fit->detail.zoom, 0, fit->detail.shift[1]},
                               {0, 0, 1, 0},
                               {0, 0, 0, 1}}};
        return layer ? mat4_multiply(&closer, &fit->matrix) : fit->matrix;
    }
    struct mat4 projection = {{[2] = {0, 0, 0, fit->near}}};
    bool cube = fit->kind == SHADOW_CUBE;
    int axis = cube ? layer / 2 : 2;
    projection.m[0][(axis + 1) % 3] = projection.m[1][(axis + 2) % 3] =
        cube ? SHADOW_CUBE_SCALE : 1;
    projection.m[3][axis] = layer % 2 ? -1 : 1;
    return mat4_multiply(&projection, &fit->matrix);
}
