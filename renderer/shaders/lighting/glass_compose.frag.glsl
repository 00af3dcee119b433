// fragments_compose.frag for a frame with glass. A sample's ray goes through its sorted fragments,
// gathering their reflections, tints, shifts and blurs, and then takes its light from the backdrop.
// lint: MULTISAMPLED RADIANCE_LAYER=1 GLOW_LAYER=2 HIDING_TARGET=3 ROUGH_GLASS THICK_GLASS DISPERSION
#ifndef WITH_GLASS
#define WITH_GLASS 1
#endif
#include "lighting/backdrop.glsl"
#include "lighting/fragment_lists.glsl"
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

// The part of a sample that has met glass.
struct Ray {
    float share;  // of the sample. The next three are premultiplied by it
    vec3 light;   // that the glass reflects, scatters and emits
    vec3 veil;    // the tone-mapped colour of blended surfaces behind the glass
    vec3 through; // what is left of the backdrop
    vec4 bend;    // as in a Fragment, but with the blur squared
    vec4 haze;    // likewise, premultiplied
    float depth;  // of the first glass
    uvec2 draws;  // the first and the latest that it has entered, from 1
};
const Ray NO_RAY = Ray(0.0, vec3(0.0), vec3(0.0), vec3(0.0), vec4(0.0), vec4(0.0), 0.0, uvec2(0u));

// Materials are made in viewers that show only a mesh's nearest wall, so their tint and thickness
// are those of the whole body, and count once. Its farther walls show faintly.
void allow_for_body(inout Ray ray, inout Fragment glass, inout float alpha)
{
    uint draw = glass.order / MOST_IN_LIST + 1u;
    if (any(equal(ray.draws, uvec2(draw))) && glass.tint.a != GLASS_PANE) {
        alpha *= 1.0 / 3.0;
        glass.tint.rgb = vec3(largest(glass.tint.rgb));
        glass.bend = glass.haze = vec4(0.0);
    } else if (alpha >= 1.0 && glass.tint.a != GLASS_BACK) {
        ray.draws = uvec2(ray.draws.x == 0u ? draw : ray.draws.x, draw);
    }
}

// `direct` is the share of the sample that has met nothing yet.
void cross_glass(inout Ray ray, float direct, Fragment glass, float alpha)
{
    allow_for_body(ray, glass, alpha);
    vec3 meeting = (ray.through + direct) * alpha;
    float met = (ray.share + direct) * alpha;
    ray.depth = max(ray.depth, alpha > 0.0 ? glass.depth : 0.0);
    ray.share += direct * alpha;
    ray.light += meeting * glass.color.rgb;
    ray.through = ray.through * (1.0 - alpha) + meeting * glass.tint.rgb;
    float weight = met / max(ray.share, 1e-12); // the part of the ray that this surface bends
    ray.bend += vec4(glass.bend.xy, 0.0, glass.bend.w * glass.bend.w) * weight;
    ray.bend.z = max(ray.bend.z, glass.bend.z * weight);
    ray.haze += vec4(glass.haze.rgb, 1.0) * (glass.haze.a * weight * (1.0 - ray.haze.a));
}

// Each colour's light, and the shares of lit and of all surfaces.
struct Seen {
    vec3 lit, unlit, lit_share, share;
};

Seen look_along(Ray ray)
{
    vec2 pixel = gl_FragCoord.xy, shift = vec2(0.0);
#ifdef THICK_GLASS
    shift = shift_behind(pixel, ray.bend.xy, ray.depth);
#endif
    Seen seen = Seen(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));
#ifdef DISPERSION
    vec3 colors = vec3(1.0, 0.0, 0.0); // red is bent least
    do {
        Backdrop behind =
            read_backdrop(pixel + shift * (1.0 + ray.bend.z * (colors.b - colors.r)), sqrt(ray.bend.w));
#else
        const vec3 colors = vec3(1.0);
        Backdrop behind = read_backdrop(pixel + shift, sqrt(ray.bend.w));
#endif
        seen.lit += behind.lit.rgb * colors;
        seen.unlit += behind.unlit.rgb * colors;
        seen.lit_share += behind.lit.a * colors;
        seen.share += behind.unlit.a * colors;
#ifdef DISPERSION
        colors = vec3(0.0, colors.rg);
    } while (colors != vec3(0.0));
#endif
    return seen;
}

// The colour and alpha that an image viewer, which composes in sRGB, shows rightly on black, and on
// white, of which the share `open` passes.
vec4 matte(vec3 on_black, float open)
{
    vec3 on_white = srgb_encode(on_black + open), gain = on_white - srgb_encode(on_black);
    float alpha = 1.0 - min(gain.r, min(gain.g, gain.b));
    return vec4(srgb_decode(saturate((on_white - 1.0) / max(alpha, 1e-6) + 1.0)), 1.0) * alpha;
}

Layers light_of(Ray ray)
{
    float whole = 1.0 / max(ray.share, 1e-12), exposure = sky_and_exposure().w;
    vec3 own = ray.light * whole, through = ray.through * whole;
    Seen seen = look_along(ray);

    // A plain background stands for a card behind the scene. Rays that go astray miss it, and
    // meet the surroundings, without which frosted or solid glass would have no form.
    vec3 empty = saturate(1.0 - seen.share), on_card = empty * (1.0 - ray.haze.a);
    seen.lit += empty * ray.haze.rgb;
    seen.lit_share = saturate(seen.lit_share + empty * ray.haze.a);
    vec3 unlit = through * seen.unlit, from_card = through * on_card;
    float open = 0.0;
    if (background().a >= 1.0) {
        unlit += from_card * background().rgb;
    } else {
        // Alpha lets only grey through, which would bleach a strong tint. The rest becomes the glass's
        // own colour, as if white were behind it, up to where it would glow on a dark page.
        const float most_glow = 0.2;
        float grey = min(from_card.r, min(from_card.g, from_card.b));
        open = grey * grey / max(largest(from_card), 1e-12);
        unlit += (from_card - open) * (most_glow / max(largest(from_card) - open, most_glow));
    }

    vec3 with_lit = own + through * seen.lit / max(seen.lit_share, 1e-6);
    vec3 color = mix(tone_map(min(own * exposure, 1e30)), tone_map(min(with_lit * exposure, 1e30)),
                     seen.lit_share);
    vec3 light = min(own + through * seen.lit, 1e30);
    return Layers(matte(color + unlit + ray.veil * whole, open), light + unlit, 1.0 - open,
                  min(light * exposure, 1e30), 1.0 - open) * ray.share;
}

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

void main()
{
    int list = list_here();
    uint left = list_length(list);
    if (left == 0u)
        discard;
    Ray rays[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        rays[i] = NO_RAY;
    uint at = lists[list].first;
    Layers sum = Layers(0.0);
    vec4 direct = vec4(1.0);
    do {
        Fragment fragment = fragments[at];
        vec4 shown = samples_shown(fragment);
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
    } while (left-- > 1u);
    sum += light_of_all(rays);
    sum[0].a = saturate(max(sum[0].a, largest(sum[0].rgb))); // a highlight must survive straight alpha
    write_layers(sum);
    o_hiding = 1.0 - direct;
}
