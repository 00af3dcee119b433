#include "renderer/assets/meshes/diameter.h"

#include "base/arena.h"
#include "base/linalg.h"

#include <string.h>

/* Pairs of cells are divided until they cannot beat the best pair of points so far. Boxes alone
 * would rule out too little of a ball, so a cell also knows how far it reaches from the origin. */

static const double tolerance = 1e-5;
enum { MOST_IN_LEAF = 8 };

struct cell {
    float *points;
    size_t count;
    struct box box;
    double reach, width;
    struct cell *halves; /* once it is divided */
};

struct search {
    double best;
    struct arena arena;
};

static struct vec3 point_of(const struct cell *cell, size_t place)
{
    return VEC3_OF(cell->points + 3 * place);
}

static struct cell cell_of(float *points, size_t count)
{
    struct cell cell = {.points = points, .count = count, .box = box_empty()};
    double squared = 0;
    for (size_t i = 0; i < count; i++) {
        struct vec3 point = point_of(&cell, i);
        cell.box = box_include(cell.box, point);
        squared = greater(squared, vec3_dot(point, point));
    }
    cell.reach = sqrt(squared);
    cell.width = vec3_length(box_size(cell.box));
    return cell;
}

static bool is_leaf(const struct cell *cell)
{
    return cell->count <= MOST_IN_LEAF || cell->width == 0;
}

static void divide(struct cell *cell, struct arena *arena)
{
    struct vec3 size = box_size(cell->box), centre = box_center(cell->box);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    double middle = (const double[]){centre.x, centre.y, centre.z}[axis];
    size_t low = 0;
    for (size_t i = 0; i < cell->count; i++) {
        float *point = cell->points + 3 * i, kept[3];
        if (point[axis] >= middle)
            continue;
        memcpy(kept, point, sizeof kept);
        memmove(point, cell->points + 3 * low, sizeof kept);
        memcpy(cell->points + 3 * low++, kept, sizeof kept);
    }
    cell->halves = ARENA_NEW(arena, struct cell, 2);
    cell->halves[0] = cell_of(cell->points, low);
    cell->halves[1] = cell_of(cell->points + 3 * low, cell->count - low);
}

static double most_between(const struct cell *a, const struct cell *b)
{
    struct vec3 up = vec3_sub(a->box.max, b->box.min), down = vec3_sub(b->box.max, a->box.min);
    struct vec3 span = vec3(greater(up.x, down.x), greater(up.y, down.y), greater(up.z, down.z));
    return lesser(vec3_length(span), a->reach + b->reach);
}

static void compare_leaves(struct search *search, const struct cell *a, const struct cell *b)
{
    double squared = 0;
    for (size_t i = 0; i < (a->width == 0 ? 1 : a->count); i++)
        for (size_t k = 0; k < (b->width == 0 ? 1 : b->count); k++) {
            struct vec3 between = vec3_sub(point_of(a, i), point_of(b, k));
            squared = greater(squared, vec3_dot(between, between));
        }
    search->best = greater(search->best, sqrt(squared));
}

static void compare(struct search *search, struct cell *a, struct cell *b)
{
    if (most_between(a, b) <= search->best * (1 + tolerance))
        return;
    if (is_leaf(a) && is_leaf(b)) {
        compare_leaves(search, a, b);
        return;
    }
    bool divides_a = is_leaf(b) || (!is_leaf(a) && a->width >= b->width);
    struct cell *divided = divides_a ? a : b, *other = divides_a ? b : a;
    if (!divided->halves)
        divide(divided, &search->arena);
    struct cell *halves = divided->halves;
    if (a == b) {
        compare(search, &halves[0], &halves[1]);
        compare(search, &halves[0], &halves[0]);
        compare(search, &halves[1], &halves[1]);
        return;
    }
    int farther = most_between(&halves[1], other) > most_between(&halves[0], other);
    compare(search, &halves[farther], other);
    compare(search, &halves[!farther], other);
}

/* From a point to the one farthest from it, a few times over. That is often the answer. */
static double first_guess(const struct cell *all)
{
    double squared = 0;
    struct vec3 to = point_of(all, 0);
    for (int leap = 0; leap < 3; leap++) {
        struct vec3 from = to;
        for (size_t i = 0; i < all->count; i++) {
            struct vec3 between = vec3_sub(point_of(all, i), from);
            if (vec3_dot(between, between) > squared) {
                squared = vec3_dot(between, between);
                to = point_of(all, i);
            }
        }
    }
    return sqrt(squared);
}

double points_diameter(float *positions, size_t count)
{
    if (count == 0)
        return 0;
    struct cell all = cell_of(positions, count);
    struct search search = {.best = first_guess(&all)};
    compare(&search, &all, &all);
    arena_release(&search.arena);
    return search.best;
}
