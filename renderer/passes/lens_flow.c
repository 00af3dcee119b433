#include "renderer/passes/lens_flow.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>

struct camera_lens {
    const struct view *view;
    struct lens lens;
};

struct projecting {
    struct camera_lens now, next;
    const struct lens_map *map; /* NULL if the part is the image itself */
    struct lens_part part;
    const float *drawn;
    float *image;
};

/* False for a point that lands nowhere. */
static bool project(const struct camera_lens *camera, struct vec3 point, double pixel[2])
{
    const struct view *view = camera->view;
    if (view->ortho_height) {
        pixel[0] = view->cx + view->fx * point.x;
        pixel[1] = view->cy - view->fy * point.y;
        return true;
    }
    lens_project(&camera->lens, point, pixel);
    return point.z < 0 || camera->lens.fisheye;
}

static void project_pixel(const struct projecting *projecting, int x, int y, float *flow)
{
    const struct view *pinhole = &projecting->part.pinhole;
    const float *drawn = projecting->drawn + 4 * ((size_t)y * pinhole->width + x);
    if (drawn[3] == 0)
        return;
    struct vec3 point = view_point_at(pinhole, x + 0.5, y + 0.5, drawn[3]);
    struct vec3 moved = vec3_add(point, VEC3_OF(drawn));
    double from[2], to[2];
    flow[3] = 1;
    if (project(&projecting->now, mat4_direction(&pinhole->pose, point), from) &&
        project(&projecting->next, mat4_direction(&pinhole->pose, moved), to))
        for (int i = 0; i < 2; i++)
            flow[i] = (float)clamp(to[i] - from[i], -FLT_MAX, FLT_MAX);
}

static void project_row(void *context, size_t row)
{
    const struct projecting *projecting = context;
    struct rect area = projecting->part.area;
    int y = area.top + (int)row;
    for (int x = area.left; x < area.right; x++) {
        int source_x = x, source_y = y;
        struct vec3 ray;
        if (projecting->map) {
            if (!lens_map_ray(projecting->map, x, y, &ray))
                continue;
            lens_part_nearest(&projecting->part, ray, &source_x, &source_y);
        }
        project_pixel(projecting, source_x, source_y,
                      projecting->image + 4 * ((size_t)y * projecting->now.view->width + x));
    }
}

void lens_flow_gather(const struct plan_request *whole, const struct lens_map *map,
                      const struct lens_part *part, const float *drawn, float *image)
{
    struct projecting projecting = {.now.view = whole->view,
                                    .next.view = whole->next_view,
                                    .map = map,
                                    .part = *part,
                                    .drawn = drawn,
                                    .image = image};
    lens_init(&projecting.now.lens, whole->view);
    lens_init(&projecting.next.lens, whole->next_view);
    tasks_run(whole->pool, project_row, &projecting, part->area.bottom - part->area.top);
}

float *lens_flow_of_pinhole(const struct plan_request *request, const float *drawn)
{
    const struct view *view = request->view;
    struct lens_part whole = {.area = {0, 0, view->width, view->height}, .pinhole = *view};
    whole.pinhole.pose = mat4_identity();
    float *image = memory_zeroed((size_t)view->width * view->height, sizeof(float[4]));
    lens_flow_gather(request, NULL, &whole, drawn, image);
    return image;
}
