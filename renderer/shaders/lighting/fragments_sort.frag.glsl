// One round of a merge sort of each pixel's list, nearest first: runs of u_run become twice as long.
// lint: MULTISAMPLED RADIANCE_LAYER=1
#include "lighting/fragment_lists.glsl"

uniform int u_run;
uniform bool u_by_order; // as if all were level
layout(location = 0) out vec4 o_unused;

bool is_in_front(uint a, uint b)
{
    float lead = fragments[a].depth - fragments[b].depth;
    bool level = u_by_order || abs(lead) <= max(fragments[a].slack, fragments[b].slack);
    uvec2 ends = floatBitsToUint(vec2(fragments[a].slack, fragments[b].slack)) & 1023u;
    bool later = fragments[a].order == fragments[b].order ? ends.x > ends.y
                                                          : fragments[a].order > fragments[b].order;
    return level ? later : lead > 0.0;
}

void main()
{
    o_unused = vec4(0.0);
    int list = list_here();
    uint run = uint(u_run), left = list_length(list);
    if (left <= run)
        return;
    uint rest = lists[list].first, last = ~0u;
    do {
        uint a = rest, a_left = min(run, left), b = rest, b_left = min(run, left - a_left), step = 0u;
        left -= a_left + b_left;
        do {
            b = fragments[b].next;
        } while (++step < a_left);
        do {
            bool from_b = a_left == 0u || (b_left > 0u && is_in_front(b, a));
            uint taken = from_b ? b : a, after = fragments[taken].next;
            a = from_b ? a : after;
            b = from_b ? after : b;
            a_left -= uint(!from_b);
            b_left -= uint(from_b);
            if (last == ~0u)
                lists[list].first = taken;
            else
                fragments[last].next = taken;
            last = taken;
        } while (a_left + b_left > 0u);
        rest = b;
    } while (left > 0u);
}
