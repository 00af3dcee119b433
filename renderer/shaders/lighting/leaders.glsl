// Which of a pixel's four samples would be shaded alike, so that one can lead the others.
#include "lobes_read.glsl"

#ifdef MULTISAMPLED
const float NO_LEADER = 4.0;

// Not 0 for the pairs that differ: 1, 2 and 3 from 0; then 2 from 1, 3 from 1, and 3 from 2.
struct Differences {
    uvec3 from_first, among_rest;
};

void compare_bits(inout Differences found, uvec4 words)
{
    found.from_first |= words.yzw ^ words.xxx;
    found.among_rest |= words.zww ^ words.yyz;
}

// All four bytes at once. Neighbouring triangles of a smooth surface differ by a few steps, so up
// to 3 always pass, and 6 never do.
void compare_bytes(inout Differences found, uvec4 words)
{
    uvec4 halves = words >> 1 & 0x7f7f7f7fu;
    found.from_first |= (halves.yzw - halves.xxx + 0x01010101u) & 0xfcfcfcfcu;
    found.among_rest |= (halves.zww - halves.yyz + 0x01010101u) & 0xfcfcfcfcu;
}

uvec4 words_of(sampler2DMS target, ivec2 at)
{
    return uvec4(word_of(texelFetch(target, at, 0)), word_of(texelFetch(target, at, 1)),
                 word_of(texelFetch(target, at, 2)), word_of(texelFetch(target, at, 3)));
}

void compare_surfaces(inout Differences found, ivec2 at)
{
#ifdef PACKED_TARGET
    uvec4 a = texelFetch(u_packed_target, at, 0), b = texelFetch(u_packed_target, at, 1);
    uvec4 c = texelFetch(u_packed_target, at, 2), d = texelFetch(u_packed_target, at, 3);
    uvec4 paints = uvec4(a.x, b.x, c.x, d.x), surfaces = uvec4(a.y, b.y, c.y, d.y);
#else
    uvec4 paints = words_of(u_target0, at), surfaces = words_of(u_target1, at);
#endif
    compare_bytes(found, paints);
    compare_bytes(found, surfaces);
    compare_bits(found, surfaces & 0x00ff0000u); // the material byte's flags lie close together
#if defined(PACKED_EMISSION)
    compare_bits(found, uvec4(a.w, b.w, c.w, d.w));
#elif defined(EMISSION_TARGET)
    compare_bits(found, words_of(u_emission_target, at));
#endif
}

void compare_lobes(inout Differences found, ivec2 at)
{
#ifdef SPECULAR_TARGET
    compare_bytes(found, words_of(u_specular_target, at));
#endif
#ifdef CLEARCOAT_TARGET
    compare_bytes(found, words_of(u_clearcoat_target, at));
#endif
#ifdef SHEEN_TARGET
    compare_bytes(found, words_of(u_sheen_target, at));
#endif
#ifdef IRIDESCENCE_TARGET
    compare_bytes(found, words_of(u_iridescence_target, at));
#endif
#ifdef ANISOTROPY_TARGET
    compare_bytes(found, words_of(u_anisotropy_target, at) >> 24);
#endif
#ifdef DIFFUSE_TRANSMISSION_TARGET
    compare_bytes(found, words_of(u_diffuse_transmission_target, at));
#endif
}

void compare_depths(inout Differences found, vec2 pixel, vec4 depths)
{
    vec4 z = vec4(position_from_depth(pixel, depths.x).z, position_from_depth(pixel, depths.y).z,
                  position_from_depth(pixel, depths.z).z, position_from_depth(pixel, depths.w).z);
    vec4 most = 2.5 * ray_from_pixel().x * (is_orthographic() ? vec4(1.0) : -z);
    found.from_first |= uvec3(greaterThan(abs(z.yzw - z.xxx), most.yzw));
    found.among_rest |= uvec3(greaterThan(abs(z.zww - z.yyz), most.zww));
    compare_bits(found, uvec4(greaterThan(depths, vec4(0.0))));
}

// For each sample, the first that shows the same surface.
vec4 find_leaders(vec2 pixel, vec4 depths)
{
    Differences found = Differences(uvec3(0u), uvec3(0u));
    compare_surfaces(found, ivec2(pixel));
    compare_lobes(found, ivec2(pixel));
    compare_depths(found, pixel, depths);
    bvec3 first = equal(found.from_first, uvec3(0u)), rest = equal(found.among_rest, uvec3(0u));
    vec4 leaders = vec4(0.0, float(!first.x), 0.0, 0.0);
    leaders.z = first.y ? 0.0 : rest.x ? leaders.y : 2.0;
    leaders.w = first.z ? 0.0 : rest.y ? leaders.y : rest.z ? leaders.z : 3.0;
    return mix(vec4(NO_LEADER), leaders, greaterThan(depths, vec4(0.0)));
}
#endif
