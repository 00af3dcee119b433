/* The models are those of OpenCV's calib3d, and for the fisheye Kannala and Brandt's. Points of the
 * image plane have OpenCV's axes: x to the right and y down. */
#include "renderer/scene/lens.h"

#include <string.h>

enum { MOST_NEWTON_STEPS = 24 };
static const double settled_pixels = 1e-3;

static double numerator(const struct lens *lens, double r2)
{
    const double *k = lens->above;
    return 1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3])));
}

static double denominator(const struct lens *lens, double r2)
{
    const double *k = lens->below;
    return 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[2]));
}

static struct mat4 tilt_of(double about_x, double about_y)
{
    double cx = cos(about_x), sx = sin(about_x), cy = cos(about_y), sy = sin(about_y);
    return (struct mat4){
        {{cx, 0, 0, 0}, {-sx * sy, cy, 0, 0}, {sy, -cy * sx, cy * cx, 0}, {0, 0, 0, 1}}};
}

static void measure_radii(struct lens *lens)
{
    const double widest = radians(lens->fisheye ? 179 : 89);
    for (lens->step_count = 1; lens->step_count < LENS_STEPS; lens->step_count++) {
        int i = lens->step_count;
        double angle = widest * i / (LENS_STEPS - 1), r = lens->fisheye ? angle : tan(angle);
        lens->radii[i] = r;
        lens->distorted[i] = r * numerator(lens, r * r) / denominator(lens, r * r);
        if (!(lens->distorted[i] > lens->distorted[i - 1]) || !(denominator(lens, r * r) > 0))
            return;
    }
}

void lens_init(struct lens *lens, const struct view *view)
{
    double k[MOST_DISTORTION_TERMS] = {0};
    const struct job_distortion *given = view->distortion;
    for (size_t i = 0; given && i < given->terms.count; i++)
        k[i] = given->terms.values[i];
    *lens = (struct lens){view->fx,
                          view->fy,
                          view->cx,
                          view->cy,
                          .fisheye = given && given->model == LENS_FISHEYE,
                          .tilt = tilt_of(k[12], k[13])};
    lens->untilt = mat4_inverse(&lens->tilt);
    if (lens->fisheye) {
        memcpy(lens->above, k, sizeof lens->above);
    } else {
        memcpy(lens->above, (const double[4]){k[0], k[1], k[4]}, sizeof lens->above);
        memcpy(lens->tangential, k + 2, sizeof lens->tangential);
        memcpy(lens->below, k + 5, sizeof lens->below);
        memcpy(lens->prism, k + 8, sizeof lens->prism);
    }
    measure_radii(lens);
}

static struct vec3 distort(const struct lens *lens, double x, double y)
{
    const double *p = lens->tangential, *s = lens->prism;
    double r2 = x * x + y * y, factor = numerator(lens, r2) / denominator(lens, r2);
    return vec3(x * factor + 2 * p[0] * x * y + p[1] * (r2 + 2 * x * x) + r2 * (s[0] + r2 * s[1]),
                y * factor + 2 * p[1] * x * y + p[0] * (r2 + 2 * y * y) + r2 * (s[2] + r2 * s[3]),
                1);
}

void lens_project(const struct lens *lens, struct vec3 direction, double pixel[2])
{
    double scale = -1 / direction.z;
    if (lens->fisheye) {
        double across = sqrt(direction.x * direction.x + direction.y * direction.y);
        scale = across > 0 ? atan2(across, -direction.z) / across : 0;
    }
    struct vec3 point =
        mat4_direction(&lens->tilt, distort(lens, direction.x * scale, -direction.y * scale));
    pixel[0] = lens->fx * point.x / point.z + lens->cx;
    pixel[1] = lens->fy * point.y / point.z + lens->cy;
}

/* What the radial terms alone would make this distorted radius from, or else the widest. */
static double guess_radius(const struct lens *lens, double distorted)
{
    int low = 0, high = lens->step_count - 1;
    if (!(distorted < lens->distorted[high]))
        return lens->radii[high];
    while (high - low > 1)
        *(lens->distorted[(low + high) / 2] <= distorted ? &low : &high) = (low + high) / 2;
    double share =
        (distorted - lens->distorted[low]) / (lens->distorted[high] - lens->distorted[low]);
    return lens->radii[low] + share * (lens->radii[high] - lens->radii[low]);
}

/* By Newton's method, from `point`. */
static bool undistort(const struct lens *lens, struct vec3 wanted, struct vec3 *point)
{
    const double nudge = 1e-7, widest = lens->radii[lens->step_count - 1];
    for (int step = 0; step < MOST_NEWTON_STEPS; step++) {
        struct vec3 reached = distort(lens, point->x, point->y), miss = vec3_sub(wanted, reached);
        if (fabs(miss.x) * lens->fx + fabs(miss.y) * lens->fy < settled_pixels)
            return true;
        struct vec3 a = vec3_sub(distort(lens, point->x + nudge, point->y), reached);
        struct vec3 b = vec3_sub(distort(lens, point->x, point->y + nudge), reached);
        double area = a.x * b.y - a.y * b.x;
        if (!(area > 0)) {
            *point = vec3_scale(*point, 0.95); /* back from the fold */
            continue;
        }
        point->x += nudge * (miss.x * b.y - miss.y * b.x) / area;
        point->y += nudge * (miss.y * a.x - miss.x * a.y) / area;
        double radius = vec3_length(*point);
        if (radius > widest)
            *point = vec3_scale(*point, widest / radius);
    }
    return false;
}

bool lens_ray(const struct lens *lens, double x, double y, struct vec3 *ray)
{
    struct vec3 wanted = mat4_direction(
        &lens->untilt, vec3((x - lens->cx) / lens->fx, (y - lens->cy) / lens->fy, 1));
    wanted = vec3(wanted.x / wanted.z, wanted.y / wanted.z, 0);
    double distorted = vec3_length(wanted);
    /* The other terms move a point far less than this. */
    if (!(distorted < 1.25 * lens->distorted[lens->step_count - 1]))
        return false;
    struct vec3 point =
        vec3_scale(wanted, distorted > 0 ? guess_radius(lens, distorted) / distorted : 0);
    if (!undistort(lens, wanted, &point))
        return false;
    double radius = vec3_length(point);
    double ahead = lens->fisheye && radius > 0 ? radius / tan(radius) : 1;
    *ray = vec3_normalize(vec3(point.x, -point.y, -ahead));
    return true;
}
