// The environment's light that reaches a point, by the maps of plan/shadow_sky.h.
#include "lighting/sky_lobe.glsl"

uniform highp sampler2DShadow u_sky_maps;

const float SKY_TILES_ACROSS = 16.0;

// What sky_tile_clip does. x and y are from -1 to 1 within the tile, and z is its half width.
vec3 sky_tile_place(vec3 point, mat2x3 axes, mat2x3 region)
{
    vec2 half_sizes = region[1] * mat2x3(abs(axes[0]), abs(axes[1]));
    return vec3((point - region[0]) * axes / half_sizes, max(half_sizes.x, half_sizes.y));
}

// Over `count` directions from `first` on, for diffuse light, reflections and sheen. Each column
// has the light that arrives, and what the environment's levels hold, which know no shadows. Sheen
// is measured against the irradiance.
mat3x2 sum_sky_light(Shading s, int first, int count)
{
    mat4 to_maps = lights.to_sky_maps;
    vec3 point = (to_maps * vec4(s.position, 1.0)).xyz, normal = normalize(mat3(to_maps) * s.normal);
    vec3 to_eye = normalize(mat3(to_maps) * s.to_eye);
    SkyLobe lobe = sky_lobe(s, normal, to_eye);
    mat2x3 whole = mat2x3(lights.sky_regions[0]), detail = mat2x3(lights.sky_regions[1]);
    vec3 scales = lights.sky_scales.xyz;
    vec2 tile_size = 1.0 / (SKY_TILES_ACROSS * vec2(1.0, scales.z));

    mat3x2 sums = mat3x2(0.0);
    int i = first;
    do {
        vec4 direction = lights.sky_directions[i];
        vec3 towards = direction.xyz, across = normalize(vec3(towards.z, 0.0, -towards.x));
        mat2x3 axes = mat2x3(across, cross(towards, across));
        vec3 place = sky_tile_place(point, axes, detail);
        bool fine = max(abs(place.x), abs(place.y)) < 0.98;
        mat2x3 region = fine ? detail : whole;

        // Off the surface by as much as it can rise across the four texels that are compared. The
        // way to the eye is free, and leads out of a corner whose other wall would let light in.
        float facing = dot(normal, towards);
        float texel = 2.0 * scales.y * (fine ? place.z : sky_tile_place(point, axes, whole).z);
        vec3 lifted = point + texel * (0.3 * to_eye + normal * (1.1 - 0.7 * pow(facing * facing, 2.0)));
        place = sky_tile_place(lifted, axes, region);
        vec2 tile = vec2(i & 15, i >> 4) + vec2(0.0, fine ? SKY_TILES_ACROSS * (scales.z - 1.0) : 0.0);
        vec2 within = clamp(place.xy, scales.y - 1.0, 1.0 - scales.y);
        float depth = saturate((dot(lifted, towards) + 1.05) * scales.x);
        float lit = textureLod(u_sky_maps, vec3((tile + 0.5 + 0.5 * within) * tile_size, depth), 0.0);
        lit = max(abs(place.x), abs(place.y)) > 1.0 ? 1.0 : lit;

        float light = facing > 0.0 ? direction.w : 0.0;
        sums[0] += vec2(lit, 1.0) * (light * facing);
        sums[1] += vec2(lit, 1.0) * direction.w * sky_lobe_weights(lobe, towards);
#ifdef SHEEN
        vec3 cosines = vec3(dot(normal, unit(towards + to_eye)), s.n_dot_v, saturate(facing));
        sums[2] += light * vec2(lit * PI * sheen_lobe(cosines), stack.sheen_albedo * facing);
#endif
    } while (++i < first + count);
    return sums;
}
