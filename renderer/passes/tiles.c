#include "renderer/passes/tiles.h"

#include "base/memory.h"

#include <stdlib.h>

/* Beyond this, the shader's loop would pass llvmpipe's limit. */
enum { LARGEST_MEASURED_SHIFT = 8 };

struct tile_grid {
    int shift, columns, rows;
    struct tile {
        float min[3], max[3]; /* in view space; empty if the tile is */
    } * tiles;
};

/* For each tile, four floats that start with the depth buffer's nearest and farthest value. */
static float *measure_depths(const struct run *run, const struct tile_grid *grid)
{
    struct gl *gl = run->gl;
    struct target *depths = target_take(gl, GL_RGBA32F, grid->columns, grid->rows);
    target_draw_to(depths);
    targets_clear();
    struct rect reached = {0};
    for (size_t i = 0; i < run->step->view->lights.local_count; i++)
        reached = rect_union(reached, run->step->view->lights.locals[i].rect);
    reached = rect_intersection(reached, run->step->view->draws.covered);
    struct rect span = rect_is_empty(reached) ? (struct rect){0} : tiles_of(reached, grid->shift);
    gl_set_state((struct gl_state){.scissor = &span});
    struct defines defines = run_defines(run);
    program_use_fullscreen(gl, "tile_depths.frag", &defines);
    run_bind(run);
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

static void bound_tiles(const struct run *run, struct tile_grid *grid)
{
    static const struct tile empty = {{INFINITY, INFINITY, INFINITY},
                                      {-INFINITY, -INFINITY, -INFINITY}};
    bool measured = run->reads[ROLE_DEPTH] && grid->shift <= LARGEST_MEASURED_SHIFT;
    float *depths = measured ? measure_depths(run, grid) : NULL;
    for (int row = 0, i = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++, i++) {
            double nearest = depths ? depths[4 * i] : 1, farthest = depths ? depths[4 * i + 1] : 0;
            grid->tiles[i] = nearest == 0
                                 ? empty
                                 : bound_tile(&run->view, column << grid->shift, row << grid->shift,
                                              1 << grid->shift, nearest, farthest);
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

static struct lit_bands *find_lit_bands(const struct tile_grid *grid, const uint32_t *starts)
{
    enum { ROWS_IN_BAND = 4 };
    int count = (grid->rows + ROWS_IN_BAND - 1) / ROWS_IN_BAND;
    struct lit_bands *bands = memory_zeroed(1, sizeof *bands + count * sizeof(struct rect));
    bands->count = count;
    for (int band = 0; band < count; band++) {
        int top = band * ROWS_IN_BAND, bottom = top + ROWS_IN_BAND;
        struct rect lit = {0};
        for (int tile = top * grid->columns;
             tile < bottom * grid->columns && tile < grid->rows * grid->columns; tile++)
            if (starts[tile + 1] > starts[tile])
                lit = rect_union(lit, (struct rect){tile % grid->columns, top,
                                                    tile % grid->columns + 1, bottom});
        bands->rects[band] = (struct rect){lit.left << grid->shift, top << grid->shift,
                                           lit.right << grid->shift, bottom << grid->shift};
    }
    return bands;
}

void pass_tiles(struct run *run)
{
    const struct lights *lights = &run->step->view->lights;
    struct tile_grid grid = {.shift = lights->tile_shift};
    struct rect all = tiles_of((struct rect){0, 0, run->view.width, run->view.height}, grid.shift);
    grid.columns = all.right;
    grid.rows = all.bottom;
    size_t tile_count = (size_t)grid.columns * grid.rows;
    grid.tiles = memory_zeroed(tile_count, sizeof *grid.tiles);
    bound_tiles(run, &grid);

    /* The first round leaves minus each list's length, and the second goes from its end back. */
    uint32_t *table = memory_zeroed(tile_count + 1, sizeof *table);
    scatter(lights, &grid, table, NULL);
    uint32_t end = (uint32_t)tile_count + 1;
    for (size_t i = 0; i <= tile_count; i++) {
        end -= table[i];
        table[i] = end;
    }
    table = memory_resize(table, end + 1, sizeof *table);
    table[end] = 0; /* the shader reads one entry past a list */
    scatter(lights, &grid, table, table);
    run->writes[ROLE_TILE_LISTS] = target_from_table(run->gl, GL_R32UI, table, end + 1);
    run->writes[ROLE_TILE_LISTS]->notes = find_lit_bands(&grid, table);
    free(table);
    free(grid.tiles);
}
