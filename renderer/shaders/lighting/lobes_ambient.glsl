// The lobes of lobes_direct.glsl under light from every direction. It is part of ambient.glsl.

// What the specular lobe reflects of uniform light: at the first bounce, and at the later ones.
mat2x3 specular_albedo(Shading s, vec3 dielectric, vec3 film)
{
    vec2 albedo = ggx_albedo(stack.roughness, s.n_dot_v);
    vec3 head_on = mix(dielectric * stack.lobes.specular, stack.base, s.metallic);
    vec3 grazing = vec3(mix(stack.lobes.specular, 1.0, s.metallic));
#ifdef IRIDESCENCE
    head_on = mix(head_on, film, stack.lobes.iridescence);
    grazing = mix(grazing, film, stack.lobes.iridescence);
#endif
    vec3 single = head_on * albedo.x + grazing * albedo.y;
    vec3 escaping = (1.0 - albedo.x - albedo.y) * mix(head_on, grazing, 1.0 / 21.0);
    return mat2x3(single, single * escaping / (1.0 - escaping));
}

// The share of light that reaches the body. It goes by the strongest component of a coloured
// reflection, or the body would take the opposite colour.
vec3 body_share(Shading s)
{
    mat2x3 lost = specular_albedo(s, vec3(largest(stack.lobes.reflectance)), vec3(largest(stack.film)));
    return max(1.0 - lost[0] - lost[1], 0.0) * ((1.0 - s.metallic) * stack.under_sheen);
}

// One lookup cannot smear a reflection. It goes to where a cylinder across the grain would send
// it, which stretches the reflection in the same way (McAuley, 2015).
vec3 specular_direction(Shading s)
{
#ifdef ANISOTROPY
    vec3 across = cross(s.normal, stack.lobes.anisotropy_direction);
    vec3 bent = unit(s.to_eye - across * dot(across, s.to_eye));
    float kept = 1.0 - stack.lobes.anisotropy * (1.0 - stack.roughness);
    return reflect(-s.to_eye, unit(mix(bent, s.normal, kept * kept * kept * kept)));
#else
    return reflect(-s.to_eye, s.normal);
#endif
}

vec3 lobes_ambient(Shading s)
{
    Lobes lobes = stack.lobes;
    mat2x3 specular = specular_albedo(s, lobes.reflectance, stack.film);
    vec3 around = ambient_diffuse(s.normal), body = stack.base * around;
#ifdef DIFFUSE_TRANSMISSION
    body = mix(body, lobes.diffuse_transmission_color * ambient_diffuse(-s.normal),
               lobes.diffuse_transmission);
#endif
    vec3 light = specular[0] * base_specular(specular_direction(s), stack.roughness) + specular[1] * around;
    light = light * stack.under_sheen + body * body_share(s) * (1.0 - lobes.transmission);
#ifdef SHEEN
#ifdef OPENNESS
    vec3 on_fibres = around * (3.0 * open_sky.z / open_sky.x);
#else
    // Fibres take light from far around, and most from low down, before and behind the point.
    vec3 on_fibres = around + ambient_diffuse(s.to_eye) + ambient_diffuse(reflect(-s.to_eye, s.normal));
#endif
    light += lobes.sheen_color * (stack.under_coat * stack.sheen_albedo / 3.0) * on_fibres;
#endif
#ifdef CLEARCOAT
    vec2 coat = ggx_albedo(lobes.clearcoat_roughness, stack.coat_n_dot_v);
    light += lobes.clearcoat * (0.04 * coat.x + coat.y) *
             ambient_specular(reflect(-s.to_eye, lobes.clearcoat_normal), lobes.clearcoat_roughness);
#endif
    return light;
}
