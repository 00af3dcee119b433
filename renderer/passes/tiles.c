/* For each square tile of the image, the local lights that reach what it shows.
 *
 * The lists are one table: for each tile the place of its first entry, one more place for the end
 * of the last list, and then the entries, which are rows of the light table. */
#include "renderer/passes/frame.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    SMALLEST_TILE_SHIFT = 4,
    LARGEST_MEASURED_SHIFT = 8, /* beyond this, the shader's loop would pass llvmpipe's limit */
    MOST_ENTRIES = 2 << 20,
};

struct tile_grid {
    int shift, columns, rows;
    struct tile {
        float min[3], max[3]; /* in view space; empty if the tile is */
    } * tiles;
};

static struct rect tiles_of(struct rect pixels, int shift)
{
    return (struct rect){pixels.left >> shift, pixels.top >> shift,
                         ((pixels.right - 1) >> shift) + 1, ((pixels.bottom - 1) >> shift) + 1};
}

/* Tiles grow until the lists are sure to fit, so there is no cap on the lights in one. */
static int choose_shift(const struct lights *lights)
{
    for (int shift = SMALLEST_TILE_SHIFT;; shift++) {
        size_t entries = 0;
        for (size_t i = 0; i < lights->local_count; i++) {
            struct rect span = tiles_of(lights->locals[i].rect, shift);
            entries += (size_t)(span.right - span.left) * (span.bottom - span.top);
        }
        if (entries <= MOST_ENTRIES || entries == lights->local_count)
            return shift;
    }
}

/* For each tile, four floats that start with the depth buffer's nearest and farthest value. */
static float *measure_depths(struct frame *frame, const struct tile_grid *grid)
{
    struct gl *gl = frame->gl;
    struct target *depths = target_take(gl, GL_RGBA32F, grid->columns, grid->rows);
    target_draw_to(depths);
    targets_clear();
    struct rect reached = {0};
    for (size_t i = 0; i < frame->lights.local_count; i++)
        reached = rect_union(reached, frame->lights.locals[i].rect);
    reached = rect_intersection(reached, frame->covered);
    struct rect span = rect_is_empty(reached) ? (struct rect){0} : tiles_of(reached, grid->shift);
    gl_set_state((struct gl_state){.scissor = &span});
    struct defines defines = {0};
    define_if(&defines, frame->gbuffer.targets[GBUFFER_SIGNATURE], "SIGNATURE_TARGET");
    program_use_fullscreen(gl, "tile_depths.frag", &defines);
    program_bind(gl, "u_depth", frame->gbuffer.depth->texture, 0);
    program_set_int(gl, "u_tile_shift", grid->shift);
    gl_draw_fullscreen(gl);
    float *values = target_read(depths);
    target_give_back(&depths);
    return values;
}

static struct tile bound_tile(const struct view *view, int left, int top, int side, double nearest,
                              double farthest)
{
    const double depths[] = {view_depth_from_buffer(view, nearest),
                             view_depth_from_buffer(view, farthest)};
    struct box box = box_empty();
    for (int i = 0; i < 2; i++) {
        box = box_include(box, view_point_at(view, left, top, depths[i]));
        box = box_include(box, view_point_at(view, left + side, top + side, depths[i]));
    }
    struct tile tile;
    vec3_store(box.min, tile.min);
    vec3_store(box.max, tile.max);
    return tile;
}

static void bound_tiles(struct frame *frame, struct tile_grid *grid, bool for_blended)
{
    static const struct tile empty = {{INFINITY, INFINITY, INFINITY},
                                      {-INFINITY, -INFINITY, -INFINITY}};
    /* A blended surface may be at any depth. */
    bool measured = !for_blended && grid->shift <= LARGEST_MEASURED_SHIFT;
    float *depths = measured ? measure_depths(frame, grid) : NULL;
    for (int row = 0, i = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++, i++) {
            double nearest = depths ? depths[4 * i] : 1, farthest = depths ? depths[4 * i + 1] : 0;
            grid->tiles[i] =
                nearest == 0 ? empty
                             : bound_tile(&frame->sample_view, column << grid->shift,
                                          row << grid->shift, 1 << grid->shift, nearest, farthest);
        }
    free(depths);
}

static bool reaches(const float center[3], float radius, const struct tile *tile)
{
    float distance2 = 0;
    for (int axis = 0; axis < 3; axis++) {
        float below = tile->min[axis] - center[axis], above = center[axis] - tile->max[axis];
        float gap = below > above ? below : above;
        gap = gap > 0 ? gap : 0;
        distance2 += gap * gap;
    }
    return distance2 <= radius * radius;
}

/* For each light and each tile that it reaches, moves that tile's cursor down by one, and stores
 * the light there if there is a `table`. Lights go last to first, so the lists come out in order.
 */
static void scatter(const struct lights *lights, const struct tile_grid *grid, uint32_t *cursors,
                    uint32_t *table)
{
    for (size_t i = lights->local_count; i-- > 0;) {
        const struct local_light *light = &lights->locals[i];
        float center[3];
        vec3_store(light->center, center);
        struct rect span = tiles_of(light->rect, grid->shift);
        for (int row = span.top; row < span.bottom; row++)
            for (int column = span.left; column < span.right; column++) {
                int tile = row * grid->columns + column;
                if (!reaches(center, (float)light->radius, &grid->tiles[tile]))
                    continue;
                cursors[tile]--;
                if (table)
                    table[cursors[tile]] = (uint32_t)(lights->unbounded_count + i);
            }
    }
}

static void find_lit_bands(struct frame *frame, const struct tile_grid *grid,
                           const uint32_t *starts)
{
    enum { ROWS_IN_BAND = 4 };
    struct lights *lights = &frame->lights;
    lights->band_count = (grid->rows + ROWS_IN_BAND - 1) / ROWS_IN_BAND;
    lights->lit_bands = ARENA_NEW(&frame->arena, struct rect, lights->band_count);
    for (int band = 0; band < lights->band_count; band++) {
        int top = band * ROWS_IN_BAND, bottom = top + ROWS_IN_BAND;
        struct rect lit = {0};
        for (int tile = top * grid->columns;
             tile < bottom * grid->columns && tile < grid->rows * grid->columns; tile++)
            if (starts[tile + 1] > starts[tile])
                lit = rect_union(lit, (struct rect){tile % grid->columns, top,
                                                    tile % grid->columns + 1, bottom});
        lights->lit_bands[band] = (struct rect){lit.left << grid->shift, top << grid->shift,
                                                lit.right << grid->shift, bottom << grid->shift};
    }
}

void pass_tiles(struct frame *frame, bool for_blended)
{
    struct lights *lights = &frame->lights;
    struct tile_grid grid = {.shift = choose_shift(lights)};
    struct rect all =
        tiles_of((struct rect){0, 0, frame->view->width, frame->view->height}, grid.shift);
    grid.columns = all.right;
    grid.rows = all.bottom;
    size_t tile_count = (size_t)grid.columns * grid.rows;
    grid.tiles = memory_zeroed(tile_count, sizeof *grid.tiles);
    bound_tiles(frame, &grid, for_blended);

    /* The first round leaves minus each list's length, and the second goes from its end back. */
    uint32_t *table = memory_zeroed(tile_count + 1, sizeof *table);
    scatter(lights, &grid, table, NULL);
    uint32_t end = (uint32_t)tile_count + 1;
    for (size_t i = 0; i <= tile_count; i++) {
        end -= table[i];
        table[i] = end;
    }
    table = memory_resize(table, end + 1, sizeof *table);
    table[end] = 0; /* the shader reads one entry even of an empty list */
    scatter(lights, &grid, table, table);
    find_lit_bands(frame, &grid, table);

    target_give_back(&lights->tile_lists);
    lights->tile_lists = target_from_table(frame->gl, GL_R32UI, table, end + 1);
    lights->tile_shift = grid.shift;
    lights->tile_columns = grid.columns;
    free(table);
    free(grid.tiles);
}
