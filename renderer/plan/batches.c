#include "renderer/plan/batches.h"

#include "base/memory.h"

#include <stdlib.h>

/* Batches are numbered from 1, in the order in which they are drawn. 0 is none. */
typedef uint32_t batch_number;

/* What the draws of a batch have in common. */
struct likeness {
    const void *geometry, *previous_geometry, *surface;
    bool mirrored, shadow_catcher;
};

struct open_batch {
    struct likeness likeness;
    batch_number earlier; /* with the same likeness */
    uint32_t count;
};

/* The image in square cells, each with the last batch that may draw in it. */
struct grid {
    batch_number *cells;
    int shift, columns;
};

struct batching {
    struct open_batch *batches;
    batch_number count;
    batch_number *latest; /* of each likeness: a hash table */
    int table_bits;
};

static struct likeness likeness_of(const struct placed_draw *placed)
{
    const struct draw *draw = placed->draw;
    /* With motion, an instance has its previous matrix in the place of its own factors. */
    return (struct likeness){
        .geometry = placed->runs || placed->kept ? (const void *)placed : draw->shown,
        .previous_geometry = placed->before ? placed->before->shown : NULL,
        .surface = placed->before ? draw->surface : draw->surface->family,
        .mirrored = draw->mirrored,
        .shadow_catcher = draw->shadow_catcher,
    };
}

static bool are_alike(const struct likeness *a, const struct likeness *b)
{
    return a->geometry == b->geometry && a->previous_geometry == b->previous_geometry &&
           a->surface == b->surface && a->mirrored == b->mirrored &&
           a->shadow_catcher == b->shadow_catcher;
}

static batch_number *find_latest(const struct batching *batching, const struct likeness *likeness)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = (uintptr_t)likeness->geometry * golden ^ (uintptr_t)likeness->surface;
    hash = (hash * golden ^ (uintptr_t)likeness->previous_geometry) * golden;
    size_t place = hash >> (64 - batching->table_bits);
    while (batching->latest[place] &&
           !are_alike(&batching->batches[batching->latest[place]].likeness, likeness))
        place = (place + 1) & (((size_t)1 << batching->table_bits) - 1);
    return &batching->latest[place];
}

/* Joins an early batch that is not before `least`, which leaves later draws the most choice. */
static batch_number join(struct batching *batching, const struct placed_draw *placed,
                         batch_number least)
{
    enum { MOST_STEPS_BACK = 16 };
    struct open_batch *batches = batching->batches;
    struct likeness likeness = likeness_of(placed);
    batch_number *latest = find_latest(batching, &likeness);
    if (*latest < least) {
        batches[++batching->count] = (struct open_batch){likeness, .earlier = *latest};
        *latest = batching->count;
    }
    batch_number number = *latest;
    for (int step = 0; step < MOST_STEPS_BACK && batches[number].earlier >= least; step++)
        number = batches[number].earlier;
    batches[number].count++;
    return number;
}

/* Cells grow with the draws, so that the work stays in proportion to their number. */
static struct grid grid_for(const struct draw_list *draws)
{
    enum { CELLS_A_DRAW = 8 };
    double area = (double)draws->covered.right * draws->covered.bottom + draws->summed_area;
    int shift = 2;
    while (ldexp(CELLS_A_DRAW * (double)draws->count, 2 * shift) < area)
        shift++;
    int columns = (draws->covered.right >> shift) + 1, rows = (draws->covered.bottom >> shift) + 1;
    return (struct grid){memory_zeroed((size_t)columns * rows, sizeof(batch_number)), shift,
                         columns};
}

static batch_number join_in_order(struct batching *batching, const struct grid *grid,
                                  const struct placed_draw *placed)
{
    int left = placed->rect.left >> grid->shift, right = (placed->rect.right - 1) >> grid->shift;
    int top = placed->rect.top >> grid->shift, bottom = (placed->rect.bottom - 1) >> grid->shift;
    batch_number *first = grid->cells + (size_t)top * grid->columns, least = 1;
    const batch_number *last = grid->cells + (size_t)bottom * grid->columns;
    for (const batch_number *row = first; row <= last; row += grid->columns)
        for (int x = left; x <= right; x++)
            least = row[x] > least ? row[x] : least;
    batch_number number = join(batching, placed, least);
    for (batch_number *row = first; row <= last; row += grid->columns)
        for (int x = left; x <= right; x++)
            row[x] = number;
    return number;
}

static struct batch_list collect(const struct batching *batching, const struct draw_list *draws,
                                 const batch_number *joined, struct arena *arena)
{
    struct batch_list list = {ARENA_NEW(arena, struct batch, batching->count), batching->count};
    const struct placed_draw **items = ARENA_NEW(arena, const struct placed_draw *, draws->count);
    for (size_t i = 0; i < list.count; i++) {
        list.items[i].items = items;
        items += batching->batches[i + 1].count;
    }
    for (size_t i = 0; i < draws->count; i++) {
        if (!joined[i])
            continue;
        struct batch *batch = &list.items[joined[i] - 1];
        batch->items[batch->count++] = draws->items[i];
    }
    return list;
}

struct batch_list batches_of(const struct draw_list *draws, enum batch_order order,
                             struct arena *arena)
{
    if (draws->count == 0)
        return (struct batch_list){0};
    int table_bits = 65 - __builtin_clzll(draws->count); /* so it is less than half full */
    struct batching batching = {
        .batches = memory_resize(NULL, draws->count + 1, sizeof *batching.batches),
        .latest = memory_zeroed((size_t)1 << table_bits, sizeof *batching.latest),
        .table_bits = table_bits};
    struct grid grid = order == BATCHES_IN_ORDER ? grid_for(draws) : (struct grid){0};
    batch_number *joined = memory_resize(NULL, draws->count, sizeof *joined);
    for (size_t i = 0; i < draws->count; i++) {
        placed_prefetch(draws->items, i, draws->count, false);
        joined[i] = placed_is_unseen(draws->items[i]) ? 0
                    : grid.cells ? join_in_order(&batching, &grid, draws->items[i])
                                 : join(&batching, draws->items[i], 1);
    }
    struct batch_list list = collect(&batching, draws, joined, arena);
    free(joined);
    free(grid.cells);
    free(batching.latest);
    free(batching.batches);
    return list;
}
