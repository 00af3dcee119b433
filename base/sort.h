/* A stable sort by numbers, in linear time. Any thread. */
#pragma once

#include <stddef.h>

struct sort_item {
    double key; /* not NaN */
    const void *value;
};

/* From the least key up. Items with equal keys keep their order. */
void sort_items(struct sort_item *items, size_t count);
