#include "renderer/plan/variants.h"

#include <string.h>

/* So many specialised shaders take as long to build as a full set of general ones. */
enum { MOST_SPECIALISED = 12 };
/* GLES promises 16 samplers, of which the forward pass takes up to five for itself. */
enum { MOST_GENERAL_MAPS = 11 };

static int count_maps(const struct mesh_variant *variant)
{
    int count = 0;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++)
        count += variant->maps[slot];
    return count;
}

/* Variants without maps are few and quick to build, and they have the most to lose. */
static bool may_share(const struct mesh_variant *variant)
{
    return count_maps(variant) > 0;
}

static bool are_same(const struct mesh_variant *a, const struct mesh_variant *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Returns whether one shader can do the work of both, which `both` then describes. */
static bool merge(const struct mesh_variant *general, const struct mesh_variant *own,
                  struct mesh_variant *both)
{
    *both = *general;
    both->general = true;
    both->occlusion_in_roughness_map = false; /* the same texel is read twice */
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++)
        both->maps[slot] |= own->maps[slot];
#define X(member, define) both->member |= own->member;
    MESH_SWITCHES(X)
#undef X
    both->sharp_color_map |= own->sharp_color_map;

    bool color_maps_clash = general->maps[MAP_COLOR] && own->maps[MAP_COLOR] &&
                            general->sharp_color_map != own->sharp_color_map;
#define X(member, define) &&general->member == own->member
    return !color_maps_clash && general->maps[MAP_HEIGHT] == own->maps[MAP_HEIGHT] &&
           general->relief_lights == own->relief_lights MESH_FIXED_CHOICES(X);
#undef X
}

static void include(struct general_variant **list, enum mesh_purpose purpose,
                    const struct mesh_variant *own, struct arena *arena)
{
    for (; *list; list = &(*list)->next) {
        struct mesh_variant both, *general = &(*list)->variant;
        if ((*list)->purpose == purpose && merge(general, own, &both) &&
            (count_maps(&both) <= MOST_GENERAL_MAPS || count_maps(&both) == count_maps(general))) {
            *general = both;
            return;
        }
    }
    *list = ARENA_NEW(arena, struct general_variant, 1);
    (*list)->purpose = purpose;
    merge(own, own, &(*list)->variant);
}

static bool has_many_variants(const struct step *steps)
{
    struct general_variant seen[MOST_SPECIALISED];
    int count = 0;
    for (const struct step *step = steps; step; step = step->next)
        for (size_t i = 0; step->meshes && i < step->meshes->count; i++) {
            const struct mesh_variant *own = &step->meshes->calls[i].variant;
            enum mesh_purpose purpose = step->meshes->use.purpose;
            bool is_new = may_share(own);
            for (int j = 0; j < count && is_new; j++)
                is_new = seen[j].purpose != purpose || !are_same(&seen[j].variant, own);
            if (is_new && count == MOST_SPECIALISED)
                return true;
            if (is_new)
                seen[count++] = (struct general_variant){purpose, *own, NULL};
        }
    return false;
}

const struct general_variant *general_variants_for(const struct step *steps, struct arena *arena)
{
    if (!has_many_variants(steps))
        return NULL;
    struct general_variant *list = NULL;
    for (const struct step *step = steps; step; step = step->next)
        for (size_t i = 0; step->meshes && i < step->meshes->count; i++)
            if (may_share(&step->meshes->calls[i].variant))
                include(&list, step->meshes->use.purpose, &step->meshes->calls[i].variant, arena);
    return list;
}

const struct mesh_variant *variant_drawn(const struct general_variant *list,
                                         enum mesh_purpose purpose, const struct mesh_variant *own)
{
    for (; list && may_share(own); list = list->next) {
        struct mesh_variant both;
        if (list->purpose == purpose && merge(&list->variant, own, &both) &&
            are_same(&both, &list->variant))
            return &list->variant;
    }
    return own;
}
