// Each pixel of the pattern looks at the sky in directions of its own, and the blur pools them.
// lint: MULTISAMPLED RELAY_CONSTANTS SHEEN_TARGET
#include "gbuffer_read.glsl"
#include "lighting/openness_texel.glsl"
#include "lighting/sky_maps.glsl"
#include "lobes_read.glsl"

layout(location = 0) out uvec4 o_openness;

void main()
{
    vec2 pixel = gl_FragCoord.xy, at_sample = pixel;
#ifdef MULTISAMPLED
    at_sample += sample_offsets()[0].xy;
#endif
    float depth = read_depth(pixel);
    vec3 position = position_from_depth(at_sample, depth);
    const int count = 256 / (PERIOD * PERIOD);
    ivec2 cell = ivec2(pixel) % PERIOD;
    Shading shading = shading_of(read_surface(pixel), position, pixel);
#ifdef SHEEN
    prepare_lobes(read_lobes(pixel), shading, vec3(1.0), 1.0);
#endif
    mat3x2 sums = sum_sky_light(shading, count * (PERIOD * cell.y + cell.x), count);
    o_openness = depth > 0.0 ? openness_pack(Openness(-position.z, sums)) : uvec4(0u);
}
