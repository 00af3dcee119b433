/* Which way up a photograph is. Cameras store the sensor's rows, and a tag that says how to turn
 * them. Textures ignore it, as glTF demands. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/* From a place in the upright picture to one in the stored image: mirror, and then transpose. */
struct orientation {
    bool mirror_x, mirror_y, transpose;
};

/* All false unless `file` is a JPEG with that tag. */
struct orientation exif_orientation(struct bytes file);
