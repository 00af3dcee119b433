/* Which of its formats assimp is given. */
#pragma once

enum import_format { IMPORT_OBJ, IMPORT_STL, IMPORT_FBX, IMPORT_COLLADA };

enum { IMPORT_BYTES_PER_CORNER = 64 }; /* about what assimp takes for each corner of a face */
