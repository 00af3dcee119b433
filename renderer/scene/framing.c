#include "renderer/scene/framing.h"

#include "renderer/scene/extent.h"
#include "renderer/scene/up.h"

/* Beyond this, boxes stand in for vertices: the fit is looser, and takes no time. */
enum { MOST_VERTICES = 500000 };

/* The four sides of the frustum, and a plane just in front of the camera. */
enum plane { PLANE_NEAR, PLANE_LEFT, PLANE_RIGHT, PLANE_TOP, PLANE_BOTTOM, PLANE_COUNT };

struct fit {
    enum camera_motion motion;
    struct vec3 target, up;
    const struct ground *ground;
    /* Each is scaled so that normal . (point - target) is the distance that the point asks for. */
    struct vec3 normals[PLANE_COUNT];
    double offsets[PLANE_COUNT]; /* added to that */
    /* The most that each has been asked for: by the objects, and by them or their shadows. */
    double solid[PLANE_COUNT], all[PLANE_COUNT];
};

static bool is_catcher(const struct scene *scene, size_t object)
{
    const struct scene_object *placed = &scene->objects[object];
    return placed->draw_count > 0 && scene->draws[placed->first_draw].shadow_catcher;
}

/* Steps *object through the objects to fit. *step starts at 0. */
static bool next_fitted(const struct job_camera *camera, const struct scene *scene, size_t *step,
                        size_t *object)
{
    if (camera->fit_count) {
        *object = *step < camera->fit_count ? camera->fit[*step] : 0;
        return (*step)++ < camera->fit_count;
    }
    while (*step < scene->object_count && is_catcher(scene, *step))
        ++*step;
    *object = (*step)++;
    return *object < scene->object_count;
}

struct box framing_fitted_bounds(const struct framing *framing, const struct job_camera *camera,
                                 const struct scene *scene)
{
    struct box bounds = box_empty();
    for (size_t step = 0, object; next_fitted(camera, scene, &step, &object);)
        bounds = box_union(bounds, framing->swept ? framing->swept[object]
                                                  : scene_object_bounds(scene, object));
    return bounds;
}

struct box framing_bounds(const struct framing *framing, const struct job_camera *camera,
                          const struct scene *scene)
{
    struct box bounds = framing_fitted_bounds(framing, camera, scene);
    return box_is_empty(bounds) ? (struct box){vec3(-0.5, -0.5, -0.5), vec3(0.5, 0.5, 0.5)}
                                : bounds;
}

/* How far it reaches from the upright axis. */
static double level_length(const struct fit *fit, struct vec3 v)
{
    return vec3_length(vec3_sub(v, vec3_scale(fit->up, vec3_dot(v, fit->up))));
}

/* The disc is level. */
static void fit_disc(const struct fit *fit, struct disc disc, double *distances)
{
    struct vec3 offset = vec3_sub(disc.center, fit->target);
    double around = level_length(fit, offset), height = vec3_dot(offset, fit->up);
    for (int i = 0; i < PLANE_COUNT; i++) {
        struct vec3 normal = fit->normals[i];
        double needed;
        if (fit->motion == CAMERA_STILL)
            needed = vec3_dot(normal, offset);
        else if (fit->motion == CAMERA_TURNING)
            needed = around * level_length(fit, normal) + height * vec3_dot(normal, fit->up);
        else
            needed = vec3_length(offset) * vec3_length(normal);
        if (disc.radius > 0)
            needed += disc.radius * (fit->motion == CAMERA_FREE ? vec3_length(normal)
                                                                : level_length(fit, normal));
        distances[i] = greater(distances[i], needed + fit->offsets[i]);
    }
}

static void fit_point(struct fit *fit, struct vec3 point)
{
    const struct ground *ground = fit->ground;
    fit_disc(fit, (struct disc){point, 0}, fit->solid);
    if (ground->strength == 0)
        return;
    fit_disc(fit, ground_soft_shadow(ground, point), fit->all);
    for (size_t i = 0; i < ground->light_count; i++)
        fit_disc(fit, (struct disc){ground_cast_shadow(ground, ground->lights[i], point), 0},
                 fit->all);
}

static void fit_box(struct fit *fit, struct box box, const struct mat4 *matrix)
{
    for (int corner = 0; corner < 8 && !box_is_empty(box); corner++)
        fit_point(fit, mat4_point(matrix, box_corner(box, corner)));
}

static void fit_object(struct fit *fit, const struct scene *scene, size_t object)
{
    for (size_t i = 0; i < scene->objects[object].draw_count; i++) {
        const struct draw *draw = &scene->draws[scene->objects[object].first_draw + i];
        const struct mesh *mesh = draw->geometry->mesh;
        if (scene->vertex_count > MOST_VERTICES) {
            fit_box(fit, mesh->bounds, &draw->matrix);
            continue;
        }
        const float *position = mesh->attributes[ATTRIBUTE_POSITION];
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++, position += 3)
            fit_point(fit, mat4_point(&draw->matrix, VEC3_OF(position)));
    }
}

static void set_planes(struct fit *fit, const struct view *view, double margin)
{
    struct vec3 normals[PLANE_COUNT] = {[PLANE_NEAR] = vec3(0, 0, 1.25)};
    if (view->ortho_height) {
        /* Distance changes nothing here but what is in front of the camera. */
        fit->motion = CAMERA_FREE;
    } else {
        /* With the principal point outside the image, the target cannot be shown at all. */
        double least = 0.05 * fmin(view->width, view->height), grown = 1 + margin;
        normals[PLANE_LEFT] = vec3(-grown * view->fx / fmax(view->cx + 0.5, least), 0, 1);
        normals[PLANE_RIGHT] =
            vec3(grown * view->fx / fmax(view->width - 0.5 - view->cx, least), 0, 1);
        normals[PLANE_TOP] = vec3(0, grown * view->fy / fmax(view->cy + 0.5, least), 1);
        normals[PLANE_BOTTOM] =
            vec3(0, -grown * view->fy / fmax(view->height - 0.5 - view->cy, least), 1);
    }
    for (int i = 0; i < PLANE_COUNT; i++)
        fit->normals[i] = mat4_direction(&view->pose, normals[i]);
}

static void fit_objects(struct fit *fit, const struct framing *framing,
                        const struct job_camera *camera, const struct scene *scene)
{
    const struct mat4 identity = mat4_identity();
    fit->ground = &scene->ground;
    for (size_t step = 0, object; next_fitted(camera, scene, &step, &object);) {
        if (framing->swept)
            fit_box(fit, framing->swept[object], &identity);
        else
            fit_object(fit, scene, object);
    }
    for (int i = 0; i < PLANE_COUNT; i++)
        fit->all[i] = greater(fit->all[i], fit->solid[i]);
}

static double most_asked(const struct fit *fit)
{
    double most = 0;
    for (int i = 0; i < PLANE_COUNT; i++)
        most = greater(most, fit->all[i]);
    return most;
}

/* How far the target must go along `way` for two opposite planes to have the same room. */
static double evening_shift(const struct fit *fit, enum plane a, enum plane b, struct vec3 way)
{
    const double shadow_weight = 0.7; /* the eye hardly sees its rim */
    double gain = vec3_dot(vec3_sub(fit->normals[a], fit->normals[b]), way);
    double excess = (fit->solid[a] - fit->solid[b]) * (1 - shadow_weight) +
                    (fit->all[a] - fit->all[b]) * shadow_weight;
    return fabs(gain) > 1e-3 ? excess / gain : 0;
}

static void move_target(struct fit *fit, struct vec3 shift)
{
    fit->target = vec3_add(fit->target, shift);
    for (int i = 0; i < PLANE_COUNT; i++) {
        fit->solid[i] -= vec3_dot(fit->normals[i], shift);
        fit->all[i] -= vec3_dot(fit->normals[i], shift);
    }
}

/* Perspective and the shadow both draw a subject away from the middle of the picture. A camera that
 * turns must keep its axis. */
static void center_on_ground(struct fit *fit, const struct view *view)
{
    double height = fabs(vec3_dot(fit->target, fit->up) - fit->ground->height);
    double rise = evening_shift(fit, PLANE_TOP, PLANE_BOTTOM, fit->up);
    move_target(fit, vec3_scale(fit->up, clamp(rise, -height, height)));
    if (fit->motion != CAMERA_STILL || most_asked(fit) == 0)
        return;
    /* Planes that are far from a narrow subject overstate its perspective. */
    double filled = greater(fit->solid[PLANE_LEFT], fit->solid[PLANE_RIGHT]) / most_asked(fit);
    struct vec3 right = mat4_column(&view->pose, 0);
    move_target(fit,
                vec3_scale(right, filled * evening_shift(fit, PLANE_LEFT, PLANE_RIGHT, right)));
}

double framing_ortho_height(const struct framing *framing, const struct job_camera *camera,
                            const struct scene *scene, const struct view *view, struct vec3 target)
{
    struct fit fit = {.motion = framing->motion, .target = target, .up = up_vector(scene->up)};
    /* Here the planes measure heights: twice the way from the view's axis, with the margin. */
    double tall = 2 * (1 + camera->margin), wide = tall * view->height / view->width;
    const struct vec3 sides[] = {{wide, 0, 0}, {-wide, 0, 0}, {0, tall, 0}, {0, -tall, 0}};
    for (int i = 0; i < 4; i++) {
        fit.normals[i] = mat4_direction(&view->pose, sides[i]);
        fit.offsets[i] = vec3_dot(fit.normals[i], vec3_sub(target, mat4_column(&view->pose, 3)));
    }
    fit_objects(&fit, framing, camera, scene);
    /* What is left of a point or an end-on line is rounding. */
    double noise = 1e-9 * (vec3_length(target) + vec3_length(mat4_column(&view->pose, 3)));
    return most_asked(&fit) > fmax(noise, 1e-30) ? most_asked(&fit) : 1;
}

double framing_distance(const struct framing *framing, const struct job_camera *camera,
                        const struct scene *scene, const struct view *view, struct vec3 *target)
{
    struct fit fit = {.motion = framing->motion, .target = *target, .up = up_vector(scene->up)};
    set_planes(&fit, view, camera->margin);
    fit_objects(&fit, framing, camera, scene);
    bool aimed = camera->orbit.target.given || camera->look_at.given || camera->parent;
    if (!aimed && scene->ground.strength > 0 && fit.motion != CAMERA_FREE)
        center_on_ground(&fit, view);
    *target = fit.target;
    double distance = most_asked(&fit);
    /* Its rays are parallel, so a floor that is not fitted would reach behind the camera. */
    struct box bounds = view->ortho_height ? scene_extent(scene, NULL).bounds : box_empty();
    if (!box_is_empty(bounds)) {
        double all = vec3_length(box_size(box_include(bounds, *target)));
        distance = fmax(distance, fmin(all, 20 * view->ortho_height));
    }
    return distance > 0 ? distance : 1;
}
