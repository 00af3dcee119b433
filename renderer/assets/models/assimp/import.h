/* OBJ, STL, FBX and Collada, through assimp. The library is loaded when the first such file comes,
 * sees only the bytes that we hand it, and is told which importer to use. */
#pragma once

#include "renderer/assets/models/assimp/import_format.h"
#include "renderer/assets/models/loader.h"

/* May rewrite `content`. */
bool import_read(struct loader *loader, enum import_format format, struct buffer *content);
