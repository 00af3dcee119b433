#include "renderer/plan/cull_project.h"

#include "base/memory.h"
#include "base/simd.h"

/* Beyond this margin, in pixels, we cannot say where a triangle is. */
static const float widest_margin = 8;

struct projector projector_of(const struct draw *draw, const struct mat4 *model_view,
                              const struct view *view, const struct culling *culling)
{
    struct projector projector = {
        .mesh = draw->shown->mesh,
        .culling = culling,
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

/* A cluster's triangles in whole groups, with a float to spare after every position. */
struct source {
    const float *positions;
    const uint32_t *indices;
};

struct padded_cluster {
    float positions[3 * 3 * CLUSTER_TRIANGLES + 1];
    uint32_t indices[3 * CLUSTER_TRIANGLES];
};

VECTOR_INLINE struct source source_of(const struct mesh *mesh, const struct cluster *cluster,
                                      struct padded_cluster *padded)
{
    struct source own = {mesh->attributes[ATTRIBUTE_POSITION], mesh->indices + cluster->run.first};
    if (cluster->run.count == COUNT_OF(padded->indices) && !cluster->has_last_vertex)
        return own;
    *padded = (struct padded_cluster){0};
    for (size_t i = 0; i < cluster->run.count; i++) {
        padded->indices[i] = (uint32_t)i;
        memcpy(padded->positions + 3 * i, own.positions + 3 * (size_t)own.indices[i],
               3 * sizeof(float));
    }
    return (struct source){padded->positions, padded->indices};
}

/* Takes every third index from `first` on. */
VECTOR_INLINE void gather(struct points *points, struct source source, size_t first)
{
    f32x8 pairs[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        f32x4 low, high;
        memcpy(&low, source.positions + 3 * (size_t)source.indices[first + 3 * i], sizeof low);
        memcpy(&high, source.positions + 3 * (size_t)source.indices[first + 3 * i + 12],
               sizeof high);
        pairs[i] = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
    }
    f32x8 xy01 = __builtin_shufflevector(pairs[0], pairs[1], 0, 8, 1, 9, 4, 12, 5, 13);
    f32x8 xy23 = __builtin_shufflevector(pairs[2], pairs[3], 0, 8, 1, 9, 4, 12, 5, 13);
    f32x8 z01 = __builtin_shufflevector(pairs[0], pairs[1], 2, 10, 3, 11, 6, 14, 7, 15);
    f32x8 z23 = __builtin_shufflevector(pairs[2], pairs[3], 2, 10, 3, 11, 6, 14, 7, 15);
    points->x = __builtin_shufflevector(xy01, xy23, 0, 1, 8, 9, 4, 5, 12, 13);
    points->y = __builtin_shufflevector(xy01, xy23, 2, 3, 10, 11, 6, 7, 14, 15);
    points->z = __builtin_shufflevector(z01, z23, 0, 1, 8, 9, 4, 5, 12, 13);
}

#define LEAST(v, axis) F32X8_MIN(F32X8_MIN((v)[0].axis, (v)[1].axis), (v)[2].axis)
#define GREATEST(v, axis) F32X8_MAX(F32X8_MAX((v)[0].axis, (v)[1].axis), (v)[2].axis)

VECTOR_INLINE void project(struct group *group, struct source source, size_t first,
                           const struct projector *projector, struct errors errors)
{
    struct points *v = group->corners;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        gather(&v[i], source, 3 * first + i);
        transform(&v[i], projector);
    }
    group->behind = GREATEST(v, z) < projector->near - 3 * errors.depth;
    i32x8 in_front = LEAST(v, z) > projector->near + 2 * errors.depth;
    bool perspective = projector->depth_range == 0;
#pragma GCC unroll 3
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

/* The part of each bounding box that is in view. */
struct boxes {
    f32x8 left, top, right, bottom;
};

#define CLAMPED(at, most) F32X8_MIN(F32X8_MAX(at, (f32x8){0}), most)
#define TRUNCATED(at) __builtin_convertvector(at, i32x8)

VECTOR_INLINE void find_sampled(const struct boxes *boxes, const struct sample_pattern *samples,
                                i32x8 *sampled)
{
    *sampled = (i32x8){0};
    for (int i = 0; i < samples->count; i++) {
        float x = 1 - samples->x[i], y = 1 - samples->y[i];
        *sampled |= (TRUNCATED(boxes->left + x) < TRUNCATED(boxes->right + x)) &
                    (TRUNCATED(boxes->top + y) < TRUNCATED(boxes->bottom + y));
    }
}

#define SELECTED(mask, yes, no) ((f32x8)(((i32x8)(yes) & (mask)) | ((i32x8)(no) & ~(mask))))
#define MAGNITUDE(value) ((f32x8)((i32x8)(value)&INT32_MAX))

struct planes {
    f32x8 nearness, per_column, per_row, doubt;
};

/* GL fits its plane to corners that are a little off, and evaluates it up to a margin outside them.
 * The thinner the triangle, the more that matters. */
VECTOR_INLINE void fit_planes(struct planes *planes, const struct group *group,
                              const i32x8 *occludes)
{
    const struct points *v = group->corners;
    struct points a = {v[1].x - v[0].x, v[1].y - v[0].y, v[1].z - v[0].z};
    struct points b = {v[2].x - v[0].x, v[2].y - v[0].y, v[2].z - v[0].z};
    f32x8 inverse = 1 / (a.x * b.y - b.x * a.y), margin = group->margin;
    f32x8 per_column = (a.z * b.y - b.z * a.y) * inverse,
          per_row = (b.z * a.x - a.z * b.x) * inverse;
    f32x8 perimeter = MAGNITUDE(a.x) + MAGNITUDE(a.y) + MAGNITUDE(b.x) + MAGNITUDE(b.y) +
                      MAGNITUDE(a.x - b.x) + MAGNITUDE(a.y - b.y);
    f32x8 thinness = perimeter * MAGNITUDE(inverse);
    f32x8 error = group->nearness_error * (2 + 4 * margin * thinness) +
                  2 * margin * (MAGNITUDE(per_column) + MAGNITUDE(per_row)) +
                  ROUNDING_ERROR * (MAGNITUDE(a.z) + MAGNITUDE(b.z)) * perimeter * thinness;
    i32x8 known = ((margin - SNAP_DISTANCE) * thinness < 0.25F) & (error < NEAREST);
    *planes = (struct planes){SELECTED(known, v[0].z + error, F32X8_OF(NEAREST)),
                              SELECTED(known, per_column, F32X8_OF(0)),
                              SELECTED(known, per_row, F32X8_OF(0)),
                              SELECTED(known & *occludes, 2 * error, F32X8_OF(INFINITY))};
}

VECTOR_INLINE void add_triangles(struct triangle_batch *batch, const struct group *group,
                                 const struct boxes *boxes, const i32x8 *occludes, unsigned lanes,
                                 size_t first_number)
{
    i32x8 top = TRUNCATED(boxes->top), bottom = TRUNCATED(boxes->bottom + 1);
    const struct points *v = group->corners;
    struct planes planes;
    fit_planes(&planes, group, occludes);
    for (; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes);
        batch->spans[batch->triangle_count] =
            (struct row_span){(uint16_t)top[i], (uint16_t)bottom[i]};
        batch->triangles[batch->triangle_count++] =
            (struct screen_triangle){.x = {v[0].x[i], v[1].x[i], v[2].x[i]},
                                     .y = {v[0].y[i], v[1].y[i], v[2].y[i]},
                                     .margin = group->margin[i],
                                     .doubt = planes.doubt[i],
                                     .nearness = planes.nearness[i],
                                     .per_column = planes.per_column[i],
                                     .per_row = planes.per_row[i],
                                     .number = (uint32_t)(first_number + i)};
    }
}

VECTOR_INLINE void include_boxes(struct boxes *all, const struct boxes *boxes, const i32x8 *lanes)
{
    all->left = F32X8_MIN(all->left, SELECTED(*lanes, boxes->left, all->left));
    all->top = F32X8_MIN(all->top, SELECTED(*lanes, boxes->top, all->top));
    all->right = F32X8_MAX(all->right, SELECTED(*lanes, boxes->right, all->right));
    all->bottom = F32X8_MAX(all->bottom, SELECTED(*lanes, boxes->bottom, all->bottom));
}

VECTOR_INLINE void project_cluster(struct triangle_batch *batch, const struct projector *projector,
                                   size_t place, struct boxes *all)
{
    const struct cluster *cluster = &batch->clusters[place];
    struct errors errors = errors_within(&cluster->bounds, projector);
    if (is_out_of_view(&cluster->bounds, projector, errors))
        return;
    struct padded_cluster padded;
    struct source source = source_of(projector->mesh, cluster, &padded);
    int count = (int)cluster->run.count / 3;
    const i32x8 lane = {0, 1, 2, 3, 4, 5, 6, 7}, bits = {1, 2, 4, 8, 16, 32, 64, 128};
    const f32x8 width = F32X8_OF(projector->size[0]), height = F32X8_OF(projector->size[1]);
    uint64_t unlocated = 0;
    for (int first = 0; first < count; first += 8) {
        struct group group;
        project(&group, source, first, projector, errors);
        struct boxes boxes = {CLAMPED(group.left, width), CLAMPED(group.top, height),
                              CLAMPED(group.right, width), CLAMPED(group.bottom, height)};
        i32x8 present = lane < count - first, sampled, back, front;
        find_sampled(&boxes, &projector->culling->samples, &sampled);
        find_sides(&group, projector, &back, &front);
        i32x8 in_doubt = present & group.located & sampled & ~back;
        i32x8 occludes = front & -(int)projector->occludes;
        i32x8 flags = (in_doubt & bits) | (present & ~group.located & ~group.behind & bits << 8);
        unsigned lanes = I32X8_OR_LANES(flags);
        if (!lanes)
            continue;
        unlocated |= (uint64_t)(lanes >> 8) << first;
        include_boxes(all, &boxes, &in_doubt);
        if (projector->culling->method == CULL_BY_BOXES)
            batch->kept[place] |= (uint64_t)(lanes & 255) << first;
        else
            add_triangles(batch, &group, &boxes, &occludes, lanes & 255,
                          place * CLUSTER_TRIANGLES + first);
    }
    batch->kept[place] |= unlocated;
    batch->unbounded |= unlocated != 0;
}

VECTORIZED static void project_clusters(struct triangle_batch *batch)
{
    const struct projector projector = *batch->projector;
    struct boxes all = {F32X8_OF(projector.size[0]), F32X8_OF(projector.size[1]), {0}, {0}};
    for (size_t i = 0; i < batch->cluster_count; i++)
        project_cluster(batch, &projector, i, &all);
    for (int i = 0; i < 8; i++)
        if (all.left[i] < all.right[i])
            batch->rect = rect_union(batch->rect, (struct rect){(int)all.left[i], (int)all.top[i],
                                                                (int)ceilf(all.right[i]),
                                                                (int)ceilf(all.bottom[i])});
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
    project_clusters(&own);
    own.triangles = copy_of(triangles, own.triangle_count, sizeof *triangles);
    own.spans = copy_of(spans, own.triangle_count, sizeof *spans);
    *batch = own;
}
