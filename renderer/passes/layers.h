/* The float images that shading adds up in: see shaders/lighting/layers.glsl. */
#pragma once

#include "renderer/gl/program.h"
#include "renderer/gl/target.h"

struct frame;

enum layer { LAYER_COLOR, LAYER_RADIANCE, LAYER_GLOW, LAYER_COUNT };

/* Those that the frame does not need are NULL. */
struct layers {
    struct target *of[LAYER_COUNT];
};

/* Returns the number of layers that the frame needs. */
int layers_define(const struct frame *frame, struct defines *defines);

/* One contribution to a sum, which is drawn into `layers` with `blend`. */
struct addition {
    struct layers *sum, layers;
    enum blend blend;
};

/* `sum` may be zeroed. Changes what is attached. */
struct addition addition_begin(struct frame *frame, struct layers *sum);
/* `extra` and `depth` may be NULL. */
void addition_attach(const struct addition *addition, struct target *extra,
                     const struct target *depth);
void addition_end(struct frame *frame, struct addition *addition);
