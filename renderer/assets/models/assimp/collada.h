/* A Collada node may instantiate others. assimp follows those links by recursion and copies what it
 * finds, so a cycle overflows its stack and a few lines can ask for billions of nodes. */
#pragma once

#include "renderer/assets/models/loader.h"

bool import_check_collada_nodes(struct loader *loader, const char *text);
