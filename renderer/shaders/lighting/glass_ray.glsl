// A ray through glass. It gathers the surfaces' reflections, tints, shifts and blurs, and then takes
// its light from the backdrop.
#include "ground.glsl"
#include "lighting/backdrop.glsl"
#include "lighting/fragment_lists.glsl"
#include "lighting/layers.glsl"

// The part of a sample that has met glass.
struct Ray {
    float share;  // of the sample. The next three are premultiplied by it
    vec3 light;   // that the glass reflects, scatters and emits
    vec3 veil;    // the tone-mapped colour of blended surfaces behind the glass
    vec3 through; // what is left of the backdrop
    vec4 bend;    // as in a Fragment, but with the blur squared
    vec4 haze;    // likewise, premultiplied
    float depth;  // of the first glass
    float body;   // 1 if it has crossed a volume
    uvec2 draws;  // the first and the latest that it has entered, from 1
};
const Ray NO_RAY = Ray(0.0, vec3(0.0), vec3(0.0), vec3(0.0), vec4(0.0), vec4(0.0), 0.0, 0.0, uvec2(0u));

uint draw_of(Fragment fragment)
{
    return fragment.order / MOST_IN_LIST + 1u;
}

// Materials are made in viewers that show only a mesh's nearest wall, so their tint and thickness
// are those of the whole body, and count once. Its farther walls show faintly.
void allow_for_body(inout Ray ray, inout Fragment glass, inout float alpha)
{
    uint draw = draw_of(glass);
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
    ray.body = max(ray.body, glass.tint.a == GLASS_BODY ? alpha : 0.0);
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
vec4 matte(vec3 on_black, vec3 open)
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
    float open = 0.0, grey = min(from_card.r, min(from_card.g, from_card.b));
    if (background().a >= 1.0) {
#ifdef SPLIT_LAYERS // left to the glass in front, whose rays may go astray
        open = grey;
#endif
        unlit += (from_card - open) * shown_under_ground(background(), gl_FragCoord.xy).rgb;
    } else {
        // Alpha lets only grey through, which would bleach a strong tint. The rest becomes the glass's
        // own colour, as if white were behind it, up to where it would glow on a dark page.
        // A body gathers light from all around, so it may glow more than a pane.
        float most_glow = mix(0.16, 0.45, ray.body);
        open = grey * grey / max(largest(from_card), 1e-12);
        unlit += (from_card - open) * (most_glow / max(luminance(from_card) - open, most_glow));
    }

#ifdef SPLIT_LAYERS
    return Layers(unlit + ray.veil * whole, 1.0 - open, min(own + through * seen.lit, 1e30),
                  seen.lit_share.g, vec4(0.0)) * ray.share;
#else
    vec3 with_lit = own + through * seen.lit / max(seen.lit_share, 1e-6);
    vec3 own_color = tone_map(min(own * exposure, 1e30));
    vec3 color = mix(own_color, tone_map(min(with_lit * exposure, 1e30)), seen.lit_share);
#if defined(TONE_MAP_NEUTRAL) || defined(TONE_MAP_ACES)
    vec3 room = 1.0 - own_color; // so that bright glass before white is not clipped to it
#else
    const vec3 room = vec3(1.0);
#endif
    vec3 light = min(own + through * seen.lit, 1e30);
    return Layers(matte(color + room * (unlit + ray.veil * whole), room * open), light + unlit, 1.0 - open,
                  min(light * exposure, 1e30), 1.0 - open) * ray.share;
#endif
}
