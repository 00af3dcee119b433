// Counts in the stencil the sphere's faces behind each surface, also those beyond the far plane.
in vec2 v_depth;

void main()
{
    gl_FragDepth = saturate(v_depth.x / v_depth.y);
}
