#include "renderer/scene/view.h"

#include "base/simd.h"

#include <cjson/cJSON.h>

bool view_equals(const struct view *a, const struct view *b)
{
    bool same = a->width == b->width && a->height == b->height &&
                a->ortho_height == b->ortho_height && a->fx == b->fx && a->fy == b->fy &&
                a->cx == b->cx && a->cy == b->cy && a->near == b->near && a->far == b->far &&
                a->distortion == b->distortion;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            same &= a->pose.m[row][column] == b->pose.m[row][column];
    return same;
}

struct mat4 view_projection(const struct view *view)
{
    double x_scale = 2 * view->fx / view->width, y_scale = -2 * view->fy / view->height;
    double x_shift = (2 * view->cx + 1) / view->width - 1;
    double y_shift = (2 * view->cy + 1) / view->height - 1;
    double span = view->far - view->near;
    if (view->ortho_height)
        return (struct mat4){{{x_scale, 0, 0, x_shift},
                              {0, y_scale, 0, y_shift},
                              {0, 0, 1 / span, view->far / span},
                              {0, 0, 0, 1}}};
    return (struct mat4){{{x_scale, 0, -x_shift, 0},
                          {0, y_scale, -y_shift, 0},
                          {0, 0, view->near / span, view->near * view->far / span},
                          {0, 0, -1, 0}}};
}

struct mat4 view_unprojection(const struct view *view)
{
    struct mat4 inverse = {{{1 / view->fx, 0, 0, -(view->cx + 0.5) / view->fx},
                            {0, -1 / view->fy, 0, (view->cy + 0.5) / view->fy}}};
    if (view->ortho_height) {
        inverse.m[2][2] = view->far - view->near;
        inverse.m[2][3] = -view->far;
        inverse.m[3][3] = 1;
    } else {
        inverse.m[2][3] = -1;
        inverse.m[3][2] = 1 / view->near - 1 / view->far;
        inverse.m[3][3] = 1 / view->far;
    }
    return inverse;
}

struct vec3 view_point_at(const struct view *view, double x, double y, double depth)
{
    double spread = view->ortho_height ? 1 : depth;
    return vec3((x - 0.5 - view->cx) / view->fx * spread, (view->cy + 0.5 - y) / view->fy * spread,
                -depth);
}

double view_depth_from_buffer(const struct view *view, double value)
{
    if (view->ortho_height)
        return view->far - value * (view->far - view->near);
    return 1 / (value / view->near + (1 - value) / view->far);
}

static struct box include_projected(struct box pixels, const struct view *view, struct vec3 point)
{
    double spread = view->ortho_height ? 1 : -point.z;
    return box_include(pixels, vec3(view->cx + 0.5 + view->fx * point.x / spread,
                                    view->cy + 0.5 - view->fy * point.y / spread, -point.z));
}

/* Of the part beyond the near plane: corners there, and where edges pass through that plane. */
static struct box project_clipped(const struct view *view, struct box box,
                                  const struct mat4 *to_view, double near_z)
{
    struct vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = mat4_point(to_view, box_corner(box, i));
    struct box pixels = box_empty();
    for (int i = 0; i < 8; i++) {
        struct vec3 from = corners[i];
        if (from.z > near_z)
            continue;
        pixels = include_projected(pixels, view, from);
        for (int axis = 1; axis < 8; axis *= 2) {
            struct vec3 to = corners[i ^ axis];
            if (to.z <= near_z)
                continue;
            struct vec3 crossing =
                vec3_add(from, vec3_scale(vec3_sub(to, from), (near_z - from.z) / (to.z - from.z)));
            pixels = include_projected(pixels, view, vec3(crossing.x, crossing.y, near_z));
        }
    }
    return pixels;
}

/* The same for a box that lies wholly beyond it, as most do: without branches, and four corners at
 * a time. */
VECTOR_INLINE struct box project_whole(const struct view *view, struct box box,
                                       const struct mat4 *to_view, struct span z)
{
    const double(*m)[4] = to_view->m;
    const f64x4 xs = {box.min.x, box.max.x, box.min.x, box.max.x};
    const f64x4 ys = {box.min.y, box.min.y, box.max.y, box.max.y};
    f64x2 least = {INFINITY, INFINITY}, most = -least;
#pragma GCC unroll 2
    for (int end = 0; end < 2; end++) {
        double at = end ? box.max.z : box.min.z;
        f64x4 right = view->fx * (m[0][0] * xs + m[0][1] * ys + m[0][2] * at + m[0][3]);
        f64x4 up = view->fy * (m[1][0] * xs + m[1][1] * ys + m[1][2] * at + m[1][3]);
        if (!view->ortho_height) {
            f64x4 depth = -(m[2][0] * xs + m[2][1] * ys + m[2][2] * at + m[2][3]);
            right /= depth;
            up /= depth;
        }
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            least = f64x2_lesser(least, (f64x2){right[i], up[i]});
            most = f64x2_greater(most, (f64x2){right[i], up[i]});
        }
    }
    double x = view->cx + 0.5, y = view->cy + 0.5;
    return (struct box){vec3(x + least[0], y - most[1], -z.most),
                        vec3(x + most[0], y - least[1], -z.least)};
}

/* floor(value) - 1, within 0 to `size`. */
static int pixel_before(double value, int size)
{
    return (int)clamp(value, 1, size + 1) - 1;
}

/* ceil(value) + 1, the same. */
static int pixel_after(double value, int size)
{
    value = clamp(value, -1, size - 1);
    return (int)value + ((int)value < value) + 1;
}

VECTORIZED static struct rect box_rect(const struct view *view, const struct box *box,
                                       const struct mat4 *to_view)
{
    double near_z = -view->near * (view->ortho_height ? 1 : 0.999);
    struct span z = box_span(*box, to_view->m[2]);
    struct box pixels = z.most <= near_z && !box_is_empty(*box)
                            ? project_whole(view, *box, to_view, z)
                            : project_clipped(view, *box, to_view, near_z);
    if (box_is_empty(pixels) || pixels.min.z > view->far)
        return (struct rect){0};
    return (struct rect){
        pixel_before(pixels.min.x, view->width), pixel_before(pixels.min.y, view->height),
        pixel_after(pixels.max.x, view->width), pixel_after(pixels.max.y, view->height)};
}

struct rect view_box_rect(const struct view *view, struct box box, const struct mat4 *to_view)
{
    if (view->distortion && !box_is_empty(box))
        return (struct rect){0, 0, view->width, view->height};
    return box_rect(view, &box, to_view);
}

struct mat4 pose_swap_axes(const struct mat4 *pose)
{
    return mat4_from_columns(mat4_column(pose, 0), vec3_scale(mat4_column(pose, 1), -1),
                             vec3_scale(mat4_column(pose, 2), -1), mat4_column(pose, 3));
}

static void describe_distortion(const struct job_distortion *distortion, cJSON *intrinsics)
{
    if (distortion->model == LENS_FISHEYE)
        cJSON_AddStringToObject(intrinsics, "model", "fisheye");
    if (distortion->terms.count)
        cJSON_AddItemToObject(
            intrinsics, "distortion",
            cJSON_CreateDoubleArray(distortion->terms.values, (int)distortion->terms.count));
}

cJSON *view_describe(const struct view *view, enum camera_axes axes)
{
    cJSON *camera = cJSON_CreateObject();
    struct mat4 pose = axes == AXES_OPENCV ? pose_swap_axes(&view->pose) : view->pose;
    cJSON *rows = cJSON_AddArrayToObject(camera, "pose");
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++)
            pose.m[row][column] += 0.0; /* -0 becomes 0 */
        cJSON_AddItemToArray(rows, cJSON_CreateDoubleArray(pose.m[row], 4));
    }
    cJSON_AddStringToObject(camera, "axes", axes == AXES_OPENCV ? "opencv" : "opengl");
    if (view->ortho_height) {
        cJSON_AddNumberToObject(camera, "ortho_height", view->ortho_height);
    } else {
        cJSON *intrinsics = cJSON_AddObjectToObject(camera, "intrinsics");
        cJSON_AddNumberToObject(intrinsics, "fx", view->fx);
        cJSON_AddNumberToObject(intrinsics, "fy", view->fy);
        cJSON_AddNumberToObject(intrinsics, "cx", view->cx);
        cJSON_AddNumberToObject(intrinsics, "cy", view->cy);
        if (view->distortion)
            describe_distortion(view->distortion, intrinsics);
    }
    cJSON_AddNumberToObject(camera, "near", view->near);
    cJSON_AddNumberToObject(camera, "far", view->far);
    return camera;
}
