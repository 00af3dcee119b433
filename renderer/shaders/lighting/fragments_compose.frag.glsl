// Lays each pixel's sorted fragments over each other. It gives their mean over the samples, and for
// each sample how much they hide of what is behind.
// lint: MULTISAMPLED RADIANCE_LAYER=1 GLOW_LAYER=2 HIDING_TARGET=3
#include "lighting/fragment_lists.glsl"
#include "lighting/layers_out.glsl"

#ifndef HIDING_TARGET
#define HIDING_TARGET 1
#endif
layout(location = HIDING_TARGET) out vec4 o_hiding;

void main()
{
    int list = list_here();
    uint left = list_length(list);
    if (left == 0u)
        discard;
    uint at = lists[list].first;
    Layers sum = Layers(0.0), before = Layers(0.0);
    vec4 passing = vec4(1.0), reached_before = vec4(0.0), depths_before = vec4(0.0);
    do {
        Fragment fragment = fragments[at];
        Layers layers = layers_of(fragment);
        vec4 shown = samples_shown(fragment);
#ifdef MULTISAMPLED
        // Where two surfaces cross within the pixel, some samples have them the other way round.
        vec4 swapped = vec4(greaterThan(fragment.sample_depths, depths_before + fragment.slack));
        sum += (layers * before[0].a - before * layers[0].a) * (0.25 * dot(reached_before, swapped));
        before = layers;
        reached_before = passing * shown;
        depths_before = fragment.sample_depths + fragment.slack;
#endif
        sum += layers * (0.25 * dot(passing, shown));
        passing *= 1.0 - shown * layers[0].a;
        at = fragment.next;
    } while (left-- > 1u);
    sum[0].a = saturate(max(sum[0].a, largest(sum[0].rgb))); // a highlight must survive straight alpha
    write_layers(sum);
    o_hiding = 1.0 - passing;
}
