#include "renderer/scene/strokes.h"

#include "base/memory.h"
#include "renderer/assets/meshes/ribbons.h"
#include "renderer/scene/sides.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct cached_ribbons {
    struct arena arena;
    struct geometry geometry; /* of no mesh if there are none */
};

static void destroy_ribbons(void *value)
{
    struct cached_ribbons *cached = value;
    geometry_release(&cached->geometry);
    arena_release(&cached->arena);
    free(cached);
}

/* Leaves *made alone if there are no segments. `used` of the limit geometry_bytes is taken. */
static bool make_ribbons(const struct mesh **made, const struct mesh *source,
                         struct ribbon_recipe recipe, size_t used, const struct limits *limits,
                         struct arena *arena, struct error *err)
{
    bool lines = source->topology == TOPOLOGY_LINES;
    struct segment_list segments =
        lines ? segments_of_lines(source) : segments_of_edges(source, recipe.edge_angle);
    size_t bytes = ribbons_bytes(source, segments, recipe.cap_points);
    bool fits = used + bytes <= limits->geometry_bytes && segments.count <= UINT32_MAX / 16;
    if (fits && segments.count) {
        struct mesh *mesh = ARENA_NEW(arena, struct mesh, 1);
        *mesh = ribbons_of(source, segments, recipe.cap_points, arena);
        *made = mesh;
    }
    free(segments.items);
    return fits ||
           FAIL(err, ERROR_LIMIT,
                "its %zu %s take %zu bytes, which passes the limit geometry_bytes, %" PRIu64,
                segments.count, lines ? "wide lines" : "edges", bytes, limits->geometry_bytes);
}

/* A posed mesh is another in each frame, so its ribbons go with the scene. */
static bool find_posed(struct scene *scene, struct geometry *source, struct ribbon_recipe recipe,
                       const struct limits *limits, struct geometry **ribbons, struct error *err)
{
    struct posed_ribbons *last = &source->posed_ribbons;
    if (!last->made || last->recipe.edge_angle != recipe.edge_angle ||
        last->recipe.cap_points != recipe.cap_points) {
        const struct mesh *mesh = NULL;
        if (!make_ribbons(&mesh, source->mesh, recipe, scene->arena.bytes, limits, &scene->arena,
                          err))
            return false;
        *last = (struct posed_ribbons){recipe, true, mesh ? scene_add_geometry(scene, mesh) : NULL};
    }
    *ribbons = last->geometry;
    return true;
}

static bool find_cached(struct library *library, const struct geometry *source,
                        struct ribbon_recipe recipe, struct geometry **ribbons, struct error *err)
{
    const double words[] = {'r', (double)source->serial, recipe.edge_angle, recipe.cap_points};
    struct content_key key = content_key_derive((struct content_key){0}, words, sizeof words);
    size_t bytes;
    struct cached_ribbons *cached = cache_find(&library->hold, key, &bytes);
    if (!cached) {
        cached = memory_zeroed(1, sizeof *cached);
        const struct mesh *mesh = NULL;
        if (!make_ribbons(&mesh, source->mesh, recipe, library->geometry_bytes / 2, library->limits,
                          &cached->arena, err)) {
            destroy_ribbons(cached);
            return false;
        }
        cached->geometry = geometry_of(mesh);
        bytes = sizeof *cached + (mesh ? 2 * geometry_bytes(mesh) : 0);
        cache_add(&library->hold, key, cached, bytes, destroy_ribbons);
    }
    library->geometry_bytes += bytes;
    *ribbons = cached->geometry.mesh ? &cached->geometry : NULL;
    return true;
}

bool scene_find_ribbons(struct scene *scene, struct geometry *source, const struct surface *surface,
                        struct library *library, struct geometry **ribbons, struct error *err)
{
    struct ribbon_recipe recipe = {surface->is_edge ? surface->edges.angle : 0,
                                   ribbon_cap_points(surface->line_width)};
    return source->posed ? find_posed(scene, source, recipe, library->limits, ribbons, err)
                         : find_cached(library, source, recipe, ribbons, err);
}

/* Edges are blended over the picture like a decal, which keeps them out of the G-buffer. */
static const struct surface *edge_surface(struct scene *scene, const struct surface *faces)
{
    struct surface edge = {.material = material_default(),
                           .uv_scale = {1, 1},
                           .line_width = faces->edges.width,
                           .edges.angle = faces->edges.angle,
                           .is_edge = true};
    memcpy(edge.material.color, faces->edges.color, sizeof faces->edges.color);
    edge.material.unlit = edge.material.double_sided = true;
    edge.material.alpha_mode = ALPHA_BLEND;
    return scene_share_surface(scene, &edge);
}

static bool add_edges(struct scene *scene, struct draw faces, struct library *library,
                      struct error *err)
{
    struct draw edges = faces;
    edges.surface = edge_surface(scene, faces.surface);
    return scene_find_ribbons(scene, faces.geometry, edges.surface, library, &edges.geometry,
                              err) &&
           (!edges.geometry || scene_add_draw(scene, edges, library->limits, err));
}

static void warn_about_unused(const struct job_object *object, const bool has[TOPOLOGY_RIBBONS],
                              struct string_set *warnings)
{
    const struct job_material *material = object->material;
    const struct {
        bool given;
        const char *field, *needed;
    } rows[] = {
        [TOPOLOGY_TRIANGLES] = {material->edges.enabled, "edges", "triangles"},
        [TOPOLOGY_LINES] = {material->line_width.given, "line_width", "lines"},
        [TOPOLOGY_POINTS] = {material->point_size.given, "point_size", "points"},
    };
    /* A named material may serve other objects too. */
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].given && !has[i] && !strstr(material->path, "scene.materials"))
            warnings_add(warnings, "%s.%s: it has no effect on an object without %s",
                         material->path, rows[i].field, rows[i].needed);
}

bool scene_add_strokes(struct scene *scene, const struct job_object *object,
                       struct library *library, struct error *err)
{
    const struct scene_object placed = scene->objects[scene->building];
    bool has[TOPOLOGY_RIBBONS] = {0};
    for (size_t i = 0; i < placed.draw_count; i++) {
        struct draw *draw = &scene->draws[placed.first_draw + i];
        enum topology topology = draw->geometry->mesh->topology;
        has[topology] = true;
        if (topology == TOPOLOGY_LINES && draw->surface->line_width > 0 &&
            !scene_find_ribbons(scene, draw->geometry, draw->surface, library, &draw->shown, err))
            return false;
        if (topology == TOPOLOGY_TRIANGLES && draw->surface->edges.width > 0 &&
            !draw->shadow_catcher && !add_edges(scene, *draw, library, err))
            return false;
    }
    if (object->material && placed.draw_count)
        warn_about_unused(object, has, library->warnings);
    return true;
}
