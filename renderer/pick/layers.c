#include "renderer/pick/layers.h"

#include "renderer/plan/planner.h"
#include "renderer/plan/shadow_casters.h"
#include "renderer/scene/lens_map.h"

#include <stdlib.h>

/* A pixel of a view without distortion. */
struct sight {
    struct view view;
    int x, y;
};

/* A view of a few pixels, the first of which lies on the ray. */
static struct sight sight_along(const struct ray *ray)
{
    struct view view = {.pose = mat4_facing(ray->origin, ray->direction, vec3(0, 1, 0)),
                        .width = 2,
                        .height = 2,
                        .ortho_height = 2 * ray->pixel,
                        .pixel_size = 1,
                        .near = ray->near,
                        .far = ray->far};
    view.from_world = mat4_inverse(&view.pose);
    view.fx = view.fy = 1 / (ray->pixel ? ray->pixel : ray->pixel_growth);
    return (struct sight){view, 0, 0};
}

static struct ray ray_of(const struct sight *sight)
{
    const struct view *view = &sight->view;
    struct vec3 near = view_point_at(view, sight->x + 0.5, sight->y + 0.5, view->near);
    struct vec3 origin = view->ortho_height ? vec3(near.x, near.y, 0) : vec3(0, 0, 0);
    struct vec3 direction = view->ortho_height ? vec3(0, 0, -1) : vec3_normalize(near);
    double pixel = 1 / fmin(view->fx, view->fy);
    return (struct ray){.origin = mat4_point(&view->pose, origin),
                        .direction = mat4_direction(&view->pose, direction),
                        .near = view->near / -direction.z,
                        .far = view->far / -direction.z,
                        .pixel = view->ortho_height ? pixel : 0,
                        .pixel_growth = view->ortho_height ? 0 : pixel};
}

/* With distortion, the pixel that the data channels take. False where the lens sees nothing. */
static bool find_sight(const struct picking *picking, struct sight *sight)
{
    const struct view *view = picking->request->view;
    *sight = (struct sight){*view, picking->x, picking->y};
    if (!view->distortion)
        return true;
    struct vec3 ray;
    if (!lens_map_ray(library_lens_map(picking->library, view), picking->x, picking->y, &ray))
        return false;
    *sight = sight_along(
        &(struct ray){mat4_column(&view->pose, 3), mat4_direction(&view->pose, ray), view->near,
                      view->far / fmax(-ray.z, 0.01), .pixel_growth = 1 / view->fy});
    return true;
}

static bool inspect(const struct picking *picking, const struct sight *sight, const struct hit *hit,
                    struct inspection *found, struct error *err)
{
    struct plan_request request = *picking->request;
    request.view = &sight->view;
    struct raster result = {0};
    struct execution execution = picking->execution;
    execution.outputs = &result;
    struct plan plan;
    plan_inspection(&plan, &request, hit, sight->x, sight->y, execution.warnings);
    bool ok = plan_execute(&plan, &execution, err);
    if (ok)
        *found = *(const struct inspection *)result.pixels;
    raster_release(result);
    plan_release(&plan);
    return ok;
}

static bool hides_all(const struct layer *layer)
{
    const struct draw *draw = layer->hit.draw;
    return draw_has_solid_parts(draw) && layer->alpha >= SOLID_ALPHA;
}

static double drawing_order(const struct layer *layer, const struct view *view)
{
    struct mat4 model_view = mat4_multiply(&view->from_world, &layer->hit.draw->matrix);
    return draw_order(layer->hit.draw, &model_view);
}

/* Of two surfaces in one plane, a frame shows the one that it rounds nearer, or else draws last. */
static bool wins_depth_test(const struct layer *layer, const struct layer *held,
                            const struct view *view)
{
    return layer->found.depth != held->found.depth
               ? layer->found.depth > held->found.depth
               : drawing_order(layer, view) >= drawing_order(held, view);
}

static void place_layer(struct layer *layer, const struct view *drawn, const struct view *camera)
{
    const struct inspection *found = &layer->found;
    layer->position = mat4_point(&drawn->pose, VEC3_OF(found->position));
    layer->normal = mat4_direction(&drawn->pose, VEC3_OF(found->normal));
    layer->depth = -mat4_point(&camera->from_world, layer->position).z;
    bool blended = layer->hit.draw->surface->material.alpha_mode == ALPHA_BLEND;
    layer->alpha = blended && !layer->hit.draw->shadow_catcher ? found->alpha[0] : 1;
}

bool layers_at_pixel(const struct picking *picking, struct layers *layers, struct error *err)
{
    struct sight sight;
    if (!find_sight(picking, &sight))
        return true;
    struct ray ray = ray_of(&sight);
    struct hits hits = scene_trace(picking->request->scene, &ray);
    bool ok = true;
    for (size_t i = 0; ok && i < hits.count && !layers->more; i++) {
        struct layer layer = {.hit = hits.items[i]};
        struct layer *last = layers->count ? &layers->items[layers->count - 1] : NULL;
        bool covered = last && hides_all(last);
        if (covered && layer.hit.distance - last->hit.distance > 1e-6 * fabs(layer.hit.distance))
            break;
        ok = inspect(picking, &sight, &layer.hit, &layer.found, err);
        place_layer(&layer, &sight.view, picking->request->view);
        if (layer.found.depth == 0 || layer.alpha == 0)
            continue;
        if (!covered && layers->count == MOST_LAYERS)
            layers->more = true;
        else if (!covered)
            layers->items[layers->count++] = layer;
        else if (hides_all(&layer) && wins_depth_test(&layer, last, &sight.view))
            *last = layer;
    }
    free(hits.items);
    return ok;
}

/* As plan/meshes.c cuts the casters of a shadow map. */
static bool blocks_light(const struct picking *picking, struct ray ray, const struct hit *hit,
                         bool *blocks, struct error *err)
{
    const struct material *material = &hit->draw->surface->material;
    *blocks = draw_casts_shadow(hit->draw);
    if (!*blocks || material->alpha_mode == ALPHA_OPAQUE)
        return true;
    /* A caster has two sides, so it is looked at from both. */
    ray.origin = vec3_add(ray.origin, vec3_scale(ray.direction, hit->distance));
    ray.near = -(ray.far = 1000 * ray.pixel);
    struct inspection found = {0};
    for (int side = 0; side < 2 && found.depth == 0; side++) {
        struct sight sight = sight_along(&ray);
        if (!inspect(picking, &sight, hit, &found, err))
            return false;
        ray.direction = vec3_scale(ray.direction, -1);
    }
    *blocks = found.depth > 0 && (material->alpha_mode == ALPHA_MASK || found.alpha[0] >= 0.5F);
    return true;
}

bool layers_find_blocker(const struct picking *picking, const struct layer *from,
                         struct vec3 to_light, double distance, const struct draw **blocker,
                         struct error *err)
{
    const struct view *view = picking->request->view;
    double pixel = (view->ortho_height ? 1 : from->hit.distance) / view->fy;
    struct ray ray = {from->position, to_light, .near = pixel / 4, distance, .pixel = pixel};
    struct hits hits = scene_trace(picking->request->scene, &ray);
    bool ok = true, blocks = false;
    *blocker = NULL;
    for (size_t i = 0; ok && !blocks && i < hits.count; i++) {
        ok = blocks_light(picking, ray, &hits.items[i], &blocks, err);
        *blocker = blocks ? hits.items[i].draw : NULL;
    }
    free(hits.items);
    return ok;
}
