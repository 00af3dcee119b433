#include "base/linalg.h"

#include "base/simd.h"

struct mat4 mat4_from_columns(struct vec3 x, struct vec3 y, struct vec3 z, struct vec3 origin)
{
    return (struct mat4){{{x.x, y.x, z.x, origin.x},
                          {x.y, y.y, z.y, origin.y},
                          {x.z, y.z, z.z, origin.z},
                          {0, 0, 0, 1}}};
}

struct mat4 mat4_identity(void)
{
    return mat4_from_columns(vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(0, 0, 0));
}

struct mat4 mat4_from_trs(struct vec3 translation, const double rotation[4], struct vec3 scale)
{
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    struct vec3 right = vec3(1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w));
    struct vec3 up = vec3(2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w));
    struct vec3 back = vec3(2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y));
    return mat4_from_columns(vec3_scale(right, scale.x), vec3_scale(up, scale.y),
                             vec3_scale(back, scale.z), translation);
}

struct mat4 mat4_rotation_y(double angle)
{
    return mat4_from_columns(vec3(cos(angle), 0, -sin(angle)), vec3(0, 1, 0),
                             vec3(sin(angle), 0, cos(angle)), vec3(0, 0, 0));
}

struct mat4 mat4_facing(struct vec3 origin, struct vec3 forward, struct vec3 up)
{
    struct vec3 back = vec3_normalize(vec3_scale(forward, -1));
    struct vec3 right = vec3_cross(vec3_normalize(up), back);
    if (vec3_length(right) < 1e-9) /* as if tilted there from the front, so that +X stays right */
        right = vec3_cross(fabs(back.y) > 0.5 ? vec3(0, 0, -back.y) : vec3(0, 1, 0), back);
    right = vec3_normalize(right);
    return mat4_from_columns(right, vec3_cross(back, right), back, origin);
}

VECTORIZED static struct mat4 multiply(const struct mat4 *a, const struct mat4 *b)
{
    f64x4 first, second, third, fourth;
    memcpy(&first, b->m[0], sizeof first);
    memcpy(&second, b->m[1], sizeof second);
    memcpy(&third, b->m[2], sizeof third);
    memcpy(&fourth, b->m[3], sizeof fourth);
    struct mat4 product;
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++) {
        const double *left = a->m[row];
        f64x4 sum = left[0] * first + left[1] * second + left[2] * third + left[3] * fourth;
        sum += 0.0; /* -0 becomes 0 */
        memcpy(product.m[row], &sum, sizeof sum);
    }
    return product;
}

struct mat4 mat4_multiply(const struct mat4 *a, const struct mat4 *b)
{
    return multiply(a, b);
}

double mat4_determinant(const struct mat4 *a)
{
    return vec3_dot(mat4_column(a, 0), vec3_cross(mat4_column(a, 1), mat4_column(a, 2)));
}

static struct mat4 scaled_cofactors(const struct mat4 *a, double factor)
{
    struct vec3 x = mat4_column(a, 0), y = mat4_column(a, 1), z = mat4_column(a, 2);
    return mat4_from_columns(vec3_scale(vec3_cross(y, z), factor),
                             vec3_scale(vec3_cross(z, x), factor),
                             vec3_scale(vec3_cross(x, y), factor), vec3(0, 0, 0));
}

struct mat4 mat4_inverse(const struct mat4 *a)
{
    struct mat4 transposed = scaled_cofactors(a, 1 / mat4_determinant(a));
    struct mat4 inverse = mat4_from_columns(VEC3_OF(transposed.m[0]), VEC3_OF(transposed.m[1]),
                                            VEC3_OF(transposed.m[2]), vec3(0, 0, 0));
    for (int row = 0; row < 3; row++)
        inverse.m[row][3] = -vec3_dot(VEC3_OF(inverse.m[row]), mat4_column(a, 3));
    return inverse;
}

struct mat4 mat4_normal_matrix(const struct mat4 *a)
{
    struct vec3 x = mat4_column(a, 0), y = mat4_column(a, 1), z = mat4_column(a, 2);
    struct vec3 yz = vec3_cross(y, z), zx = vec3_cross(z, x), xy = vec3_cross(x, y);
    double largest = greater(vec3_dot(yz, yz), greater(vec3_dot(zx, zx), vec3_dot(xy, xy)));
    if (!(largest > 0))
        return mat4_identity();
    /* Entries near 1 survive the rounding to float at any scale of the model. */
    double factor = (vec3_dot(x, yz) < 0 ? -1 : 1) / sqrt(largest);
    return mat4_from_columns(vec3_scale(yz, factor), vec3_scale(zx, factor), vec3_scale(xy, factor),
                             vec3(0, 0, 0));
}

void mat4_store(const struct mat4 *a, float out[16])
{
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 4; row++)
            out[4 * column + row] = (float)a->m[row][column];
}

struct box box_intersection(struct box a, struct box b)
{
    struct box common = {
        vec3(fmax(a.min.x, b.min.x), fmax(a.min.y, b.min.y), fmax(a.min.z, b.min.z)),
        vec3(fmin(a.max.x, b.max.x), fmin(a.max.y, b.max.y), fmin(a.max.z, b.max.z))};
    return box_is_empty(common) ? box_empty() : common;
}

struct box box_transform(struct box box, const struct mat4 *matrix)
{
    if (box_is_empty(box))
        return box_empty();
    struct span x = box_span(box, matrix->m[0]), y = box_span(box, matrix->m[1]),
                z = box_span(box, matrix->m[2]);
    return (struct box){vec3(x.least, y.least, z.least), vec3(x.most, y.most, z.most)};
}
