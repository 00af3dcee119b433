#include "renderer/passes/variants.h"

#include <assert.h>

enum mesh_switch {
#define X(member, define) SWITCH_##define,
    MESH_SWITCHES(X)
#undef X
        SWITCH_COUNT
};
static_assert(MAP_COUNT < 32 && SWITCH_COUNT < 32, "each is a bit of an int");

void variant_define(const struct mesh_variant *variant, struct defines *defines)
{
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++)
        define_if(defines, variant->maps[slot], material_map_rows[slot].define);
#define X(member, define) define_if(defines, variant->member, #define);
    MESH_FIXED_CHOICES(X)
    MESH_OTHER_CHOICES(X)
#undef X
#define X(member, define) \
    if (variant->member)  \
        define_number(defines, #define, SWITCH_##define);
    MESH_SWITCHES(X)
#undef X
    if (variant->relief_lights)
        define_number(defines, "RELIEF_LIGHTS", variant->relief_lights);
}

void variant_switch(const struct gl *gl, const struct mesh_variant *own)
{
    int maps = 0, switches = 0;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++)
        maps |= own->maps[slot] << slot;
#define X(member, define) switches |= own->member << SWITCH_##define;
    MESH_SWITCHES(X)
#undef X
    program_set_int(gl, "u_maps_present", maps);
    program_set_int(gl, "u_switches", switches);
}
