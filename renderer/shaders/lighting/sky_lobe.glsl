// How much of the light from each direction a surface reflects to the eye.
#include "lighting/brdf.glsl"

struct SkyLobe {
    vec3 normal, to_eye, mirrored, sideways;
    float n_dot_v, alpha, alpha_sideways, reflectance;
    vec2 scales;
    float shape_shows; // 0 where the lobe is narrower than the directions are apart
};

// `normal` and `to_eye` are those of `s`, in the directions' space.
SkyLobe sky_lobe(Shading s, vec3 normal, vec3 to_eye)
{
    float alpha = sqrt(max(s.alpha2, 0.01)), n_dot_v = max(s.n_dot_v, 0.15);
    float reflectance = mix(0.04, 0.7, s.metallic);
    // A grazing reflection is a thin streak, in which each direction would show as a blotch.
    float alpha_sideways = max(alpha, 0.15 / n_dot_v);
    float roughness = sqrt(mix(alpha, alpha_sideways, 0.12)); // that reflects about as much
    vec2 scales = vec2(1.0 / dot(ggx_albedo(roughness, n_dot_v), vec2(reflectance, 1.0)),
                       0.25 + 0.75 * pow(alpha, 1.68)); // a fit of the inverse integral, within 2%
    return SkyLobe(normal, to_eye, reflect(-to_eye, normal), unit(cross(normal, to_eye)), n_dot_v, alpha,
                   alpha_sideways, reflectance, scales,
                   smoothstep(0.007, 0.03, s.alpha2) * smoothstep(0.05, 0.2, s.n_dot_v));
}

// x: by the BRDF. y: by the environment's blurred levels, whose lobe is round and ignores the
// horizon. Both add up to the same over the sphere.
vec2 sky_lobe_weights(SkyLobe lobe, vec3 towards)
{
    float facing = max(dot(lobe.normal, towards), 0.0), cosine = dot(lobe.mirrored, towards);
    vec3 halfway = unit(towards + lobe.to_eye);
    float shaped = ggx_lobe(vec3(dot(lobe.normal, halfway), lobe.n_dot_v, facing), lobe.alpha,
                            lobe.sideways * mat3(halfway, lobe.to_eye, towards), lobe.alpha_sideways) *
                   facing * schlick(vec3(lobe.reflectance), saturate(dot(halfway, towards))).x;
    float alpha2 = lobe.alpha * lobe.alpha, spread = mix(1.0, alpha2, 0.5 + 0.5 * cosine);
    float blurred = alpha2 * max(cosine, 0.0) / (PI * spread * spread);
    // With shorter tails, or a mirror would show the shadows of every lamp.
    float tail = 1.0 + (1.0 - cosine) * 30.0;
    float narrow = facing > 0.0 ? 8.0 * (max(cosine, 0.0) + 1e-3) / (tail * tail * tail) : 0.0;
    return mix(vec2(narrow), vec2(shaped, blurred) * lobe.scales, lobe.shape_shows);
}
