#include "renderer/scene/lens_map.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* How far a ray may be from the nearest centre of a part's pixels, in the image's pixels. The first
 * leaves room for rounding, and for what lies between the places where it is measured. The second
 * makes them 1.5 times as fine, at which filtering blurs little more than anti-aliasing does. */
static const double exact_reach = 0.24, smooth_reach = 0.47;

/* Of a ray's angle to its part's axis: 65 degrees. A pinhole stretches too much beyond that. */
static const double least_cosine = 0.42;

enum {
    MOST_PARTS = 1024,
    THRIFTY_PIXELS = 3840 * 2160, /* of a part */
    MOST_WASTE = 5,               /* its pixels, over those that an even spread would take */
    SMALL_PIXELS = 128 * 128,     /* so few are not worth saving */
    MEASURED_PLACES = 32,         /* along each side of a part */
    BORDER = 4,                   /* for the filter */
    SIDE_STEP = 16,               /* so that similar parts can use the same targets */
};

static void find_rays(void *context, size_t y)
{
    struct lens_map *map = context;
    struct vec3 ray;
    for (int x = 0; x < map->width; x++)
        if (lens_ray(&map->lens, x, (double)y, &ray))
            vec3_store(ray, map->rays[y * map->width + x]);
}

static void destroy_map(void *value)
{
    struct lens_map *map = value;
    for (size_t i = 0; i < COUNT_OF(map->cuts); i++)
        free(map->cuts[i].items);
    free(map->rays);
    free(map);
}

struct lens_map *library_lens_map(struct library *library, const struct view *view)
{
    const struct job_distortion *given = view->distortion;
    const double recipe[] = {view->width, view->height, view->fx,    view->fy,
                             view->cx,    view->cy,     given->model};
    struct content_key key = content_key_derive(content_key_of("lens", 4), recipe, sizeof recipe);
    if (given->terms.count)
        key = content_key_derive(key, given->terms.values, given->terms.count * sizeof(double));
    size_t bytes, pixels = (size_t)view->width * view->height;
    struct lens_map *map = cache_find(&library->hold, key, &bytes);
    if (map)
        return map;
    map = memory_zeroed(1, sizeof *map);
    lens_init(&map->lens, view);
    map->width = view->width;
    map->height = view->height;
    map->rays = memory_zeroed(pixels, sizeof *map->rays);
    tasks_run(library->pool, find_rays, map, view->height);
    struct vec3 ray;
    for (int y = 0; y < map->height; y++)
        for (int x = 0; x < map->width; x++)
            map->blind_pixels += !lens_map_ray(map, x, y, &ray);
    cache_add(&library->hold, key, map, sizeof *map + pixels * sizeof *map->rays, destroy_map);
    return map;
}

/* The rays of an area, as seen along an axis. */
struct spread {
    struct rect area; /* without blind rows and columns at its sides */
    struct vec3 sum;
    double least_cosine;
    struct box plane; /* around where they meet the plane 1 ahead */
};

static struct spread measure_spread(const struct lens_map *map, struct rect area,
                                    const struct mat4 *to_part)
{
    struct spread spread = {.least_cosine = 1, .plane = box_empty()};
    struct vec3 ray;
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++) {
            if (!lens_map_ray(map, x, y, &ray))
                continue;
            spread.area = rect_union(spread.area, (struct rect){x, y, x + 1, y + 1});
            spread.sum = vec3_add(spread.sum, ray);
            ray = mat4_direction(to_part, ray);
            spread.least_cosine = lesser(spread.least_cosine, -ray.z);
            spread.plane = box_include(spread.plane, vec3_scale(ray, -1 / lesser(ray.z, -0.1)));
        }
    return spread;
}

/* By the shortest way, so that the part's rows stay near to the image's. */
static struct mat4 turn_towards(struct vec3 direction)
{
    struct vec3 forward = vec3_length(direction) > 0 ? vec3_normalize(direction) : vec3(0, 0, -1);
    struct vec3 between = vec3_add(forward, vec3(0, 0, -1));
    struct vec3 up =
        vec3_sub(vec3(0, 1, 0), vec3_scale(between, forward.y / greater(1 - forward.z, 1e-9)));
    return mat4_facing(vec3(0, 0, 0), forward, up);
}

/* The image's pixels for a step of 1 along each axis of the part's plane. */
struct slopes {
    struct vec3 across, up;
};

static struct slopes slopes_at(const struct lens *lens, const struct view *part, struct vec3 ray)
{
    const double nudge = 1e-7;
    struct vec3 point = vec3_scale(ray, -1 / mat4_direction(&part->from_world, ray).z), slopes[2];
    double here[2], there[2];
    lens_project(lens, point, here);
    for (int axis = 0; axis < 2; axis++) {
        lens_project(lens, vec3_add(point, vec3_scale(mat4_column(&part->pose, axis), nudge)),
                     there);
        slopes[axis] = vec3((there[0] - here[0]) / nudge, (there[1] - here[1]) / nudge, 0);
    }
    return (struct slopes){slopes[0], slopes[1]};
}

/* Sets fx and fy, so that a pixel's corner is within `reach` of its centre everywhere. */
static void choose_focal_lengths(const struct lens_map *map, struct lens_part *part, double reach)
{
    struct rect area = part->area;
    struct view *view = &part->pinhole;
    struct slopes *measured =
        memory_resize(NULL, (size_t)MEASURED_PLACES * MEASURED_PLACES, sizeof *measured);
    size_t count = 0;
    view->fx = view->fy = 1;
    for (int place = 0; place < MEASURED_PLACES * MEASURED_PLACES; place++) {
        int column = place % MEASURED_PLACES, row = place / MEASURED_PLACES;
        struct vec3 ray;
        if (!lens_map_ray(
                map, area.left + (area.right - area.left - 1) * column / (MEASURED_PLACES - 1),
                area.top + (area.bottom - area.top - 1) * row / (MEASURED_PLACES - 1), &ray))
            continue;
        struct slopes slopes = measured[count++] = slopes_at(&map->lens, view, ray);
        view->fx = fmax(view->fx, vec3_length(slopes.across));
        view->fy = fmax(view->fy, vec3_length(slopes.up));
    }
    double diagonal = 1;
    for (size_t i = 0; i < count; i++) {
        struct vec3 across = vec3_scale(measured[i].across, 1 / view->fx);
        struct vec3 up = vec3_scale(measured[i].up, 1 / view->fy);
        diagonal = fmax(diagonal,
                        fmax(vec3_length(vec3_add(across, up)), vec3_length(vec3_sub(across, up))));
    }
    view->fx *= diagonal / 2 / reach;
    view->fy *= diagonal / 2 / reach;
    view->pixel_size = M_SQRT1_2 / reach;
    free(measured);
}

struct cutting {
    const struct lens_map *map;
    struct lens_cut cut;
    int most_side;
    struct lens_parts *parts;
};

/* False if one pinhole does not serve for the part's area. */
static bool fit_pinhole(const struct cutting *cutting, struct lens_part *part, struct spread spread)
{
    struct view *view = &part->pinhole;
    part->turned = spread.least_cosine < least_cosine;
    if (part->turned) {
        view->pose = turn_towards(spread.sum);
        view->from_world = mat4_inverse(&view->pose);
        spread = measure_spread(cutting->map, part->area, &view->from_world);
    }
    if (spread.least_cosine < least_cosine)
        return false;
    double reach = cutting->cut.exact ? exact_reach : smooth_reach;
    choose_focal_lengths(cutting->map, part, reach);
    double width = box_size(spread.plane).x * view->fx,
           height = box_size(spread.plane).y * view->fy;
    double even = rect_area(part->area) / (2 * reach * reach);
    if (cutting->cut.thrifty &&
        width * height > clamp(MOST_WASTE * even, SMALL_PIXELS, THRIFTY_PIXELS))
        return false;
    double border = BORDER + (cutting->cut.padded ? fmax(width, height) / 16 : 0);
    width = SIDE_STEP * ceil((width + 2 * border) / SIDE_STEP);
    height = SIDE_STEP * ceil((height + 2 * border) / SIDE_STEP);
    if (!(width <= cutting->most_side && height <= cutting->most_side))
        return false;
    view->width = (int)width;
    view->height = (int)height;
    view->cx = (width - 1) / 2 - box_center(spread.plane).x * view->fx;
    view->cy = (height - 1) / 2 + box_center(spread.plane).y * view->fy;
    return true;
}

static bool cover(const struct cutting *cutting, struct rect area)
{
    struct lens_parts *parts = cutting->parts;
    struct lens_part part = {.pinhole = {.pose = mat4_identity(), .from_world = mat4_identity()}};
    struct spread spread = measure_spread(cutting->map, area, &part.pinhole.from_world);
    area = part.area = spread.area;
    if (rect_is_empty(area))
        return true;
    if (fit_pinhole(cutting, &part, spread)) {
        parts->items =
            memory_reserve(parts->items, &parts->capacity, parts->count + 1, sizeof part);
        parts->items[parts->count++] = part;
        return parts->count <= MOST_PARTS;
    }
    struct rect first = area, second = area;
    if (area.right - area.left >= area.bottom - area.top)
        first.right = second.left = (area.left + area.right) / 2;
    else
        first.bottom = second.top = (area.top + area.bottom) / 2;
    return rect_area(area) > 1 && cover(cutting, first) && cover(cutting, second);
}

const struct lens_parts *lens_map_cut(struct lens_map *map, struct lens_cut cut, int most_side)
{
    struct lens_parts *parts = &map->cuts[cut.exact + 2 * cut.padded + 4 * cut.thrifty];
    if (!parts->count && !cover(&(struct cutting){map, cut, most_side, parts},
                                (struct rect){0, 0, map->width, map->height}))
        parts->count = 0;
    return parts->count ? parts : NULL;
}

struct view lens_part_view(const struct lens_part *part, const struct view *camera)
{
    struct view view = part->pinhole;
    view.pose = mat4_multiply(&camera->pose, &part->pinhole.pose);
    view.from_world = mat4_multiply(&part->pinhole.from_world, &camera->from_world);
    view.near = camera->near;
    view.far = camera->far;
    return view;
}
