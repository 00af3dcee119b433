/* Rewrites an OBJ file into lines that assimp reads as they were meant. */
#pragma once

#include "renderer/assets/models/loader.h"

/* Leaves only groups, each named "OBJECT", this mark, and "GROUP". */
enum { OBJ_GROUP_MARK = '\1' };
bool import_prepare_obj(struct loader *loader, struct buffer *content, struct vec3 *origin);
