/* Prefiltering as a sum over the whole map, with no random samples and so no fireflies. As in
 * Barnes and Hut's method, a quadtree stands in for what is far from a lobe's centre. Each patch
 * acts from the centre of its light, so a sun keeps its place and its energy at every level. */
#include "renderer/assets/images/environment.h"

#include "base/linalg.h"
#include "base/memory.h"
#include "base/simd.h"

#include <stdlib.h>

enum {
    LARGEST_SIDE = 448,
    LEAST_DEPTH = 4, /* a larger patch with a sun in it would move too much solid angle there */
    MOST_DEPTH = 8,
    TILE = 8, /* texels a side that share one choice of patches */
};

/* A patch is used whole from this many times its radius away; nearer, its quarters are. */
static const float patch_distance = 4;

/* Far above any sun, and low enough that no sum overflows. */
static const float brightest = 1e12F;

/* Of the light on a matte ball's brightest side to that on its darkest. From the first up, the
 * rough levels need more texels. At the second, a step of an 8-bit normal changes the light by 3%.
 */
static const float harsh_contrast = 4, sunny_contrast = 7;

/* The cube of environment.h */

static struct vec3 direction_of_texel(int face, double column, double row, int side)
{
    double u = 2 * column / (side - 1) - 1, v = 2 * row / (side - 1) - 1, w = face % 2 ? -1 : 1;
    return vec3_normalize(face < 2 ? vec3(w, u, v) : face < 4 ? vec3(v, w, u) : vec3(u, v, w));
}

static float *texel_of(const struct image *level, int face, int column, int row)
{
    return (float *)level->pixels +
           3 * ((size_t)row * level->width + face * level->height + column);
}

static struct image cube_level(int side)
{
    return (struct image){6 * side, side, IMAGE_RGB_FLOAT,
                          memory_resize(NULL, (size_t)6 * side * side, 3 * sizeof(float))};
}

/* The equirectangular map */

static f32x4 map_pixel(const struct image *map, int column, int row)
{
    const float *pixel = (const float *)map->pixels + 3 * ((size_t)row * map->width + column);
    f32x4 color = {pixel[0], pixel[1], pixel[2], 1}, limit = {brightest, brightest, brightest, 1};
    i32x4 within = color < limit;
    return (f32x4)(((i32x4)color & within) | ((i32x4)limit & ~within));
}

static f32x4 map_sample(const struct image *map, double u, double v)
{
    double x = u * map->width + 0.5, y = clamp(v * map->height - 0.5, 0, map->height - 1);
    int right = (int)x, upper = (int)y, lower = upper + (upper < map->height - 1);
    float across = (float)(x - right), down = (float)(y - upper);
    int left = right > 0 ? right - 1 : map->width - 1;
    right = right < map->width ? right : 0;
    f32x4 above =
        map_pixel(map, left, upper) * (1 - across) + map_pixel(map, right, upper) * across;
    f32x4 below =
        map_pixel(map, left, lower) * (1 - across) + map_pixel(map, right, lower) * across;
    return above * (1 - down) + below * down;
}

struct mirror_job {
    const struct image *map, *level;
};

/* One row of a face of level 0, and of the face opposite, which shares its angles. */
static void sample_mirror_rows(void *context, size_t index)
{
    const struct mirror_job *job = context;
    int side = job->level->height, face = (int)index / side * 2, row = (int)index % side;
    for (int column = 0; column < side; column++) {
        struct vec3 direction = direction_of_texel(face, column, row, side);
        double u = 0.5 + atan2f((float)direction.z, (float)direction.x) / (2 * M_PI);
        double v = acosf((float)direction.y) / M_PI;
        f32x4 colors[] = {
            map_sample(job->map, clamp(u, 0, 1), v),
            map_sample(job->map, clamp(u < 0.5 ? u + 0.5 : u - 0.5, 0, 1), 1 - v),
        };
        memcpy(texel_of(job->level, face, column, row), &colors[0], 3 * sizeof(float));
        memcpy(texel_of(job->level, face + 1, side - 1 - column, side - 1 - row), &colors[1],
               3 * sizeof(float));
    }
}

static void fill_mirror_level(const struct image *level, const struct image *map,
                              struct task_pool *pool)
{
    if (map->width >= 7 * level->height) { /* or samples would step over small lights */
        struct image half = image_halve(map);
        fill_mirror_level(level, &half, pool);
        image_release(&half);
    } else {
        tasks_run(pool, sample_mirror_rows, &(struct mirror_job){map, level},
                  3 * (size_t)level->height);
    }
}

/* The quadtree, over the octahedral square */

static size_t cell_of_direction(struct vec3 direction, int side)
{
    double scale = 1 / (fabs(direction.x) + fabs(direction.y) + fabs(direction.z));
    double x = direction.x * scale, z = direction.z * scale;
    if (direction.y < 0) {
        double folded_x = copysign(1 - fabs(z), x);
        z = copysign(1 - fabs(x), z);
        x = folded_x;
    }
    double half = side * 0.4999999;
    return (size_t)(int)((z + 1) * half) * side + (int)((x + 1) * half);
}

struct patch {
    f32x4 flux;   /* radiance times solid angle; and last, the solid angle */
    f32x4 centre; /* the sum of directions, weighted by light; normalised once it is complete */
};

struct tree {
    int depth;
    struct patch *layers[MOST_DEPTH + 1]; /* layer i is 2^i patches a side */
};

/* Adds each pixel to the leaf that holds its centre, so the sums are exact. A map that is too
 * coarse for the leaves is interpolated. */
static void gather_leaves(struct patch *leaves, int side, const struct image *map)
{
    int columns = map->width > 3 * side ? map->width : 4 * side;
    int rows = 2 * map->height > 3 * side ? map->height : 2 * side;
    bool as_it_is = columns == map->width && rows == map->height;
    struct vec3 *around = memory_resize(NULL, columns, sizeof *around);
    for (int x = 0; x < columns; x++) {
        double angle = ((x + 0.5) / columns - 0.5) * 2 * M_PI;
        around[x] = vec3(cos(angle), 0, sin(angle));
    }
    for (int y = 0; y < rows; y++) {
        double v = (y + 0.5) / rows, radius = sin(v * M_PI), height = cos(v * M_PI);
        float solid_angle = (float)(4 * M_PI * radius * sin(M_PI / 2 / rows) / columns);
        for (int x = 0; x < columns; x++) {
            struct vec3 direction = vec3(around[x].x * radius, height, around[x].z * radius);
            f32x4 color = as_it_is ? map_pixel(map, x, y) : map_sample(map, (x + 0.5) / columns, v);
            float light = (color[0] + color[1] + color[2] + 1e-9F) * solid_angle;
            struct patch *leaf = &leaves[cell_of_direction(direction, side)];
            leaf->flux += color * solid_angle;
            leaf->centre += (f32x4){direction.x, direction.y, direction.z} * light;
        }
    }
    free(around);
}

static struct tree tree_of(const struct image *map, int depth)
{
    struct tree tree = {.depth = depth};
    for (int layer = 0; layer <= depth; layer++)
        tree.layers[layer] = memory_zeroed((size_t)1 << 2 * layer, sizeof(struct patch));
    gather_leaves(tree.layers[depth], 1 << depth, map);
    for (int layer = depth; layer > 0; layer--) {
        struct patch *patch = tree.layers[layer];
        for (int y = 0; y < 1 << layer; y++)
            for (int x = 0; x < 1 << layer; x++, patch++) {
                struct patch *parent = &tree.layers[layer - 1][(y / 2 << (layer - 1)) + x / 2];
                parent->flux += patch->flux;
                parent->centre += patch->centre;
                struct vec3 centre = vec3_normalize(VEC3_OF(patch->centre));
                patch->centre = (f32x4){centre.x, centre.y, centre.z};
            }
    }
    return tree;
}

/* Convolution */

struct tile {
    f32x8 directions[TILE][3], sums[TILE][4]; /* a row of texels in each */
    const struct tree *tree;
    float axis[3], radius; /* around the directions; distances are chords */
    float alpha;           /* of GGX: roughness squared */
    float dusk;            /* the cosine's corner at 0 is rounded off this far to each side */
};

#define POSITIVE_PART(v) ((f32x8)((i32x8)(v) & ~((i32x8)(v) >> 31)))

/* With the normal along the view, a light at angle t weighs D(t / 2) cos t (Karis 2013). */
VECTORIZED static void add_patch(struct tile *tile, const struct patch *patch)
{
    float alpha2 = tile->alpha * tile->alpha, slope = (1 - alpha2) / (2 * alpha2);
    float dusk = tile->dusk, bend = 0.25F / dusk;
    struct patch light = *patch;
    for (int row = 0; row < TILE; row++) {
        const f32x8 *direction = tile->directions[row];
        f32x8 cosine = direction[0] * light.centre[0] + direction[1] * light.centre[1] +
                       direction[2] * light.centre[2];
        f32x8 spread = 1 + (1 - cosine) * slope;
        f32x8 near_horizon = dusk - (f32x8)((i32x8)cosine & INT32_MAX);
        near_horizon = POSITIVE_PART(near_horizon);
        f32x8 weight =
            (POSITIVE_PART(cosine) + near_horizon * near_horizon * bend) / (spread * spread);
#pragma GCC unroll 4
        for (int c = 0; c < 4; c++)
            tile->sums[row][c] += weight * light.flux[c];
    }
}

static void add_quarters(struct tile *tile, int layer, int column, int row)
{
    float radius = 2.5F / (float)(1 << layer); /* roughly: the mapping stretches */
    float reach = patch_distance * radius, near = reach + tile->radius;
    bool finer = layer < tile->tree->depth && reach > fminf(2 * tile->alpha, 0.5F);
    for (int quarter = 0; quarter < 4; quarter++) {
        int x = 2 * column + quarter % 2, y = 2 * row + quarter / 2;
        const struct patch *patch = &tile->tree->layers[layer][(y << layer) + x];
        float cosine = patch->centre[0] * tile->axis[0] + patch->centre[1] * tile->axis[1] +
                       patch->centre[2] * tile->axis[2];
        if (layer < LEAST_DEPTH || (finer && 2 - 2 * cosine < near * near))
            add_quarters(tile, layer + 1, x, y);
        else if (cosine > -tile->radius - tile->dusk) /* above some texel's horizon */
            add_patch(tile, patch);
    }
}

struct convolution {
    const struct tree *tree;
    const struct image *level;
    float alpha;
};

static void convolve_tile(void *context, size_t index)
{
    const struct convolution *job = context;
    int side = job->level->height, across = side / TILE, face = (int)index / (across * across);
    int left = (int)index % across * TILE, top = (int)index / across % across * TILE;
    /* A sun's terminator must span a few texels, or interpolation leaves it saw-toothed. */
    struct tile tile = {.tree = job->tree, .alpha = job->alpha, .dusk = 2.5F / (float)side};
    struct vec3 axis =
        direction_of_texel(face, left + (TILE - 1) / 2.0, top + (TILE - 1) / 2.0, side);
    vec3_store(axis, tile.axis);
    for (int y = 0; y < TILE; y++)
        for (int x = 0; x < TILE; x++) {
            struct vec3 direction = direction_of_texel(face, left + x, top + y, side);
            tile.directions[y][0][x] = (float)direction.x;
            tile.directions[y][1][x] = (float)direction.y;
            tile.directions[y][2][x] = (float)direction.z;
            tile.radius = fmaxf(tile.radius, (float)vec3_length(vec3_sub(direction, axis)));
        }
    add_quarters(&tile, 1, 0, 0);
    for (int y = 0; y < TILE; y++)
        for (int x = 0; x < TILE; x++)
            for (int c = 0; c < 3; c++)
                texel_of(job->level, face, left + x, top + y)[c] =
                    tile.sums[y][c][x] / tile.sums[y][3][x];
}

static struct image convolve(const struct tree *tree, int level, int side, struct task_pool *pool)
{
    float roughness = (float)level / (ENVIRONMENT_LEVELS - 1);
    struct image cube = cube_level(side);
    struct convolution job = {tree, &cube, roughness * roughness};
    tasks_run(pool, convolve_tile, &job, (size_t)6 * (side / TILE) * (side / TILE));
    return cube;
}

static float contrast_of(const struct tree *tree, struct task_pool *pool)
{
    struct image irradiance = convolve(tree, ENVIRONMENT_LEVELS - 1, TILE, pool);
    float least = INFINITY, most = 0;
    const float *texel = irradiance.pixels;
    for (int i = 0; i < irradiance.width * irradiance.height; i++, texel += 3) {
        least = fminf(least, texel[0] + texel[1] + texel[2]);
        most = fmaxf(most, texel[0] + texel[1] + texel[2]);
    }
    image_release(&irradiance);
    return most / fmaxf(least, 1e-30F);
}

void environment_prefilter(struct environment *environment, const struct image *map,
                           struct task_pool *pool)
{
    environment->levels[0] = cube_level((int)clamp(map->width * 7 / 32.0, 112, LARGEST_SIDE));
    fill_mirror_level(&environment->levels[0], map, pool);

    bool detailed = map->width > 512;
    struct tree tree = tree_of(map, detailed ? MOST_DEPTH : MOST_DEPTH - 1);
    float contrast = contrast_of(&tree, pool);
    environment->sunny = contrast > sunny_contrast;
    /* A few texels across each lobe, where the map has that much detail. */
    const int sides[] = {0, detailed ? 112 : 56, detailed ? 56 : 32, 32, 24, 16, 16, 16, 32};
    const int harsh_sides[] = {0, detailed ? 112 : 88, 56, 48, 48, 48, 48, 64, 128};
    for (int i = 1; i < ENVIRONMENT_LEVELS; i++)
        environment->levels[i] =
            convolve(&tree, i, contrast > harsh_contrast ? harsh_sides[i] : sides[i], pool);
    for (int layer = 0; layer <= tree.depth; layer++)
        free(tree.layers[layer]);
}

void environment_release(struct environment *environment)
{
    for (int i = 0; i < ENVIRONMENT_LEVELS; i++)
        image_release(&environment->levels[i]);
}
