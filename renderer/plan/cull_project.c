#include "renderer/plan/cull_project.h"

#include "base/memory.h"
#include "base/simd.h"

/* Beyond this margin, in pixels, we cannot say where a triangle is. */
static const float widest_margin = 8;

struct projector projector_of(const struct draw *draw, const struct mat4 *model_view,
                              const struct view *view, const struct sample_pattern *samples)
{
    struct projector projector = {
        .mesh = draw->shown->mesh,
        .samples = samples,
        .center = {(float)(view->cx + 0.5), (float)(view->cy + 0.5)},
        .size = {(float)view->width, (float)view->height},
        .near = (float)(view->near + fabs(view->near) * ROUNDING_ERROR),
        .depth_range = view->ortho_height ? (float)(fabs(view->near) + fabs(view->far)) : 0};
    if (!draw->surface->material.double_sided)
        projector.front_sign = draw->mirrored ? 1 : -1;
    const double scales[3] = {view->fx, -view->fy, -1};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            projector.rows[row][column] = (float)(scales[row] * model_view->m[row][column]);
    return projector;
}

struct points {
    f32x8 x, y, z;
};

VECTOR_INLINE void transform(struct points *points, const struct projector *projector)
{
    const float(*m)[4] = projector->rows;
    f32x8 x = points->x, y = points->y, z = points->z;
    points->x = m[0][0] * x + m[0][1] * y + (m[0][2] * z + m[0][3]);
    points->y = m[1][0] * x + m[1][1] * y + (m[1][2] * z + m[1][3]);
    points->z = m[2][0] * x + m[2][1] * y + (m[2][2] * z + m[2][3]);
}

/* Bounds on what rounding does to the result of `transform`, within one cluster. */
struct errors {
    float across, depth;
};

VECTOR_INLINE struct errors errors_within(const struct box *box, const struct projector *projector)
{
    const double *low = &box->min.x, *high = &box->max.x;
    float sums[3] = {0};
    for (int column = 0; column < 4; column++) {
        float most = column == 3                   ? 1
                     : -low[column] > high[column] ? (float)-low[column]
                                                   : (float)high[column];
        for (int row = 0; row < 3; row++)
            sums[row] += fabsf(projector->rows[row][column]) * most;
    }
    return (struct errors){ROUNDING_ERROR * (sums[0] > sums[1] ? sums[0] : sums[1]),
                           ROUNDING_ERROR * (sums[2] + projector->depth_range)};
}

/* By a pixel or more. It holds for boxes around the eye too. */
VECTOR_INLINE bool is_out_of_view(const struct box *box, const struct projector *projector,
                                  struct errors errors)
{
    struct points corners;
    for (int i = 0; i < 8; i++) {
        struct vec3 corner = box_corner(*box, i);
        corners.x[i] = (float)corner.x;
        corners.y[i] = (float)corner.y;
        corners.z[i] = (float)corner.z;
    }
    transform(&corners, projector);
    f32x8 w = projector->depth_range > 0 ? F32X8_OF(1) : corners.z;
    i32x8 within = (corners.z >= projector->near - 3 * errors.depth) & 1;
    for (int axis = 0; axis < 2; axis++) {
        f32x8 at = axis ? corners.y : corners.x;
        float center = projector->center[axis], size = projector->size[axis];
        float error = errors.across + errors.depth * (fabsf(center) + size);
        within |= (at + (center + 1) * w >= -error) & (2 << axis);
        within |= (at + (center - size - 1) * w <= error) & (8 << axis);
    }
    return I32X8_OR_LANES(within) != 31;
}

/* Eight triangles. */
struct group {
    struct points corners[3]; /* in pixels, with nearness for z */
    f32x8 margin, nearness_error;
    f32x8 left, top, right, bottom; /* with the margin */
    i32x8 behind, located;          /* the rest of a lane holds only if it is located */
};

VECTOR_INLINE void gather(struct points *points, const float *positions, const uint32_t *indices)
{
#define LANE(lane, axis) positions[3 * (size_t)indices[3 * (size_t)(lane)] + (axis)]
#define LANES(axis)                                                     \
    (f32x8){LANE(0, axis), LANE(1, axis), LANE(2, axis), LANE(3, axis), \
            LANE(4, axis), LANE(5, axis), LANE(6, axis), LANE(7, axis)}
    *points = (struct points){LANES(0), LANES(1), LANES(2)};
#undef LANES
#undef LANE
}

#define LEAST(v, axis) F32X8_MIN(F32X8_MIN((v)[0].axis, (v)[1].axis), (v)[2].axis)
#define GREATEST(v, axis) F32X8_MAX(F32X8_MAX((v)[0].axis, (v)[1].axis), (v)[2].axis)

VECTOR_INLINE void project(struct group *group, const uint32_t *indices,
                           const struct projector *projector, struct errors errors)
{
    struct points *v = group->corners;
    for (int i = 0; i < 3; i++) {
        gather(&v[i], projector->mesh->attributes[ATTRIBUTE_POSITION], indices + i);
        transform(&v[i], projector);
    }
    group->behind = GREATEST(v, z) < projector->near - 3 * errors.depth;
    i32x8 in_front = LEAST(v, z) > projector->near + 2 * errors.depth;
    bool perspective = projector->depth_range == 0;
    for (int i = 0; i < 3; i++) {
        f32x8 scale = perspective ? 1 / v[i].z : F32X8_OF(1);
        v[i] =
            (struct points){v[i].x * scale + projector->center[0],
                            v[i].y * scale + projector->center[1], perspective ? scale : -v[i].z};
    }
    f32x8 left = LEAST(v, x), right = GREATEST(v, x), top = LEAST(v, y), bottom = GREATEST(v, y);
    f32x8 offset = F32X8_MAX(F32X8_MAX(projector->center[0] - left, right - projector->center[0]),
                             F32X8_MAX(projector->center[1] - top, bottom - projector->center[1]));
    f32x8 scale = perspective ? GREATEST(v, z) : F32X8_OF(1);
    f32x8 scale_error = (perspective ? errors.depth * scale : F32X8_OF(0)) + ROUNDING_ERROR;
    float frame = fabsf(projector->center[0]) + fabsf(projector->center[1]) + projector->size[0] +
                  projector->size[1];
    f32x8 margin =
        errors.across * scale + offset * scale_error + (SNAP_DISTANCE + ROUNDING_ERROR / 4 * frame);
    group->nearness_error = perspective ? scale * scale_error : F32X8_OF(errors.depth);
    group->located = in_front & (margin < widest_margin);
    group->margin = margin;
    group->left = left - margin;
    group->top = top - margin;
    group->right = right + margin;
    group->bottom = bottom + margin;
}

/* Positive for a front face and negative for a back face, unless rounding may turn it over. */
VECTOR_INLINE void find_sides(const struct group *group, const struct projector *projector,
                              i32x8 *back, i32x8 *front)
{
    const struct points *v = group->corners;
    f32x8 x1 = v[1].x - v[0].x, y1 = v[1].y - v[0].y, x2 = v[2].x - v[0].x, y2 = v[2].y - v[0].y;
    f32x8 area = (x1 * y2 - x2 * y1) * projector->front_sign;
    /* The box's perimeter is the triangle's, along the axes, and eight margins. */
    f32x8 doubt = 2 * group->margin * (group->right - group->left + (group->bottom - group->top));
    /* Clipping makes new triangles, and a sliver among them may turn over. */
    i32x8 unclipped = (group->left > 1) & (group->top > 1) &
                      (group->right < projector->size[0] - 1) &
                      (group->bottom < projector->size[1] - 1);
    *back = (area < -doubt) & unclipped;
    *front = area >= 0;
}

/* How many of the points offset, offset + 1, ... in a row of `size` lie before `at`. */
#define POINTS_BEFORE(at, offset, size) \
    __builtin_convertvector(            \
        F32X8_MIN(F32X8_MAX((at) + (1 - (offset)), F32X8_OF(0)), F32X8_OF(size)), i32x8)

VECTOR_INLINE void find_sampled(const struct group *group, const struct projector *projector,
                                i32x8 *sampled)
{
    const struct sample_pattern *samples = projector->samples;
    float width = projector->size[0], height = projector->size[1];
    *sampled = (i32x8){0};
    for (int i = 0; i < samples->count; i++)
        *sampled |= (POINTS_BEFORE(group->left, samples->x[i], width) <
                     POINTS_BEFORE(group->right, samples->x[i], width)) &
                    (POINTS_BEFORE(group->top, samples->y[i], height) <
                     POINTS_BEFORE(group->bottom, samples->y[i], height));
}

VECTOR_INLINE void add_triangle(struct triangle_batch *batch, const struct group *group, int lane,
                                size_t number, bool front)
{
    struct screen_triangle *triangle = &batch->triangles[batch->triangle_count];
    for (int i = 0; i < 3; i++) {
        triangle->x[i] = group->corners[i].x[lane];
        triangle->y[i] = group->corners[i].y[lane];
        triangle->nearness[i] = group->corners[i].z[lane];
    }
    triangle->margin = group->margin[lane];
    triangle->nearness_error = group->nearness_error[lane];
    triangle->number = (uint16_t)number;
    triangle->occludes = front && batch->projector->occludes;
    const float *size = batch->projector->size;
    struct rect rect = {(int)clamp(group->left[lane], 0, size[0]),
                        (int)clamp(group->top[lane], 0, size[1]),
                        (int)clamp(group->right[lane] + 1, 0, size[0]),
                        (int)clamp(group->bottom[lane] + 1, 0, size[1])};
    batch->spans[batch->triangle_count++] = (struct row_span){rect.top, rect.bottom};
    batch->rect = rect_union(batch->rect, rect);
}

VECTORIZED static void project_cluster(struct triangle_batch *batch, size_t place)
{
    const struct projector *projector = batch->projector;
    const struct cluster *cluster = &batch->clusters[place];
    struct errors errors = errors_within(&cluster->bounds, projector);
    if (is_out_of_view(&cluster->bounds, projector, errors))
        return;
    size_t count = cluster->run.count / 3;
    for (size_t first = 0; first < count; first += 8) {
        const uint32_t *indices = projector->mesh->indices + cluster->run.first + 3 * first;
        uint32_t padded[3 * 8];
        unsigned present = 255;
        if (count - first < 8) {
            memset(padded, 0, sizeof padded);
            indices = memcpy(padded, indices, 3 * (count - first) * sizeof *indices);
            present >>= 8 - (count - first);
        }
        struct group group;
        i32x8 sampled, back, front;
        project(&group, indices, projector, errors);
        find_sampled(&group, projector, &sampled);
        find_sides(&group, projector, &back, &front);
        const i32x8 bits = {1, 2, 4, 8, 16, 32, 64, 128};
        unsigned lanes = I32X8_OR_LANES((group.located & sampled & ~back & bits) |
                                        (~group.located & ~group.behind & bits << 8));
        uint64_t unlocated = lanes >> 8 & present;
        batch->kept[place] |= unlocated << first;
        batch->unbounded |= unlocated != 0;
        for (lanes &= present; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            add_triangle(batch, &group, lane, place * CLUSTER_TRIANGLES + first + lane,
                         front[lane]);
        }
    }
}

static void *copy_of(const void *items, size_t count, size_t size)
{
    return count ? memcpy(memory_resize(NULL, count, size), items, count * size) : NULL;
}

void batch_project(struct triangle_batch *batch)
{
    struct screen_triangle triangles[BATCH_TRIANGLES];
    struct row_span spans[BATCH_TRIANGLES];
    /* A copy, because the batches beside this one belong to other threads. */
    struct triangle_batch own = *batch;
    own.triangles = triangles;
    own.spans = spans;
    for (size_t i = 0; i < own.cluster_count; i++)
        project_cluster(&own, i);
    own.triangles = copy_of(triangles, own.triangle_count, sizeof *triangles);
    own.spans = copy_of(spans, own.triangle_count, sizeof *spans);
    *batch = own;
}
