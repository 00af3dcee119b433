/* Shadow maps: the layers of one texture, each drawn again only when what it shows has changed. */
#pragma once

#include "base/content_key.h"
#include "renderer/passes/lights.h"

enum { MOST_SHADOW_LAYERS = 6 * MOST_KEY_LIGHTS };

/* Kept from frame to frame and job to job. Zeroed: none. The context's end deletes the texture. */
struct shadow_maps {
    GLuint texture;
    int side, layer_count;
    struct content_key contents[MOST_SHADOW_LAYERS];
};

/* Draws the maps of the key lights that ask for one, and tells those lights where theirs is. */
void pass_shadows(struct frame *frame);
