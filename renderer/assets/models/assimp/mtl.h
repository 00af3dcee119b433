/* The parts of an MTL file that assimp misreads: `Tr 1`, a grey, and the line of a map. */
#pragma once

#include "base/buffer.h"
#include "base/string_set.h"

struct map_options {
    float offset[3], scale[3], angle, bump_scale;
    bool clamp;
};

/* `name` is the library's, as the OBJ file gives it. */
void import_prepare_mtl(struct buffer *content, const char *name);
/* Adds the names of the maps that a prepared MTL file gives the `used` materials. */
void import_list_maps(struct bytes library, const struct string_set *used,
                      struct string_set *names);
/* Reads the options that a prepared MTL file left before a map's name, and returns the name. */
const char *import_map_options(const char *text, struct map_options *options);
