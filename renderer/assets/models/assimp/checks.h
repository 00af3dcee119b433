/* What is done to a file before assimp sees it. */
#pragma once

#include "renderer/assets/models/assimp/import_format.h"
#include "renderer/assets/models/loader.h"

/* Refuses what assimp would half read or take too much memory for, and rewrites what it would
 * misread. Sets `origin` if the positions are now relative to another point. */
bool import_prepare(struct loader *loader, enum import_format format, struct buffer *content,
                    struct vec3 *origin);
