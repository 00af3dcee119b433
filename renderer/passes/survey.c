/* What the whole view shows, also where the frame is drawn in bands. No GL. */
#include "renderer/passes/frame.h"

/* Measured by eye on a ball of 1,024 pixels: below these roughnesses, a reflection shows the steps
 * of 8-bit normals. A roughness map's own detail hides them for longer. */
static const float blocky_metal = 0.45F, blocky_dielectric = 0.35F, blocky_mapped = 0.2F;

static bool needs_fine_normals(const struct frame *frame, const struct draw *draw)
{
    if (!draw_is_lit(draw) || !draw_has_solid_parts(draw))
        return false;
    if (frame->sky && frame->sky->sunny)
        return true;
    const struct material *material = &draw->surface->material;
    const struct texture *map = draw->surface->textures[MAP_METALLIC_ROUGHNESS];
    float roughness = material->specular_glossiness
                          ? 1 - material->glossiness * (map ? map->high_alpha : 1)
                          : material->roughness * (map ? map->low_green : 1);
    bool metal = material->specular_glossiness || material->metallic >= 0.5F;
    return roughness < (map ? blocky_mapped : metal ? blocky_metal : blocky_dielectric);
}

void frame_survey(struct frame *frame, struct arena *arena)
{
    const struct scene *scene = frame->scene;
    struct survey *survey = &frame->survey;
    survey->rects = ARENA_NEW(arena, struct rect, scene->draw_count);
    survey->objects_seen = ARENA_NEW(arena, bool, scene->object_count);
    bool fine_normals = false;
    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        survey->rects[i] = draw_rect(draw, frame->whole_view);
        if (rect_is_empty(survey->rects[i]))
            continue;
        survey->objects_seen[draw->object] = true;
        survey->draw_count++;
        survey->vertex_count += draw->shown->mesh->vertex_count;
        fine_normals |= frame->needs.materials && needs_fine_normals(frame, draw);
    }
    survey->extent = scene_extent(scene, survey->objects_seen);
    struct optional_int asked = frame->job->settings.gbuffer;
    survey->layout = asked.given    ? (enum gbuffer_layout)asked.value
                     : fine_normals ? LAYOUT_PRECISE96
                                    : LAYOUT_OCTAHEDRAL64;
}
