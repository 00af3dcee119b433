// sRGB and tone mapping. The polynomials come from tools/fit_shader_constants.py, and stay within
// 0.02 of an 8-bit level, so every byte survives decoding and encoding. They are grouped for short
// chains of dependent operations, which is what a CPU waits for.
vec3 srgb_encode(vec3 linear)
{
    linear = saturate(linear);
    vec3 t2 = sqrt(linear), t = sqrt(t2);
    vec3 curve = (0.28953647 * linear + 1.2554093 * t2 - 0.061340009) +
                 (-0.068147847 * linear - 0.57748908 * t2 + 0.16202459) * t;
    return mix(curve, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

vec3 srgb_decode(vec3 c)
{
    vec3 c2 = c * c;
    vec3 curve = (0.035080499 * c + 0.00085719486) + (0.8101414 * c + 0.4907529) * c2 +
                 (-0.12352445 * c2 + 0.41710665 * c - 0.63052288) * (c2 * c2);
    return mix(curve, c * (1.0 / 12.92), lessThan(c, vec3(0.04045)));
}

float luminance(vec3 color)
{
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// Linear light to display-linear colour, from 0 to 1.
vec3 tone_map(vec3 color)
{
#if defined(TONE_MAP_NEUTRAL)
    // Khronos PBR Neutral: remove the 4% that every dielectric reflects, then compress the peak.
    const float knee = 0.76, headroom = 1.0 - knee, desaturation = 0.15;
    float darkest = min(min(color.r, color.g), min(color.b, 0.08));
    color -= darkest - 6.25 * darkest * darkest;
    float peak = max(largest(color), knee);
    float compressed = 1.0 - headroom * headroom / (peak + headroom - knee);
    float kept = 1.0 / (desaturation * (peak - compressed) + 1.0);
    color = mix(vec3(compressed), color * (compressed / peak), kept);
#elif defined(TONE_MAP_ACES)
    // Stephen Hill's fit of the ACES curve, brightened as in the Khronos Sample Viewer.
    vec3 v = min(color, 1e6) / 0.6 * mat3(0.59719, 0.35458, 0.04823,
                                          0.07600, 0.90834, 0.01566,
                                          0.02840, 0.13383, 0.83777);
    v = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081);
    color = v * mat3(1.60475, -0.53108, -0.07367,
                     -0.10208, 1.10813, -0.00605,
                     -0.00327, -0.07276, 1.07602);
#endif
    return saturate(color);
}

// Premultiplied display-linear colour to what a PNG holds: sRGB with straight alpha.
vec4 picture_encode(vec4 color)
{
    return vec4(srgb_encode(color.rgb * (1.0 / max(color.a, 1e-6))), color.a);
}

// The same over a backdrop, which is in sRGB and then premultiplied. Image viewers compose in sRGB,
// so this equals the transparent picture shown on that colour, and dark edges on white are smooth.
vec4 picture_over(vec4 color, vec4 backdrop)
{
    vec4 sum = vec4(picture_encode(color).rgb, 1.0) * color.a + (1.0 - color.a) * backdrop;
    return vec4(sum.rgb * (1.0 / max(sum.a, 1e-6)), sum.a);
}
