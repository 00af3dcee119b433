#include "renderer/plan/survey.h"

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

struct survey survey_view(const struct plan_request *request, struct arena *arena)
{
    const struct scene *scene = request->scene;
    struct survey survey = {.rects = ARENA_NEW(arena, struct rect, scene->draw_count),
                            .objects_seen = ARENA_NEW(arena, bool, scene->object_count)};
    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        survey.rects[i] = draw_rect(draw, request->view);
        if (rect_is_empty(survey.rects[i]))
            continue;
        survey.objects_seen[draw->object] = true;
        survey.draw_count++;
        survey.vertex_count += draw->shown->mesh->vertex_count;
        if (!survey.glossy && draw_is_lit(draw) && draw_has_solid_parts(draw)) {
            survey.lit = draw;
            survey.glossy = is_glossy(draw->surface) ? draw : NULL;
        }
    }
    survey.extent = scene_extent(scene, survey.objects_seen);
    return survey;
}
