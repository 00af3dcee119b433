/* Turns pixels that were read back into the runs of each id's masks. No GL. */
#pragma once

#include "renderer/passes/annotation_list.h"

/* Those of `area`, in rows without padding. */
struct pixels {
    uint32_t *values;
    struct rect area;
};

enum mask_kind { MASK_SEEN, MASK_FULL, MASK_OUTSIDE };

struct scan {
    struct annotations *annotations;
    enum mask_kind kind;
    struct rect area; /* within the pixels' own, and not empty */
    int left, top;    /* what is added to get to the image */
    uint32_t bits;
    uint16_t id;   /* of the pixels that have any of the bits; if 0, the bits are the id */
    int *run_tops; /* room for each column up to the area's right */
};

void scan_columns(const struct scan *scan, struct pixels pixels);
