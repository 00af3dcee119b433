/* Double-sided draws with twin faces, which must not be drawn from behind: each is split into a
 * draw of the faces that have a twin, with back faces culled, and a draw of the others. */
#pragma once

#include "renderer/scene/scene.h"

/* How a mesh is split. NULL stands for one without twins. */
struct sides;

/* For each of the pose's instances. Those that are not `shown` are nobody's twin. The list and
 * its items live as long as the library. The list is NULL if there are no twins. */
struct sides *const *sides_of_model(struct library *library, const struct loaded_model *loaded,
                                    const struct model_pose *pose, const bool *shown);

/* As scene_add_draw, for the draw of an inline mesh. */
bool scene_add_mesh_sides(struct scene *scene, struct draw draw, struct library *library,
                          struct error *err);

/* As scene_add_draw. The draw's geometry is the one that `sides` was made for, or deformed. */
bool scene_add_sides(struct scene *scene, struct draw draw, struct sides *sides,
                     const struct limits *limits, struct error *err);

/* A geometry that lives as long as the scene, for a mesh that does. */
struct geometry *scene_add_geometry(struct scene *scene, const struct mesh *mesh);
