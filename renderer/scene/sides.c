#include "renderer/scene/sides.h"

#include "base/memory.h"
#include "renderer/assets/meshes/mesh_sides.h"
#include "renderer/assets/meshes/twins.h"
#include "renderer/assets/models/pose.h"

#include <stdlib.h>
#include <string.h>

/* The copies of a mesh are searched only while they add no more triangles than this. */
enum { MOST_COPIED_TRIANGLES = 1 << 20 };

static const size_t hidden = SIZE_MAX; /* as an instance's group */

struct sides {
    const struct mesh *mesh;
    bool *twinned;                     /* for each triangle, in every instance of the mesh */
    struct geometry parts[SIDE_COUNT]; /* of no mesh if there is none, and of `mesh` if it is all */
};

/* For an instance whose every face has a twin, though other instances of its mesh differ. */
static struct sides all_twinned;

/* What the cache holds for a model or an inline mesh. */
struct twins {
    struct arena arena;
    struct sides *of_meshes;
    size_t mesh_count;
    struct sides **of_instances;
    bool any;
};

struct layout {
    const struct mesh *meshes;
    size_t mesh_count;
    const struct model_instance *instances;
    size_t instance_count;
    const size_t *groups; /* for each instance; NULL if all are shown and move together */
};

static void destroy_twins(void *value)
{
    struct twins *twins = value;
    for (size_t i = 0; i < twins->mesh_count; i++)
        for (enum side side = 0; side < SIDE_COUNT; side++)
            geometry_release(&twins->of_meshes[i].parts[side]);
    arena_release(&twins->arena);
    free(twins);
}

static size_t searched_triangles(const struct layout *layout, size_t instance)
{
    const struct mesh *mesh = &layout->meshes[layout->instances[instance].mesh];
    bool shown = !layout->groups || layout->groups[instance] != hidden;
    return shown && mesh->topology == TOPOLOGY_TRIANGLES ? mesh->index_count / 3 : 0;
}

/* Lists the instances to search. If copies are many, each mesh's first stands for them all. */
static size_t choose_instances(const struct layout *layout, size_t *chosen, struct arena *scratch)
{
    size_t *firsts = ARENA_NEW(scratch, size_t, layout->mesh_count); /* plus 1 */
    size_t copied = 0, count = 0;
    for (size_t i = 0; i < layout->instance_count; i++) {
        size_t *first = &firsts[layout->instances[i].mesh];
        if (*first)
            copied += searched_triangles(layout, i);
        else if (searched_triangles(layout, i))
            *first = i + 1;
    }
    for (size_t i = 0; i < layout->instance_count; i++)
        if (searched_triangles(layout, i) &&
            (copied <= MOST_COPIED_TRIANGLES || firsts[layout->instances[i].mesh] == i + 1))
            chosen[count++] = i;
    return count;
}

static void note_instance(struct twins *twins, const struct layout *layout, size_t instance,
                          const bool *twinned)
{
    size_t mesh = layout->instances[instance].mesh, count = searched_triangles(layout, instance);
    struct sides *sides = &twins->of_meshes[mesh];
    if (!sides->mesh) {
        sides->mesh = &layout->meshes[mesh];
        sides->twinned = memcpy(ARENA_NEW(&twins->arena, bool, count), twinned, count);
    }
    for (size_t i = 0; i < count; i++)
        sides->twinned[i] &= twinned[i];
    if (!memchr(twinned, false, count))
        twins->of_instances[instance] = &all_twinned;
}

static void search(struct twins *twins, const struct layout *layout, struct arena *scratch)
{
    size_t *chosen = ARENA_NEW(scratch, size_t, layout->instance_count);
    size_t count = choose_instances(layout, chosen, scratch);
    struct placed_mesh *placed = ARENA_NEW(scratch, struct placed_mesh, count);
    for (size_t i = 0; i < count; i++) {
        const struct model_instance *instance = &layout->instances[chosen[i]];
        placed[i] = (struct placed_mesh){
            instance->deformed ? instance->deformed : &layout->meshes[instance->mesh],
            instance->matrix, layout->groups ? layout->groups[chosen[i]] : 0};
    }
    bool *twinned = twins_find(placed, count);
    twins->any = twinned;
    if (!twinned)
        return;
    twins->mesh_count = layout->mesh_count;
    twins->of_meshes = ARENA_NEW(&twins->arena, struct sides, layout->mesh_count);
    twins->of_instances = ARENA_NEW(&twins->arena, struct sides *, layout->instance_count);
    for (size_t i = 0, first = 0; i < count; first += placed[i++].mesh->index_count / 3)
        note_instance(twins, layout, chosen[i], twinned + first);
    free(twinned);
}

/* Returns the bytes that the parts take on the device. */
static size_t split(struct sides *sides, struct arena *arena)
{
    size_t bytes = 0;
    for (enum side side = 0; sides->mesh && side < SIDE_COUNT; side++) {
        const struct mesh *part = mesh_side(sides->mesh, sides->twinned, side, arena);
        sides->parts[side] = geometry_of(part);
        bytes += part && part != sides->mesh ? geometry_bytes(part) : 0;
    }
    return bytes;
}

static const struct twins *load_twins(struct library *library, struct content_key key,
                                      const struct layout *layout)
{
    struct twins *twins = memory_zeroed(1, sizeof *twins);
    struct arena scratch = {0};
    search(twins, layout, &scratch);
    arena_release(&scratch);
    size_t bytes = sizeof *twins;
    for (size_t i = 0; i < twins->mesh_count; i++)
        bytes += split(&twins->of_meshes[i], &twins->arena);
    for (size_t i = 0; twins->any && i < layout->instance_count; i++) {
        struct sides *shared = &twins->of_meshes[layout->instances[i].mesh];
        if (shared->parts[SIDE_TWINNED].mesh &&
            !(twins->of_instances[i] && shared->parts[SIDE_LONE].mesh))
            twins->of_instances[i] = shared;
    }
    cache_add(&library->hold, key, twins, bytes + twins->arena.bytes, destroy_twins);
    return twins;
}

/* In the rest pose, so that the frames of an animation share one search. */
static const struct twins *model_twins(struct library *library, const struct loaded_model *loaded,
                                       const size_t *groups, size_t group_count)
{
    struct content_key key = content_key_derive(loaded->key, "twins", 5);
    if (groups)
        key = content_key_derive(key, groups, group_count * sizeof *groups);
    size_t bytes;
    const struct twins *twins = cache_find(&library->hold, key, &bytes);
    if (twins)
        return twins;
    const struct model *model = loaded->model;
    struct arena scratch = {0};
    struct model_pose rest = model_pose(model, POSE_NONE, 0, POSE_NONE, &scratch);
    struct layout layout = {model->meshes, model->mesh_count, rest.instances, rest.instance_count,
                            groups};
    twins = load_twins(library, key, &layout);
    arena_release(&scratch);
    return twins;
}

struct sides *const *sides_of_model(struct library *library, const struct loaded_model *loaded,
                                    const struct model_pose *pose, const bool *shown)
{
    const struct twins *twins = model_twins(library, loaded, NULL, 0);
    if (!twins->any)
        return NULL;
    size_t *groups = memory_resize(NULL, pose->instance_count, sizeof *groups);
    bool parted = false;
    for (size_t i = 0; i < pose->instance_count; i++) {
        groups[i] = shown[i] ? pose->instances[i].mover : hidden;
        parted |= groups[i] != groups[0];
    }
    if (parted)
        twins = model_twins(library, loaded, groups, pose->instance_count);
    free(groups);
    return twins->of_instances;
}

static struct sides *sides_of_mesh(struct library *library, const struct geometry *geometry)
{
    struct content_key key =
        content_key_derive(content_key_of("twins", 5), &geometry->serial, sizeof geometry->serial);
    size_t bytes;
    const struct twins *twins = cache_find(&library->hold, key, &bytes);
    const struct model_instance instance = {.matrix = mat4_identity()};
    if (!twins)
        twins = load_twins(library, key, &(struct layout){geometry->mesh, 1, &instance, 1, NULL});
    return twins->any ? twins->of_instances[0] : NULL;
}

struct geometry *scene_add_geometry(struct scene *scene, const struct mesh *mesh)
{
    struct geometry *geometry = ARENA_NEW(&scene->arena, struct geometry, 1);
    *geometry = geometry_of(mesh);
    geometry->posed = true;
    scene->deformed = memory_reserve(scene->deformed, &scene->deformed_capacity,
                                     scene->deformed_count + 1, sizeof(struct geometry *));
    return scene->deformed[scene->deformed_count++] = geometry;
}

static bool has_faces(const struct sides *sides, enum side side)
{
    return sides == &all_twinned ? side == SIDE_TWINNED : sides->parts[side].mesh != NULL;
}

static struct geometry *part_of(struct scene *scene, struct geometry *whole, struct sides *sides,
                                enum side side)
{
    if (sides == &all_twinned || sides->parts[side].mesh == sides->mesh)
        return whole;
    if (whole->mesh == sides->mesh)
        return &sides->parts[side];
    return scene_add_geometry(scene, mesh_side(whole->mesh, sides->twinned, side, &scene->arena));
}

bool scene_add_sides(struct scene *scene, struct draw draw, struct sides *sides,
                     const struct limits *limits, struct error *err)
{
    if (!sides || !draw.surface->material.double_sided)
        return scene_add_draw(scene, draw, limits, err);
    struct surface one_sided = *draw.surface;
    one_sided.material.double_sided = false;
    const struct surface *culled = scene_share_surface(scene, &one_sided);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!has_faces(sides, side))
            continue;
        struct draw part = draw;
        part.geometry = part_of(scene, draw.geometry, sides, side);
        part.surface = side == SIDE_TWINNED ? culled : draw.surface;
        if (!scene_add_draw(scene, part, limits, err))
            return false;
    }
    return true;
}

bool scene_add_mesh_sides(struct scene *scene, struct draw draw, struct library *library,
                          struct error *err)
{
    bool backs = draw.surface->material.double_sided;
    return scene_add_sides(scene, draw, backs ? sides_of_mesh(library, draw.geometry) : NULL,
                           library->limits, err);
}
