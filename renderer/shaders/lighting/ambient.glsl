// Light from every direction: the ambient colours and the environment, by Karis's split sum with
// Fdez-Aguera's multiple scattering, so that a white surface under uniform light loses nothing.
#include "lighting/brdf.glsl"
#include "lighting/cube.glsl"
#include "lighting/sky_shadow.glsl"

uniform sampler2D u_environment;

// A place on a face from 0 to 1, and the face.
vec3 environment_point(vec3 direction)
{
    vec3 p = to_environment() * direction;
    float face = cube_face(p);
    return vec3(p.xy * (0.5 / max(p.z, 1e-20)) + 0.5, face);
}

// `level` is a level's top row and side.
vec3 environment_level(vec3 point, vec2 level)
{
    vec2 texel = point.xy * (level.y - 1.0) + vec2(point.z * level.y, level.x) + 0.5;
    return textureLod(u_environment, texel * environment_scale().xy, 0.0).rgb;
}

vec3 hemisphere(vec3 direction, float softness)
{
#ifdef HEMISPHERES
    float sky_share = saturate(0.5 + 0.5 * dot(up_and_ortho().xyz, direction) / softness);
    return mix(ground_and_shadow_texel().rgb, sky_and_exposure().rgb, sky_share);
#else
    return sky_and_exposure().rgb;
#endif
}

// Irradiance divided by pi.
vec3 ambient_diffuse(vec3 normal)
{
    vec3 light = hemisphere(normal, 1.0);
#ifdef ENVIRONMENT
    light += environment_level(environment_point(normal), irradiance_level()) *
             environment_scale().z;
#endif
    return light * open_sky.x;
}

vec3 ambient_specular(vec3 mirrored, float roughness)
{
    vec3 light = hemisphere(mirrored, max(roughness * roughness, 0.01));
#ifdef ENVIRONMENT
    float level = min(roughness * 8.0, 7.9999);
    vec4 pair = lights.environment_levels[int(level)];
    vec3 p = environment_point(mirrored);
    light += mix(environment_level(p, pair.xy), environment_level(p, pair.zw), fract(level)) *
             environment_scale().z;
#endif
    return light * min(open_sky.y, 1.0);
}

// For the lobe that open_sky was summed over, which may catch more than the blurred level holds.
vec3 base_specular(vec3 mirrored, float roughness)
{
    return ambient_specular(mirrored, roughness) * max(open_sky.y, 1.0);
}

#include "lighting/lobes_ambient.glsl"

vec3 ambient_reflection(Shading s, vec3 base, float roughness)
{
#ifdef LOBES
    return lobes_ambient(s);
#else
    vec2 albedo = ggx_albedo(roughness, s.n_dot_v);
    vec3 f0 = mix(vec3(0.04), base, s.metallic);
    vec3 single = f0 * albedo.x + albedo.y;
    vec3 escaping = (1.0 - albedo.x - albedo.y) * (f0 + (1.0 - f0) * (1.0 / 21.0));
    vec3 multiple = single * escaping / (1.0 - escaping);
    vec3 diffuse = base * (1.0 - s.metallic) * (1.0 - single - multiple);
    return single * base_specular(reflect(-s.to_eye, s.normal), roughness) +
           (multiple + diffuse) * ambient_diffuse(s.normal);
#endif
}
