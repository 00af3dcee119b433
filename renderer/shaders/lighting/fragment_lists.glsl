// For each pixel of a region, a linked list of its blended fragments: see passes/blended.c.
struct Fragment {
    uint next;
    float depth, slack; // depths within the slack of each other count as equal
    uint order;         // then the later draw, or the later triangle, is on top
    vec4 color;
#ifdef RADIANCE_LAYER
    vec4 radiance;
#endif
#ifdef GLOW_LAYER
    vec4 glow;
#endif
#ifdef MULTISAMPLED
    vec4 sample_depths; // 0 where it does not show
#endif
#ifdef WITH_GLASS // whose `color` is its own radiance, and then its alpha
    vec4 tint; // of the light from behind; and one of the kinds below
    vec4 bend; // that light's shift in pixels, the share of it by which red lags, and its blur
    vec4 haze; // the surroundings' light along the ray, and the share of rays that go astray
#endif
};

// The front of a thin wall, the front of a volume, and the back of either.
const float NOT_GLASS = 0.0, GLASS_PANE = 1.0, GLASS_BODY = 2.0, GLASS_BACK = 3.0;

mat3x4 layers_of(Fragment fragment)
{
    mat3x4 layers = mat3x4(fragment.color, vec4(0.0), vec4(0.0));
#ifdef RADIANCE_LAYER
    layers[1] = fragment.radiance;
#endif
#ifdef GLOW_LAYER
    layers[2] = fragment.glow;
#endif
    return layers;
}

vec4 samples_shown(Fragment fragment)
{
#ifdef MULTISAMPLED
    return vec4(greaterThan(fragment.sample_depths, vec4(0.0)));
#else
    return vec4(1.0);
#endif
}

struct FragmentList {
    uint first, count;
};

layout(std430, binding = 0) buffer Lists {
    uint fragment_count; // also those for which there was no room
    uint longest_list;   // rounded down to one more than a power of two
    FragmentList lists[];
};

layout(std430, binding = 1) buffer Fragments {
    Fragment fragments[];
};

uniform vec4 u_region; // left, top and width; then the room for fragments

const uint MOST_IN_LIST = 16384u;

// The triangle's lowest bits go to those of the slack, which has no use for them.
void set_order(inout Fragment fragment, uint draw, uint triangle)
{
    fragment.order = draw * MOST_IN_LIST + min(triangle >> 10, MOST_IN_LIST - 1u);
    fragment.slack = uintBitsToFloat(floatBitsToUint(fragment.slack) & ~1023u | triangle & 1023u);
}

int list_here()
{
    ivec2 at = ivec2(gl_FragCoord.xy - u_region.xy);
    return at.y * int(u_region.z) + at.x;
}

uint list_length(int list)
{
    return gl_HelperInvocation ? 0u : min(lists[list].count, MOST_IN_LIST);
}
