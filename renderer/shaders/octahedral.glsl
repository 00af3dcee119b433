// Unit vectors on the square from -1 to 1 (Cigolle and others, 2014). +Z is in the middle.
vec2 octahedral_encode(vec3 direction)
{
    vec3 p = direction * (1.0 / max(abs(direction.x) + abs(direction.y) + abs(direction.z), 1e-20));
    vec2 signs = mix(vec2(1.0), vec2(-1.0), lessThan(p.xy, vec2(0.0)));
    return p.z < 0.0 ? (1.0 - abs(p.yx)) * signs : p.xy;
}

vec3 octahedral_decode(vec2 p)
{
    float z = 1.0 - abs(p.x) - abs(p.y);
    float fold = max(-z, 0.0);
    return normalize(vec3(p + mix(vec2(-fold), vec2(fold), lessThan(p, vec2(0.0))), z));
}
