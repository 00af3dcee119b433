#include "renderer/passes/lens_gather.h"

#include "base/simd.h"

#include <string.h>

enum { MOST_RADIUS = 4 }; /* of the filter, in the part's pixels */

/* From the axes of a turned part to the camera's. Behind the camera, depth is negative. */
static void turn_back(const struct lens_gathering *gathering, int x, int y, float *value)
{
    const struct view *view = &gathering->part->pinhole;
    const struct job_output *output = gathering->output;
    if (output->channel == CHANNEL_DEPTH && *value != 0)
        *value =
            (float)-mat4_direction(&view->pose, view_point_at(view, x + 0.5, y + 0.5, *value)).z;
    else if (channel_rows[output->channel].has_space && output->space == SPACE_VIEW &&
             value[3] != 0)
        vec3_store(mat4_direction(&view->pose, VEC3_OF(value)), value);
}

static void take_nearest(const struct lens_gathering *gathering, struct vec3 ray, size_t place,
                         bool is_vector)
{
    int x, y;
    lens_part_nearest(gathering->part, ray, &x, &y);
    size_t source = (size_t)y * gathering->part->pinhole.width + x;
    float *value = (float *)gathering->image + (is_vector ? 4 : 1) * place;
    if (is_vector)
        memcpy(value, (const float *)gathering->drawn + 4 * source, 4 * sizeof *value);
    else
        memcpy(value, (const float *)gathering->drawn + source, sizeof *value);
    if (gathering->part->turned)
        turn_back(gathering, x, y, value);
}

/* From a pixel's place in the part to that of the one beside or below it, or else before it. */
static struct vec3 step_to_neighbour(const struct lens_gathering *gathering, struct vec3 place,
                                     int x, int y, bool down)
{
    struct rect area = gathering->part->area;
    int way = (down ? y + 1 < area.bottom : x + 1 < area.right) ? 1 : -1;
    *(down ? &y : &x) += way;
    struct vec3 ray;
    bool sees = x >= area.left && y >= area.top && lens_map_ray(gathering->map, x, y, &ray);
    return sees ? vec3_sub(lens_part_pixel(gathering->part, ray), place) : vec3(0, 0, 0);
}

/* A tent along one axis. */
struct taps {
    int first, count;
    float weights[2 * MOST_RADIUS + 1];
};

/* `a` and `b` are how far the two neighbours lie along it. */
static inline struct taps taps_around(double centre, double a, double b, int size)
{
    double radius = clamp(0.6 * sqrt(a * a + b * b), 1, MOST_RADIUS);
    centre = clamp(centre, radius, size - 1 - radius);
    struct taps taps;
    taps.first = (int)(centre - radius) + 1;
    taps.count = (int)(centre + radius) - taps.first + 1;
    for (int i = 0; i < taps.count; i++)
        taps.weights[i] = (float)(radius - fabs(taps.first + i - centre));
    return taps;
}

/* A picture is mixed in sRGB, as it is laid over a background, and weighted by its alpha. */
static inline f32x4 read_light(const void *drawn, size_t place, bool is_vector)
{
    if (is_vector)
        return (f32x4)u8x16_load((const float *)drawn + 4 * place);
    const uint8_t *bytes = (const uint8_t *)drawn + 4 * place;
    return (f32x4){bytes[0], bytes[1], bytes[2], 1} * (float)bytes[3];
}

static void take_filtered(const struct lens_gathering *gathering, struct vec3 ray, int x, int y,
                          bool is_vector)
{
    const struct view *view = &gathering->part->pinhole;
    struct vec3 centre = lens_part_pixel(gathering->part, ray);
    struct vec3 right = step_to_neighbour(gathering, centre, x, y, false);
    struct vec3 down = step_to_neighbour(gathering, centre, x, y, true);
    struct taps columns = taps_around(centre.x, right.x, down.x, view->width);
    struct taps rows = taps_around(centre.y, right.y, down.y, view->height);
    f32x4 sum = {0};
    float total = 0;
    for (int row = 0; row < rows.count; row++) {
        size_t start = (size_t)(rows.first + row) * view->width + columns.first;
        for (int column = 0; column < columns.count; column++) {
            float weight = rows.weights[row] * columns.weights[column];
            sum += weight * read_light(gathering->drawn, start + column, is_vector);
            total += weight;
        }
    }
    size_t place = (size_t)y * gathering->map->width + x;
    if (is_vector) {
        u8x16_store((float *)gathering->image + 4 * place, (u8x16)(sum / total));
    } else if (sum[3] >= total / 2) {
        f32x4 straight = sum / (f32x4){sum[3], sum[3], sum[3], total} + 0.5F;
        for (int i = 0; i < 4; i++)
            ((uint8_t *)gathering->image)[4 * place + i] = (uint8_t)straight[i];
    }
}

static void gather_row(void *context, size_t row)
{
    const struct lens_gathering *gathering = context;
    struct rect area = gathering->part->area;
    bool is_vector = channel_raster_type(gathering->output->channel) == RASTER_VECTOR;
    int y = area.top + (int)row;
    struct vec3 ray;
    for (int x = area.left; x < area.right; x++) {
        if (!lens_map_ray(gathering->map, x, y, &ray))
            continue;
        if (gathering->filters)
            take_filtered(gathering, ray, x, y, is_vector);
        else
            take_nearest(gathering, ray, (size_t)y * gathering->map->width + x, is_vector);
    }
}

void lens_gather(const struct lens_gathering *gathering, struct task_pool *pool)
{
    struct rect area = gathering->part->area;
    tasks_run(pool, gather_row, (void *)gathering, area.bottom - area.top);
}
