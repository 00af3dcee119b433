// What lies behind glass: the opaque surfaces of the whole image, with mipmaps to blur them. Light
// is tinted before the tone map, which unlit colours never pass, so the two are kept apart.
#include "view.glsl"

uniform sampler2D u_behind_lit, u_behind_unlit;
uniform usampler2D u_behind_depth;
uniform vec4 u_backdrop; // its size, the band's top row, and the unit of its light

// Both are premultiplied. The alpha of `lit` is the share of lit surfaces, and the other that of all.
struct Backdrop {
    vec4 lit, unlit;
};

void add_backdrop(inout Backdrop sum, vec2 uv, float level, float weight)
{
    sum.lit += textureLod(u_behind_lit, uv, level) * weight;
    sum.unlit += textureLod(u_behind_unlit, uv, level) * weight;
}

// By a cubic B-spline in four bilinear taps (Sigg and Hadwiger, 2005), so that no texels show.
// The full-sized image is taken as it is.
void add_backdrop_level(inout Backdrop sum, vec2 uv, float level, float weight)
{
    vec2 size = max(floor(u_backdrop.xy * exp2(-level) + 1e-3), 1.0);
    vec2 at = uv * size - 0.5, f = fract(at), g = 1.0 - f;
    vec2 last = f * f * f / 6.0, second = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f);
    vec2 low_weight = g * g * g / 6.0 + second, high_weight = 1.0 - low_weight;
    vec2 low = level > 0.0 ? (at - f - 0.5 + second / low_weight) / size : uv;
    vec2 high = level > 0.0 ? (at - f + 1.5 + last / high_weight) / size : uv;
    add_backdrop(sum, low, level, weight * low_weight.x * low_weight.y);
    add_backdrop(sum, vec2(high.x, low.y), level, weight * high_weight.x * low_weight.y);
    add_backdrop(sum, vec2(low.x, high.y), level, weight * low_weight.x * high_weight.y);
    add_backdrop(sum, high, level, weight * high_weight.x * high_weight.y);
}

vec2 backdrop_uv(vec2 pixel)
{
    return saturate((pixel + vec2(0.0, u_backdrop.z)) / u_backdrop.xy);
}

// `blur` is a share of the image's side.
Backdrop read_backdrop(vec2 pixel, float blur)
{
    Backdrop sum = Backdrop(vec4(0.0), vec4(0.0));
#ifdef ROUGH_GLASS
    float top = floor(log2(max(u_backdrop.x, u_backdrop.y)) + 1e-5);
    float level = min(log2(1.0 + blur * sqrt(u_backdrop.x * u_backdrop.y)), top);
    add_backdrop_level(sum, backdrop_uv(pixel), floor(level), 1.0 - fract(level));
    add_backdrop_level(sum, backdrop_uv(pixel), min(floor(level) + 1.0, top), fract(level));
#else
    add_backdrop(sum, backdrop_uv(pixel), 0.0, 1.0);
#endif
    sum.lit.rgb *= u_backdrop.w;
    return sum;
}

// Nothing that stands in front of the glass may show in it, so the shift stops short of that.
vec2 shift_behind(vec2 pixel, vec2 shift, float glass_depth)
{
    int tries = 4;
    bool blocked;
    do {
        blocked = uintBitsToFloat(textureLod(u_behind_depth, backdrop_uv(pixel + shift), 0.0).r) > glass_depth;
        shift *= blocked ? float(tries - 1) / float(tries) : 1.0;
    } while (blocked && --tries > 0);
    return shift;
}
