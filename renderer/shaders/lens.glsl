// In a part of a distorted view: where a pixel's ray lands in the image. See scene/lens.c.
#ifdef LENS
uniform mat4 u_lens_ray;    // from a pixel's (x, y, 1) to the camera's view space
uniform mat4 u_lens_sensor; // from the image plane to pixels
uniform mat4 u_lens_terms;  // above; below; prism; tangential, and whether it is a fisheye

vec2 lens_pixel(vec2 pixel)
{
    vec3 ray = mat3(u_lens_ray) * vec3(pixel, 1.0) * vec3(1.0, -1.0, -1.0);
    vec4 prism = u_lens_terms[2];
    vec2 p = u_lens_terms[3].xy;
    float across = max(length(ray.xy), 1e-12);
    bool fisheye = u_lens_terms[3].z > 0.5;
    vec2 at = ray.xy * (fisheye ? atan(across, ray.z) / across : 1.0 / max(ray.z, 1e-3));
    float r2 = dot(at, at);
    vec4 powers = r2 * vec4(1.0, r2, r2 * r2, r2 * r2 * r2);
    float radial = (1.0 + dot(u_lens_terms[0], powers)) / (1.0 + dot(u_lens_terms[1], powers));
    vec2 distorted = at * radial + 2.0 * p * at.x * at.y + p.yx * (r2 + 2.0 * at * at) +
                     vec2(dot(prism.xy, powers.xy), dot(prism.zw, powers.xy));
    vec3 sensed = mat3(u_lens_sensor) * vec3(distorted, 1.0);
    return sensed.xy / sensed.z;
}
#endif
