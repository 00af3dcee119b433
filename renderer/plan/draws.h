/* What a view draws, and in which order. */
#pragma once

#include "renderer/plan/cull_screen.h"
#include "renderer/plan/survey.h"

struct placed_draw {
    const struct draw *draw;
    const struct draw *before;     /* the same in the previous frame, if that is known */
    const struct mat4 *model_view; /* for a shadow map, all the way to its clip space */
    struct rect rect;              /* the pixels that it may cover */
    double order;
    struct index_run *runs; /* the parts of its mesh to draw; NULL for all of it */
    size_t run_count;
    const uint64_t *kept;      /* unless NULL, the triangles to draw: see cull.h */
    const struct mat4 *traced; /* for PASS_TRACE, in which `before` only gives vertices */
};

static inline bool placed_is_unseen(const struct placed_draw *placed)
{
    return placed->kept && rect_is_empty(placed->rect);
}

struct draw_list {
    const struct placed_draw **items;
    size_t count;
    struct rect covered;
    double summed_area; /* at least that of their rects */
};

/* A crowd's draws lie far apart in memory once they are sorted, and are more than a cache holds.
 * This asks ahead for what a loop that is at `place` of them will read. */
__attribute__((always_inline)) static inline void
placed_prefetch(const struct placed_draw *const *items, size_t place, size_t count,
                bool with_matrix)
{
    enum { AHEAD = 6 };
    if (place + AHEAD + AHEAD >= count)
        return;
    __builtin_prefetch(&items[place + AHEAD + AHEAD]->draw);
    __builtin_prefetch(&items[place + AHEAD + AHEAD]->kept);
    for (int row = 0; row < 3 && with_matrix; row++)
        __builtin_prefetch(&items[place + AHEAD]->model_view->m[row][row ? 3 : 0]);
    __builtin_prefetch(&items[place + AHEAD]->draw->shown);
    __builtin_prefetch(&items[place + AHEAD]->draw->mirrored);
}

/* Both go from front to back. A draw with solid and blended parts is in both. */
struct view_draws {
    struct draw_list opaque, blended;
    struct rect covered; /* nothing is drawn outside it */
};

/* `view` is the request's own, or a band of it. The result lives in `arena`. */
struct view_draws draws_for_view(const struct plan_request *request, const struct survey *survey,
                                 const struct view *view, const struct culling *culling,
                                 struct arena *arena);
