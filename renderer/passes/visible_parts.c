/* Chooses a draw's clusters: those in view, and of them those that may emit light. No GL. */
#include "renderer/passes/frame.h"

/* Few enough that the rasteriser's threads can start before a large mesh is transformed. */
enum { MOST_RUN_INDICES = 30000 };

static void add_run(struct visible_draw *part, struct index_run run)
{
    struct index_run *last = part->run_count ? &part->runs[part->run_count - 1] : NULL;
    if (last && last->first + last->count == run.first && last->count < MOST_RUN_INDICES)
        last->count += run.count;
    else
        part->runs[part->run_count++] = run;
}

/* Whether the emission map is read just where the mesh's first coordinates say. */
static bool glow_is_known(const struct surface *surface)
{
    return surface->textures[MAP_EMISSION] && surface->mapping < MAPPING_PARALLAX &&
           surface->uv_scale[0] == 1 && surface->uv_scale[1] == 1 &&
           material_map_is_plain(&surface->material.maps[MAP_EMISSION]);
}

static bool may_glow(const struct texture *map, const struct cluster *cluster, struct rect pixels)
{
    /* Filtering reaches a texel of the mipmap in use, which is up to two pixels. The rectangle has
     * a pixel to spare on each side, and is rounded outwards. */
    double across = hypot(pixels.right - pixels.left, pixels.bottom - pixels.top) - 6;
    double texel = 1 / fmin(map->width, map->height);
    double pixel = vec3_length(box_size(cluster->uvs)) / fmax(across, 0);
    return glow_reaches(&map->glow, cluster->uvs, texel + 4 * pixel);
}

struct rect visible_parts_add(struct frame *frame, struct visible_draw whole)
{
    const struct surface *surface = whole.draw->surface;
    const struct cluster *clusters = geometry_clusters(whole.draw->geometry);
    size_t count = mesh_cluster_count(whole.draw->geometry->mesh);
    bool splits = glow_is_known(surface);
    struct visible_draw parts[2] = {whole, whole};
    parts[1].dark = true;
    for (int i = 0; i <= splits; i++)
        parts[i].runs = ARENA_NEW(&frame->arena, struct index_run, count);

    struct rect covered = {0};
    for (size_t i = 0; i < count; i++) {
        struct rect pixels = view_box_rect(frame->view, clusters[i].bounds, &whole.model_view);
        if (rect_is_empty(pixels))
            continue;
        covered = rect_union(covered, pixels);
        bool dark = splits && !may_glow(surface->textures[MAP_EMISSION], &clusters[i], pixels);
        add_run(&parts[dark], clusters[i].run);
    }
    for (int i = 0; i < 2; i++)
        if (parts[i].run_count)
            frame->opaque.items[frame->opaque.count++] = parts[i];
    return covered;
}
