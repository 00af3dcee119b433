/* Reading a model file of any format. */
#pragma once

#include "renderer/assets/files.h"
#include "renderer/assets/models/model.h"

/* Reads glTF, GLB, OBJ, PLY, STL, FBX, Collada or URDF. Fails with bad_asset, unsupported or limit,
 * naming the file and the place in it. If the client must send a buffer or a material file first,
 * it notes those and the images known so far, and fails with ERROR_MISSING_FILES. */
struct model *model_load(const struct file *file, struct file_set *files,
                         const struct limits *limits, struct error *err);

/* Accepts NULL. */
void model_destroy(struct model *model);

/* Whether loading `file`, which has the key of the file that `model` came from, would give this
 * model again: its buffers and material files are looked up and their keys compared. */
bool model_is_current(const struct model *model, const struct file *file, struct file_set *files);
