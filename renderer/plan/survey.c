#include "renderer/plan/survey.h"

#include "base/memory.h"

/* Judged on pictures of a ball of 1,024 pixels: below these roughnesses, a reflection shows the
 * steps of 8-bit normals. A roughness map's own detail hides them for longer. */
static const float blocky_metal = 0.45F, blocky_dielectric = 0.35F, blocky_mapped = 0.2F;

static bool is_glossy(const struct surface *surface)
{
    const struct material *material = &surface->material;
    const struct texture *map = surface->textures[MAP_METALLIC_ROUGHNESS];
    float roughness = material->specular_glossiness
                          ? 1 - material->glossiness * (map ? map->high_alpha : 1)
                          : material->roughness * (map ? map->low_green : 1);
    bool metal = material->specular_glossiness || material->metallic >= 0.5F;
    return roughness < (map ? blocky_mapped : metal ? blocky_metal : blocky_dielectric);
}

static double surface_area(struct box box)
{
    struct vec3 size = box_size(box);
    return 2 * (size.x * size.y + size.y * size.z + size.z * size.x);
}

static bool is_mapped(const struct surface *surface)
{
    return surface->textures[MAP_COLOR] || surface->mapping != MAPPING_FLAT;
}

/* By Cauchy's formula, a convex body's mean silhouette is in proportion to its surface. */
static double count_mapped_layers(const struct scene *scene, const struct survey *survey)
{
    double mapped = 0;
    for (const struct draw *draw = scene->draws; draw < scene->draws + scene->draw_count; draw++)
        if (survey->counted[draw - scene->draws] && is_mapped(draw->surface))
            mapped += surface_area(draw->bounds);
    return mapped > 0 ? mapped / surface_area(survey->extent.bounds) : 0;
}

static void note_lobes(struct survey *survey, const struct draw *draw)
{
    const struct material *material = &draw->surface->material;
    unsigned lobes = draw_lobes(draw);
    survey->lobes |= lobes;
    survey->solid_lobes |= lobes && draw_has_solid_parts(draw) ? lobes : 0;
    if (!(lobes & LOBE_TRANSMISSION))
        return;
    survey->glass.rough |= material->roughness > 0;
    survey->glass.thick |= material->thickness > 0;
    survey->glass.dispersing |= material->thickness > 0 && material->dispersion > 0;
}

/* Below that roughness the blur is a thousandth of the image. */
static bool bends_light(const struct draw *draw)
{
    const struct material *material = &draw->surface->material;
    return draw_lobes(draw) & LOBE_TRANSMISSION &&
           (material->thickness > 0 || material->roughness > 0.12F);
}

/* Among a crowd of them, some are taken to overlap. */
static bool glass_is_layered(const struct scene *scene, const struct survey *survey)
{
    size_t blended[256], count = 0;
    for (size_t i = 0; i < scene->draw_count; i++) {
        if (rect_is_empty(survey->rects[i]) || !draw_has_blended_parts(&scene->draws[i]))
            continue;
        if (count == COUNT_OF(blended))
            return true;
        for (const size_t *other = blended; other < blended + count; other++)
            if (!rect_is_empty(rect_intersection(survey->rects[i], survey->rects[*other])) &&
                (bends_light(&scene->draws[i]) || bends_light(&scene->draws[*other])))
                return true;
        blended[count++] = i;
    }
    return false;
}

struct placing {
    const struct plan_request *request;
    struct survey *survey;
};

static void place_draws(void *context, size_t first, size_t end)
{
    const struct placing *placing = context;
    const struct view *view = placing->request->view;
    struct survey *survey = placing->survey;
    for (size_t i = first; i < end; i++) {
        const struct draw *draw = &placing->request->scene->draws[i];
        survey->model_views[i] = mat4_multiply(&view->from_world, &draw->matrix);
        survey->rects[i] = placed_rect(draw, &survey->model_views[i], view);
        survey->orders[i] = draw_order(draw, &survey->model_views[i]);
    }
}

struct survey survey_view(const struct plan_request *request, struct arena *arena)
{
    const struct scene *scene = request->scene;
    struct survey survey = {.rects = ARENA_NEW(arena, struct rect, scene->draw_count),
                            .model_views = ARENA_NEW(arena, struct mat4, scene->draw_count),
                            .orders = ARENA_NEW(arena, double, scene->draw_count),
                            .counted = ARENA_NEW(arena, bool, scene->draw_count)};
    tasks_run_spans(request->pool, place_draws, &(struct placing){request, &survey},
                    scene->draw_count);
    bool any_mapped = false;
    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        any_mapped |= is_mapped(draw->surface);
        if (rect_is_empty(survey.rects[i]))
            continue;
        survey.counted[i] = true;
        survey.draw_count++;
        note_lobes(&survey, draw);
        survey.vertex_count += draw->shown->mesh->vertex_count;
        if (!survey.glossy && draw_is_lit(draw) && draw_has_solid_parts(draw)) {
            survey.lit = draw;
            survey.glossy = is_glossy(draw->surface) ? draw : NULL;
        }
    }
    if (survey.glass.rough || survey.glass.thick)
        survey.glass.layered = glass_is_layered(scene, &survey);
    scene_count_neighbours(scene, survey.counted);
    if (any_mapped || request->job->post_count)
        survey.extent = scene_extent(scene, survey.counted);
    if (any_mapped)
        survey.mapped_layers = count_mapped_layers(scene, &survey);
    return survey;
}
