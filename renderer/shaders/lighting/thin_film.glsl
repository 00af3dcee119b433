// The reflectance of a surface under a thin film (Belcour and Barla, 2017), with the
// simplifications of KHR_materials_iridescence: no polarisation, and two orders of interference.

vec3 schlick(vec3 head_on, float cosine)
{
    float g = 1.0 - cosine, g2 = g * g;
    return mix(head_on, vec3(1.0), g2 * g2 * g);
}

// The colour of two waves whose paths differ by so many nanometres: the Fourier transform of the
// CIE's matching functions, as the paper's four Gaussians. X has the first and the last.
vec3 fringe_color(float path)
{
    const vec4 wavenumbers = 2.0 * PI * vec4(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
    const vec4 widths = 4.0 * PI * PI * vec4(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    const vec4 areas = vec4(0.84659, 1.00022, 1.00112, 0.15387);
    vec4 waves = areas * cos(wavenumbers * path) * exp(-widths * path * path);
    return vec3(waves.x + waves.w, waves.yz);
}

vec3 thin_film_reflectance(vec3 base_reflectance, float ior, float thickness, float cosine)
{
    const mat3 rgb_from_xyz = mat3(3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108,
                                   -0.2040259, -0.4985314, 0.0415560, 1.0572252);
    ior = mix(1.0, ior, smoothstep(0.0, 0.03, thickness)); // no film, no interface
    float inside = sqrt(max(1.0 - (1.0 - cosine * cosine) / (ior * ior), 0.0));
    vec3 root = sqrt(min(base_reflectance, 0.9999)), base_ior = (1.0 + root) / (1.0 - root);
    float upper_amplitude = (ior - 1.0) / (ior + 1.0);
    vec3 lower_amplitude = (base_ior - ior) / (base_ior + ior);
    vec3 upper = schlick(vec3(upper_amplitude * upper_amplitude), cosine);
    vec3 lower = schlick(lower_amplitude * lower_amplitude, inside);

    vec3 round_trip = clamp(upper * lower, 1e-5, 0.9999);
    vec3 incoherent = (1.0 - upper) * (1.0 - upper) * lower / (1.0 - round_trip);
    float path = 2.0 * ior * min(thickness, 1e5) * inside;
    // A reflection from a denser medium turns the wave over, which only the odd order shows.
    vec3 signs = mix(vec3(-1.0), vec3(1.0), lessThan(base_ior, vec3(ior)));
    vec3 fringes = sqrt(round_trip) * signs * (rgb_from_xyz * fringe_color(path)) +
                   round_trip * (rgb_from_xyz * fringe_color(2.0 * path));
    return saturate(upper + incoherent + 2.0 * (incoherent + upper - 1.0) * fringes);
}
