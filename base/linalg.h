/* Vectors, matrices and boxes by value, in double precision: a scene in map coordinates keeps its
 * millimetres, because only the product of view and model matrix is rounded to float. */
#pragma once

#include <math.h>
#include <stdbool.h>

struct vec3 {
    double x, y, z;
};

/* m[row][column], applied to column vectors. */
struct mat4 {
    double m[4][4];
};

/* Axis-aligned. Start from box_empty(). */
struct box {
    struct vec3 min, max;
};

static inline double radians(double degrees)
{
    return degrees * (M_PI / 180);
}

/* Unlike fmin and fmax, each is one instruction. They are not for NaN. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    return value > low ? (value < high ? value : high) : low;
}

static inline struct vec3 vec3(double x, double y, double z)
{
    return (struct vec3){x, y, z};
}

#define VEC3_OF(array) vec3((array)[0], (array)[1], (array)[2])

static inline struct vec3 vec3_add(struct vec3 a, struct vec3 b)
{
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline struct vec3 vec3_sub(struct vec3 a, struct vec3 b)
{
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline struct vec3 vec3_scale(struct vec3 v, double factor)
{
    return vec3(v.x * factor, v.y * factor, v.z * factor);
}

static inline double vec3_dot(struct vec3 a, struct vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vec3 vec3_cross(struct vec3 a, struct vec3 b)
{
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double vec3_length(struct vec3 v)
{
    return sqrt(vec3_dot(v, v));
}

/* The zero vector stays zero. */
static inline struct vec3 vec3_normalize(struct vec3 v)
{
    double length = vec3_length(v);
    return length > 0 ? vec3(v.x / length, v.y / length, v.z / length) : v;
}

static inline void vec3_store(struct vec3 v, float out[3])
{
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static inline struct vec3 mat4_column(const struct mat4 *a, int column)
{
    return vec3(a->m[0][column], a->m[1][column], a->m[2][column]);
}

static inline struct vec3 mat4_direction(const struct mat4 *a, struct vec3 v)
{
    return vec3(vec3_dot(VEC3_OF(a->m[0]), v), vec3_dot(VEC3_OF(a->m[1]), v),
                vec3_dot(VEC3_OF(a->m[2]), v));
}

/* Ignores the last row. */
static inline struct vec3 mat4_point(const struct mat4 *a, struct vec3 v)
{
    return vec3_add(mat4_direction(a, v), mat4_column(a, 3));
}

struct mat4 mat4_identity(void);
struct mat4 mat4_from_columns(struct vec3 x, struct vec3 y, struct vec3 z, struct vec3 origin);

/* Scales, then rotates by a unit quaternion (xyzw), then translates. */
struct mat4 mat4_from_trs(struct vec3 translation, const double rotation[4], struct vec3 scale);
struct mat4 mat4_rotation_y(double angle);

/* A frame at `origin` whose -Z is `forward`. Where `up` is parallel to it, -Z or +Y stands in. */
struct mat4 mat4_facing(struct vec3 origin, struct vec3 forward, struct vec3 up);

struct mat4 mat4_multiply(const struct mat4 *a, const struct mat4 *b);

/* These three are for affine matrices. */
double mat4_determinant(const struct mat4 *a);
struct mat4 mat4_inverse(const struct mat4 *a);
/* Transforms normals, up to their length. It exists even where a scale is zero. */
struct mat4 mat4_normal_matrix(const struct mat4 *a);

/* In GL's order: column by column. */
void mat4_store(const struct mat4 *a, float out[16]);

static inline struct mat4 mat4_translation(struct vec3 offset)
{
    return mat4_from_columns(vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), offset);
}

static inline struct box box_empty(void)
{
    return (struct box){vec3(INFINITY, INFINITY, INFINITY), vec3(-INFINITY, -INFINITY, -INFINITY)};
}

static inline bool box_is_empty(struct box box)
{
    return !(box.min.x <= box.max.x && box.min.y <= box.max.y && box.min.z <= box.max.z);
}

/* From the point to the nearest one of the box. */
static inline double box_distance(struct box box, struct vec3 point)
{
    struct vec3 nearest =
        vec3(clamp(point.x, box.min.x, box.max.x), clamp(point.y, box.min.y, box.max.y),
             clamp(point.z, box.min.z, box.max.z));
    return vec3_length(vec3_sub(nearest, point));
}

static inline struct box box_union(struct box a, struct box b)
{
    return (struct box){
        vec3(a.min.x < b.min.x ? a.min.x : b.min.x, a.min.y < b.min.y ? a.min.y : b.min.y,
             a.min.z < b.min.z ? a.min.z : b.min.z),
        vec3(a.max.x > b.max.x ? a.max.x : b.max.x, a.max.y > b.max.y ? a.max.y : b.max.y,
             a.max.z > b.max.z ? a.max.z : b.max.z)};
}

static inline struct box box_include(struct box box, struct vec3 point)
{
    return box_union(box, (struct box){point, point});
}

static inline struct vec3 box_center(struct box box)
{
    return vec3_scale(vec3_add(box.min, box.max), 0.5);
}

static inline struct vec3 box_size(struct box box)
{
    return vec3_sub(box.max, box.min);
}

/* Corners 0 to 7. */
static inline struct vec3 box_corner(struct box box, int corner)
{
    return vec3(corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                corner & 4 ? box.max.z : box.min.z);
}

struct span {
    double least, most;
};

/* What a matrix's row gives within a box that is not empty. Rounding keeps order, so these are the
 * values at two corners, to the bit. */
static inline struct span box_span(struct box box, const double row[4])
{
    struct vec3 a = vec3(row[0] * box.min.x, row[1] * box.min.y, row[2] * box.min.z);
    struct vec3 b = vec3(row[0] * box.max.x, row[1] * box.max.y, row[2] * box.max.z);
    return (struct span){lesser(a.x, b.x) + lesser(a.y, b.y) + lesser(a.z, b.z) + row[3],
                         greater(a.x, b.x) + greater(a.y, b.y) + greater(a.z, b.z) + row[3]};
}

struct box box_intersection(struct box a, struct box b);

/* The box around the transformed box. */
struct box box_transform(struct box box, const struct mat4 *matrix);
