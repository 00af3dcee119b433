/* Gathers draws that differ only in what an instance can carry. A draw never moves ahead of one
 * that it may overlap, so each pixel gets its fragments in the list's order: ties in depth end as
 * they would, and near surfaces still come before those that they hide. */
#pragma once

#include "renderer/plan/draws.h"

/* The instances of one call, in the list's order. Each batch's follow those of the one before. */
struct batch {
    const struct placed_draw **items;
    size_t count;
};

struct batch_list {
    struct batch *items;
    size_t count;
};

enum batch_order {
    BATCHES_IN_ORDER,
    BATCHES_IN_ANY_ORDER, /* where only depth is kept; the draws need no rects */
};

/* The result lives in `arena`. */
struct batch_list batches_of(const struct draw_list *draws, enum batch_order order,
                             struct arena *arena);
