// The BRDF with the lobes of glTF's material extensions, from the top: clear coat, sheen, the
// specular lobe with its film and grain, and a body that scatters light back or lets it through.
// A mesh's variant says which lobes it has, and for a G-buffer, its targets do.
#include "lighting/thin_film.glsl"
#include "lobes.glsl"

#ifdef CLEARCOAT_TARGET
#define CLEARCOAT 1
#endif
#ifdef SHEEN_TARGET
#define SHEEN 1
#endif
#ifdef IRIDESCENCE_TARGET
#define IRIDESCENCE 1
#endif
#ifdef ANISOTROPY_TARGET
#define ANISOTROPY 1
#endif
#ifdef DIFFUSE_TRANSMISSION_TARGET
#define DIFFUSE_TRANSMISSION 1
#endif
#if defined(SPECULAR) || defined(SPECULAR_TARGET) || defined(CLEARCOAT) || defined(SHEEN) || \
    defined(IRIDESCENCE) || defined(ANISOTROPY) || defined(DIFFUSE_TRANSMISSION) || defined(TRANSMISSION)
#define LOBES 1
#endif

// The point being shaded, with what all lights share. prepare_lobes sets it.
struct Stack {
    Lobes lobes;
    vec3 base;
    float roughness;
    vec3 film;                     // the reflectance towards the eye
    float under_coat, under_sheen; // the share of light that reaches what lies below each
    float coat_n_dot_v, sheen_albedo;
} stack;

float alpha_of(float roughness)
{
    return max(roughness * roughness, 0.002);
}

// The fit of the shadowing does not hold for smoother cloth.
float sheen_roughness()
{
    return max(stack.lobes.sheen_roughness, 0.1);
}

// What white sheen reflects of uniform light. Fitted by tools/fit_shader_constants.py.
float sheen_albedo(float n_dot_v)
{
    const mat4 fit = mat4(1.8316798, -3.6107505, 2.3307754, -0.45846868,
                          -6.1783746, 13.392605, -11.681209, 2.8901757,
                          11.707754, -32.74481, 29.03202, -7.5114502,
                          -10.557801, 28.361113, -25.013604, 6.1147181);
    float x = 1.0 / (sheen_roughness() + 0.2), y = sqrt(max(n_dot_v, 0.03));
    return min(exp(dot(vec4(1.0, x, x * x, x * x * x), fit * vec4(1.0, y, y * y, y * y * y))), 1.0);
}

// Glass blurs as far as it bends light: not at all with the index of air.
float transmission_roughness()
{
    return stack.roughness * (stack.lobes.ior > 0.0 ? saturate(2.0 * stack.lobes.ior - 2.0) : 1.0);
}

void prepare_lobes(Lobes lobes, Shading s, vec3 base, float roughness)
{
    stack = Stack(lobes, base, roughness, vec3(0.0), 1.0, 1.0, 1.0, 0.0);
#ifdef CLEARCOAT
    stack.coat_n_dot_v = clamp(dot(lobes.clearcoat_normal, s.to_eye), 1e-4, 1.0);
    stack.under_coat = 1.0 - lobes.clearcoat * schlick(vec3(0.04), stack.coat_n_dot_v).x;
#endif
    stack.under_sheen = stack.under_coat;
#ifdef SHEEN
    stack.sheen_albedo = sheen_albedo(s.n_dot_v);
    stack.under_sheen *= 1.0 - largest(lobes.sheen_color) * stack.sheen_albedo;
#endif
#ifdef IRIDESCENCE
    stack.film = thin_film_reflectance(mix(lobes.reflectance * lobes.specular, base, s.metallic),
                                       lobes.iridescence_ior, lobes.iridescence_thickness, s.n_dot_v);
#endif
}

// GGX's distribution times Smith's visibility. `cosines` are those of the normal with the halfway
// vector, the eye and the light, and `along` has the same of the direction with `alpha_along`.
float ggx_lobe(vec3 cosines, float alpha, vec3 along, float alpha_along)
{
    vec3 squares = min(cosines * cosines, 1.0);
    along *= along;
    float alpha2 = alpha * alpha, ratio = alpha / alpha_along;
    float d = max(1.0 - squares.x - along.x, 0.0) + along.x * ratio * ratio + squares.x * alpha2;
    vec2 masking = sqrt(mix(squares.yz, vec2(1.0), alpha2) +
                        (alpha_along * alpha_along - alpha2) * along.yz);
    return alpha2 * ratio / (2.0 * PI * d * d * dot(cosines.zy, masking));
}

// Conty and Kulla's (2017) fit of how fibres shadow each other.
float sheen_shadowing(float cosine, float alpha)
{
    float smoothness = (1.0 - alpha) * (1.0 - alpha);
    vec4 k = mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393),
                 smoothness);
    vec2 x = vec2(max(min(cosine, 1.0 - cosine), 1e-6), 0.5);
    vec2 fit = k.x / (1.0 + k.y * pow(x, k.zz)) + k.w * x + mix(-4.32054, -4.85967, smoothness);
    return exp(cosine < 0.5 ? fit.x : 2.0 * fit.y - fit.x);
}

// Their "Charlie" lobe, times the light's cosine.
float sheen_lobe(vec3 cosines)
{
    float alpha = sheen_roughness() * sheen_roughness();
    float fibres = (2.0 + 1.0 / alpha) / (2.0 * PI) *
                   pow(max(1.0 - cosines.x * cosines.x, 1e-12), 0.5 / alpha);
    float shadowing = 1.0 + sheen_shadowing(cosines.y, alpha) + sheen_shadowing(cosines.z, alpha);
    return fibres / (4.0 * max(cosines.y, 0.03) * shadowing);
}

// The radiance for each unit of irradiance from a punctual light.
vec3 lobes_reflection(Shading s, vec3 to_light)
{
    Lobes lobes = stack.lobes;
    float n_dot_l = dot(s.normal, to_light), front = max(n_dot_l, 0.0), back = max(-n_dot_l, 0.0);
    vec3 mirrored = to_light + 2.0 * back * s.normal; // light from behind meets the same facets
    vec3 halfway = unit(mirrored + s.to_eye);
    vec3 cosines = vec3(dot(s.normal, halfway), s.n_dot_v, front + back);

    float v_dot_h = saturate(dot(s.to_eye, halfway));
    vec3 dielectric = lobes.specular * schlick(lobes.reflectance, v_dot_h);
    vec3 fresnel = mix(dielectric, schlick(stack.base, v_dot_h), s.metallic);
    float entering = 1.0 - largest(dielectric);
#ifdef IRIDESCENCE
    fresnel = mix(fresnel, stack.film, lobes.iridescence);
    entering = mix(entering, 1.0 - largest(stack.film), lobes.iridescence);
#endif

    float alpha = alpha_of(stack.roughness);
#ifdef ANISOTROPY
    float facets = ggx_lobe(cosines, alpha, lobes.anisotropy_direction * mat3(halfway, s.to_eye, mirrored),
                            mix(alpha, 1.0, lobes.anisotropy * lobes.anisotropy));
#else
    float facets = ggx_lobe(cosines, alpha, vec3(0.0), alpha);
#endif

    vec3 body = stack.base * (front / PI);
#ifdef DIFFUSE_TRANSMISSION
    body = mix(body, lobes.diffuse_transmission_color * (back / PI), lobes.diffuse_transmission);
#endif
#ifdef TRANSMISSION
    // Through smooth glass one would see the light itself, and a light is never seen.
    float spread = alpha_of(transmission_roughness());
    float passing = ggx_lobe(cosines, spread, vec3(0.0), spread) * back * smoothstep(0.002, 0.02, spread);
    body = mix(body, stack.base * attenuation(lobes) * passing, lobes.transmission);
#endif
    vec3 light = (fresnel * (facets * front) + body * (entering * (1.0 - s.metallic))) * stack.under_sheen;

#ifdef SHEEN
    // The lobe alone would end in a hard line at the terminator.
    light += lobes.sheen_color *
             (stack.under_coat * sheen_lobe(vec3(cosines.xy, front)) * smoothstep(0.0, 0.1, front));
#endif
#ifdef CLEARCOAT
    vec3 coat = vec3(dot(lobes.clearcoat_normal, unit(to_light + s.to_eye)), stack.coat_n_dot_v,
                     max(dot(lobes.clearcoat_normal, to_light), 0.0));
    float coat_alpha = alpha_of(lobes.clearcoat_roughness);
    light += (1.0 - stack.under_coat) * coat.z * ggx_lobe(coat, coat_alpha, vec3(0.0), coat_alpha);
#endif
    return light;
}
