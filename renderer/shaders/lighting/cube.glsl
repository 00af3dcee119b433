// Turns p so that z is its longest axis and positive, and returns that face of the cube: 0 to 5
// for +X, -X, +Y, -Y, +Z, -Z.
float cube_face(inout vec3 p)
{
    vec3 size = abs(p);
    float axis = size.x >= size.y && size.x >= size.z ? 0.0 : size.y >= size.z ? 1.0 : 2.0;
    p = axis == 0.0 ? p.yzx : axis == 1.0 ? p.zxy : p;
    float face = 2.0 * axis + (p.z < 0.0 ? 1.0 : 0.0);
    p.z = abs(p.z);
    return face;
}
