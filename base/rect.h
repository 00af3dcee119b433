#pragma once

#include <stdbool.h>

/* Pixels, with row 0 at the top; `right` and `bottom` are excluded. */
struct rect {
    int left, top, right, bottom;
};

static inline bool rect_is_empty(struct rect rect)
{
    return rect.right <= rect.left || rect.bottom <= rect.top;
}

static inline struct rect rect_union(struct rect a, struct rect b)
{
    if (rect_is_empty(a))
        return b;
    return (struct rect){a.left < b.left ? a.left : b.left, a.top < b.top ? a.top : b.top,
                         a.right > b.right ? a.right : b.right,
                         a.bottom > b.bottom ? a.bottom : b.bottom};
}

static inline struct rect rect_intersection(struct rect a, struct rect b)
{
    return (struct rect){a.left > b.left ? a.left : b.left, a.top > b.top ? a.top : b.top,
                         a.right < b.right ? a.right : b.right,
                         a.bottom < b.bottom ? a.bottom : b.bottom};
}

static inline double rect_area(struct rect rect)
{
    return rect_is_empty(rect) ? 0 : (double)(rect.right - rect.left) * (rect.bottom - rect.top);
}
