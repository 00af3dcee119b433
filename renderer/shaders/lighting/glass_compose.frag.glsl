// fragments_compose.frag for a frame with glass: each sample is a ray through the sorted fragments.
// Where they are drawn in two steps, the first bending glass divides them. What lies behind it comes
// first, as split layers for the backdrop, so that it is bent too.
// lint: DIVIDED | DIVIDED SPLIT_LAYERS MULTISAMPLED RADIANCE_LAYER=1 GLOW_LAYER=2 HIDING_TARGET=3
// lint: MULTISAMPLED RADIANCE_LAYER=1 GLOW_LAYER=2 HIDING_TARGET=3 ROUGH_GLASS THICK_GLASS DISPERSION
#ifndef WITH_GLASS
#define WITH_GLASS 1
#endif
#include "lighting/glass_ray.glsl"
#include "lighting/layers_out.glsl"

#ifndef HIDING_TARGET
#define HIDING_TARGET 1
#endif
layout(location = HIDING_TARGET) out vec4 o_hiding;

#ifdef MULTISAMPLED
const int SAMPLES = 4;
#else
const int SAMPLES = 1;
#endif

// The mean of the samples' rays, weighted so that one look at the backdrop can serve them all.
Ray mean_ray(Ray rays[SAMPLES])
{
    Ray mean = NO_RAY;
    for (int i = 0; i < SAMPLES; i++) {
        mean.share += rays[i].share;
        mean.light += rays[i].light;
        mean.veil += rays[i].veil;
        mean.through += rays[i].through;
        mean.bend += rays[i].bend * rays[i].share;
        mean.haze += rays[i].haze * rays[i].share;
        mean.body = max(mean.body, rays[i].body);
        mean.depth = max(mean.depth, rays[i].depth);
    }
    mean.bend /= max(mean.share, 1e-12);
    mean.haze /= max(mean.share, 1e-12);
    return mean;
}

Layers light_of_all(Ray rays[SAMPLES])
{
#ifdef MULTISAMPLED
    Ray mean = mean_ray(rays);
    bool apart = false; // on an edge between facets
    for (int i = 0; i < 4; i++)
        apart = apart || (rays[i].share > 0.0 && distance(rays[i].bend.xy, mean.bend.xy) > 1.0);
    Layers sum = Layers(0.0);
    int left = 4;
    do {
        Ray ray = mean;
        if (apart)
            ray = rays[0];
        sum += light_of(ray);
        for (int i = 0; i < 3; i++)
            rays[i] = rays[i + 1];
    } while (--left > 0 && apart);
    return 0.25 * sum;
#else
    return light_of(rays[0]);
#endif
}

// For each sample, the first glass that bends light: its place in the list, and its draw or else 0.
struct Division {
    vec4 place, draw;
    vec4 any_glass;
};

Division divide(uint at, uint count)
{
    Division division = Division(vec4(0.0), vec4(0.0), vec4(0.0));
    uint place = 0u;
    do {
        Fragment fragment = fragments[at];
        bool bends = fragment.color.a >= 1.0 && (fragment.bend.xy != vec2(0.0) || fragment.bend.w > 1e-3);
        vec4 first = bends ? samples_shown(fragment) * (1.0 - sign(division.draw)) : vec4(0.0);
        division.place += first * float(place);
        division.draw += first * float(draw_of(fragment));
        division.any_glass = max(division.any_glass, samples_shown(fragment) * sign(fragment.tint.a));
        at = fragment.next;
    } while (++place < count);
    return division;
}

// The samples that take the fragment in this step. A body's own far walls stay with its near one.
vec4 samples_taking(Fragment fragment, uint place, Division division)
{
    vec4 behind = sign(division.draw) * step(division.place + 0.5, vec4(place)) *
                  vec4(notEqual(division.draw, vec4(draw_of(fragment))));
#ifdef SPLIT_LAYERS
    return max(behind, 1.0 - division.any_glass); // glass beside the sample may look here
#else
    return 1.0 - behind;
#endif
}

void main()
{
    int list = list_here();
    uint count = list_length(list), place = 0u;
    if (count == 0u)
        discard;
    Ray rays[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        rays[i] = NO_RAY;
    uint at = lists[list].first;
    Layers sum = Layers(0.0);
    vec4 direct = vec4(1.0);
#ifdef DIVIDED
    Division division = divide(at, count);
#endif
    do {
        Fragment fragment = fragments[at];
        vec4 shown = samples_shown(fragment);
#ifdef DIVIDED
        shown *= samples_taking(fragment, place, division);
#endif
        bool is_glass = fragment.tint.a != NOT_GLASS;
        Layers layers = is_glass ? Layers(0.0) : layers_of(fragment);
        for (int i = 0; i < SAMPLES; i++) {
            Layers veil = layers * shown[i];
            vec3 through = rays[i].through;
            sum += (veil * direct[i] + Layers(vec4(0.0), veil[1].rgb * through, 0.0, veil[2].rgb * through, 0.0)) /
                   float(SAMPLES);
            rays[i].veil += veil[0].rgb * through;
            rays[i].through *= 1.0 - veil[0].a;
            cross_glass(rays[i], direct[i], fragment, is_glass ? fragment.color.a * shown[i] : 0.0);
        }
        direct *= 1.0 - shown * fragment.color.a;
        at = fragment.next;
    } while (++place < count);
    sum += light_of_all(rays);
#ifdef SPLIT_LAYERS
    sum[2] = vec4(1.0 - dot(direct, vec4(0.25))); // how much of the backdrop these replace
#else
    sum[0].a = saturate(max(sum[0].a, largest(sum[0].rgb))); // a highlight must survive straight alpha
#endif
    write_layers(sum);
    o_hiding = 1.0 - direct;
}
