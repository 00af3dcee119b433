// The shares of the ambient light and the environment that reach the point being shaded.
#include "lighting/brdf.glsl"

#ifdef OPENNESS
#include "lighting/openness_texel.glsl"
#include "lighting/sky_maps.glsl"

vec2 open_sky = vec2(1.0); // for diffuse light, and for reflections

// From the pixel's sums, or a neighbour's that shows the same surface. A blended or very thin one
// has none, and looks in `own_directions` by itself.
void look_at_sky(Shading s, vec2 pixel, int own_directions)
{
    float tolerance = pixel_width_at(-s.position.z) * (1.0 + 2.0 / max(s.n_dot_v, 0.05));
    Openness found;
    bool same;
    vec2 offset = vec2(0.0);
    int tap = 0;
    do {
        found = read_openness(pixel + offset);
        same = found.depth != 0.0 && abs(found.depth + s.position.z) <= tolerance;
        offset = tap == 0 ? vec2(1.0, 0.0) : tap == 4 ? vec2(1.0) : vec2(-offset.y, offset.x);
    } while (++tap < 9 && !same);
    vec4 own = sum_sky_light(s, 0, same ? 1 : own_directions), sums = same ? found.sums : own;
    open_sky = max((sums.xz + 1e-20) / (sums.yw + 1e-20), 1e-4);
}

// An occlusion map shows the same hollows, so only what is darker in it counts.
float occlusion_beyond_sky(float occlusion)
{
    return min(occlusion / open_sky.x, 1.0);
}
#else
const vec2 open_sky = vec2(1.0);
#define look_at_sky(s, pixel, own_directions)
#define occlusion_beyond_sky(occlusion) (occlusion)
#endif
