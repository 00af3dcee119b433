#include "renderer/plan/silhouettes.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LAYERS_IN_ROUND = 64, MOST_SPARED_LAYERS = 3 };

struct layering {
    struct plan *plan;
    struct id_list ids;
    struct sheet *sheets;
    const struct placed_draw **culled;        /* for each draw, or NULL */
    struct silhouette *waiting;               /* room for each entry */
    size_t *places;                           /* room for each draw */
    struct rect *no_rects;                    /* for draws_of_some */
    uint64_t taken[SHEET_CELLS][SHEET_CELLS]; /* a bit for each of this round's layers */
};

/* Finds the first layer that has the silhouette's cells free, or else -1. */
static int take_layer(struct layering *layering, const struct view *view, struct rect rect)
{
    struct rect cells = sheet_cells(rect, view);
    uint64_t taken = 0;
    for (int y = cells.top; y < cells.bottom && ~taken; y++)
        for (int x = cells.left; x < cells.right; x++)
            taken |= layering->taken[y][x];
    if (!~taken)
        return -1;
    int layer = __builtin_ctzll(~taken);
    for (int y = cells.top; y < cells.bottom; y++)
        for (int x = cells.left; x < cells.right; x++)
            layering->taken[y][x] |= (uint64_t)1 << layer;
    return layer;
}

static struct coverage_meshes layer_meshes(struct layering *layering, const struct sheet *sheet,
                                           int layer)
{
    size_t count = 0;
    for (size_t i = 0; i < sheet->count; i++) {
        const struct id_entry *entry =
            &layering->ids.entries[layering->ids.places[sheet->silhouettes[i].id]];
        for (size_t k = 0; sheet->silhouettes[i].layer == layer && k < entry->draw_count; k++)
            layering->places[count++] = entry->draws[k];
    }
    struct view_draws draws = draws_of_some(layering->plan, &sheet->view->view, layering->places,
                                            count, layering->no_rects);
    for (size_t i = 0; layering->culled && !sheet->outside && i < draws.opaque.count; i++) {
        const struct placed_draw *placed = draws.opaque.items[i];
        if (placed->kept)
            layering->culled[placed->draw - layering->plan->given.scene->draws] = placed;
    }
    return coverage_meshes_of(layering->plan, &draws);
}

/* Of those among the first `count` waiting whose layers are from `first` on. */
static void add_sheet(struct layering *layering, struct sheet blank, size_t count, int first)
{
    struct arena *arena = &layering->plan->arena;
    const struct silhouette *end = layering->waiting + count;
    size_t members = 0;
    for (const struct silhouette *each = layering->waiting; each < end; each++)
        members += each->layer >= first && each->layer < first + SHEET_LAYERS;
    if (!members)
        return;
    struct sheet *sheet = ARENA_NEW(arena, struct sheet, 1);
    *sheet = blank;
    sheet->silhouettes = ARENA_NEW(arena, struct silhouette, members);
    for (const struct silhouette *each = layering->waiting; each < end; each++) {
        int layer = each->layer - first;
        if (layer < 0 || layer >= SHEET_LAYERS)
            continue;
        sheet->silhouettes[sheet->count++] = (struct silhouette){each->id, layer, each->rect};
        sheet->covered = rect_union(sheet->covered, each->rect);
        sheet->layer_count = layer < sheet->layer_count ? sheet->layer_count : layer + 1;
    }
    for (int layer = 0; layer < sheet->layer_count; layer++)
        sheet->layers[layer] = layer_meshes(layering, sheet, layer);
    sheet->next = layering->sheets;
    layering->sheets = sheet;
}

static struct rect entry_rect(const struct plan *plan, const struct id_entry *entry,
                              const struct view *view)
{
    struct rect whole = {0};
    for (const size_t *place = entry->draws; place < entry->draws + entry->draw_count; place++) {
        struct rect rect =
            placed_rect(&plan->given.scene->draws[*place], &plan->survey.model_views[*place], view);
        whole = rect_is_empty(rect) ? whole : rect_union(whole, rect);
    }
    return whole;
}

static int largest_first(const void *first, const void *second)
{
    const struct silhouette *a = first, *b = second;
    double more = rect_area(b->rect) - rect_area(a->rect);
    return more > 0 ? 1 : more < 0 ? -1 : a->id - b->id;
}

/* `wanted` has a flag for each entry; NULL takes all. */
static void add_sheets(struct layering *layering, struct sheet blank, const bool *wanted)
{
    const struct id_list *ids = &layering->ids;
    struct silhouette *waiting = layering->waiting;
    size_t count = 0;
    for (size_t i = 0; i < ids->count; i++) {
        if (wanted && !wanted[i])
            continue;
        struct rect rect = entry_rect(layering->plan, &ids->entries[i], &blank.view->view);
        if (!rect_is_empty(rect))
            waiting[count++] = (struct silhouette){.id = ids->entries[i].id, .rect = rect};
    }
    qsort(waiting, count, sizeof *waiting, largest_first);
    while (count) {
        memset(layering->taken, 0, sizeof layering->taken);
        for (size_t i = 0; i < count; i++)
            waiting[i].layer = take_layer(layering, &blank.view->view, waiting[i].rect);
        for (int first = 0; first < LAYERS_IN_ROUND; first += SHEET_LAYERS)
            add_sheet(layering, blank, count, first);
        size_t left = 0;
        for (size_t i = 0; i < count; i++)
            if (waiting[i].layer < 0)
                waiting[left++] = waiting[i];
        count = left;
    }
}

static bool may_cross_an_edge(const struct plan *plan, const struct id_entry *entry)
{
    const struct view *view = plan->given.view;
    bool inside = false, outside = false;
    for (size_t i = 0; i < entry->draw_count; i++) {
        struct rect rect = plan->survey.rects[entry->draws[i]];
        inside |= !rect_is_empty(rect);
        outside |= rect_is_empty(rect) || rect.left == 0 || rect.top == 0 ||
                   rect.right == view->width || rect.bottom == view->height;
    }
    return inside && outside;
}

/* The view's own clip planes may be fitted to what is within its sides. */
static void add_surroundings(struct layering *layering, const struct plan_view *view,
                             const bool *wanted)
{
    struct plan *plan = layering->plan;
    int width = plan->given.view->width, height = plan->given.view->height;
    struct view wide = *plan->given.view;
    wide.width *= 3;
    wide.height *= 3;
    wide.cx += width;
    wide.cy += height;
    view_fit_clip_planes(&wide, plan->given.scene);
    for (int top = -height; top <= height; top += height)
        for (int left = -width; left <= width; left += width) {
            if (top == 0 && left == 0)
                continue;
            struct plan_view *beside = ARENA_NEW(&plan->arena, struct plan_view, 1);
            *beside = *view;
            beside->top += top;
            beside->view.cx -= left;
            beside->view.cy -= top;
            beside->view.near = fmin(wide.near, view->view.near);
            beside->view.far = fmax(wide.far, view->view.far);
            add_sheets(layering, (struct sheet){.view = beside, .left = left, .outside = true},
                       wanted);
        }
}

const struct sheet *silhouettes_plan(struct plan *plan, const struct plan_view *view,
                                     const struct placed_draw *const **culled)
{
    const struct scene *scene = plan->given.scene;
    struct arena scratch = {0};
    struct layering *layering = ARENA_NEW(&scratch, struct layering, 1);
    layering->plan = plan;
    layering->ids = id_list_of(scene, plan->given.setting->objects, &scratch);
    layering->waiting = ARENA_NEW(&scratch, struct silhouette, layering->ids.count);
    layering->places = ARENA_NEW(&scratch, size_t, scene->draw_count);
    layering->no_rects = ARENA_NEW(&scratch, struct rect, scene->draw_count);
    /* Triangles that only another id hides are worth culling if they would read many maps. */
    if (plan->culling.method == CULL_BY_BOXES || (plan->culling.method == CULL_BY_DEPTHS &&
                                                  plan->survey.mapped_layers <= MOST_SPARED_LAYERS))
        *culled = layering->culled =
            ARENA_NEW(&plan->arena, const struct placed_draw *, scene->draw_count);
    add_sheets(layering, (struct sheet){.view = view}, NULL);

    bool *crossing = ARENA_NEW(&scratch, bool, layering->ids.count), any = false;
    for (size_t i = 0; i < layering->ids.count; i++) {
        const struct id_entry *entry = &layering->ids.entries[i];
        any |= crossing[i] = entry->label && may_cross_an_edge(plan, entry);
    }
    if (any && !plan->given.lens_part)
        add_surroundings(layering, view, crossing);
    const struct sheet *sheets = layering->sheets;
    arena_release(&scratch);
    return sheets;
}
