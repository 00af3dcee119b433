/* A round shape without `segments` gets as many as its size in the image calls for. */
#pragma once

#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

/* Sets what each draw shows in this view. */
bool scene_round_shapes(struct scene *scene, const struct view *view, struct library *library,
                        struct error *err);
