// glTF's metallic-roughness BRDF (its specification's appendix B) under punctual lights.
#include "gbuffer.glsl"
#include "light.glsl"
#include "view.glsl"

// What a light may be, as constants that let the compiler drop the rest: enum light_trait.
const int POSITIONAL = 1, DIRECTIONAL = 2, SPOT = 4, FLAT_SHADOW = 8, CUBE_SHADOW = 16;
const int SHADOW_DETAIL = 32;

struct Shading {
    vec3 position, normal, to_eye;
    float n_dot_v, metallic, alpha2;
};

// Reflected light is linear in the base colour: base * tinted + plain. So the light loop has no
// need of target 0. With lobes, all of it is plain.
struct Reflection {
    vec3 tinted, plain;
};

#include "lighting/lobes_direct.glsl"

Shading shading_of(Surface surface, vec3 position, vec2 pixel)
{
    vec3 to_eye = direction_to_eye(pixel);
    // A perfect mirror would reflect a point light into no pixel at all.
    float alpha = max(surface.roughness * surface.roughness, 0.002);
    return Shading(position, surface.normal, to_eye,
                   clamp(dot(surface.normal, to_eye), 1e-4, 1.0), surface.metallic, alpha * alpha);
}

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

// The irradiance that the light gives a surface facing it, as in KHR_lights_punctual.
vec3 light_arriving(Light light, int traits, vec3 position, out vec3 to_light)
{
    if ((traits & POSITIONAL) == 0) {
        to_light = light.position.xyz;
        return light.color.rgb;
    }
    vec3 path = (traits & DIRECTIONAL) != 0 ? path_to_light(light, position)
                                            : light.position.xyz - position;
    float distance2 = max(dot(path, path), 1e-20);
    float closeness = inversesqrt(distance2);
    to_light = path * closeness;
    float reach = distance2 * max(light.position.w, 0.0);
    float falloff = max(1.0 - reach * reach, 0.0) * closeness * closeness;
    if ((traits & SPOT) != 0) {
        float within = saturate(light.color.w - dot(light.cone.xyz, to_light));
        falloff *= within * within * (light.cone.w > 0.0 ? distance2 : 1.0);
    }
    return light.color.rgb * falloff;
}

void reflect_light(inout Reflection sum, Shading s, vec3 to_light, vec3 irradiance)
{
#ifdef LOBES
    sum.plain += irradiance * lobes_reflection(s, to_light);
#else
    float n_dot_l = max(dot(s.normal, to_light), 0.0);
    vec3 halfway = to_light + s.to_eye;
    float length2 = max(dot(halfway, halfway), 1e-12);
    float n_dot_h = dot(s.normal, halfway);
    float n_dot_h2 = min(n_dot_h * n_dot_h / length2, 1.0);
    float grazing = 1.0 - 0.5 * sqrt(length2); // 1 - v.h
    float schlick = grazing * grazing * grazing * grazing * grazing;

    // GGX distribution times height-correlated Smith visibility, with one division.
    float d = (1.0 - n_dot_h2) + n_dot_h2 * s.alpha2;
    float v = n_dot_l * sqrt(mix(s.n_dot_v * s.n_dot_v, 1.0, s.alpha2)) +
              s.n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, s.alpha2));
    float specular = s.alpha2 / (2.0 * PI * d * d * v);

    float dielectric = 1.0 - s.metallic;
    sum.tinted += irradiance * (n_dot_l * (1.0 - schlick) *
                                (0.96 / PI * dielectric + s.metallic * specular));
    sum.plain += irradiance * (n_dot_l * specular * mix(0.04 * dielectric, 1.0, schlick));
#endif
}

void add_light(inout Reflection sum, Shading s, Light light, int traits, float share)
{
    vec3 to_light;
    vec3 irradiance = light_arriving(light, traits, s.position, to_light);
    reflect_light(sum, s, to_light, irradiance * share);
}
