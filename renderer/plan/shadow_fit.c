#include "renderer/plan/shadow_fit.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Room at the border for the filter. */
static const double padding = 1.02;
static const double widest_cone = M_PI / 3;
/* The shader divides by it, in floats. */
static const double smallest_source = 1e-12;

/* What one light's map is fitted to. */
struct stage {
    const struct job_light *light;
    struct extent extent; /* of the draws in view, and those whose shadow may be */
    struct box receivers; /* around all that may show a shadow */
    double clearance;     /* from a lamp to the nearest of those draws */
    double source_radius; /* see struct shadow_fit */
};

static struct box grown(struct box box, struct vec3 by)
{
    return (struct box){vec3_sub(box.min, by), vec3_add(box.max, by)};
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

/* Any side of the bounds that faces the light limits how far a ray towards it goes among casters,
 * and so does their end along it. Takes the limit that is least for the subject, and returns it. */
static double choose_ceiling(struct shadow_fit *fit, const struct stage *stage)
{
    struct vec3 to_light = vec3_scale(VEC3_OF(stage->light->direction), -1);
    const struct vec3 normals[] = {to_light, vec3(copysign(1, to_light.x), 0, 0),
                                   vec3(0, copysign(1, to_light.y), 0),
                                   vec3(0, 0, copysign(1, to_light.z))};
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(normals); i++) {
        double slant = vec3_dot(normals[i], to_light);
        if (slant < 0.01)
            continue;
        double plane[4] = {-normals[i].x / slant, -normals[i].y / slant, -normals[i].z / slant};
        plane[3] = -box_span(stage->extent.bounds, plane).least;
        double farthest = box_span(stage->extent.subject, plane).most;
        if (farthest < least) {
            least = farthest;
            memcpy(fit->ceiling, plane, sizeof plane);
        }
    }
    return least;
}

/* The most that a ray towards the light travels from something in view to the subject. */
static double longest_fall(const struct stage *stage, const struct mat4 *to_light,
                           const struct shadow_fit *fit, double within_subject)
{
    struct box subject = box_transform(stage->extent.subject, to_light);
    double from_receivers = fmin(subject.max.z - box_transform(stage->receivers, to_light).min.z,
                                 box_span(stage->receivers, fit->ceiling).most);
    /* A shadow that falls much further than its caster is wide has faded. */
    double faded = vec3_length(box_size(subject)) / stage->source_radius;
    return fmax(within_subject, fmin(from_receivers, 2 * faded));
}

static struct shadow_fit fit_parallel(const struct stage *stage, const struct plan_request *request,
                                      const struct survey *survey, int most_details)
{
    const struct extent *extent = &stage->extent;
    const struct view *view = request->view;
    struct shadow_fit fit = {SHADOW_PARALLEL, .source_radius = stage->source_radius};
    struct mat4 frame =
        mat4_facing(box_center(extent->subject), VEC3_OF(stage->light->direction), vec3(0, 1, 0));
    struct mat4 to_light = mat4_inverse(&frame);
    double penumbra = 0;
    if (fit.source_radius > 0)
        penumbra =
            fit.source_radius * longest_fall(stage, &to_light, &fit, choose_ceiling(&fit, stage));
    struct box box = grown(box_transform(extent->subject, &to_light), vec3(penumbra, penumbra, 0));
    struct box in_view = box_transform(stage->receivers, &view->from_world);
    struct span depths = {fmax(view->near, -in_view.max.z), -in_view.min.z};
    if (request->scene->ground.strength == 0) /* which has no far plane */
        depths.most = fmin(depths.most, view->far);
    struct box seen = view_slice_bounds(view, depths.least, depths.most, &to_light);
    seen = box_intersection(grown(seen, vec3(penumbra, penumbra, INFINITY)), box);
    if (box_is_empty(seen))
        return (struct shadow_fit){0};
    zoom(&box.min.x, &box.max.x, seen.min.x, seen.max.x);
    zoom(&box.min.y, &box.max.y, seen.min.y, seen.max.y);
    struct vec3 center = box_center(box), size = box_size(box);
    double width = fit.width = padding * fmax(size.x, size.y);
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
    fit.matrix = mat4_multiply(&to_map, &to_light);
    fit.details = shadow_details_fit(&fit.matrix, request, survey, depths, most_details);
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

static struct shadow_fit fit_positional(const struct stage *stage)
{
    const struct job_light *light = stage->light;
    const struct extent *extent = &stage->extent;
    struct vec3 eye = VEC3_OF(light->position);
    struct vec3 axis = vec3_normalize(vec3_sub(box_center(extent->subject), eye));
    double angle = angle_around(extent->subject, eye, axis);
    if (light->type == LIGHT_SPOT && radians(light->outer_angle) < angle) {
        axis = VEC3_OF(light->direction);
        angle = radians(light->outer_angle);
    }
    double reach = vec3_length(box_size(box_include(extent->subject, eye)));
    struct shadow_fit fit = {.near = 1e-4 * (light->range > 0 ? fmin(light->range, reach) : reach),
                             .source_radius = stage->source_radius};
    fit.clearance = fmax(stage->clearance, fmax(fit.source_radius, fit.near));
    if (fit.source_radius > 0)
        angle += atan(fit.source_radius / fit.clearance);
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

/* The part of the ground on which shadows may show. */
static struct box ground_around(const struct ground *ground, struct box bounds)
{
    double reach = 4 * vec3_length(box_size(bounds));
    struct vec3 center = box_center(bounds);
    center =
        vec3_sub(center, vec3_scale(ground->up, vec3_dot(center, ground->up) - ground->height));
    return grown((struct box){center, center},
                 vec3_scale(vec3_sub(vec3(1, 1, 1), ground->up), reach));
}

static bool may_shade(const struct stage *stage, struct box box, struct box seen,
                      const struct view *view)
{
    struct box reach = shadow_reach(stage->light, box, seen);
    if (stage->source_radius > 0 && !box_is_empty(reach)) {
        double fall = stage->light->type == LIGHT_DIRECTIONAL
                          ? vec3_length(box_size(box_union(reach, seen)))
                          : 4;
        double penumbra = stage->source_radius * fall;
        reach = grown(reach, vec3(penumbra, penumbra, penumbra));
    }
    reach = box_intersection(reach, seen);
    return !box_is_empty(reach) && !rect_is_empty(view_box_rect(view, reach, &view->from_world));
}

static void measure_stage(struct stage *stage, const struct plan_request *request,
                          const bool *in_view)
{
    const struct scene *scene = request->scene;
    const struct ground *ground = &scene->ground;
    struct box seen = scene_extent(scene, in_view).bounds, floor = box_empty(), standing = floor;
    if (ground->strength > 0)
        floor = ground_around(ground, scene_extent(scene, NULL).bounds);
    seen = box_union(seen, floor);
    bool *counted = memory_zeroed(scene->draw_count, sizeof *counted);
    stage->clearance = INFINITY;
    for (size_t i = 0; i < scene->draw_count && !box_is_empty(seen); i++) {
        struct box box = scene->draws[i].bounds;
        counted[i] = in_view[i] || may_shade(stage, box, seen, request->view);
        if (counted[i] && stage->source_radius > 0)
            stage->clearance =
                fmin(stage->clearance, box_distance(box, VEC3_OF(stage->light->position)));
        if (counted[i] && ground->strength > 0 &&
            ground_span(ground, box).most > 1e-3 * ground->reach)
            standing = box_union(standing, box);
    }
    stage->extent = scene_extent(scene, counted);
    free(counted);
    /* Even a backdrop casts on the ground. */
    stage->extent.subject = box_union(stage->extent.subject, standing);
    stage->receivers = box_union(stage->extent.bounds, floor);
}

struct shadow_fit shadow_fit(const struct job_light *light, const struct plan_request *request,
                             const struct survey *survey, int most_details)
{
    if (!light->shadows)
        return (struct shadow_fit){0};
    bool parallel = light->type == LIGHT_DIRECTIONAL;
    struct stage stage = {light, .source_radius =
                                     parallel ? tan(radians(light->angle / 2)) : light->radius};
    if (stage.source_radius < smallest_source)
        stage.source_radius = 0;
    measure_stage(&stage, request, survey->counted);
    if (box_is_empty(stage.extent.subject))
        return (struct shadow_fit){0};
    return parallel ? fit_parallel(&stage, request, survey, most_details) : fit_positional(&stage);
}

struct mat4 shadow_layer_clip(const struct shadow_fit *fit, int layer)
{
    if (fit->kind == SHADOW_PARALLEL) {
        if (layer == 0)
            return fit->matrix;
        const struct shadow_detail *detail = &fit->details.items[layer - 1];
        struct mat4 closer = {{{detail->zoom, 0, 0, detail->shift[0]},
                               {0, detail->zoom, 0, detail->shift[1]},
                               {0, 0, 1, 0},
                               {0, 0, 0, 1}}};
        return mat4_multiply(&closer, &fit->matrix);
    }
    struct mat4 projection = {{[2] = {0, 0, 0, fit->near}}};
    bool cube = fit->kind == SHADOW_CUBE;
    int axis = cube ? layer / 2 : 2;
    projection.m[0][(axis + 1) % 3] = projection.m[1][(axis + 2) % 3] =
        cube ? SHADOW_CUBE_SCALE : 1;
    projection.m[3][axis] = layer % 2 ? -1 : 1;
    return mat4_multiply(&projection, &fit->matrix);
}
