#include "renderer/passes/annotation_scan.h"

#include "base/simd.h"

static void end_run(const struct scan *scan, uint32_t value, int x, int bottom)
{
    int top = scan->run_tops[x];
    scan->run_tops[x] = bottom;
    if (!value)
        return;
    struct annotations *annotations = scan->annotations;
    struct id_masks *masks =
        &annotations->masks[annotations->ids.places[scan->id ? scan->id : value]];
    if (scan->kind == MASK_OUTSIDE) {
        mask_count_run(&masks->outside, scan->left + x, scan->top + top, scan->top + bottom);
        return;
    }
    mask_add_run(scan->kind == MASK_FULL ? &masks->full : &masks->seen, scan->left + x,
                 scan->top + top, scan->top + bottom);
    annotations->run_count++;
}

/* The first place from `x` on where the rows differ in `bits`, or else `width`. */
static int next_change(const uint32_t *above, const uint32_t *row, uint32_t bits, int x, int width)
{
    for (; x + 16 <= width; x += 16) {
        u8x16 changes = {0};
#pragma GCC unroll 4
        for (int i = 0; i < 16; i += 4)
            changes |= u8x16_load(above + x + i) ^ u8x16_load(row + x + i);
        if (i32x4_or_lanes((i32x4)changes) & bits)
            break;
    }
    while (x < width && !((above[x] ^ row[x]) & bits))
        x++;
    return x;
}

void scan_columns(const struct scan *scan, struct pixels pixels)
{
    struct rect area = scan->area;
    int width = area.right - area.left;
    size_t stride = pixels.area.right - pixels.area.left;
    const uint32_t *above =
        pixels.values + (area.top - pixels.area.top) * stride + (area.left - pixels.area.left);
    for (int x = area.left; x < area.right; x++)
        scan->run_tops[x] = area.top;
    for (int y = area.top + 1; y < area.bottom; y++, above += stride) {
        const uint32_t *row = above + stride;
        for (int x = 0; (x = next_change(above, row, scan->bits, x, width)) < width; x++)
            end_run(scan, above[x] & scan->bits, area.left + x, y);
    }
    for (int x = 0; x < width; x++)
        end_run(scan, above[x] & scan->bits, area.left + x, area.bottom);
}
