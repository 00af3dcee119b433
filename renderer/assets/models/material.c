#include "renderer/assets/models/material.h"

#include <pthread.h>

void material_fill(struct material *material, const struct material_factor_row *factor, float value)
{
    for (int i = 0; i < factor->count; i++)
        material->factors[factor->first + i] = value;
}

static struct material default_material = {.alpha_cutoff = 0.5F};

static void init_default_material(void)
{
    for (enum material_factor factor = 0; factor < FACTOR_COUNT; factor++) {
        const struct material_factor_row *row = &material_factor_rows[factor];
        material_fill(&default_material, row, row->one_in_models ? 1 : row->initial);
    }
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++)
        default_material.maps[slot] = material_no_map;
}

struct material material_default(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_default_material);
    return default_material;
}

struct material material_plain(bool coloured)
{
    struct material material = material_default();
    material.color[0] = material.color[1] = material.color[2] = coloured ? 1 : 0.6F;
    material.metallic = 0;
    material.roughness = coloured ? 0.8F : 0.5F;
    material.double_sided = true;
    return material;
}
