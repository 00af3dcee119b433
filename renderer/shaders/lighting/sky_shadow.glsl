// The shares of the ambient light and the environment that reach the point being shaded.
#include "lighting/brdf.glsl"

#ifdef OPENNESS
#include "lighting/openness_texel.glsl"
#include "lighting/sky_maps.glsl"

vec3 open_sky = vec3(1.0); // for diffuse light, reflections and sheen: see sum_sky_light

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
    mat3x2 own = sum_sky_light(s, 0, same ? 1 : own_directions), sums = same ? found.sums : own;
    mat2x3 parts = transpose(sums) + 1e-20;
    open_sky = clamp(parts[0] / parts[1], vec3(1e-4), vec3(1.0, 4.0, 16.0));
}

// An occlusion map stands in for these shadows, so with them it would darken hollows twice.
#define occlusion_beyond_sky(occlusion) 1.0
#else
const vec3 open_sky = vec3(1.0);
#define look_at_sky(s, pixel, own_directions)
#define occlusion_beyond_sky(occlusion) (occlusion)
#endif
