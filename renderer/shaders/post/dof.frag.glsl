// Depth of field of a thin lens. Step 3 repeats the gather at a fraction of the size, which fills
// the gaps between the taps of step 2.
// lint: STEP=0 | STEP=1 | STEP=3
#include "post/spread.glsl"

// x: the focus, or 0 to focus on the image's middle, and y: where to focus if that is empty.
// z: the aperture, or -1 to derive it from the focus. w: the focal length in pixels, or for an
// orthographic lens minus its pixels per metre.
float focus()
{
    float middle = guide_at(vec2(textureSize(u_guide, 0) / 2)).z;
    return u_parameters.x > 0.0 ? u_parameters.x : middle < 1e19 ? middle : u_parameters.y;
}

// The radius of the circle of confusion in pixels; negative in front of the focus.
float confusion(float depth, float sharp)
{
    float aperture = u_parameters.z < 0.0 ? sharp / 25.0 : u_parameters.z;
    float lens = u_parameters.w > 0.0 ? u_parameters.w : -u_parameters.w * sharp;
    float most = most_spread() / 4.0;
    float radius = clamp(0.5 * aperture * lens * (1.0 / sharp - 1.0 / max(depth, 1e-12)), -most, most);
    return STEP == 3 ? 0.2 * radius : radius;
}

// Only the foreground spills farther than the pixel that it covers is blurred itself.
vec2 spread_of(vec3 guide)
{
    return vec2(max(-confusion(guide.z, focus()), 0.0), 0.0);
}

vec4 gather(vec2 longest_spread)
{
    vec2 here = gl_FragCoord.xy;
    float sharp = focus(), depth = guide_at(here).z;
    float own = abs(confusion(depth, sharp));
    float reach = max(own, STEP == 3 ? 0.2 * longest_spread.x : longest_spread.x);
    float taps = clamp(ceil(2.0 * reach * reach), 4.0, STEP == 3 ? 12.0 : 64.0);

    // Two layers: the mean of what lies within this pixel's own blur, and a more blurred
    // foreground, which covers that by as much of its discs as reach here.
    vec4 near = vec4(0.0), own_layer = texel_at(u_source, here);
    float near_cover = 0.0, own_taps = 1.0, tap = 0.0;
    vec2 direction = vec2(1.0, 0.0), turn = vec2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE));
    do {
        tap++;
        float away = max(reach * sqrt(tap / (taps + 0.5)), 0.75);
        direction = mat2(turn, -turn.y, turn.x) * direction;
        vec2 there = here + direction * away;
        vec4 color = texel_at(u_source, there);
        float other_depth = guide_at(there).z;
        // What lies behind shows only as far as this pixel's own blur lets it through.
        float radius = other_depth > depth ? own : abs(confusion(other_depth, sharp));
        float reaches = saturate(2.0 * (radius - away) + 1.0);
        float nearer = saturate(radius - 1.2 * own - 0.5);
        float cover = nearer * reaches * reach * reach / (taps * max(radius * radius, 0.25));
        near += cover * color;
        near_cover += cover;
        own_layer += (1.0 - nearer) * reaches * color;
        own_taps += (1.0 - nearer) * reaches;
    } while (tap < taps);
    return (near + max(1.0 - near_cover, 0.0) * own_layer / own_taps) / max(near_cover, 1.0);
}
