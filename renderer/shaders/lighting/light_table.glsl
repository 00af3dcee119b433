// The lights that are not key lights, and each tile's list of them: see passes/tiles.c.
#include "view.glsl"

uniform sampler2D u_light_table;
uniform usampler2D u_tile_lists;

// Rows are TABLE_WIDTH long.
#define TABLE_TEXEL(table, index)                                                                  \
    textureLod(table, (vec2((index) & 2047, (index) >> 11) + 0.5) /                                \
                          vec2(2048, textureSize(table, 0).y), 0.0)

Light table_light(int index)
{
    return Light(TABLE_TEXEL(u_light_table, 4 * index), TABLE_TEXEL(u_light_table, 4 * index + 1),
                 TABLE_TEXEL(u_light_table, 4 * index + 2));
}

int tile_entry(int index)
{
    return int(TABLE_TEXEL(u_tile_lists, index).r);
}

// The first entry of the pixel's list, and the one after its last.
ivec2 tile_list(vec2 pixel)
{
    ivec2 at = ivec2(pixel) >> tile_grid().x;
    int tile = at.y * tile_grid().y + at.x;
    return ivec2(tile_entry(tile), tile_entry(tile + 1));
}
