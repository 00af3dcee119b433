// Without clip control, GL maps clip depth from -1..1 to 0..1, which rounds away the small numbers
// that reversed depth lives on. Then each fragment works its depth out and writes it.
// An edge does the first too, since its lift may take it past the near plane: see ribbon.glsl.
#if defined(SIGNED_CLIP_DEPTH) || defined(EDGES)
in vec2 v_clip_depth;
#endif

float fragment_depth()
{
#if defined(SIGNED_CLIP_DEPTH) || defined(EDGES)
    return v_clip_depth.x / v_clip_depth.y;
#else
    return gl_FragCoord.z;
#endif
}

// It takes derivatives, so it comes before anything that may discard.
float depth_to_write()
{
    float depth = fragment_depth();
#if defined(SIGNED_CLIP_DEPTH) && defined(SHADOW_PASS)
    // The polygon offset of passes/geometry.c, which GL leaves out here.
    depth = depth * (1.0 - 4e-6) - 2.0 * max(abs(dFdx(depth)), abs(dFdy(depth)));
#endif
    return depth;
}

void write_depth(float depth)
{
#ifdef SIGNED_CLIP_DEPTH
    gl_FragDepth = depth;
    if (fragment_depth() < 0.0) // beyond the far plane
        discard;
#endif
}
