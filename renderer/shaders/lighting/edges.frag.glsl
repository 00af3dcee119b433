// Sorts the pixels of a multisampled G-buffer, as a depth that the lighting pass tests against:
// 0 if no sample has a surface, 0.5 if all have the same one, and 1 on an edge.
uniform sampler2DMS u_signature_target;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 first = texelFetch(u_signature_target, pixel, 0), apart = vec4(0.0);
    float covered = first.r > 0.0 ? 1.0 : 0.0;
    for (int i = 1; i < 4; i++) {
        vec4 other = texelFetch(u_signature_target, pixel, i), difference = abs(other - first);
        apart = max(apart, vec4(difference.rg, min(difference.ba, 1.0 - difference.ba)));
        covered += other.r > 0.0 ? 1.0 : 0.0;
    }
    bool same = covered == 4.0 && all(lessThan(apart, vec4(3.5, 3.5, 1.5, 2.5) / 255.0));
    gl_FragDepth = same ? 0.5 : min(covered, 1.0);
}
