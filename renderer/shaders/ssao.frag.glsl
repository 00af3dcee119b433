// The share of a hemisphere of samples that nearby surfaces leave open.
// lint: TAPS=16
#include "gbuffer_read.glsl"
#include "ssao_texel.glsl"

#ifndef TAPS
#define TAPS 64
#endif

uniform float u_radius;
layout(location = 0) out uint o_ssao;

// Each of 0 to 15 once in 4 x 4 pixels, with neighbours far apart: the blur averages just that.
float bayer(ivec2 pixel)
{
    ivec2 low = pixel & 1, high = (pixel >> 1) & 1;
    return float(8 * (low.x ^ low.y) + 4 * low.y + 2 * (high.x ^ high.y) + high.y);
}

float occlusion_at(vec3 probe, vec3 position, vec3 normal)
{
    vec4 clip = view.projection * vec4(probe, 1.0);
    vec2 pixel = floor(pixel_from_clip(clip));
    vec2 within = clamp(pixel, vec2(0.0), view.size - 1.0);
    float depth = read_depth(ivec2(within));
    vec3 found = position_from_depth(within + 0.5, depth);
    vec3 offset = found - position;
    float distance2 = dot(offset, offset), height = dot(offset, normal);
    // Rounding to a pixel can put a probe behind its own wall, so what hides it must also rise
    // above that wall, by more than a packed normal can be off.
    bool hides = depth > 0.0 && clip.w > 0.0 && found.z > probe.z && height > 0.0 &&
                 height * height > 0.012 * distance2 + 1e-4 * u_radius * u_radius;
    // The range check: what is far in front casts nothing.
    return hides ? saturate(4.0 / 3.0 - distance2 / (3.0 * u_radius * u_radius)) : 0.0;
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 position = read_position(pixel), normal = read_surface(pixel).normal;
    float order = bayer(pixel);

    // Gram-Schmidt: a frame around the normal, then turned by this pixel's angle.
    vec3 helper = abs(normal.x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0);
    vec3 across = normalize(helper - normal * dot(helper, normal));
    float turn = order * (2.0 * PI * 7.0 / 16.0);
    vec3 tangent = across * cos(turn) + cross(normal, across) * sin(turn);
    mat3 frame = mat3(tangent, cross(normal, tangent), normal);

    float occlusion = 0.0;
    for (int i = 0; i < TAPS; i++) {
        // A cosine-weighted spiral of directions, with lengths that are denser near the centre.
        float spread = sqrt(0.96 * (float(i) + 0.5) / float(TAPS)), angle = float(i) * GOLDEN_ANGLE;
        vec3 direction = vec3(cos(angle) * spread, sin(angle) * spread, sqrt(1.0 - spread * spread));
        float along = fract(float(i) * 0.7548777 + (order + 0.5) / 16.0);
        vec3 probe = position + frame * direction * (u_radius * mix(0.1, 1.0, along * along));
        occlusion += occlusion_at(probe, position, normal);
    }
    o_ssao = ssao_pack(-position.z, 1.0 - occlusion / float(TAPS));
}
