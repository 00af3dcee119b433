// Light from every direction: the ambient colours and the environment, by Karis's split sum with
// Fdez-Aguera's multiple scattering, so that a white surface under uniform light loses nothing.
#include "lighting/brdf.glsl"
#include "lighting/cube.glsl"
#include "lighting/sky_shadow.glsl"

uniform sampler2D u_environment;

// What GGX reflects of uniform light, as F0 * x + y. Fitted by tools/fit_shader_constants.py.
vec2 ggx_albedo(float roughness, float n_dot_v)
{
    const mat4 loss = mat4(0.042646072, -0.92628178, 4.5878122, -3.0166776,
                           -3.1260306, 17.558013, -27.513191, 12.866275,
                           6.8938454, -24.494578, 26.670652, -9.2818498,
                           2.8753953, -20.184916, 34.237311, -17.181776);
    const mat4 fresnel = mat4(0.010117543, -0.18272055, 0.38499377, -0.21273402,
                              -0.1471664, 4.5486805, -9.0795568, 4.7138037,
                              1.4499298, -12.85756, 19.78058, -8.325406,
                              -0.36176698, -1.6284652, 7.3399876, -5.4616739);
    float r2 = roughness * roughness, g = 1.0 - n_dot_v;
    float g3 = g * g * g, g5 = g3 * g * g;
    vec4 r = vec4(1.0, roughness, r2, r2 * roughness) * r2;
    float total = 1.0 - saturate(dot(r, loss * vec4(1.0, g, g3, g5 * g3)));
    float bias = clamp(dot(vec4(1.0, r.xyz), fresnel * vec4(g, g3, g5, g5 * g3)), 0.0, total);
    return vec2(total - bias, bias);
}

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
    return light * open_sky.y;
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
    return single * ambient_specular(reflect(-s.to_eye, s.normal), roughness) +
           (multiple + diffuse) * ambient_diffuse(s.normal);
#endif
}
