#include "renderer/plan/shadow_details.h"

#include "renderer/plan/shadow_probes.h"

enum { USUAL_SIDE = 2048 };

/* A float still places a point to a fraction of such a layer's texel. */
static const double most_cascade_zoom = 4096;

struct fitting {
    struct mat4 matrix;
    struct shadow_details details;
};

struct box view_slice_bounds(const struct view *view, double near, double far,
                             const struct mat4 *matrix)
{
    struct mat4 from_view = mat4_multiply(matrix, &view->pose);
    struct box region = box_empty();
    for (int corner = 0; corner < 8; corner++) {
        struct vec3 point =
            view_point_at(view, corner & 1 ? view->width + 1 : -1,
                          corner & 2 ? view->height + 1 : -1, corner & 4 ? far : near);
        region = box_include(region, mat4_point(&from_view, point));
    }
    return region;
}

static double side_of(struct box box)
{
    return fmax(box_size(box).x, box_size(box).y);
}

/* Keeps the layers in order, from coarse to fine. */
static void add_detail(struct fitting *fit, double zoom, double x, double y)
{
    int place = fit->details.count++;
    for (; place > 0 && fit->details.items[place - 1].zoom > zoom; place--)
        fit->details.items[place] = fit->details.items[place - 1];
    fit->details.items[place] = (struct shadow_detail){zoom, {-x * zoom, -y * zoom}};
}

/* Its size and place change in steps, the latter of whole texels. So a moving camera keeps a layer
 * for many frames, and shadows do not crawl when it gets another. */
static bool add_cascade(struct fitting *fit, struct box slice)
{
    enum { STEPS_ACROSS = 8 };
    slice = box_intersection(slice, (struct box){vec3(-1, -1, -INFINITY), vec3(1, 1, INFINITY)});
    if (box_is_empty(slice))
        return true;
    double wanted = fmin(2 * (0.98 - 1.0 / STEPS_ACROSS) / side_of(slice), most_cascade_zoom);
    double zoom = exp2(floor(2 * log2(wanted)) / 2), step = 2 / zoom / STEPS_ACROSS;
    if (zoom < 1.9)
        return false;
    add_detail(fit, zoom, round(box_center(slice).x / step) * step,
               round(box_center(slice).y / step) * step);
    return true;
}

/* Each costs a drawing of the scene whenever the camera has moved on, so they begin only where a
 * texel would span many pixels. */
static void fit_cascades(struct fitting *fit, const struct plan_request *request,
                         const struct survey *survey, struct span depths, int most)
{
    const struct view *view = request->view;
    double many_pixels = clamp(view->height / 80.0, 2, 12);
    double texel = 2 / vec3_length(VEC3_OF(fit->matrix.m[0])) / USUAL_SIDE;
    double coarse_within = texel * view->fy / many_pixels;
    if (view->ortho_height || most < 1 || !(coarse_within > depths.least))
        return;
    double nearest = nearest_depth_seen(request->scene, view, survey, coarse_within);
    if (nearest >= coarse_within)
        return;
    /* In steps too. The probes may have missed what is a little nearer. */
    nearest = exp2(floor(2 * log2(nearest)) / 2);
    double near = fmax(0.6 * nearest, depths.least), far = 3 * nearest;
    double ratio = fmax(exp2(ceil(2 * log2(fmax(depths.most / far, 1)) / most) / 2), 3);
    for (int i = 0; i < most && near < depths.most; i++) {
        if (!add_cascade(fit, view_slice_bounds(view, near, fmin(far, depths.most), &fit->matrix)))
            return;
        near = far;
        far *= ratio;
    }
}

/* Of the finest layer that holds all of the box. */
static double zoom_around(const struct fitting *fit, struct box box)
{
    for (int i = fit->details.count - 1; i >= 0; i--) {
        const struct shadow_detail *detail = &fit->details.items[i];
        double x = fabs(box_center(box).x * detail->zoom + detail->shift[0]);
        double y = fabs(box_center(box).y * detail->zoom + detail->shift[1]);
        if (fmax(x, y) + side_of(box) * detail->zoom / 2 < 1)
            return detail->zoom;
    }
    return 1;
}

/* The box of a draw in the map, if its shadow is made of few texels that each span many pixels. */
static struct box if_too_coarse(const struct draw *draw, const struct fitting *fit,
                                const struct view *view, double *pixels)
{
    enum { FEW_TEXELS = 24, MANY_PIXELS = 3 };
    struct box box = box_transform(draw->bounds, &fit->matrix);
    double texels = side_of(box) * USUAL_SIDE / 2 * zoom_around(fit, box);
    if (texels > FEW_TEXELS || draw->shadow_catcher)
        return box_empty();
    *pixels = sqrt(rect_area(view_box_rect(view, draw->bounds, &view->from_world))) - 3;
    return *pixels > fmax(MANY_PIXELS * texels, 8) ? box : box_empty();
}

/* Around the largest such draw in the image, and as many others as leave the layer much finer. */
static void fit_small_things(struct fitting *fit, const struct scene *scene,
                             const struct view *view)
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
    double widest = 16 * side_of(region);
    for (size_t i = 0; i < scene->draw_count; i++) {
        struct box wider = box_union(region, if_too_coarse(&scene->draws[i], fit, view, &pixels));
        if (side_of(wider) <= widest)
            region = wider;
    }
    /* Wide enough to hold all of the blur that the layer under it has of the same things. */
    add_detail(fit, 2 / (side_of(region) + 0.01 / zoom_around(fit, region)), box_center(region).x,
               box_center(region).y);
}

struct shadow_details shadow_details_fit(const struct mat4 *matrix,
                                         const struct plan_request *request,
                                         const struct survey *survey, struct span depths, int most)
{
    struct fitting fit = {.matrix = *matrix};
    fit_cascades(&fit, request, survey, depths, most - 1);
    fit_small_things(&fit, request->scene, request->view);
    return fit.details;
}
