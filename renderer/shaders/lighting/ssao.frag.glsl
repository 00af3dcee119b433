// The share of a hemisphere of samples that nearby surfaces leave open.
// lint: TAPS=3 ROUNDS=1 RELAY_CONSTANTS
#include "gbuffer_read.glsl"
#include "lighting/ssao_texel.glsl"

#ifndef TAPS
#define TAPS 8 // in each round
#define ROUNDS 8
#endif

uniform float u_radius;
layout(location = 0) out uint o_ssao;

// Each of 0 to 15 once in 4 x 4 pixels, with neighbours far apart: the blur averages just that.
float bayer(ivec2 pixel)
{
    ivec2 low = pixel & 1, high = (pixel >> 1) & 1;
    return float(8 * (low.x ^ low.y) + 4 * low.y + 2 * (high.x ^ high.y) + high.y);
}

float occlusion_at(vec3 point, vec3 position, vec3 normal, float radius2)
{
    float spread = is_orthographic() ? 1.0 : -point.z;
    vec2 pixel = (point.xy * (1.0 / spread) - ray_from_pixel().zw) * (1.0 / ray_from_pixel().xy);
    pixel = clamp(floor(pixel), vec2(0.0), image_size().xy - 1.0) + 0.5;
    float depth = read_depth(pixel);
    vec3 found = position_from_depth(pixel, depth);
    vec3 offset = found - position;
    float distance2 = dot(offset, offset), height = dot(offset, normal);
    // Rounding to a pixel can put a probe behind its own wall, so what hides it must also rise
    // above that wall, by more than a packed normal can be off.
    bool hides = depth > 0.0 && spread > 0.0 && found.z > point.z && height > 0.0 &&
                 height * height > 0.012 * distance2 + 1e-4 * radius2;
    // The range check: what is far in front casts nothing.
    return hides ? saturate(4.0 / 3.0 - distance2 * (1.0 / (3.0 * radius2))) : 0.0;
}

// A cosine-weighted spiral of directions, with lengths that are denser near the centre.
vec3 probe(int i, float phase)
{
    float spread = sqrt(0.96 * (float(i) + 0.5) / float(TAPS)), angle = float(i) * GOLDEN_ANGLE;
    float along = fract(float(i) * 0.7548777 + phase);
    return vec3(cos(angle) * spread, sin(angle) * spread, sqrt(1.0 - spread * spread)) *
           (0.1 + 0.9 * along * along);
}

void main()
{
    vec2 pixel = gl_FragCoord.xy;
    vec3 position = read_position(pixel), normal = read_surface(pixel).normal;
    float order = bayer(ivec2(pixel));

    // Gram-Schmidt: a frame around the normal. Each pixel and each round turns it further.
    vec3 helper = abs(normal.x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0);
    vec3 across = normalize(helper - normal * dot(helper, normal));
    float occlusion = 0.0, radius2 = u_radius * u_radius;
    int lap = 0;
    do {
        float turn = order * (2.0 * PI * 7.0 / 16.0) + float(lap) * GOLDEN_ANGLE;
        float phase = (order + (float(lap) + 0.5) / float(ROUNDS)) / 16.0;
        vec3 tangent = across * cos(turn) + cross(normal, across) * sin(turn);
        mat3 frame = mat3(tangent, cross(normal, tangent), normal) * u_radius;
        // Written out, so that the directions are constants: Mesa unrolls no loop this long.
#define TAP(i) (i < TAPS ? occlusion_at(position + frame * probe(i, phase), position, normal, radius2) : 0.0)
        occlusion += TAP(0) + TAP(1) + TAP(2) + TAP(3) + TAP(4) + TAP(5) + TAP(6) + TAP(7);
    } while (++lap < ROUNDS);
    o_ssao = ssao_pack(-position.z, 1.0 - occlusion / float(TAPS * ROUNDS));
}
