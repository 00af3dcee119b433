// The lights that are not key lights, and each tile's list of them: see passes/tiles.c.
#include "light.glsl"

uniform sampler2D u_light_table;
uniform usampler2D u_tile_lists;
uniform int u_tile_shift, u_tile_columns;

ivec2 table_texel(int index)
{
    return ivec2(index & 2047, index >> 11); // TABLE_WIDTH
}

Light table_light(int index)
{
    ivec2 at = table_texel(4 * index);
    return Light(texelFetch(u_light_table, at, 0), texelFetch(u_light_table, at + ivec2(1, 0), 0),
                 texelFetch(u_light_table, at + ivec2(2, 0), 0));
}

int tile_entry(int index)
{
    return int(texelFetch(u_tile_lists, table_texel(index), 0).r);
}

// The first entry of the pixel's list, and the one after its last.
ivec2 tile_list(ivec2 pixel)
{
    int tile = (pixel.y >> u_tile_shift) * u_tile_columns + (pixel.x >> u_tile_shift);
    return ivec2(tile_entry(tile), tile_entry(tile + 1));
}
