// An exact box along one axis, at a cost that does not depend on its radius: each invocation
// slides a running sum down one line. In whole numbers, so that the sum does not drift.
// lint: HALF_FLOAT
layout(local_size_x = 32) in;

uniform sampler2D u_source;
uniform vec4 u_parameters; // x: the radius
uniform vec2 u_axis;
#ifdef HALF_FLOAT
layout(rgba16f, binding = 0) writeonly uniform highp image2D u_result;
#else
layout(rgba32f, binding = 0) writeonly uniform highp image2D u_result;
#endif

const float ONE = 131072.0; // times the widest box, it still fits 31 bits

ivec2 axis, start;
int last;

ivec4 fixed_at(int along)
{
    return ivec4(saturate(texelFetch(u_source, start + axis * clamp(along, 0, last), 0)) * ONE + 0.5);
}

void main()
{
    axis = ivec2(u_axis);
    ivec2 size = textureSize(u_source, 0);
    start = axis.yx * int(gl_GlobalInvocationID.x);
    last = axis.x * size.x + axis.y * size.y - 1;
    if (any(greaterThanEqual(start, size)))
        return;

    int whole = int(u_parameters.x), inside = min(whole, last);
    ivec4 behind = fixed_at(0);
    ivec4 sum = behind * (whole + 1) + fixed_at(last) * (whole - inside);
    for (int along = 1; along <= inside; along++)
        sum += fixed_at(along);
    float scale = 1.0 / (ONE * (2.0 * u_parameters.x + 1.0));
    for (int along = 0; along <= last; along++) {
        ivec4 ahead = fixed_at(along + whole + 1);
        vec4 ends = fract(u_parameters.x) * vec4(behind + ahead);
        imageStore(u_result, start + axis * along, (vec4(sum) + ends) * scale);
        behind = fixed_at(along - whole);
        sum += ahead - behind;
    }
}
