// Parallax mapping. Rays are in (u, v, depth), with depth from 0 on the surface to 1 at the
// bottom of the relief, which is u_relief.x deep in UV units.
#include "material/parameters.glsl"

uniform vec3 u_relief; // that depth; then depth = y + z * texel

struct Relief {
    vec2 texels; // the map's size at the mipmap in use
    float level;
};

Relief relief_at(vec2 uv)
{
    vec2 size = vec2(textureSize(u_height_map, 0));
    vec2 along_x = dFdx(uv) * size, along_y = dFdy(uv) * size;
    // The shorter axis: at a grazing angle the longer one would flatten the relief.
    float footprint = min(dot(along_x, along_x), dot(along_y, along_y));
    float level = floor(0.5 * log2(max(footprint, 1.0)));
    return Relief(size / exp2(level), level);
}

float relief_depth(Relief relief, vec2 uv)
{
    return u_relief.y + u_relief.z * textureLod(u_height_map, uv, relief.level).r;
}

// How far UV moves for each unit of depth, rising along a tangent-space direction.
vec2 relief_slope(vec3 direction, float least_rise)
{
    return vec2(direction.x, -direction.y) * u_relief.x / max(direction.z, least_rise);
}

int relief_steps(Relief relief, vec2 path, float most)
{
    return int(clamp(0.5 * length(path * relief.texels), 4.0, most));
}

// Where the ray from the eye meets the relief.
vec3 relief_hit(Relief relief, vec2 uv, vec3 to_eye)
{
#ifdef RELIEF_MARCH
    vec2 slope = relief_slope(to_eye, 0.1);
    float stride = 1.0 / float(relief_steps(relief, slope, 48.0));
    // Each is a depth along the ray, and how far the relief lies below it there.
    vec2 above, below = vec2(0.0, relief_depth(relief, uv));
    do {
        above = below;
        below.x += stride;
        below.y = relief_depth(relief, uv - slope * below.x) - below.x;
    } while (below.y > 0.0 && below.x < 1.0);
    for (int i = 0; i < 3; i++) {
        float middle = 0.5 * (above.x + below.x);
        vec2 probe = vec2(middle, relief_depth(relief, uv - slope * middle) - middle);
        above = probe.y > 0.0 ? probe : above;
        below = probe.y > 0.0 ? below : probe;
    }
    float depth = mix(above.x, below.x, saturate(above.y / max(above.y - below.y, 1e-9)));
#else
    vec2 slope = relief_slope(to_eye, 0.35); // one offset overshoots wildly at lower angles
    float depth = relief_depth(relief, uv);
#endif
    return vec3(uv - slope * depth, depth);
}

// How much of a light the relief hides: by the angle at which its horizon overtops the light, so
// the penumbra widens with the distance from what casts it.
float relief_shadow(Relief relief, vec3 hit, vec3 to_light)
{
    const float penumbra = 0.2; // radians
    vec2 path = relief_slope(to_light, 0.05) * hit.z;
    float stride = 1.0 / float(relief_steps(relief, path, 24.0));
    float start = relief_depth(relief, hit.xy);
    float run = length(path) + 1e-6;
    float horizon = -1e6, along = 0.0;
    do {
        along += stride;
        float rise = (start - relief_depth(relief, hit.xy + path * along)) * u_relief.x;
        horizon = max(horizon, rise / (run * along));
    } while (along < 0.999);
    float overtopping = atan(horizon) - atan(to_light.z, length(to_light.xy));
    return horizon > 0.0 ? smoothstep(-0.5 * penumbra, 0.5 * penumbra, overtopping) *
                               saturate(horizon / penumbra)
                         : 0.0;
}

// The relief's own normal in tangent space, for a material without a normal map.
vec3 relief_normal(Relief relief, vec2 uv)
{
    vec3 texel = vec3(1.0 / relief.texels, 0.0);
    vec2 deepening = vec2(relief_depth(relief, uv + texel.xz) - relief_depth(relief, uv - texel.xz),
                          relief_depth(relief, uv - texel.zy) - relief_depth(relief, uv + texel.zy));
    return vec3(deepening * 0.5 * relief.texels * u_relief.x, 1.0);
}
