// The shadow of a light that has a size (Fernando 2005): find how far away the casters are, and
// filter the map over the penumbra that such a distance makes. Both steps take taps on a disc that
// faces the light, in a spiral that is the same for every pixel, so there is no noise.
#include "lighting/shadow_maps.glsl"

#ifdef SOFT_SHADOWS
uniform highp sampler2DArray u_shadow_depths; // the same maps, not compared

const int SEARCH_TAPS = 48, FILTER_TAPS = 72;
const mat2 GOLDEN_TURN = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

struct ShadowDisc {
    vec3 middle; // in light space
    mat2x3 axes; // the same, a metre each
    // The surface rises towards the light as fast as a caster would whose penumbra grew by this.
    vec2 rise;
};

vec4 disc_place(KeyLight key, int traits, ShadowDisc disc, vec2 offset)
{
    vec3 p = disc.middle + disc.axes * offset;
    return shadow_place(key, traits, p, finest_layer(key, traits, p));
}

// The penumbra's radius at the receiver, for each unit of depth between it and a caster.
float penumbra_per_depth(KeyLight key, int traits, float receiver_depth)
{
    return is_parallel(key, traits) ? key.shadow_source.y
                                    : key.shadow_source.x / max(receiver_depth, 1e-20);
}

// x: the mean penumbra of the casters. y: the share of the taps that found one. z: the share that
// is in the dark. The taps are denser near the middle, where a near caster must be.
vec3 search_casters(KeyLight key, int traits, ShadowDisc disc, float radius, float slack, bool wanted)
{
    vec3 sums = vec3(0.0);
    vec2 direction = vec2(1.0, 0.0);
    int tap = 0;
    do {
        float share = float(tap) / float(SEARCH_TAPS - 1), away = radius * share * sqrt(share);
        vec4 place = disc_place(key, traits, disc, direction * away);
        float depth = place.z < 0.0 ? 0.0 : textureLod(u_shadow_depths, place.xyz, 0.0).r;
        float penumbra = (depth - place.w) * penumbra_per_depth(key, traits, place.w);
        bool dark = depth > 0.0 && penumbra > max(dot(disc.rise, direction) * away, 0.0);
        // What lies well outside the cone to the light hides none of it.
        bool casts = dark && penumbra > 0.6 * (away - slack);
        sums += vec3(casts ? penumbra : 0.0, casts, dark);
        direction = GOLDEN_TURN * direction;
    } while (++tap < SEARCH_TAPS && wanted);
    return vec3(sums.x / max(sums.y, 1.0), sums.yz / float(SEARCH_TAPS));
}

float filter_penumbra(KeyLight key, int traits, ShadowDisc disc, float penumbra, float least,
                      bool wanted)
{
    float lit = 0.0, radius = length(vec2(penumbra, least));
    vec2 direction = vec2(1.0, 0.0);
    int tap = 0;
    do {
        float share = sqrt((float(tap) + 0.5) / float(FILTER_TAPS));
        vec4 place = disc_place(key, traits, disc, direction * (radius * share));
        // On a cone towards the light, so that the surface's own bumps stay under it.
        float raised = share * max(0.3 * penumbra, dot(disc.rise, direction) * radius);
        place.w += raised / penumbra_per_depth(key, traits, place.w);
        lit += shadow_tap(place);
        direction = GOLDEN_TURN * direction;
    } while (++tap < FILTER_TAPS && wanted);
    return lit / float(FILTER_TAPS);
}

float soft_shadow_visibility(KeyLight key, int traits, Shading s)
{
    bool parallel = is_parallel(key, traits);
    vec3 path = path_to_light(key.light, s.position);
    float away = length(path), source = key.shadow_source.x;
    vec3 to_light = path / away;
    float facing = dot(s.normal, to_light);

    float texel = shadow_texel_at(key, traits, s.position) /
                  finest_layer(key, traits, in_light_space(key, vec4(s.position, 1.0))).z;
    float least = texel;
#ifdef MULTISAMPLED
    least = max(least, 0.4 * distance(sample_positions[0], sample_positions[3]));
#endif
    // Beside the world's up, so that the pattern stays where it is as the camera moves.
    vec3 up = up_and_ortho().xyz, helper = abs(dot(up, to_light)) < 0.999 ? up : key.shadow_rows[0].xyz;
    vec3 across = unit(cross(to_light, helper)), along = cross(to_light, across);
    ShadowDisc disc = ShadowDisc(
        in_light_space(key, vec4(s.position + s.normal * (texel + 0.2 * least), 1.0)),
        mat2x3(in_light_space(key, vec4(across, 0.0)), in_light_space(key, vec4(along, 0.0))),
        -vec2(dot(s.normal, across), dot(s.normal, along)) * source / (away * max(abs(facing), 0.05)));

    float widest = source * (parallel ? dot(key.shadow_ceiling, vec4(s.position, 1.0))
                                      : min(away / key.shadow_source.y - 1.0, 6.0));
    widest = max(widest, 0.0);
    float slack = least + texel;
    bool in_reach = !parallel || max(abs(disc.middle.x), abs(disc.middle.y)) < 1.0;
    vec3 found = search_casters(key, traits, disc, 1.1 * widest + slack, slack, in_reach);
    bool partly = found.y > 0.0 && found.z < 1.0;
    float lit = filter_penumbra(key, traits, disc, min(found.x, widest), least, partly);
    return partly ? lit : float(found.y == 0.0);
}
#endif
