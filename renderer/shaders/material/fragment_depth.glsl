// Without clip control, GL maps clip depth from -1..1 to 0..1, which rounds away the small numbers
// that reversed depth lives on. Then each fragment works its depth out and writes it.
#ifdef SIGNED_CLIP_DEPTH
in vec2 v_clip_depth;
#endif

float fragment_depth()
{
#ifdef SIGNED_CLIP_DEPTH
    return v_clip_depth.x / v_clip_depth.y;
#else
    return gl_FragCoord.z;
#endif
}

void write_depth()
{
#ifdef SIGNED_CLIP_DEPTH
    float depth = fragment_depth();
#ifdef SHADOW_PASS // the polygon offset of passes/geometry.c, which GL leaves out here
    gl_FragDepth = depth * (1.0 - 4e-6) - 2.0 * max(abs(dFdx(depth)), abs(dFdy(depth)));
#else
    gl_FragDepth = depth;
#endif
    if (depth < 0.0) // beyond the far plane
        discard;
#endif
}
