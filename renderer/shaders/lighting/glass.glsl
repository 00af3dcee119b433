// What one surface of glass does to the light from behind it. glass_compose.frag follows that
// light through a pixel's surfaces.
#include "lighting/ambient.glsl"
#include "lighting/fragment_lists.glsl"

#ifdef TRANSMISSION
// How far from this pixel the ray leaves the volume.
vec2 refraction_shift(vec3 position, vec3 ray)
{
    vec4 entry = view.projection * vec4(position, 1.0);
    vec4 exit = entry + view.projection * vec4(ray * stack.lobes.thickness, 0.0);
    exit.w = max(exit.w, 1e-3 * entry.w);
    return clamp(pixel_from_clip(exit) - pixel_from_clip(entry), -1e5, 1e5);
}

void describe_glass(inout Fragment fragment, Shading s, float occlusion)
{
    Lobes lobes = stack.lobes;
    float roughness = transmission_roughness();
    fragment.tint = vec4(stack.base * body_share(s) * attenuation(lobes) * lobes.transmission,
                         gl_FrontFacing ? GLASS_PANE : GLASS_BACK);
    // As wide a blur as the Khronos Sample Viewer's, by which materials are made.
    fragment.bend = vec4(0.0, 0.0, 0.0, 0.775 / 1024.0 * (exp2(10.0 * roughness) - 1.0));
    vec3 ray = -s.to_eye;
    float astray = roughness * roughness;
#ifdef VOLUME
    fragment.tint.a = max(fragment.tint.a, GLASS_BODY);
    float ior = lobes.ior > 0.0 ? lobes.ior : 1e3;
    vec3 normal = unit(s.normal + s.to_eye * max(0.1 - dot(s.normal, s.to_eye), 0.0)); // calm at the rim
    ray = refract(ray, normal, 1.0 / ior);
    fragment.bend.xy = refraction_shift(s.position, ray);
    float spread = (ior - 1.0) * 0.025 * lobes.dispersion;
    vec2 red = refraction_shift(s.position, refract(-s.to_eye, normal, 1.0 / max(ior - spread, 1.0)));
    vec2 blue = refraction_shift(s.position, refract(-s.to_eye, normal, 1.0 / (ior + spread)));
    fragment.bend.z = 0.5 * distance(red, blue) / max(length(fragment.bend.xy), 1e-6);
    // The far side of a body bends the ray about as much again.
    astray = mix(astray, 1.0, 0.6 * smoothstep(0.04, 0.3, 1.0 + dot(ray, s.to_eye)));
    ray = reflect(s.to_eye, ray);
#endif
    fragment.haze = vec4(0.0, 0.0, 0.0, astray);
#ifdef AMBIENT
    fragment.haze.rgb = ambient_specular(unit(ray - s.normal * roughness), roughness) * occlusion;
#endif
}
#endif
