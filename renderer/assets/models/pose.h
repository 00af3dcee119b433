/* A model at a time: its node tree flattened into instances, cameras and lights. */
#pragma once

#include "renderer/assets/models/model.h"

/* The time of an animation's last key frame. */
double model_animation_end(const struct model *model, size_t animation);

/* Of the positions that a pose may have to store: those of skinned and morphed meshes. */
size_t model_deformable_bytes(const struct model *model);

enum { POSE_NONE = -1 };

/* The model at `time`, which is held within the animation's key frames. POSE_NONE stands for the
 * rest pose, and for the default materials. The result lives in `arena`. */
struct model_pose model_pose(const struct model *model, int animation, double time, int variant,
                             struct arena *arena);

/* A robot with its joints set: see joint_motion. model_pose has them all at zero. */
struct model_pose model_pose_with_joints(const struct model *model,
                                         const struct job_joint *const *settings,
                                         struct arena *arena);

/* For checking a model that has just been read. */

struct model_data;

/* Whether a float could hold every entry. */
bool matrix_is_finite(const struct mat4 *matrix);

/* The model-space matrix of each of all_node_count nodes, at rest, in `arena`. */
const struct mat4 *model_rest_matrices(const struct model_data *data, struct arena *arena);
