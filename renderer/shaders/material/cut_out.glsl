// The alpha that decides where a cut-out has holes. A vec4 has it for each of four samples, which
// differ only with CUTS_SAMPLES: their edges lie within triangles, where multisampling sees none.
#include "material/parameters.glsl"
#include "view.glsl"

// `value` at each sample, if it changes evenly across the pixel.
vec4 at_samples(float value)
{
#ifdef CUTS_SAMPLES
    vec2 slope = vec2(dFdx(value), dFdy(value));
    if (IS_ON(CUT_OUT))
        return value + slope * mat4x2(sample_offsets()[0], sample_offsets()[1]);
#endif
    return vec4(value);
}

// A mipmap's alpha is a mean, so a test of it would wipe out, or close up, what is finer than a
// pixel. A cut-out therefore asks the full-sized map, at the sample like any geometry. Where a
// blurred map shows no edge, the spot may stray by this share of a pixel: a regular grid of samples
// could fall between regular bars every time.
float spot_freedom(sampler2D map, vec2 uv, mat2 footprint, vec4 component)
{
    vec2 size = vec2(textureSize(map, 0));
    float texels = max(length(footprint[0] * size), length(footprint[1] * size));
    float blurred = dot(textureLod(map, uv, log2(max(texels, 1e-6)) + 1.0), component);
    float freedom = saturate(2.0 * texels - 2.0) * saturate(1.0 - 8.0 * fwidth(blurred));
#ifdef MULTISAMPLED // each of four samples has a quarter of the rows and columns to itself
    freedom *= 0.25;
#endif
    return freedom;
}

vec4 read_spot(sampler2D map, vec2 uv, mat2 footprint, vec2 offset, float freedom)
{
    const mat2 irregular = mat2(0.7548777, 0.618034, 0.5698403, 0.4142136);
    vec2 scatter = fract(irregular * (gl_FragCoord.xy + offset)) - 0.5;
    return textureLod(map, uv + footprint * (offset + scatter * freedom), 0.0);
}

// `mean` is the filtered value of the map's `component`. `densest` is the most opaque texel that
// was asked in its place, or 0.
vec4 read_cuts(sampler2D map, int slot, vec2 uv0, vec4 component, float mean, out vec4 densest)
{
    vec2 uv = map_uv(slot, uv0);
    mat2 footprint = map_footprint(slot);
    vec4 means = at_samples(mean), spots = means;
    bool fine = false;
    float freedom = 0.0;
    densest = vec4(0.0);
#ifdef FINE_CUTS
    fine = IS_ON(FINE_CUTS);
    freedom = spot_freedom(map, uv, footprint, component);
    freedom = fine ? freedom : 0.0;
#endif
#if defined(CUTS_SAMPLES)
    mat4x2 offsets = mat4x2(sample_offsets()[0], sample_offsets()[1]);
    for (int i = 0; i < 4; i++) {
        vec4 texel = read_spot(map, uv, footprint, offsets[i], freedom);
        spots[i] = IS_ON(CUT_OUT) ? dot(texel, component) : mean;
        densest = texel.a > densest.a ? texel : densest;
    }
    densest = IS_ON(CUT_OUT) ? densest : vec4(0.0);
#elif defined(FINE_CUTS)
    vec4 texel = read_spot(map, uv, footprint, vec2(0.0), freedom);
    spots = fine ? vec4(dot(texel, component)) : means;
    densest = fine ? texel : vec4(0.0);
#endif
    // A gradual change keeps its mean, whose cut is clean.
    return mix(spots, means, lessThan(abs(spots - means), vec4(fine ? 0.1 : 0.0)));
}
