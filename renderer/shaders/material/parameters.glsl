// The rows of protocol/material_table.h, as a fragment shader names them. For a factor `metallic`
// there is v_metallic_factor, and for a map `normal_map`, normal_map_texel(uv), which is 1 without
// the map. The linker drops whatever a variant does not read.
#include "material/switches.glsl"

#for FACTOR
flat in @type@ v_@name@_factor;
#end

#for MAP
const int @slot@ = @index@;
uniform sampler2D u_@name@;
#end

in vec2 v_uv0, v_uv1;
flat in vec2 v_cutoff_and_bias;
uniform vec4 u_map_rows[2 * @MAP_COUNT@]; // for each map, what u and v take from both UV sets
uniform vec2 u_map_offsets[@MAP_COUNT@];

// In a multisampled pass, llvmpipe also shades the quads in which nothing is covered or in front.
// They all read the same texel, once, which stays in the cache.
vec2 unless_quad_is_idle(vec2 uv)
{
#ifdef PACKED_TARGET
    float busy = float(!gl_HelperInvocation);
    busy = max(busy, abs(dFdx(busy)));
    uv *= max(busy, abs(dFdy(busy)));
#endif
    return uv;
}

vec2 map_uv(int slot, vec2 uv0)
{
    uv0 = unless_quad_is_idle(uv0);
#ifdef MAP_TRANSFORMS
    vec4 sets = vec4(uv0, v_uv1);
    if (IS_ON(MAP_TRANSFORMS))
        return vec2(dot(u_map_rows[2 * slot], sets), dot(u_map_rows[2 * slot + 1], sets)) +
               u_map_offsets[slot];
#endif
    return uv0;
}

// By the plain UV, since a relief's jumps at ridges.
mat2 map_footprint(int slot)
{
    vec2 plain = map_uv(slot, v_uv0);
#ifdef MIP_BIAS
    return mat2(dFdx(plain), dFdy(plain)) * exp2(v_cutoff_and_bias.y);
#else
    return mat2(dFdx(plain), dFdy(plain));
#endif
}

vec4 read_map(sampler2D map, int slot, vec2 uv0)
{
#ifdef RELIEF
    mat2 footprint = map_footprint(slot);
    return textureGrad(map, map_uv(slot, uv0), footprint[0], footprint[1]);
#elif defined(MIP_BIAS)
    return texture(map, map_uv(slot, uv0), v_cutoff_and_bias.y);
#else
    return texture(map, map_uv(slot, uv0)); // even a bias of 0 costs llvmpipe a logarithm
#endif
}

#for MAP
vec4 @name@_texel(vec2 uv0)
{
#ifdef @define@
    vec4 texel = read_map(u_@name@, @slot@, uv0);
    return HAS_MAP(@slot@) ? texel : vec4(1.0);
#else
    return vec4(1.0);
#endif
}
#end
