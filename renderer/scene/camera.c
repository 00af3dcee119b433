#include "renderer/scene/camera.h"

#include "renderer/scene/extent.h"
#include "renderer/scene/parents.h"
#include "renderer/scene/up.h"

#include <float.h>
#include <string.h>

/* A three-quarter view, for a job that does not place its camera. */
static const double default_azimuth = 30, default_elevation = 20;
/* A longer lens keeps a product's shape, shows its top, and gives less room to its shadow. */
static const double product_fov = 30;

static const char *camera_path(const struct job_camera *camera)
{
    return camera->path ? camera->path : "camera";
}

static bool refuse(const struct job_camera *camera, const char *field, struct error *err)
{
    error_set_path(err, "%s.%s", camera_path(camera), field);
    return false;
}

static const struct model_camera *find_model_camera(const struct camera_request *request,
                                                    struct error *err)
{
    const struct scene *scene = request->scene;
    struct selector wanted = request->camera->from_model;
    for (size_t i = 0; i < scene->camera_count; i++) {
        const struct model_camera *camera = &scene->cameras[i];
        if (wanted.name ? strcmp(camera->name, wanted.name) == 0 ||
                              strcmp(camera->node_name, wanted.name) == 0
                        : camera->index == wanted.index)
            return camera;
    }
    error_set(err, ERROR_INVALID_JOB, "no model in the scene has this camera; they have %zu in all",
              scene->camera_count);
    refuse(request->camera, "from_model", err);
    return NULL;
}

static bool distorts(const struct job_distortion *distortion)
{
    for (size_t i = 0; i < distortion->terms.count; i++)
        if (distortion->terms.values[i] != 0)
            return true;
    return distortion->model == LENS_FISHEYE;
}

static bool shoots_product(const struct camera_request *request)
{
    const struct job_camera *camera = request->camera;
    bool placed = camera->position.given || camera->orbit.distance.given || camera->pose.given ||
                  camera->from_model.given || camera->parent;
    return request->scene->ground.strength > 0 && !placed;
}

static void choose_lens(struct view *view, const struct camera_request *request,
                        const struct model_camera *from_model)
{
    const struct job_camera *camera = request->camera;
    view->cx = (view->width - 1) / 2.0;
    view->cy = (view->height - 1) / 2.0;
    double fov =
        radians(!camera->fov.given && shoots_product(request) ? product_fov : camera->fov.value);
    if (camera->intrinsics.given) {
        view->fx = camera->intrinsics.fx;
        view->fy = camera->intrinsics.fy;
        view->cx = camera->intrinsics.cx.given ? camera->intrinsics.cx.value : view->cx;
        view->cy = camera->intrinsics.cy.given ? camera->intrinsics.cy.value : view->cy;
        if (distorts(&camera->intrinsics.distortion))
            view->distortion = &camera->intrinsics.distortion;
        return;
    }
    double widening = 1;
    if (camera->ortho_height.given) {
        view->ortho_height = camera->ortho_height.value;
    } else if (from_model && !camera->fov.given) {
        /* A narrower image shows more above and below, so that nothing is lost at the sides. */
        widening = clamp(from_model->aspect * view->height / view->width, 1, 1e6);
        view->ortho_height = from_model->orthographic ? from_model->ortho_height * widening : 0;
        fov = from_model->fov_y;
    }
    view->fx = view->fy =
        view->height / (view->ortho_height ? view->ortho_height : 2 * tan(fov / 2) * widening);
}

static struct mat4 without_scale(const struct mat4 *pose)
{
    return mat4_facing(mat4_column(pose, 3), vec3_scale(mat4_column(pose, 2), -1),
                       mat4_column(pose, 1));
}

static bool place_by_pose(struct view *view, const struct job_camera *camera,
                          struct string_set *warnings, struct error *err)
{
    struct mat4 pose;
    memcpy(pose.m, camera->pose.rows, sizeof pose.m);
    if (camera->axes == AXES_OPENCV)
        pose = pose_swap_axes(&pose);
    if (mat4_determinant(&pose) < 0) {
        error_set(err, ERROR_INVALID_JOB, "it is a mirror image; its axes must be right-handed");
        return refuse(camera, "pose", err);
    }
    struct mat4 rigid = without_scale(&pose);
    double difference = 0;
    for (int i = 0; i < 3; i++)
        difference += vec3_length(vec3_sub(mat4_column(&pose, i), mat4_column(&rigid, i)));
    if (difference > 0.01)
        warnings_add(warnings, "%s.pose: its scale and shear are ignored", camera_path(camera));
    /* A pose that a reply gave is kept to the bit, so that it gives the same image. */
    view->pose = difference < 1e-12 ? pose : rigid;
    return true;
}

struct vec3 camera_target(const struct camera_request *request)
{
    const struct job_camera *camera = request->camera;
    if (camera->look_at.given && !camera->parent)
        return VEC3_OF(camera->look_at.value);
    if (camera->orbit.target.given && !camera->parent)
        return VEC3_OF(camera->orbit.target.value);
    struct framed_subject *known = request->known;
    if (!known->has_center)
        known->center = box_center(framing_bounds(request->framing, camera, request->scene));
    known->has_center = true;
    return known->center;
}

/* `up` is the job's, or else the world's. Looking along it, +X stays to the right. */
static struct mat4 aim(struct vec3 position, struct vec3 forward, const struct job_camera *camera,
                       enum up_axis world)
{
    if (camera->up.given || world == UP_AXIS_Y)
        return mat4_facing(position, forward, VEC3_OF(camera->up.value));
    struct mat4 to_y = up_turn(world, UP_AXIS_Y), from_y = up_turn(UP_AXIS_Y, world);
    struct mat4 pose = mat4_facing(mat4_direction(&to_y, position), mat4_direction(&to_y, forward),
                                   up_vector(UP_AXIS_Y));
    return mat4_multiply(&from_y, &pose);
}

static void place_by_position(struct view *view, const struct camera_request *request,
                              struct vec3 target)
{
    struct vec3 position = VEC3_OF(request->camera->position.value);
    struct vec3 forward = vec3_sub(target, position);
    view->pose = aim(position, vec3_length(forward) > 0 ? forward : vec3(0, 0, -1), request->camera,
                     request->scene->up);
}

/* `axes` are those that the orbit's angles and the camera's `up` are given in. */
static void place_on_orbit(struct view *view, const struct camera_request *request,
                           struct vec3 target, const struct mat4 *axes)
{
    const struct job_camera *camera = request->camera;
    double azimuth = radians(camera->orbit.given ? camera->orbit.azimuth.value : default_azimuth);
    double elevation =
        radians(camera->orbit.given ? camera->orbit.elevation.value : default_elevation);
    struct mat4 from_y = up_turn(UP_AXIS_Y, request->scene->up);
    from_y = mat4_multiply(axes, &from_y);
    struct vec3 level = mat4_direction(&from_y, vec3(sin(azimuth), 0, cos(azimuth)));
    struct vec3 zenith = mat4_column(&from_y, 1);
    struct vec3 back =
        vec3_add(vec3_scale(level, cos(elevation)), vec3_scale(zenith, sin(elevation)));
    /* The orbit's own tangent, so that the picture does not jump at a pole. */
    struct vec3 up = camera->up.given ? mat4_direction(axes, VEC3_OF(camera->up.value))
                                      : vec3_add(vec3_scale(level, -sin(elevation)),
                                                 vec3_scale(zenith, cos(elevation)));
    view->pose = mat4_facing(target, vec3_scale(back, -1), up);
    double distance =
        camera->orbit.distance.given ? camera->orbit.distance.value : request->known->distance;
    if (!camera->orbit.distance.given && distance == 0) {
        distance = request->known->distance =
            framing_distance(request->framing, camera, request->scene, view, &target);
        request->known->center = target;
    }
    view->pose =
        mat4_facing(vec3_add(target, vec3_scale(back, distance)), vec3_scale(back, -1), up);
}

/* A mounted camera moves with its parent alone, so what the job leaves out is not fitted: it is at
 * the parent's origin, with the parent's axes. Sets *target to what a turntable circles. */
static bool place_on_parent(struct view *view, const struct camera_request *request,
                            struct vec3 *target, struct string_set *warnings, struct error *err)
{
    const struct job_camera *camera = request->camera;
    struct mat4 parent;
    if (!scene_parent_matrix(request->scene, camera->parent, &parent, err))
        return false;
    if (!isnormal(mat4_determinant(&parent))) {
        error_set(err, ERROR_INVALID_JOB, "it has a scale of zero, so the camera has no direction");
        return refuse(camera, "parent", err);
    }
    struct vec3 aimed_at =
        VEC3_OF(camera->look_at.given ? camera->look_at.value : camera->orbit.target.value);
    *target = mat4_point(&parent, aimed_at);
    if (camera->orbit.given) {
        struct mat4 axes = without_scale(&parent);
        place_on_orbit(view, request, *target, &axes);
        return true;
    }
    if (camera->pose.given) {
        if (!place_by_pose(view, camera, warnings, err))
            return false;
    } else if (camera->look_at.given) {
        place_by_position(view, request, aimed_at);
    } else {
        double back = camera->axes == AXES_OPENCV ? -1 : 1;
        view->pose = mat4_facing(VEC3_OF(camera->position.value), vec3(0, 0, -back),
                                 camera->up.given ? VEC3_OF(camera->up.value) : vec3(0, back, 0));
    }
    struct mat4 pose = mat4_multiply(&parent, &view->pose);
    view->pose = without_scale(&pose);
    return true;
}

static void set_ortho_height(struct view *view, double height)
{
    view->ortho_height = height;
    view->fx = view->fy = view->height / height;
}

/* Until the camera is placed, the subject's size stands in. */
static void guess_ortho_height(struct view *view, const struct camera_request *request)
{
    double size = request->known->ortho_height;
    if (size == 0)
        size = vec3_length(
            box_size(framing_bounds(request->framing, request->camera, request->scene)));
    set_ortho_height(view, size > 0 ? size : 1);
}

static void fit_ortho_height(struct view *view, const struct camera_request *request,
                             struct vec3 target)
{
    /* A model's camera may move while the subject stays. */
    if (request->known->ortho_height == 0 || request->camera->from_model.given)
        request->known->ortho_height =
            framing_ortho_height(request->framing, request->camera, request->scene, view, target);
    set_ortho_height(view, request->known->ortho_height);
}

static void choose_clip_planes(struct view *view, const struct camera_request *request,
                               const struct model_camera *from_model)
{
    const struct job_camera *camera = request->camera;
    bool near_fixed = camera->near.given, far_fixed = camera->far.given;
    if (!near_fixed || !far_fixed)
        view_fit_clip_planes(view, request->drawn);
    if (from_model && from_model->orthographic == (view->ortho_height != 0)) {
        view->near = from_model->near;
        view->far = from_model->far ? from_model->far : fmax(view->far, 2 * view->near);
    }
    view->near = near_fixed ? camera->near.value : view->near;
    view->far = far_fixed ? camera->far.value : view->far;
    if (view->near >= view->far && far_fixed)
        view->near = view->far - fabs(view->far) / 2 - (view->far == 0);
    else if (view->near >= view->far)
        view->far = 2 * view->near;
}

bool camera_resolve(struct view *view, const struct camera_request *request,
                    struct string_set *warnings, struct error *err)
{
    const struct job_camera *camera = request->camera;
    if (request->known->camera != camera || camera->parent)
        *request->known = (struct framed_subject){.camera = camera};
    const struct model_camera *from_model = NULL;
    if (camera->from_model.given) {
        from_model = find_model_camera(request, err);
        if (!from_model)
            return false;
    }
    if (camera->fit_count &&
        box_is_empty(framing_fitted_bounds(request->framing, camera, request->scene)))
        warnings_add(warnings, "%s.fit: none of these objects is visible", camera_path(camera));
    *view = (struct view){.width = request->width, .height = request->height};
    choose_lens(view, request, from_model);
    if (job_camera_fits_height(camera))
        guess_ortho_height(view, request);

    bool aimed = !from_model && !camera->pose.given;
    struct vec3 target =
        !camera->parent && (aimed || request->turn || job_camera_fits_height(camera))
            ? camera_target(request)
            : vec3(0, 0, 0);
    if (camera->parent) {
        if (!place_on_parent(view, request, &target, warnings, err))
            return false;
    } else if (from_model) {
        if (mat4_determinant(&from_model->pose) == 0) {
            error_set(err, ERROR_INVALID_JOB, "this camera's node has a scale of zero");
            return refuse(camera, "from_model", err);
        }
        view->pose = without_scale(&from_model->pose);
    } else if (camera->pose.given) {
        if (!place_by_pose(view, camera, warnings, err))
            return false;
    } else if (camera->position.given) {
        place_by_position(view, request, target);
    } else {
        struct mat4 world = mat4_identity();
        place_on_orbit(view, request, target, &world);
    }
    if (job_camera_fits_height(camera))
        fit_ortho_height(view, request, target);
    if (request->turn) {
        struct mat4 turn = up_rotation(request->scene->up, request->turn, target);
        view->pose = mat4_multiply(&turn, &view->pose);
    }
    view->from_world = mat4_inverse(&view->pose);
    choose_clip_planes(view, request, from_model);
    /* An orthographic depth is linear, so it has a float's 24 bits for its whole range. */
    if (view->ortho_height && (view->far - view->near) * FLT_EPSILON > 1 / view->fy)
        warnings_add(warnings,
                     "%s: the orthographic view is %g m deep, so its depths are coarser than its "
                     "pixels; give a nearer far",
                     camera_path(camera), view->far - view->near);
    return true;
}
