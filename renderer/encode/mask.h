/* A set of pixels, as runs down the columns. No GL. */
#pragma once

#include "base/buffer.h"
#include "base/rect.h"

/* Zeroed: empty. */
struct mask {
    size_t pixels;
    struct rect box;
    struct column_run *runs;
    size_t run_count, run_capacity;
};

enum { MASK_RUN_BYTES = 6 };

/* Adds the rows of column `x` from `top` to before `bottom`. */
void mask_add_run(struct mask *mask, int x, int top, int bottom);

/* Counts them in `pixels` and `box` alone, so they may lie outside the image. */
void mask_count_run(struct mask *mask, int x, int top, int bottom);

/* Appends the JSON of COCO's compressed run lengths, as pycocotools reads them. */
void mask_print(const struct mask *mask, int width, int height, struct buffer *json);

void mask_release(struct mask *mask);
