// The casters, flattened onto the ground from many directions: see plan/shadow_ground.h. A byte
// holds how high the lowest one is. Lower is greater, and glass is less than all that is opaque, so
// the greatest wins. 0 is nothing.
const int GROUND_DIRECTIONS = 64, GROUND_TILES_ACROSS = 4;
const float GLASS_OPACITY = 0.45;

// `height` is from 0 to 1.
float silhouette_pack(float height, bool glass)
{
    return ((glass ? 127.0 : 255.0) - 126.0 * sqrt(height)) / 255.0;
}

vec4 silhouette_opacities(vec4 texel)
{
    return step(0.5 / 255.0, texel) * GLASS_OPACITY + step(0.5, texel) * (1.0 - GLASS_OPACITY);
}

vec4 silhouette_heights(vec4 texel)
{
    vec4 roots = (127.0 + 128.0 * step(0.5, texel) - 255.0 * texel) * (1.0 / 126.0);
    return roots * roots;
}
