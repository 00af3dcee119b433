/* For each square tile of the image, the local lights that reach what it shows.
 *
 * The lists are one table: for each tile the place of its first entry, one more place for the end
 * of the last list, and then the entries, which are rows of the light table. */
#pragma once

#include "renderer/passes/run.h"

/* The table's `notes`: for each band of rows, a rectangle as high as the band around the tiles that
 * have lights. */
struct lit_bands {
    int count;
    struct rect rects[];
};

/* If the step reads no depth, the lists hold at any depth. */
void pass_tiles(struct run *run);
