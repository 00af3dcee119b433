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
