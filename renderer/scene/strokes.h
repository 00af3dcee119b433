/* What is drawn with a width in pixels: lines that have a `line_width`, and a material's `edges`.
 */
#pragma once

#include "renderer/scene/scene.h"

/* For the object that is being built, once its draws are there. Its wide lines get ribbons as what
 * is shown of them, and each mesh with edges a second draw. */
bool scene_add_strokes(struct scene *scene, const struct job_object *object,
                       struct library *library, struct error *err);

/* The ribbons that `surface` makes of a geometry's lines or edges; NULL if there are none. They
 * live as long as that geometry is in the scene. */
bool scene_find_ribbons(struct scene *scene, struct geometry *source, const struct surface *surface,
                        struct library *library, struct geometry **ribbons, struct error *err);
