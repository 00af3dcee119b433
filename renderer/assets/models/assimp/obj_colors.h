/* An OBJ file's vertex colours, which no standard covers, rewritten as "v x y z r g b". */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

enum { OBJ_NO_COLOR = -1 }; /* each channel of a vertex that has none, in a file where some do */

struct obj_colors {
    bool any;
    bool weight_first;     /* seven numbers are "x y z w r g b", and not "x y z r g b a" */
    struct buffer painted; /* uint32_t for each vertex, from ZBrush's #MRGB lines; may end early */
};

/* `text` has tidy lines. Release `painted` afterwards. */
struct obj_colors obj_colors_survey(struct bytes text);

/* Appends what goes after a vertex's position, given what follows it in the file. */
void obj_colors_write(const struct obj_colors *colors, size_t vertex, const char *rest,
                      struct buffer *out);
